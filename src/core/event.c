#include "core/event.h"

#include "base/thread.h"

#include <stdlib.h>
#include <utlist.h>

typedef struct notice {
    struct notice *prev, *next;
    uint64_t serial;
    wz_event_callback *callback;
    void *context;
} notice;

static wz_status add_stamp(wz_event *event, bool is_end)
{
    command *added;
    TRY(queue_begin_command(event->queue, &(command_needs){.event = event}, &added));
    *added = (command){.kind = STAMP_COMMAND, .stamp = {event->stamps, is_end}};
    event->serial = event->queue->committed + 1;
    event->is_ended = is_end;
    return queue_end_command(event->queue);
}

wz_status wz_event_begin(wz_queue *queue, wz_event **event)
{
    REQUIRE(queue);
    REQUIRE(event);
    TRY(device_check(queue->device));
    wz_event *made = malloc(sizeof *made);
    if (!made)
        return out_of_memory();
    *made = (wz_event){.references = 1, .queue = queue, .times.queued = nanoseconds_now()};
    wz_status status = queue->device->backend->create_stamps(queue->device->native, &made->stamps);
    if (status || (status = add_stamp(made, false)))
        wz_event_release(made);
    else
        *event = made;
    return status;
}

// Gives the serial that completes the event, if it is as the caller needs it.
static wz_status check_event(const char *function, wz_event *event, bool is_ended, uint64_t *serial)
{
    if (!event)
        return fail(WZ_ERROR_INVALID, "%s: the event is NULL", function);
    TRY(device_check(event->queue->device));
    pthread_mutex_lock(&event->queue->device->lock);
    bool fits = event->is_ended == is_ended;
    *serial = event->serial;
    pthread_mutex_unlock(&event->queue->device->lock);
    return fits ? WZ_OK
                : fail(WZ_ERROR_INVALID, "%s: the event has %s been ended", function,
                       is_ended ? "not" : "already");
}

wz_status wz_event_end(wz_event *event)
{
    TRY(check_event(__func__, event, false, &(uint64_t){0}));
    return add_stamp(event, true);
}

void wz_event_retain(wz_event *event)
{
    if (event)
        add_reference(&event->references);
}

void wz_event_release(wz_event *event)
{
    if (!event || !drop_reference(&event->references))
        return;
    if (event->stamps)
        event->queue->device->backend->destroy_stamps(event->queue->device->native, event->stamps);
    free(event->label);
    free(event);
}

wz_status wz_event_wait(wz_event *event)
{
    uint64_t serial;
    TRY(check_event(__func__, event, true, &serial));
    pthread_mutex_lock(&event->queue->device->lock);
    wz_status status = queue_wait_for(event->queue, serial);
    pthread_mutex_unlock(&event->queue->device->lock);
    return status;
}

wz_status wz_event_query(wz_event *event, bool *is_complete)
{
    uint64_t serial;
    TRY(check_event(__func__, event, true, &serial));
    REQUIRE(is_complete);
    wz_queue *queue = event->queue;
    pthread_mutex_lock(&queue->device->lock);
    wz_status status = queue_commit_through(queue, serial, false);
    if (!status && serial > queue->retired &&
        queue->device->backend->query(queue->native, serial) != IS_RUNNING)
        status = queue_wait_for(queue, serial);
    *is_complete = serial <= queue->retired;
    pthread_mutex_unlock(&queue->device->lock);
    return status;
}

wz_status wz_queue_follow(wz_queue *queue, wz_event *const *events, size_t count)
{
    REQUIRE(queue);
    for (size_t i = 0; i < count; i++) {
        uint64_t serial;
        TRY(check_event(__func__, events ? events[i] : NULL, true, &serial));
        TRY(events[i]->queue->device == queue->device
                ? queue_follow(queue, events[i]->queue, serial)
                : wz_event_wait(events[i]));
    }
    return WZ_OK;
}

// A queue has this thread for as long as it has notices.
static void *deliver_notices(void *argument)
{
    wz_queue *queue = argument;
    pthread_mutex_lock(&queue->device->lock);
    for (notice *n; (n = queue->notices); free(n)) {
        wz_status status = queue_wait_for(queue, n->serial);
        pthread_mutex_unlock(&queue->device->lock);
        n->callback(status, n->context);
        pthread_mutex_lock(&queue->device->lock);
        DL_DELETE(queue->notices, n);
    }
    pthread_mutex_unlock(&queue->device->lock);
    return NULL;
}

wz_status wz_event_notify(wz_event *event, wz_event_callback *callback, void *context)
{
    uint64_t serial;
    TRY(check_event(__func__, event, true, &serial));
    REQUIRE(callback);
    wz_queue *queue = event->queue;
    notice *n = malloc(sizeof *n);
    if (!n)
        return out_of_memory();
    *n = (notice){.serial = serial, .callback = callback, .context = context};
    pthread_mutex_lock(&queue->device->lock);
    wz_status status = queue_commit_through(queue, serial, false);
    if (!status && !queue->notices && !start_thread(NULL, deliver_notices, queue))
        status = fail(WZ_ERROR_MEMORY, "cannot start a thread for the callback");
    if (status)
        free(n);
    else
        DL_APPEND(queue->notices, n);
    pthread_mutex_unlock(&queue->device->lock);
    return status;
}

wz_status wz_event_get_times(wz_event *event, wz_event_times *times)
{
    REQUIRE(times);
    TRY(wz_event_wait(event));
    const wz_device *device = event->queue->device;
    uint64_t found[2];
    TRY(device->backend->read_stamps(device->native, event->stamps, found));
    *times = event->times;
    times->started = found[0] > times->submitted ? found[0] : times->submitted;
    times->ended = times->started + (found[1] - found[0]);
    return WZ_OK;
}
