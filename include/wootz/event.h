// Events: a stretch of one queue's commands, to wait for, to follow and to time.
#ifndef WOOTZ_EVENT_H
#define WOOTZ_EVENT_H

#include <wootz/status.h>

typedef struct wz_event wz_event;

// The event is of the commands that the queue gets from now until wz_event_end. It is complete when
// they, and all of the queue's before them, are done. The rest of this header needs it ended.
WZ_CHECKED wz_status wz_event_begin(wz_queue *queue, wz_event **event);
WZ_CHECKED wz_status wz_event_end(wz_event *event);
WZ_API void wz_event_retain(wz_event *event);
WZ_API void wz_event_release(wz_event *event);

// Each of these commits the event's commands.
WZ_CHECKED wz_status wz_event_wait(wz_event *event);
WZ_CHECKED wz_status wz_event_query(wz_event *event, bool *is_complete);

// What the queue gets from now on starts after these. The host waits only for another device's.
WZ_CHECKED wz_status wz_queue_follow(wz_queue *queue, wz_event *const *events, size_t count);

// The callback runs once, on a thread of Wootz's, and may call Wootz. Those of one queue run in the
// order they were added. If the status is an error, wz_last_error has it.
typedef void wz_event_callback(wz_status status, void *context);
WZ_CHECKED wz_status wz_event_notify(wz_event *event, wz_event_callback *callback, void *context);

// In nanoseconds of CLOCK_MONOTONIC. A GPU's times are placed on it to within some microseconds.
typedef struct wz_event_times {
    uint64_t queued, submitted, started, ended;
} wz_event_times;

// Waits for the event.
WZ_CHECKED wz_status wz_event_get_times(wz_event *event, wz_event_times *times);

#endif
