#include "core/dispatch.h"

#include "core/event.h"

#include <stdarg.h>
#include <stdio.h>

enum { BYTES_ALIGNMENT = 32 };

typedef struct dispatch {
    wz_queue *queue;
    wz_pipeline *pipeline;
    const bindings *bound;
    kernel_grid grid;
    uint64_t slots[MOST_SLOTS];
    const binding *inlined[MOST_SLOTS]; // for the slots whose bytes go with the arguments
    wz_access accesses[MAX_BINDINGS];
    wz_buffer *staged[MAX_BINDINGS];
    size_t access_count, staged_count, data_size;
    size_t threadgroup_asked, threadgroup_size; // without and with slack
} dispatch;

wz_status fail_at_parameter(const wz_pipeline *pipeline, const wz_parameter *parameter,
                            const char *pattern, ...)
{
    char problem[512];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(problem, sizeof problem, pattern, arguments);
    va_end(arguments);
    return fail(WZ_ERROR_INVALID, "%s: %s \"%s\" (index %u) %s", pipeline->name,
                parameter->kind == WZ_PARAMETER_THREADGROUP ? "threadgroup memory" : "buffer",
                parameter->name, parameter->index, problem);
}

static wz_status check_size(const dispatch *d, const wz_parameter *p, size_t size)
{
    if (p->is_reference && size < p->type->size)
        return fail_at_parameter(d->pipeline, p, "is bound to %zu bytes, but a %s takes %zu", size,
                                 p->type->name, p->type->size);
    return WZ_OK;
}

static wz_status check_buffer(const dispatch *d, const wz_parameter *p, const binding *b)
{
    if (b->buffer->device != d->queue->device)
        return fail_at_parameter(d->pipeline, p, "belongs to %s, but the queue to %s",
                                 b->buffer->device->name, d->queue->device->name);
    if (b->offset > b->buffer->size)
        return fail_at_parameter(d->pipeline, p,
                                 "is bound at offset %zu, past the end of its %zu bytes", b->offset,
                                 b->buffer->size);
    if (b->offset & (p->type->alignment - 1))
        return fail_at_parameter(d->pipeline, p,
                                 "is bound at offset %zu, but a %s needs a multiple of %zu",
                                 b->offset, p->type->name, p->type->alignment);
    if (b->size > b->buffer->size - b->offset)
        return fail_at_parameter(d->pipeline, p,
                                 "is bound to %zu bytes at offset %zu, past the end of its %zu",
                                 b->size, b->offset, b->buffer->size);
    return check_size(d, p, b->size ? b->size : b->buffer->size - b->offset);
}

static wz_status check_binding(dispatch *d, const wz_binding_info *info)
{
    const wz_parameter *p = info->parameter;
    if (p->kind == WZ_PARAMETER_THREADGROUP) {
        if (!(d->bound->lengths_set >> p->index & 1))
            return fail_at_parameter(d->pipeline, p, "has no length set");
        size_t length = d->bound->threadgroup_lengths[p->index],
               limit = d->queue->device->info.max_threadgroup_memory;
        if (length > limit - d->threadgroup_asked)
            return fail_at_parameter(d->pipeline, p,
                                     "is %zu bytes, and %zu are in use besides, but %s allows %zu",
                                     length, d->threadgroup_asked, d->queue->device->name, limit);
        d->threadgroup_asked += length;
        return check_size(d, p, length);
    }
    const binding *b = &d->bound->buffers[p->index];
    if (!(d->bound->buffers_set >> p->index & 1))
        return fail_at_parameter(d->pipeline, p, "is not bound");
    if (!b->buffer && info->is_written)
        return fail_at_parameter(
            d->pipeline, p, "is written by the kernel, so it needs a buffer, not inline bytes");
    if (b->buffer && b->buffer->is_read_only && info->is_written)
        return fail_at_parameter(d->pipeline, p,
                                 "is written by the kernel, but was wrapped as read-only");
    return b->buffer ? check_buffer(d, p, b) : check_size(d, p, b->size);
}

static bool is_used(const slot *s)
{
    return s->info.is_read || s->info.is_written;
}

