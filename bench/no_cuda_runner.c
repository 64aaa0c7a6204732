// Stands in for cuda_runner.cu, steps.c and memory.c where there is no nvcc.
#include "bench.h"

static const char *open_runner(const char *device)
{
    return NULL;
}

const runner cuda_runner = {open_runner};

void bench_steps(const char *device) {}

void bench_memory(const char *device) {}
