#pragma once

#include "core/device.h"

#include <wootz/buffer.h>

// An access that gave its range.
typedef struct range_use {
    size_t start, end;
    uint16_t place;
    bool writes;
} range_use;

// The latest command buffers of one queue that use a buffer, by their serials.
typedef struct buffer_use {
    wz_queue *queue;
    uint64_t last_use, last_write;
    command_set writers, readers; // in `last_use`: the latest write, and the reads since
    command_set inherited;        // in `last_use`, by earlier owners of the memory
    range_use *ranges;            // in `last_use`, since that write; these are in neither set
    size_t range_count, range_capacity;
} buffer_use;

// In an argument buffer, which keeps what it points to alive.
typedef struct stored_pointer {
    size_t offset;
    wz_access to;
} stored_pointer;

struct wz_buffer {
    references references;
    wz_device *device;
    uint64_t address;
    size_t size;
    char *host; // its address there, if it has one
    bool is_shared, is_wrapped, is_read_only;
    void (*on_release)(void *context);
    void *release_context;
    bool is_new; // and so holds zeros

    // The rest is under the device's lock.
    buffer_use *uses;
    size_t use_count;
    stored_pointer *pointers;
    size_t pointer_count;
    uint64_t mark; // these two are for reach_pointees
    size_t listed_at;
    wz_buffer *prev, *next; // once it is released
};

// Fails unless the device works and these bytes are in the buffer.
wz_status check_range(const char *function, const wz_buffer *buffer, size_t offset, size_t size);

static inline wz_status check_writable(const wz_access *access)
{
    return access->writes && access->buffer->is_read_only
               ? fail(WZ_ERROR_INVALID, "a buffer that was wrapped as read-only cannot be written")
               : WZ_OK;
}

// From wrap.c. Destroys a wrapped buffer.
void unwrap(wz_buffer *buffer);

// ---- pointees.c

// Records what the pointer at an offset now points to, if anything.
wz_status buffer_point_to(wz_buffer *buffer, size_t offset, wz_access to);

typedef struct access_list {
    wz_access *items; // malloc'd
    size_t count, capacity;
} access_list;

// With the device locked. Lists these accesses and all that their buffers lead to, each buffer
// once.
wz_status reach_pointees(wz_device *device, const wz_access *accesses, size_t count,
                         access_list *reached);
