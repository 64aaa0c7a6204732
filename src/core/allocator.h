// Buffers and their memory. A released buffer is kept whole, with the record of the work that uses
// it, so whoever gets it next is ordered after that work by the usual hazards. Small buffers are
// cut from slabs. Every buffer has readable memory on both sides.
#pragma once

#include "base/error.h"

#include <wootz/buffer.h>
#include <wootz/memory.h>

// Powers of two from 256 bytes to 1 MiB, and then eight steps to each doubling.
enum { SMALL_CLASSES = 13, SIZE_CLASSES = SMALL_CLASSES + 8 * (64 - 20) };

typedef struct heap {
    wz_buffer *released[SIZE_CLASSES]; // the latest first
    uint64_t slab_next, slab_end;
} heap;

// It is under the device's lock.
typedef struct allocator {
    heap heaps[2]; // private and shared
    wz_memory_info info;
} allocator;

// The contents are whatever the memory held. If the descriptor has data, no work is using it.
wz_status allocator_take(wz_device *device, const wz_buffer_desc *desc, wz_buffer **result);
void allocator_give_back(wz_buffer *buffer);

// With the device locked. Frees idle buffers until no more than this is cached.
void allocator_trim(wz_device *device, uint64_t limit);
