// From PTX to a loaded function.
#include "backends/cuda/cuda.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { LOG_SIZE = 2048 };

static CUresult link_ptx(bytes ptx, char *log, bytes *binary)
{
    CUjit_option options[] = {DRIVER_JIT_ERROR_LOG, DRIVER_JIT_ERROR_LOG_SIZE};
    void *values[] = {log, (void *)(uintptr_t)LOG_SIZE}, *image;
    CUlinkState state;
    CUresult result = cuda.link_create(COUNT_OF(options), options, values, &state);
    if (result)
        return result;
    result =
        cuda.link_add(state, DRIVER_JIT_INPUT_PTX, ptx.data, ptx.size + 1, "kernel", 0, NULL, NULL);
    result = result ? result : cuda.link_complete(state, &image, &binary->size);
    if (!result && (binary->data = malloc(binary->size)))
        memcpy(binary->data, image, binary->size);
    cuda.link_destroy(state);
    return result;
}

wz_status cuda_assemble(void *device, bytes ptx, bytes *binary)
{
    char log[LOG_SIZE] = "";
    wz_status status = cuda_status(IN_CONTEXT(device, link_ptx(ptx, log, binary)),
                                   "the driver cannot assemble it");
    if (status)
        return fail(*log ? WZ_ERROR_COMPILE : status, "%s\n%s", wz_last_error(), log);
    return binary->data ? WZ_OK : out_of_memory();
}

static CUresult load_module(const cuda_device *device, bytes binary, cuda_program *program)
{
    CUresult result = cuda.module_load(&program->module, binary.data);
    if (result)
        return result;
    int threads = 0, static_shared = 0;
    result = cuda.module_function(&program->function, program->module, KERNEL_SYMBOL);
    result =
        result ? result : cuda.function_get(&threads, DRIVER_FUNCTION_THREADS, program->function);
    result = result ? result
                    : cuda.function_get(&static_shared, DRIVER_FUNCTION_STATIC_SHARED,
                                        program->function);
    // Past 48 KiB a function has to ask. Asking costs no occupancy.
    result = result ? result
                    : cuda.function_set(program->function, DRIVER_FUNCTION_DYNAMIC_SHARED,
                                        device->shared_memory - static_shared);
    if (result)
        cuda.module_unload(program->module);
    program->max_threads = (uint32_t)threads;
    return result;
}

wz_status cuda_load(void *device, const json_t *facts, bytes binary, void **result)
{
    cuda_program *program = malloc(sizeof *program);
    if (!program)
        return out_of_memory();
    program->dynamic_start = (uint32_t)json_size(facts, "dynamic_start");
    program->clipped_axes = (uint32_t)json_size(facts, "clipped_axes");
    static atomic_uint_fast64_t loaded;
    program->number = loaded++;
    program->can_start_early = cuda.has_graphs && json_flag(facts, "starts_early");
    CUresult outcome = IN_CONTEXT(device, load_module(device, binary, program));
    if (outcome)
        free(program);
    else
        *result = program;
    return cuda_status(outcome, "the driver cannot load it");
}

void cuda_unload(void *device, void *program)
{
    (void)IN_CONTEXT(device, cuda.module_unload(((cuda_program *)program)->module));
    free(program);
}
