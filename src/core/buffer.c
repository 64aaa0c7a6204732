#include "core/buffer.h"

#include "core/queue.h"

#include <stdlib.h>

wz_status buffer_create_uninitialised(wz_device *device, size_t size, wz_buffer **result)
{
    if (size > device->info.memory)
        return fail(WZ_ERROR_MEMORY, "a buffer of %zu bytes is more than the %llu that %s has",
                    size, (unsigned long long)device->info.memory, device->name);
    wz_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer)
        return out_of_memory();
    *buffer = (wz_buffer){.references = 1, .device = device, .size = size};
    wz_status status = allocator_take(&device->allocator, size, &buffer->block);
    // Queued work may be all that holds other buffers.
    if (status == WZ_ERROR_MEMORY && !(status = wz_device_wait(device)))
        status = allocator_take(&device->allocator, size, &buffer->block);
    if (status) {
        free(buffer);
        return fail(status, "cannot make a buffer of %zu bytes on %s: %s", size, device->name,
                    wz_last_error());
    }
    *result = buffer;
    return WZ_OK;
}

wz_status wz_buffer_create(wz_device *device, const wz_buffer_desc *desc, wz_buffer **buffer)
{
    REQUIRE(device);
    REQUIRE(desc);
    REQUIRE(buffer);
    TRY(device_check(device));
    TRY(check_reserved(desc->reserved, sizeof desc->reserved, "wz_buffer_desc"));
    wz_buffer *made;
    TRY(buffer_create_uninitialised(device, desc->size, &made));
    wz_status status = WZ_OK;
    if (desc->data)
        status = wz_buffer_write(made, 0, desc->size, desc->data);
    else if (desc->size && !made->block->is_zero)
        status = queue_write(device->own_queue, made, 0, NULL, desc->size);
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
    allocator_give_back(&buffer->device->allocator, buffer->block);
    for (size_t i = 0; i < buffer->pointer_count; i++)
        if (buffer->pointers[i].to.buffer != buffer)
            wz_buffer_release(buffer->pointers[i].to.buffer);
    free(buffer->pointers);
    free(buffer->uses);
    free(buffer);
}

size_t wz_buffer_size(const wz_buffer *buffer)
{
    return buffer ? buffer->size : 0;
}

static wz_status prepare_transfer(wz_buffer *buffer, size_t offset, size_t size, const void *host,
                                  bool writes)
{
    const char *function = writes ? "wz_buffer_write" : "wz_buffer_read";
    if (!buffer || (size && !host))
        return fail(WZ_ERROR_INVALID, "%s: the %s is NULL", function,
                    buffer ? "host's pointer" : "buffer");
    if (offset > buffer->size || size > buffer->size - offset)
        return fail(WZ_ERROR_INVALID, "%s: %zu bytes at offset %zu do not fit in a buffer of %zu",
                    function, size, offset, buffer->size);
    TRY(device_check(buffer->device));
    return wait_for_buffer(buffer, writes);
}

wz_status wz_buffer_read(wz_buffer *buffer, size_t offset, size_t size, void *to)
{
    TRY(prepare_transfer(buffer, offset, size, to, false));
    return size ? buffer->device->backend->read(buffer->device->native, to,
                                                buffer->block->address + offset, size)
                : WZ_OK;
}

wz_status wz_buffer_write(wz_buffer *buffer, size_t offset, size_t size, const void *from)
{
    TRY(prepare_transfer(buffer, offset, size, from, true));
    return size ? buffer->device->backend->write(buffer->device->native,
                                                 buffer->block->address + offset, from, size)
                : WZ_OK;
}
