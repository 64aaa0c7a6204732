// The CUDA back end's parts. It works in each device's primary context, which CUDA's runtime API
// shares, and leaves the calling thread's current context as it found it.
#pragma once

#include "backends/backend.h"
#include "backends/cuda/driver.h"

#include <pthread.h>

enum { STAGING_THREADS = 8 };

typedef struct staging_block {
    CUstream stream; // both are made on first use
    void *memory;
} staging_block;

typedef struct cuda_device {
    CUcontext context;
    CUstream transfers;
    int shared_memory; // the most that a block can have
    pthread_mutex_t staging_lock;
    staging_block staging[STAGING_THREADS][2];
} cuda_device;

typedef struct cuda_program {
    CUmodule module;
    CUfunction function;
    uint32_t max_threads;   // that its registers allow
    uint32_t dynamic_start; // shared memory that it needs ahead of the dispatch's own
    uint32_t clipped_axes;  // on which its threads past the edge return
    bool can_start_early;
    uint64_t number; // which no other program has had
} cuda_program;

// program.c
wz_status cuda_assemble(void *device, bytes ptx, bytes *binary);
wz_status cuda_load(void *device, const json_t *facts, bytes binary, void **program);
void cuda_unload(void *device, void *program);

// launch.c
void cuda_plan(const void *program, kernel_grid *grid, unsigned variants[2]);
// Readies the dispatch's first launch, and returns whether that is its only one.
bool cuda_first_piece(const command *dispatch);
// The launch that is ready. It points into the command.
CUDA_KERNEL_NODE_PARAMS cuda_piece(const command *dispatch);
// Makes every launch from the one that is ready.
CUresult cuda_launch_grid(const command *dispatch, CUstream stream);

// graphs.c
typedef struct known_run known_run;

// Consecutive dispatches of a batch, each ready and of one piece.
typedef struct dispatch_run {
    const command *commands;
    unsigned count, place; // of the first in its batch
    // Of the batch since the queue was last waited for. Like batches of one step so get a graph
    // each, and keep their own arguments.
    unsigned turn;
} dispatch_run;

CUresult cuda_launch_run(known_run **all, const dispatch_run *run, CUstream stream);

// transfers.c
wz_status cuda_move(void *device, const host_rows *rows);

// stamps.c: a pair starts with two CUevents.
wz_status cuda_create_stamps(void *device, void **pair);
void cuda_destroy_stamps(void *device, void *pair);
wz_status cuda_read_stamps(void *device, void *pair, uint64_t times[2]);

// queue.c
wz_status cuda_create_queue(void *device, void *stream, void **queue);
wz_status cuda_submit(void *queue, uint64_t serial, const command *first, bool will_wait);
wz_status cuda_wait(void *queue, uint64_t serial);
progress cuda_query(void *queue, uint64_t serial);

static inline CUresult leave_context(CUresult result)
{
    CUcontext left;
    cuda.context_pop(&left);
    return result;
}

// Evaluates a CUresult expression with the device's context current.
#define IN_CONTEXT(device, expression)                                                             \
    __extension__({                                                                                \
        CUresult entered = cuda.context_push(((const cuda_device *)(device))->context);            \
        entered ? entered : leave_context(expression);                                             \
    })
