#pragma once

#include "core/device.h"

#include <wootz/buffer.h>

// The latest command buffers of one queue that use a buffer, by their serials.
typedef struct buffer_use {
    wz_queue *queue;
    uint64_t last_use, last_write;
} buffer_use;

struct wz_buffer {
    references references;
    wz_device *device;
    block *block;
    size_t size;
    buffer_use *uses; // under the device's lock
    size_t use_count;
};

// A buffer whose contents are whatever its memory held.
wz_status buffer_create_uninitialised(wz_device *device, size_t size, wz_buffer **result);
