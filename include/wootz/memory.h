// A device keeps the memory of released buffers for new ones, so a steady loop asks the driver for
// none. Memory that queued work still uses is reused too, in the order of that work.
#ifndef WOOTZ_MEMORY_H
#define WOOTZ_MEMORY_H

#include <wootz/status.h>

// Sizes are in bytes, as rounded up: to a power of two as far as 1 MiB, and by up to an eighth
// beyond.
typedef struct wz_memory_info {
    uint64_t in_use, peak_in_use; // by buffers that have not been released
    uint64_t cached,
        cache_limit;             // of buffers over 1 MiB; the memory of smaller ones is always kept
    uint64_t driver_allocations; // a count, since the process started
    uint64_t reserved[7];
} wz_memory_info;

WZ_CHECKED wz_status wz_device_get_memory(wz_device *device, wz_memory_info *info);

// The limit starts as a quarter of the device's memory. What is over it is freed once no work uses
// it.
// Until then, making a buffer of over 1 MiB waits for that work.
WZ_CHECKED wz_status wz_device_set_cache_limit(wz_device *device, uint64_t size);

// Waits for the device, and frees all that is cached. Running out of memory does this too.
WZ_CHECKED wz_status wz_device_trim(wz_device *device);

#endif
