// Times on the GPU, from pairs of CUDA events.
#include "backends/cuda/cuda.h"

#include "base/thread.h"

#include <stdlib.h>

// The third is recorded when the others are read, and ties the GPU's clock to the host's.
enum { START, END, NOW, STAMP_EVENTS };

void cuda_destroy_stamps(void *device, void *stamps)
{
    CUevent *events = stamps;
    for (int i = 0; i < STAMP_EVENTS && events[i]; i++)
        (void)IN_CONTEXT(device, cuda.event_destroy(events[i]));
    free(events);
}

wz_status cuda_create_stamps(void *device, void **stamps)
{
    CUevent *events = calloc(STAMP_EVENTS, sizeof(CUevent));
    if (!events)
        return out_of_memory();
    CUresult result = 0;
    for (int i = 0; i < STAMP_EVENTS && !result; i++)
        result = IN_CONTEXT(device, cuda.event_create(&events[i], 0));
    if (result)
        cuda_destroy_stamps(device, events);
    else
        *stamps = events;
    return cuda_status(result, "making an event");
}

static CUresult read_events(const cuda_device *device, const CUevent *events, uint64_t times[2])
{
    float age = 0, length = 0;
    CUresult result = cuda.event_record(events[NOW], device->transfers);
    result = result ? result : cuda.event_wait(events[NOW]);
    uint64_t now = nanoseconds_now();
    result = result ? result : cuda.event_interval(&age, events[END], events[NOW]);
    result = result ? result : cuda.event_interval(&length, events[START], events[END]);
    times[1] = now - (uint64_t)((double)age * 1e6);
    times[0] = times[1] - (uint64_t)((double)length * 1e6);
    return result;
}

wz_status cuda_read_stamps(void *device, void *stamps, uint64_t times[2])
{
    return cuda_status(IN_CONTEXT(device, read_events(device, stamps, times)),
                       "reading an event's times");
}
