// The peers of steps.h, as part of cuda_runner.cu.
#include "kernels/steps.cu"
#include "steps.h"

#include <cuda.h>
#include <vector>

struct step_context {
    cudaStream_t stream;
    const void *symbols[STEP_KERNEL_COUNT] = {
#define KERNEL_SYMBOL(name) (const void *)name,
        STEP_KERNELS(KERNEL_SYMBOL)};
    CUfunction functions[STEP_KERNEL_COUNT];
    decltype(&cuLaunchKernel) launch;

    step_context()
    {
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        for (int i = 0; i < STEP_KERNEL_COUNT; i++)
            check(cudaGetFuncBySymbol(&functions[i], symbols[i]));
        check(cudaGetDriverEntryPointByVersion("cuLaunchKernel", (void **)&launch, 12000, 0));
    }
};

static step_context &context()
{
    static step_context made;
    return made;
}

#define ARGUMENTS(l)                                                                               \
    {(void *)&buffers[(l).a], (void *)&buffers[(l).b], (void *)&buffers[(l).out], (void *)&(l).n}

void cuda_launch_step(const step_launch *step, size_t count, void *const *buffers)
{
    step_context &c = context();
    for (const step_launch *l = step; l < step + count; l++) {
        void *arguments[] = ARGUMENTS(*l);
        if (c.launch(c.functions[l->kernel], l->threads / STEP_GROUP_THREADS, 1, 1,
                     STEP_GROUP_THREADS, 1, 1, 0, c.stream, arguments, nullptr))
            die("cuLaunchKernel failed");
    }
    check(cudaStreamSynchronize(c.stream));
}

void cuda_replay_step(const step_launch *step, size_t count, void *const *buffers)
{
    static cudaGraph_t graph;
    static cudaGraphExec_t executable;
    static std::vector<cudaGraphNode_t> nodes(count);
    static std::vector<uint32_t> last(count);
    if (!graph)
        check(cudaGraphCreate(&graph, 0));
    for (size_t i = 0; i < count; i++) {
        if (executable && last[i] == step[i].n)
            continue;
        last[i] = step[i].n;
        void *arguments[] = ARGUMENTS(step[i]);
        cudaKernelNodeParams node = {(void *)context().symbols[step[i].kernel],
                                     step[i].threads / STEP_GROUP_THREADS, STEP_GROUP_THREADS, 0,
                                     arguments};
        check(executable ? cudaGraphExecKernelNodeSetParams(executable, nodes[i], &node)
                         : cudaGraphAddKernelNode(&nodes[i], graph, i ? &nodes[i - 1] : nullptr,
                                                  i > 0, &node));
    }
    if (!executable)
        check(cudaGraphInstantiate(&executable, graph));
    check(cudaGraphLaunch(executable, context().stream));
    check(cudaStreamSynchronize(context().stream));
}

void cuda_allocate_and_free(size_t size, int times)
{
    for (void *memory; times--; check(cudaFreeAsync(memory, context().stream)))
        check(cudaMallocAsync(&memory, size, context().stream));
}

void cuda_write(void *buffer, const void *from, size_t size)
{
    check(cudaMemcpy(buffer, from, size, cudaMemcpyHostToDevice));
    check(cudaStreamSynchronize(0));
}
