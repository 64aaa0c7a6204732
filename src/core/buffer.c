#include "core/buffer.h"

#include "core/queue.h"

#include <stdlib.h>

wz_status wz_buffer_create(wz_device *device, const wz_buffer_desc *desc, wz_buffer **buffer)
{
    REQUIRE(device);
    REQUIRE(desc);
    REQUIRE(buffer);
    TRY(device_check(device));
    TRY(check_reserved(desc->reserved, sizeof desc->reserved, "wz_buffer_desc"));
    wz_buffer *made;
    TRY(allocator_take(device, desc, &made));
    wz_status status = WZ_OK;
    if (desc->data)
        status = wz_buffer_write(made, 0, desc->size, desc->data);
    else if (!made->is_new && !desc->uninitialised)
        status = wz_queue_fill(device->own_queue, made, 0, desc->size, "", 1);
    if (status)
        wz_buffer_release(made);
    else
        *buffer = made;
    return status;
}

void wz_buffer_retain(wz_buffer *buffer)
{
    if (buffer)
        add_reference(&buffer->references);
}

void wz_buffer_release(wz_buffer *buffer)
{
    if (!buffer || !drop_reference(&buffer->references))
        return;
    for (size_t i = 0; i < buffer->pointer_count; i++)
        if (buffer->pointers[i].to.buffer != buffer)
            wz_buffer_release(buffer->pointers[i].to.buffer);
    free(buffer->pointers);
    buffer->pointers = NULL;
    buffer->pointer_count = 0;
    (buffer->is_wrapped ? unwrap : allocator_give_back)(buffer);
}

size_t wz_buffer_size(const wz_buffer *buffer)
{
    return buffer ? buffer->size : 0;
}

uint64_t wz_buffer_address(const wz_buffer *buffer)
{
    return buffer ? buffer->address : 0;
}

wz_status check_range(const char *function, const wz_buffer *buffer, size_t offset, size_t size)
{
    if (!buffer)
        return fail(WZ_ERROR_INVALID, "%s: the buffer is NULL", function);
    if (offset > buffer->size || size > buffer->size - offset)
        return fail(WZ_ERROR_INVALID, "%s: %zu bytes at offset %zu do not fit in a buffer of %zu",
                    function, size, offset, buffer->size);
    return device_check(buffer->device);
}