static wz_status place_argument(dispatch *d, size_t position)
{
    const slot *s = &d->pipeline->slots[position];
    const wz_parameter *p = s->info.parameter;
    const binding *b = &d->bound->buffers[p->index];
    d->slots[position] = 0;
    d->inlined[position] = NULL;
    if (!is_used(s))
        return WZ_OK;
    if (p->kind == WZ_PARAMETER_THREADGROUP) {
        d->slots[position] = d->threadgroup_size;
        d->threadgroup_size += align_up(d->bound->threadgroup_lengths[p->index] + THREADGROUP_SLACK,
                                        THREADGROUP_ALIGNMENT);
        return WZ_OK;
    }
    wz_buffer *buffer = b->buffer;
    bool on_host = d->queue->device->backend->reads_host_memory;
    if (!buffer && (on_host || (s->inline_size && b->size <= s->inline_size))) {
        d->inlined[position] = b;
        d->data_size += on_host ? align_up(b->size, BYTES_ALIGNMENT) : 0;
        return WZ_OK;
    }
    if (!buffer) {
        TRY(allocator_take(d->queue->device, &(wz_buffer_desc){.size = b->size}, &buffer));
        d->staged[d->staged_count++] = buffer;
        TRY(wz_queue_write(d->queue, buffer, 0, b->size, b->bytes));
    }
    d->slots[position] = buffer->address + (b->buffer ? b->offset : 0);
    d->accesses[d->access_count++] =
        (wz_access){buffer, s->info.is_written, b->offset, b->buffer ? b->size : 0};
    return WZ_OK;
}

static void write_arguments(const dispatch *d, char *arguments)
{
    const wz_pipeline *pipeline = d->pipeline;
    char *spare = arguments + align_up(pipeline->arguments_size, BYTES_ALIGNMENT);
    memset(arguments, 0, pipeline->arguments_size);
    for (size_t i = 0; i < pipeline->info.binding_count; i++) {
        const slot *s = &pipeline->slots[i];
        const binding *b = d->inlined[i];
        uint64_t value = b && !s->inline_size ? (uintptr_t)spare : d->slots[i];
        memcpy(arguments + s->offset, &value, sizeof value);
        if (b && b->size)
            memcpy(s->inline_size ? arguments + s->inline_offset : spare, b->bytes, b->size);
        spare += b && !s->inline_size ? align_up(b->size, BYTES_ALIGNMENT) : 0;
    }
}

static wz_status submit(dispatch *d)
{
    wz_pipeline *pipeline = d->pipeline;
    unsigned variants[2] = {0, 0};
    void *programs[2];
    d->queue->device->backend->plan(pipeline->variants[0].program, &d->grid, variants);
    for (int i = 0; i < 2; i++)
        TRY(pipeline_program(pipeline, variants[i], &programs[i]));
    for (size_t i = 0; i < pipeline->info.binding_count; i++)
        TRY(place_argument(d, i));

    command *added;
    TRY(queue_begin_command(
        d->queue,
        &(command_needs){d->data_size, d->accesses, d->access_count, pipeline, d->bound->span},
        &added));
    added->kind = DISPATCH_COMMAND;
    added->size = pipeline->arguments_size;
    added->dispatch.programs[0] = programs[0];
    added->dispatch.programs[1] = programs[1];
    added->dispatch.grid = d->grid;
    added->dispatch.threadgroup_size = (uint32_t)d->threadgroup_size;
    write_arguments(d, added->data);
    return queue_end_command(d->queue);
}

// The dispatch's arrays are left unset: clearing them would take longer than all the rest.
static wz_status check(dispatch *d, wz_queue *queue, wz_pipeline *pipeline, const bindings *bound,
                       const wz_grid *grid)
{
    TRY(device_check(queue->device));
    if (pipeline->library->device != queue->device)
        return fail(WZ_ERROR_INVALID, "%s: the pipeline belongs to %s, but the queue to %s",
                    pipeline->name, pipeline->library->device->name, queue->device->name);
    if (resolve_grid(grid, pipeline->info.max_group_threads, &d->grid))
        return fail(WZ_ERROR_INVALID, "%s: %s", pipeline->name, wz_last_error());

    d->queue = queue;
    d->pipeline = pipeline;
    d->bound = bound;
    d->access_count = d->staged_count = d->threadgroup_size = 0;
    d->data_size = align_up(pipeline->arguments_size, BYTES_ALIGNMENT);
    d->threadgroup_asked = pipeline->info.threadgroup_memory;
    for (size_t i = 0; i < pipeline->info.binding_count; i++)
        if (is_used(&pipeline->slots[i]))
            TRY(check_binding(d, &pipeline->slots[i].info));
    return WZ_OK;
}

wz_status check_dispatch(wz_queue *queue, wz_pipeline *pipeline, const bindings *bound,
                         const wz_grid *grid)
{
    dispatch d;
    return check(&d, queue, pipeline, bound, grid);
}

wz_status encode_dispatch(wz_queue *queue, wz_pipeline *pipeline, const bindings *bound,
                          const wz_grid *grid)
{
    dispatch d;
    TRY(check(&d, queue, pipeline, bound, grid));
    if (!d.grid.threads[0] || !d.grid.threads[1] || !d.grid.threads[2])
        return WZ_OK;
    wz_event *traced = NULL;
    if (is_tracing())
        TRY(begin_traced(queue, pipeline->name, &traced));
    wz_status status = submit(&d);
    for (size_t i = 0; i < d.staged_count; i++)
        wz_buffer_release(d.staged[i]);
    status = status || !traced ? status : wz_event_end(traced);
    wz_event_release(traced);
    return status;
}
