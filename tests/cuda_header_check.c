// Holds our declarations of the CUDA driver to NVIDIA's own, where cuda.h is installed.
#include <cuda.h>

#include "backends/cuda/driver.h"

#define CHECK_CONSTANT(name, original, value) _Static_assert((original) == (value), #original);
CUDA_CONSTANTS(CHECK_CONSTANT)

#define CHECK_FUNCTION(field, symbol, parameters)                                                  \
    _Static_assert(__builtin_types_compatible_p(__typeof__(&(symbol)), __typeof__(cuda.field)),    \
                   #symbol);
CUDA_FUNCTIONS(CHECK_FUNCTION)
CUDA_GRAPH_FUNCTIONS(CHECK_FUNCTION)

_Static_assert(sizeof(CUresult) == sizeof(unsigned) &&
                   sizeof(CUdeviceptr) == sizeof(unsigned long long),
               "scalar types");
