// wz_launch: arguments by position become bindings by index.
#include "core/dispatch.h"

#include <wootz/launch.h>

static wz_status bind_number(const wz_pipeline *pipeline, const wz_parameter *p, wz_number number,
                             uint64_t *storage, binding *b)
{
    size_t size = wz_scalar_size(p->type->scalar);
    if (p->kind == WZ_PARAMETER_DEVICE && !p->is_reference)
        return fail_at_parameter(pipeline, p, "is a device %s *, but was given a number",
                                 p->type->name);
    if (!size || size != p->type->size)
        return fail_at_parameter(pipeline, p,
                                 "is a %s, but was given a number; use wz_value or wz_bytes",
                                 p->type->name);
    if (wz_convert(p->type->scalar, storage, number.type, &number.as, 1))
        return fail_at_parameter(pipeline, p, "cannot take its argument: %s", wz_last_error());
    *b = (binding){.bytes = storage, .size = size};
    return WZ_OK;
}

static wz_status bind_argument(const wz_pipeline *pipeline, const wz_parameter *p,
                               const wz_argument *a, uint64_t *storage, bindings *bound)
{
    binding *b = &bound->buffers[p->index];
    if (p->kind == WZ_PARAMETER_THREADGROUP) {
        if (a->kind != WZ_ARGUMENT_THREADGROUP_MEMORY)
            return fail_at_parameter(pipeline, p,
                                     "needs wz_threadgroup_memory(size) as its argument");
        bound->threadgroup_lengths[p->index] = a->size;
        bound->lengths_set |= 1u << p->index;
        return WZ_OK;
    }
    bound->buffers_set |= (uint32_t)(a->kind != WZ_ARGUMENT_BUFFER || a->pointer) << p->index;
    switch (a->kind) {
    case WZ_ARGUMENT_BUFFER:
        *b = (binding){.buffer = (wz_buffer *)a->pointer,
                       .offset = a->size,
                       .size = a->number.type ? a->number.as.natural : 0};
        return WZ_OK;
    case WZ_ARGUMENT_NUMBER:
        return bind_number(pipeline, p, a->number, storage, b);
    case WZ_ARGUMENT_BYTES:
        if (a->size > MAX_INLINE_BYTES)
            return fail_at_parameter(
                pipeline, p, "was given %zu inline bytes, past the limit of %d; use a buffer",
                a->size, MAX_INLINE_BYTES);
        if (p->is_reference && p->type->scalar >= WZ_HALF && a->size > p->type->size &&
            p->type->size == wz_scalar_size(p->type->scalar))
            return fail_at_parameter(
                pipeline, p,
                "is a %s, but was given %zu bytes; pass the number itself to have it converted",
                p->type->name, a->size);
        *b = (binding){.bytes = a->pointer, .size = a->size};
        return a->pointer || !a->size ? WZ_OK
                                      : fail_at_parameter(pipeline, p, "was given bytes at NULL");
    default:
        return fail_at_parameter(pipeline, p, "needs a buffer, a number or bytes as its argument");
    }
}

wz_status wz_launch_arguments(wz_queue *queue, wz_pipeline *pipeline, wz_grid grid,
                              const wz_argument *arguments, size_t count)
{
    REQUIRE(queue);
    REQUIRE(pipeline);
    if (count)
        REQUIRE(arguments);
    if (count > pipeline->info.binding_count)
        return fail(WZ_ERROR_INVALID, "%s takes %zu arguments, but was given %zu", pipeline->name,
                    pipeline->info.binding_count, count);
    bindings bound;
    bound.buffers_set = bound.lengths_set = 0;
    bound.span = NULL;
    uint64_t numbers[MOST_SLOTS];
    for (size_t i = 0; i < count; i++)
        TRY(bind_argument(pipeline, pipeline->slots[i].info.parameter, &arguments[i], &numbers[i],
                          &bound));
    return encode_dispatch(queue, pipeline, &bound, &grid);
}
