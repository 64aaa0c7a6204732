// Device memory for buffers. Small blocks are cut from slabs and reused; large ones go straight to
// the back end. Every block has readable memory on both sides.
#pragma once

#include "backends/backend.h"

#include <pthread.h>

enum { SIZE_CLASSES = 13 }; // powers of two, from 256 bytes to 1 MiB

typedef struct block {
    struct block *next; // while it is free
    uint64_t address;
    size_t size;
    bool is_zero;
} block;

typedef struct allocator {
    const backend *backend;
    void *device;
    pthread_mutex_t lock;
    block *free_blocks[SIZE_CLASSES];
    uint64_t slab_next, slab_end;
} allocator;

void allocator_init(allocator *a, const backend *backend, void *device);
wz_status allocator_take(allocator *a, size_t size, block **result);

// No work may still use the block.
void allocator_give_back(allocator *a, block *given);
