#pragma once

#include "backends/backend.h"
#include "core/allocator.h"
#include "core/object.h"

#include <pthread.h>

struct wz_device {
    wz_device_info info;
    char name[32];
    device_description description;
    const backend *backend;
    unsigned ordinal;
    void *native; // the back end's, once open
    allocator allocator;

    // Guards the allocator, the queues, their command buffers, and the buffers' records of their
    // uses. It is not held while compiling or waiting for work, though freeing memory and tracing,
    // which hold it, may make the driver wait.
    pthread_mutex_t lock;
    wz_queue *queues; // every one that was ever made
    _Atomic(wz_queue *) own_queue;
    uint64_t last_mark; // of a walk over argument buffers

    pthread_mutex_t names_lock;
    struct named_library *named_libraries;

    // Once committed work has failed, the contents of buffers are unknown, and so the device is
    // lost.
    atomic_bool is_lost;
    char loss[512];
};

// Fails if the device can take no more work.
wz_status device_check(const wz_device *device);

// With the lock held, and the reason as the last error. Returns `status`.
wz_status device_lose(wz_device *device, wz_status status);

// Of those that a .wzlib may have code for.
wz_status find_target(const char *name, const backend **owner);
