// Random kernels of branches, loops, SIMD-group functions and shared memory, with what a SIMD-group
// in lockstep would make of them.
#pragma once

#include <stdint.h>
#include <stdio.h>

enum { RANDOM_KERNEL_THREADS = 54, RANDOM_KERNEL_OUTPUTS = 4 };

// Prints a kernel in terms of tests/kernels/random.h, to run in one group.
void make_random_kernel(uint64_t seed, const char *name, FILE *source,
                        uint32_t expected[RANDOM_KERNEL_THREADS][RANDOM_KERNEL_OUTPUTS]);
