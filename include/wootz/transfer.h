// Commands that move bytes. They are ordered like dispatches, and wait only where the queue is
// full: it holds 16 command buffers, each with up to 192 KiB of data.
#ifndef WOOTZ_TRANSFER_H
#define WOOTZ_TRANSFER_H

#include <wootz/status.h>

// The data is copied before the call returns. For megabytes, wz_buffer_write is faster.
WZ_CHECKED wz_status wz_queue_write(wz_queue *queue, wz_buffer *buffer, size_t offset, size_t size,
                                    const void *from);

// The two ranges may be in one buffer, but cannot overlap.
WZ_CHECKED wz_status wz_queue_copy(wz_queue *queue, wz_buffer *to, size_t to_offset,
                                   wz_buffer *from, size_t from_offset, size_t size);

// Repeats a pattern of any length, of which `size` must be a multiple.
WZ_CHECKED wz_status wz_queue_fill(wz_queue *queue, wz_buffer *buffer, size_t offset, size_t size,
                                   const void *pattern, size_t pattern_size);

#endif
