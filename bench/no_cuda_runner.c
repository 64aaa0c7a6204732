// Stands in for cuda_runner.cu where there is no nvcc.
#include "bench.h"

static const char *open_runner(const char *device)
{
    return NULL;
}

const runner cuda_runner = {open_runner};
