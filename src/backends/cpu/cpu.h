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
// How many commands from this one, which has that place in its batch, are dispatches that depend on
// none of the others and are each too small to share out. It is one for anything else.
unsigned cpu_count_independent(const pool *p, const command *first, unsigned place);
wz_status cpu_dispatch_together(pool *p, const command *first, unsigned count, scratch *own);

// queue.c
wz_status cpu_create_queue(void *device, void *stream, void **queue);
wz_status cpu_submit(void *queue, uint64_t serial, const command *first, bool will_wait);
wz_status cpu_wait(void *queue, uint64_t serial);
progress cpu_query(void *queue, uint64_t serial);

static inline void *host_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address;
}
