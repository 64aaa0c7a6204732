// The CPU back end's parts. Its device is a pool.
#pragma once

#include "backends/backend.h"
#include "backends/cpu/pool.h"

#include <stdatomic.h>

typedef struct cpu_program {
    cpu_kernel *entry;
    void *image;
    size_t image_size, threadgroup_size, frame_size;
    bool has_barriers, knows_groups;
    unsigned pool_size;
    _Atomic float nanoseconds_per_thread; // in its last dispatch; zero before the first
} cpu_program;

// program.c
wz_status cpu_load(void *device, const json_t *facts, bytes code, void **program);
void cpu_unload(void *device, void *program);

// dispatch.c
void cpu_plan(const void *program, kernel_grid *grid, unsigned variants[2]);
wz_status cpu_dispatch(pool *p, const command *dispatch, scratch *own);

// queue.c
wz_status cpu_create_queue(void *device, void **queue);
wz_status cpu_submit(void *queue, uint64_t serial, const command *first, bool will_wait);
wz_status cpu_wait(void *queue, uint64_t serial);
bool cpu_is_complete(void *queue, uint64_t serial);

static inline void *host_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address;
}
