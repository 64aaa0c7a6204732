#include "core/dispatch.h"

#include <wootz/encoder.h>

struct wz_encoder {
    references references;
    wz_queue *queue;
    wz_pipeline *pipeline;
    bindings bound;
    concurrent_span span;
    void *storage[MAX_BINDINGS]; // for inline bytes, made on first use
};

wz_status wz_encoder_create(wz_queue *queue, wz_encoder **encoder)
{
    REQUIRE(queue);
    REQUIRE(encoder);
    TRY(device_check(queue->device));
    wz_encoder *made = calloc(1, sizeof *made);
    if (!made)
        return out_of_memory();
    made->references = 1;
    wz_queue_retain(made->queue = queue);
    *encoder = made;
    return WZ_OK;
}

void wz_encoder_retain(wz_encoder *encoder)
{
    if (encoder)
        add_reference(&encoder->references);
}

void wz_encoder_release(wz_encoder *encoder)
{
    if (!encoder || !drop_reference(&encoder->references))
        return;
    for (size_t i = 0; i < MAX_BINDINGS; i++) {
        wz_buffer_release(encoder->bound.buffers[i].buffer);
        free(encoder->storage[i]);
    }
    wz_pipeline_release(encoder->pipeline);
    wz_queue_release(encoder->queue);
    free(encoder);
}

wz_status wz_encoder_set_pipeline(wz_encoder *encoder, wz_pipeline *pipeline)
{
    REQUIRE(encoder);
    REQUIRE(pipeline);
    if (!encoder->pipeline || encoder->pipeline->library != pipeline->library) {
        wz_pipeline_retain(pipeline);
        wz_pipeline_release(encoder->pipeline);
    }
    encoder->pipeline = pipeline;
    return WZ_OK;
}

static wz_status check_index(const char *function, uint32_t index)
{
    return index < MAX_BINDINGS
               ? WZ_OK
               : fail(WZ_ERROR_INVALID, "%s: the index is %u, but indices run from 0 to %d",
                      function, index, MAX_BINDINGS - 1);
}

static void bind(wz_encoder *encoder, uint32_t index, binding b)
{
    binding *place = &encoder->bound.buffers[index];
    if (b.buffer != place->buffer) {
        wz_buffer_retain(b.buffer);
        wz_buffer_release(place->buffer);
    }
    *place = b;
    encoder->bound.buffers_set &= ~(1u << index);
    encoder->bound.buffers_set |= (uint32_t)(b.buffer || b.bytes) << index;
}

wz_status wz_encoder_set_buffer(wz_encoder *encoder, uint32_t index, wz_buffer *buffer,
                                size_t offset)
{
    REQUIRE(encoder);
    TRY(check_index(__func__, index));
    bind(encoder, index, (binding){.buffer = buffer, .offset = offset});
    return WZ_OK;
}

wz_status wz_encoder_set_bytes(wz_encoder *encoder, uint32_t index, const void *bytes, size_t size)
{
    REQUIRE(encoder);
    TRY(check_index(__func__, index));
    if (size > MAX_INLINE_BYTES)
        return fail(WZ_ERROR_INVALID,
                    "%s: %zu bytes at index %u are past the limit of %d; use a buffer", __func__,
                    size, index, MAX_INLINE_BYTES);
    if (!encoder->storage[index] && !(encoder->storage[index] = malloc(MAX_INLINE_BYTES)))
        return out_of_memory();
    if (size) {
        REQUIRE(bytes);
        memcpy(encoder->storage[index], bytes, size);
    }
    bind(encoder, index, (binding){.bytes = encoder->storage[index], .size = size});
    return WZ_OK;
}

wz_status wz_encoder_set_threadgroup_memory(wz_encoder *encoder, uint32_t index, size_t size)
{
    REQUIRE(encoder);
    TRY(check_index(__func__, index));
    encoder->bound.threadgroup_lengths[index] = size;
    encoder->bound.lengths_set |= 1u << index;
    return WZ_OK;
}

wz_status wz_encoder_dispatch(wz_encoder *encoder, wz_grid grid)
{
    REQUIRE(encoder);
    if (!encoder->pipeline)
        return fail(WZ_ERROR_INVALID, "%s: no pipeline is set", __func__);
    return encode_dispatch(encoder->queue, encoder->pipeline, &encoder->bound, &grid);
}

wz_status wz_encoder_begin_concurrent(wz_encoder *encoder)
{
    REQUIRE(encoder);
    if (encoder->bound.span)
        return fail(WZ_ERROR_INVALID, "%s: a concurrent scope is already open", __func__);
    encoder->bound.span = &encoder->span;
    return wz_encoder_barrier(encoder);
}

wz_status wz_encoder_barrier(wz_encoder *encoder)
{
    REQUIRE(encoder);
    encoder->span = (concurrent_span){0};
    return WZ_OK;
}

wz_status wz_encoder_end_concurrent(wz_encoder *encoder)
{
    REQUIRE(encoder);
    if (!encoder->bound.span)
        return fail(WZ_ERROR_INVALID, "%s: no concurrent scope is open", __func__);
    encoder->bound.span = NULL;
    return WZ_OK;
}
