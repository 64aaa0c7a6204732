// Devices. Each is opened once and belongs to the process, so there is nothing to release. After a
// fork, the child gets an error from the devices that the parent had used, and opens no others.
#ifndef WOOTZ_DEVICE_H
#define WOOTZ_DEVICE_H

#include <wootz/status.h>

// Only the library makes these, and it may add fields at the end.
typedef struct wz_device_info {
    const char *name;        // "cpu", "cuda:0" or "null"
    const char *description; // such as "NVIDIA H100 80GB HBM3"
    const char *target;      // what kernels are compiled for, such as "sm_90"
    uint64_t memory;         // in bytes
    bool unified_memory;     // whether that is the host's memory
    uint32_t compute_units;  // multiprocessors, or threads of the pool
    uint32_t simd_width;
    uint32_t max_group_threads;
    uint32_t max_grid_threads; // on each axis
    uint32_t max_bindings;     // of buffers, and again of threadgroup memory
    size_t max_threadgroup_memory;
    size_t max_inline_bytes; // for one parameter
} wz_device_info;

// The devices of this machine, best first and `null` last. These never fail and open nothing.
// An index past the end gives NULL.
WZ_API size_t wz_device_count(void);
WZ_API const wz_device_info *wz_device_at(size_t index);

// By name; ":0" may be left off.
WZ_CHECKED wz_status wz_device_open(const char *name, wz_device **device);

// The device that WOOTZ_DEVICE names, or else the best. `null` is never chosen unasked.
WZ_CHECKED wz_status wz_device_default(wz_device **device);

WZ_API const wz_device_info *wz_device_get_info(const wz_device *device);

// The device's own queue, which is borrowed.
WZ_API wz_queue *wz_device_queue(wz_device *device);

// Waits for all that has been encoded on any of its queues.
WZ_CHECKED wz_status wz_device_wait(wz_device *device);

#endif
