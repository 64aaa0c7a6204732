// The CUDA back end's parts. It works in each device's primary context, which CUDA's runtime API
// shares, and leaves the calling thread's current context as it found it.
#pragma once

#include "backends/backend.h"
#include "backends/cuda/driver.h"

typedef struct cuda_device {
    CUcontext context;
    CUstream transfers;
    int shared_memory; // the most that a block can have
} cuda_device;

typedef struct cuda_program {
    CUmodule module;
    CUfunction function;
    uint32_t max_threads;   // that its registers allow
    uint32_t dynamic_start; // shared memory that it needs ahead of the dispatch's own
    uint32_t clipped_axes;  // on which its threads past the edge return
} cuda_program;

// program.c
wz_status cuda_assemble(void *device, bytes ptx, bytes *binary);
wz_status cuda_load(void *device, const json_t *facts, bytes binary, void **program);
void cuda_unload(void *device, void *program);

// launch.c
void cuda_plan(const void *program, kernel_grid *grid, unsigned variants[2]);
CUresult cuda_launch_grid(const command *dispatch, CUstream stream);

// queue.c
wz_status cuda_create_queue(void *device, void **queue);
wz_status cuda_submit(void *queue, uint64_t serial, const command *first, bool will_wait);
wz_status cuda_wait(void *queue, uint64_t serial);
bool cuda_is_complete(void *queue, uint64_t serial);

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
