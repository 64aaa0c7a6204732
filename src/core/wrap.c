// Buffers over memory that the user owns.
#include "core/queue.h"

#include <stdlib.h>

enum { WRAPPED_ALIGNMENT = 32 }; // of the widest vector

wz_status wz_buffer_wrap(wz_device *device, const wz_wrap_desc *desc, wz_buffer **buffer)
{
    REQUIRE(device);
    REQUIRE(desc);
    REQUIRE(desc->memory);
    REQUIRE(buffer);
    TRY(device_check(device));
    TRY(check_reserved(desc->reserved, sizeof desc->reserved, "wz_wrap_desc"));
    if (!desc->size || (uintptr_t)desc->memory % WRAPPED_ALIGNMENT)
        return fail(WZ_ERROR_INVALID,
                    "%s: the memory must start at a multiple of %d bytes, and cannot be empty",
                    __func__, WRAPPED_ALIGNMENT);
    wz_buffer *made = malloc(sizeof *made);
    if (!made)
        return out_of_memory();
    bool is_host = !desc->is_on_device || device->backend->reads_host_memory;
    *made = (wz_buffer){.references = 1,
                        .device = device,
                        .address = (uintptr_t)desc->memory,
                        .size = desc->size,
                        .host = is_host ? desc->memory : NULL,
                        .is_wrapped = true,
                        .is_read_only = desc->is_read_only,
                        .on_release = desc->on_release,
                        .release_context = desc->context};
    wz_status status = is_host && device->backend->attach
                           ? device->backend->attach(device->native, desc->memory, desc->size,
                                                     desc->is_read_only, &made->address)
                           : WZ_OK;
    if (status)
        free(made);
    else
        *buffer = made;
    return status;
}

void unwrap(wz_buffer *buffer)
{
    wz_device *device = buffer->device;
    // A lost device takes no more work, but what its other queues had may still be running.
    if (wait_for_buffer(buffer, true)) {
        pthread_mutex_lock(&device->lock);
        for (const wz_queue *queue = device->queues; queue; queue = queue->next)
            if (queue->retired < queue->committed)
                device->backend->wait(queue->native, queue->committed);
        pthread_mutex_unlock(&device->lock);
    }
    if (buffer->host && device->backend->detach)
        device->backend->detach(device->native, buffer->host);
    if (buffer->on_release)
        buffer->on_release(buffer->release_context);
    forget_uses(buffer);
    free(buffer);
}
