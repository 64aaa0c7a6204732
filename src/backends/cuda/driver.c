#include "backends/cuda/driver.h"

#include <dlfcn.h>

struct cuda_driver cuda;

wz_status cuda_status(CUresult result, const char *doing)
{
    if (!result)
        return WZ_OK;
    const char *text = NULL;
    cuda.error_text(result, &text);
    return fail(result == DRIVER_OUT_OF_MEMORY ? WZ_ERROR_MEMORY : WZ_ERROR_DEVICE,
                "%s: %s (CUDA error %u)", doing, text ? text : "unknown error", result);
}

wz_status cuda_open_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return fail(WZ_ERROR_NOT_FOUND, "the NVIDIA driver is not installed (%s)", dlerror());
#define LOAD_FUNCTION(field, symbol, parameters)                                                   \
    if (!(*(void **)&cuda.field = dlsym(library, #symbol)))                                        \
        return fail(WZ_ERROR_NOT_FOUND, "the NVIDIA driver is too old: it has no " #symbol);
    CUDA_FUNCTIONS(LOAD_FUNCTION)
    cuda.has_graphs = true;
#define LOAD_IF_PRESENT(field, symbol, parameters)                                                 \
    cuda.has_graphs &= (*(void **)&cuda.field = dlsym(library, #symbol)) != NULL;
    CUDA_GRAPH_FUNCTIONS(LOAD_IF_PRESENT)

    CUresult result = cuda.init(0);
    wz_status status = cuda_status(result, "the NVIDIA driver did not start");
    // The user expects the GPU, and would otherwise only notice that the program is slow.
    if (status && result != DRIVER_NO_DEVICE)
        warn("%s", wz_last_error());
    return status;
}
