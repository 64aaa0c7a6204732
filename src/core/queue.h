// Queues (queue.c), their command buffers (command_buffer.c), and the order between their commands
// (hazards.c).
#pragma once

#include "core/buffer.h"

#include <wootz/queue.h>
#include <wootz/transfer.h>

typedef struct command_buffer command_buffer;

struct wz_queue {
    references references;
    wz_device *device;
    void *native, *stream; // the second is the user's, if it was wrapped
    int number;            // for the trace
    wz_queue *next;

    // The rest is under the device's lock. Command buffers have serials: those up to `retired` are
    // done, those up to `committed` are with the back end, and the one after is being encoded.
    // A released queue is kept for the next wz_queue_create, so buffers may go on naming it.
    bool is_released;
    uint64_t retired, committed;
    command_buffer *ring[BATCHES_IN_FLIGHT];
    struct {
        const wz_queue *queue;
        uint64_t serial;
    } last_awaited;
    struct notice *notices; // callbacks that are due
    access_list reached;    // by the command being added
};

// Commands of one command buffer that the user promises do not conflict.
typedef struct concurrent_span {
    uint64_t serial;
    command_set members;
} concurrent_span;

// What a new command needs.
typedef struct command_needs {
    size_t data_size;
    const wz_access *accesses;
    size_t access_count;
    wz_pipeline *pipeline;  // only with one does the command follow pointers in its buffers
    concurrent_span *span;  // that it joins, if any
    struct wz_event *event; // that it stamps, if any
} command_needs;

// Adds a command after all that it depends on. On success the device is locked: the caller fills
// the command in and calls queue_end_command. Its `data` has room for `data_size` bytes,
// 32-aligned.
wz_status queue_begin_command(wz_queue *queue, const command_needs *needs, command **result);
wz_status queue_end_command(wz_queue *queue);

// What the queue gets from now on starts after that command buffer of another.
wz_status queue_follow(wz_queue *queue, wz_queue *other, uint64_t serial);

// For a buffer that is being destroyed.
void forget_uses(wz_buffer *buffer);

// Waits until the host may read the buffer, or write it.
wz_status wait_for_buffer(wz_buffer *buffer, bool writes);

// ---- With the device locked

// Makes sure that the command buffer with this serial has been committed.
wz_status queue_commit_through(wz_queue *queue, uint64_t serial, bool will_wait);

// Whether it has work that is not known to be done.
bool queue_is_busy(const wz_queue *queue);

// Unlocks the device while it waits.
wz_status queue_wait_for(wz_queue *queue, uint64_t serial);

// The first use by another queue that these accesses must come after, and that `queue` has not yet
// been told to wait for. Returns false if there is none.
bool find_hazard(const wz_queue *queue, const wz_access *access, size_t *position, wz_queue **other,
                 uint64_t *serial);

// Records the accesses of the command at this place of the queue's current command buffer, and
// gives the commands there that it must come after. Each buffer has its record for the queue
// already.
command_set record_accesses(wz_queue *queue, unsigned place, const command_needs *needs);

// Has all of a released buffer's next uses follow its earlier ones.
void pass_on_uses(wz_buffer *buffer);

// The buffer's record for this queue, which is made if need be. NULL if memory has run out.
buffer_use *use_by_queue(wz_buffer *buffer, wz_queue *queue);
