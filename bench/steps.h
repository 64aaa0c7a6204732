// Steps: lists of small dispatches, run to completion by Wootz and by CUDA.
#pragma once

#include "bench.h"

#define STEP_KERNELS(X) X(increment) X(linger) X(add) X(activate) X(normalise) X(project) X(attend)
#define KERNEL_NUMBER(name) name##_kernel,
enum { STEP_KERNELS(KERNEL_NUMBER) STEP_KERNEL_COUNT };

enum { STEP_GROUP_THREADS = 256 };

// Buffers go by their index in a table.
typedef struct step_launch {
    uint32_t kernel, threads, a, b, out, n;
} step_launch;

#ifdef __cplusplus
extern "C" {
#endif

// The peers. Each returns when the GPU is done.
void cuda_launch_step(const step_launch *step, size_t count, void *const *buffers);
// A linear graph, made at the first call, whose nodes are patched where `n` has changed.
void cuda_replay_step(const step_launch *step, size_t count, void *const *buffers);
void cuda_allocate_and_free(size_t size, int times);
void cuda_write(void *buffer, const void *from, size_t size);

#ifdef __cplusplus
}
#endif
