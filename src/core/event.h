#pragma once

#include "core/queue.h"

#include <wootz/event.h>

struct wz_event {
    references references;
    wz_queue *queue; // which outlasts it, as every queue does
    void *stamps;    // the back end's
    char *label;     // under which it is traced, if it is

    // The rest is under the device's lock.
    bool is_ended;
    uint64_t serial; // of the command buffer with its latest stamp
    wz_event_times times;
};

// ---- trace.c

// Whether WOOTZ_TRACE names a file. The first call opens it.
bool is_tracing(void);

// Begins an event that is traced under this label when it is retired.
wz_status begin_traced(wz_queue *queue, const char *label, wz_event **event);

// The event is complete.
void trace_event(const wz_event *event);
