// Commands other than dispatches: writes, copies, fills and native work.
#include "core/queue.h"

#include <wootz/transfer.h>

enum { LARGEST_WRITE = 64 << 10 };

static wz_status check_operand(const char *function, const wz_queue *queue, const wz_buffer *buffer,
                               size_t offset, size_t size)
{
    if (!queue)
        return fail(WZ_ERROR_INVALID, "%s: the queue is NULL", function);
    TRY(check_range(function, buffer, offset, size));
    return buffer->device == queue->device
               ? WZ_OK
               : fail(WZ_ERROR_INVALID, "%s: the buffer belongs to %s, but the queue to %s",
                      function, buffer->device->name, queue->device->name);
}

static wz_status add_command(wz_queue *queue, const command_needs *needs, command filled,
                             const void *data)
{
    command *added;
    TRY(queue_begin_command(queue, needs, &added));
    filled.after = added->after;
    filled.data = needs->data_size ? memcpy(added->data, data, needs->data_size) : NULL;
    *added = filled;
    return queue_end_command(queue);
}

wz_status wz_queue_write(wz_queue *queue, wz_buffer *buffer, size_t offset, size_t size,
                         const void *from)
{
    TRY(check_operand(__func__, queue, buffer, offset, size));
    for (size_t done = 0, piece; done < size; done += piece) {
        REQUIRE(from);
        piece = size - done < LARGEST_WRITE ? size - done : LARGEST_WRITE;
        TRY(add_command(queue, &(command_needs){piece, &(wz_access){buffer, true}, 1},
                        (command){.kind = WRITE_COMMAND,
                                  .size = piece,
                                  .transfer.to = buffer->address + offset + done},
                        (const char *)from + done));
    }
    return WZ_OK;
}

wz_status wz_queue_copy(wz_queue *queue, wz_buffer *to, size_t to_offset, wz_buffer *from,
                        size_t from_offset, size_t size)
{
    TRY(check_operand(__func__, queue, to, to_offset, size));
    TRY(check_operand(__func__, queue, from, from_offset, size));
    if (to == from && to_offset < from_offset + size && from_offset < to_offset + size)
        return fail(WZ_ERROR_INVALID, "%s: %zu bytes at offsets %zu and %zu of one buffer overlap",
                    __func__, size, to_offset, from_offset);
    return size ? add_command(
                      queue, &(command_needs){0, (wz_access[]){{to, true}, {from, false}}, 2},
                      (command){.kind = COPY_COMMAND,
                                .size = size,
                                .transfer = {to->address + to_offset, from->address + from_offset}},
                      NULL)
                : WZ_OK;
}

// Whether a back end can fill the range with one word, which this gives.
static bool find_word(const uint8_t *pattern, size_t length, size_t offset, size_t size,
                      uint8_t word[4])
{
    size_t period = (offset | size) % 4 ? 1 : 4;
    for (size_t i = 0; i < 4; i++)
        word[i] = pattern[i % period % length];
    for (size_t i = 0; i < 4 * length; i++)
        if (pattern[i % length] != word[i % 4])
            return false;
    return true;
}

wz_status wz_queue_fill(wz_queue *queue, wz_buffer *buffer, size_t offset, size_t size,
                        const void *pattern, size_t pattern_size)
{
    TRY(check_operand(__func__, queue, buffer, offset, size));
    REQUIRE(pattern);
    if (!pattern_size || size % pattern_size)
        return fail(WZ_ERROR_INVALID, "%s: %zu bytes are no multiple of a pattern of %zu", __func__,
                    size, pattern_size);
    if (!size)
        return WZ_OK;
    command fill = {.kind = FILL_COMMAND, .size = size, .transfer.to = buffer->address + offset};
    if (find_word(pattern, pattern_size, offset, size, (uint8_t *)&fill.transfer.word))
        return add_command(queue, &(command_needs){0, &(wz_access){buffer, true}, 1}, fill, NULL);
    TRY(wz_queue_write(queue, buffer, offset, pattern_size, pattern));
    for (size_t done = pattern_size; done < size; done *= 2)
        TRY(wz_queue_copy(queue, buffer, offset + done, buffer, offset,
                          size - done < done ? size - done : done));
    return WZ_OK;
}

wz_status wz_queue_run_native(wz_queue *queue, const wz_access *accesses, size_t count,
                              wz_native_work *work, void *context)
{
    REQUIRE(queue);
    REQUIRE(work);
    if (count)
        REQUIRE(accesses);
    TRY(device_check(queue->device));
    for (size_t i = 0; i < count; i++)
        TRY(check_operand(__func__, queue, accesses[i].buffer, accesses[i].offset,
                          accesses[i].size));
    TRY(add_command(queue, &(command_needs){0, accesses, count},
                    (command){.kind = NATIVE_COMMAND, .native = {work, context}}, NULL));
    return (queue->device->backend->reads_host_memory ? wz_queue_wait : wz_queue_commit)(queue);
}
