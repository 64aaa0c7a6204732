#include "core/dispatch.h"

#include <utlist.h>
#include <wootz/encoder.h>

// Where its size is, if the grid is in a buffer.
typedef struct indirect_grid {
    wz_buffer *buffer;
    size_t offset;
} indirect_grid;

// It holds a reference to its pipeline and to each buffer.
typedef struct deferred_dispatch {
    struct deferred_dispatch *prev, *next;
    wz_pipeline *pipeline;
    wz_grid grid;
    indirect_grid indirect;
    bool follows_barrier;
    bindings bound;
    char bytes[];
} deferred_dispatch;

struct wz_encoder {
    references references;
    wz_queue *queue;
    wz_pipeline *pipeline;
    bindings bound;
    concurrent_span span;
    bool is_deferred, has_barrier; // since its last dispatch
    deferred_dispatch *deferred;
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

wz_status wz_encoder_create_deferred(wz_queue *queue, wz_encoder **encoder)
{
    TRY(wz_encoder_create(queue, encoder));
    (*encoder)->is_deferred = true;
    return WZ_OK;
}

static void drop_first_deferred(wz_encoder *encoder)
{
    deferred_dispatch *d = encoder->deferred;
    if ((encoder->deferred = d->next))
        d->next->prev = d->prev;
    for (size_t i = 0; i < MAX_BINDINGS; i++)
        wz_buffer_release(d->bound.buffers[i].buffer);
    wz_buffer_release(d->indirect.buffer);
    wz_pipeline_release(d->pipeline);
    free(d);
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
    while (encoder->deferred)
        drop_first_deferred(encoder);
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

wz_status wz_encoder_set_range(wz_encoder *encoder, uint32_t index, wz_buffer *buffer,
                               size_t offset, size_t size)
{
    TRY(wz_encoder_set_buffer(encoder, index, buffer, offset));
    encoder->bound.buffers[index].size = buffer ? size : 0;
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

static wz_status dispatch_now(wz_queue *queue, wz_pipeline *pipeline, const bindings *bound,
                              wz_grid grid, indirect_grid indirect)
{
    uint32_t groups[3];
    if (indirect.buffer)
        TRY(wz_buffer_read(indirect.buffer, indirect.offset, sizeof groups, groups));
    for (int axis = 0; indirect.buffer && axis < 3; axis++)
        grid.extent[axis] = groups[axis];
    return encode_dispatch(queue, pipeline, bound, &grid);
}

static wz_status defer(wz_encoder *encoder, wz_grid grid, indirect_grid indirect)
{
    TRY(check_dispatch(encoder->queue, encoder->pipeline, &encoder->bound, &grid));
    size_t size = 0;
    for (size_t i = 0; i < MAX_BINDINGS; i++)
        size += encoder->bound.buffers[i].bytes ? encoder->bound.buffers[i].size : 0;
    deferred_dispatch *d = malloc(sizeof *d + size);
    if (!d)
        return out_of_memory();
    *d = (deferred_dispatch){
        NULL, NULL, encoder->pipeline, grid, indirect, encoder->has_barrier, encoder->bound};
    char *spare = d->bytes;
    for (binding *b = d->bound.buffers; b < d->bound.buffers + MAX_BINDINGS; b++) {
        wz_buffer_retain(b->buffer);
        b->bytes = b->bytes ? memcpy(spare, b->bytes, b->size) : NULL;
        spare += b->bytes ? b->size : 0;
    }
    wz_buffer_retain(indirect.buffer);
    wz_pipeline_retain(d->pipeline);
    DL_APPEND(encoder->deferred, d);
    encoder->has_barrier = false;
    return WZ_OK;
}

static wz_status dispatch(wz_encoder *encoder, wz_grid grid, indirect_grid indirect)
{
    if (!encoder->pipeline)
        return fail(WZ_ERROR_INVALID, "cannot dispatch: no pipeline is set");
    return encoder->is_deferred
               ? defer(encoder, grid, indirect)
               : dispatch_now(encoder->queue, encoder->pipeline, &encoder->bound, grid, indirect);
}

wz_status wz_encoder_dispatch(wz_encoder *encoder, wz_grid grid)
{
    REQUIRE(encoder);
    return dispatch(encoder, grid, (indirect_grid){0});
}

wz_status wz_encoder_dispatch_indirect(wz_encoder *encoder, wz_buffer *groups, size_t offset,
                                       const uint32_t group_size[3])
{
    REQUIRE(encoder);
    REQUIRE(group_size);
    TRY(check_range(__func__, groups, offset, 3 * sizeof(uint32_t)));
    return dispatch(encoder,
                    (wz_grid){.unit = WZ_GROUPS,
                              .extent = {1, 1, 1},
                              .group_size = {group_size[0], group_size[1], group_size[2]}},
                    (indirect_grid){groups, offset});
}

wz_status wz_encoder_enqueue(wz_encoder *encoder)
{
    REQUIRE(encoder);
    for (const deferred_dispatch *d; (d = encoder->deferred); drop_first_deferred(encoder)) {
        if (d->follows_barrier)
            encoder->span = (concurrent_span){0};
        TRY(dispatch_now(encoder->queue, d->pipeline, &d->bound, d->grid, d->indirect));
    }
    return WZ_OK;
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
    encoder->has_barrier = true;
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
