// What argument buffers point to. A command that uses one uses all that can be reached from it.
#include "core/queue.h"

#include <stdlib.h>

// Each walk has its own mark, so that a buffer is listed once.
static bool visit(access_list *list, wz_access access, uint64_t mark)
{
    wz_buffer *buffer = access.buffer;
    if (list->count && buffer->mark == mark) {
        list->items[buffer->listed_at].writes |= access.writes;
        return true;
    }
    if (list->count == list->capacity) {
        wz_access *items = reallocarray(list->items, 2 * list->capacity + 64, sizeof *items);
        if (!items)
            return false;
        *list = (access_list){items, list->count, 2 * list->capacity + 64};
    }
    buffer->mark = mark;
    list->items[buffer->listed_at = list->count++] = (wz_access){buffer, access.writes};
    return true;
}

wz_status reach_pointees(wz_device *device, const wz_access *accesses, size_t count,
                         access_list *reached)
{
    uint64_t mark = ++device->last_mark;
    bool done = true;
    reached->count = 0;
    for (size_t i = 0; i < count; i++)
        done = done && visit(reached, accesses[i], mark);
    for (size_t i = 0; done && i < reached->count; i++) {
        const wz_buffer *buffer = reached->items[i].buffer;
        for (size_t j = 0; j < buffer->pointer_count; j++)
            done = done &&
                   (!buffer->pointers[j].to.buffer || visit(reached, buffer->pointers[j].to, mark));
    }
    return done ? WZ_OK : out_of_memory();
}

// The pointers are kept in the order of their offsets.
static stored_pointer *pointer_at(wz_buffer *buffer, size_t offset)
{
    size_t low = 0, high = buffer->pointer_count;
    while (low < high)
        buffer->pointers[(low + high) / 2].offset < offset ? (low = (low + high) / 2 + 1)
                                                           : (high = (low + high) / 2);
    if (low < buffer->pointer_count && buffer->pointers[low].offset == offset)
        return &buffer->pointers[low];
    stored_pointer *pointers =
        reallocarray(buffer->pointers, buffer->pointer_count + 1, sizeof *pointers);
    if (!pointers)
        return NULL;
    buffer->pointers = pointers;
    memmove(pointers + low + 1, pointers + low, (buffer->pointer_count++ - low) * sizeof *pointers);
    pointers[low] = (stored_pointer){.offset = offset};
    return &pointers[low];
}

// A circle of references would never be freed, so one to the buffer itself is not counted.
static wz_status point_locked(wz_buffer *buffer, size_t offset, wz_access to, wz_buffer **dropped)
{
    if (to.buffer && to.buffer != buffer && to.buffer->pointer_count) {
        access_list reached = {0};
        wz_status status = reach_pointees(buffer->device, &to, 1, &reached);
        free(reached.items);
        TRY(status);
        if (buffer->mark == buffer->device->last_mark)
            return fail(WZ_ERROR_INVALID,
                        "argument buffers cannot point to each other in a circle");
    }
    stored_pointer *pointer = pointer_at(buffer, offset);
    if (!pointer)
        return out_of_memory();
    *dropped = pointer->to.buffer == buffer ? NULL : pointer->to.buffer;
    wz_buffer_retain(to.buffer == buffer ? NULL : to.buffer);
    pointer->to = to;
    return WZ_OK;
}

wz_status buffer_point_to(wz_buffer *buffer, size_t offset, wz_access to)
{
    wz_buffer *dropped = NULL;
    pthread_mutex_lock(&buffer->device->lock);
    wz_status status = point_locked(buffer, offset, to, &dropped);
    pthread_mutex_unlock(&buffer->device->lock);
    wz_buffer_release(dropped);
    return status;
}
