// WOOTZ_TRACE: a timeline of dispatches in Chrome's JSON format, which Perfetto opens. The file is
// whole after each entry, so a program that crashes still leaves one.
#include "core/event.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static FILE *trace;

static void end_file(void)
{
    fputs("\n]\n", trace);
    fseek(trace, -3, SEEK_CUR);
}

static void open_trace(void)
{
    const char *path = getenv("WOOTZ_TRACE");
    if (path && *path && !(trace = fopen(path, "we")))
        warn("WOOTZ_TRACE: cannot write %s: %s", path, strerror(errno));
    if (trace) {
        fputs("[{\"name\": \"process_name\", \"ph\": \"M\", \"pid\": 1, \"args\": {\"name\": "
              "\"Wootz\"}}",
              trace);
        end_file();
    }
}

bool is_tracing(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_trace);
    return trace;
}

wz_status begin_traced(wz_queue *queue, const char *label, wz_event **event)
{
    TRY(wz_event_begin(queue, event));
    (*event)->label = strdup(label);
    return WZ_OK;
}

void trace_event(const wz_event *event)
{
    const wz_device *device = event->queue->device;
    uint64_t times[2];
    if (!event->label || device->backend->read_stamps(device->native, event->stamps, times))
        return;
    json_t *entry = json_pack("{s:s, s:s, s:s, s:i, s:i, s:f, s:f}", "name", event->label, "cat",
                              device->name, "ph", "X", "pid", 1, "tid", event->queue->number, "ts",
                              (double)times[0] / 1e3, "dur", (double)(times[1] - times[0]) / 1e3);
    if (!entry)
        return;
    flockfile(trace);
    fputs(",\n", trace);
    json_dumpf(entry, trace, 0);
    end_file();
    funlockfile(trace);
    json_decref(entry);
}
