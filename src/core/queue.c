// Making queues, and waiting for them.
#include "core/queue.h"

#include <stdlib.h>

static wz_status add_queue(wz_device *device, void *stream, wz_queue **result)
{
    static atomic_int count;
    wz_queue *queue = calloc(1, sizeof *queue);
    wz_status status = queue ? device->backend->create_queue(device->native, stream, &queue->native)
                             : out_of_memory();
    if (status) {
        free(queue);
        return status;
    }
    queue->device = device;
    queue->stream = stream;
    queue->number = ++count;
    queue->next = device->queues;
    *result = device->queues = queue;
    return WZ_OK;
}

wz_status wz_queue_create(wz_device *device, wz_queue **queue)
{
    return wz_queue_wrap(device, OWN_STREAM, queue);
}

wz_status wz_queue_wrap(wz_device *device, void *stream, wz_queue **queue)
{
    REQUIRE(device);
    REQUIRE(queue);
    TRY(device_check(device));
    if (stream && stream != OWN_STREAM && device->backend->reads_host_memory)
        return fail(WZ_ERROR_INVALID, "%s has no streams", device->name);
    pthread_mutex_lock(&device->lock);
    wz_queue *found = device->queues;
    while (found && !(found->is_released && found->stream == stream))
        found = found->next;
    wz_status status = found ? WZ_OK : add_queue(device, stream, &found);
    if (!status) {
        found->is_released = false;
        found->references = 1;
        *queue = found;
    }
    pthread_mutex_unlock(&device->lock);
    return status;
}

void wz_queue_retain(wz_queue *queue)
{
    if (queue)
        add_reference(&queue->references);
}

void wz_queue_release(wz_queue *queue)
{
    if (!queue || !drop_reference(&queue->references) || queue == queue->device->own_queue)
        return;
    pthread_mutex_lock(&queue->device->lock);
    // A failure loses the device, so the next call reports it.
    queue_commit_through(queue, UINT64_MAX, false);
    queue->is_released = true;
    pthread_mutex_unlock(&queue->device->lock);
}

static wz_status commit(wz_queue *queue, bool wait)
{
    TRY(device_check(queue->device));
    pthread_mutex_lock(&queue->device->lock);
    wz_status status =
        wait ? queue_wait_for(queue, UINT64_MAX) : queue_commit_through(queue, UINT64_MAX, false);
    pthread_mutex_unlock(&queue->device->lock);
    return status;
}

wz_status wz_queue_commit(wz_queue *queue)
{
    REQUIRE(queue);
    return commit(queue, false);
}

wz_status wz_queue_wait(wz_queue *queue)
{
    REQUIRE(queue);
    return commit(queue, true);
}

wz_status wz_device_wait(wz_device *device)
{
    REQUIRE(device);
    TRY(device_check(device));
    pthread_mutex_lock(&device->lock);
    wz_status status = WZ_OK;
    // All start before any is waited for.
    for (wz_queue *queue = device->queues; queue && device->queues->next && !status;
         queue = queue->next)
        status = queue_commit_through(queue, UINT64_MAX, false);
    for (wz_queue *queue = device->queues; queue && !status; queue = queue->next)
        status = queue_wait_for(queue, UINT64_MAX);
    pthread_mutex_unlock(&device->lock);
    return status;
}
