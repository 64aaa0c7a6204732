#include "bench.h"
#include "kernels/kernels.cu"

#include <map>
#include <string>

static void check(cudaError_t error)
{
    if (error)
        die("CUDA: %s", cudaGetErrorString(error));
}

#include "cuda_steps.cuh"

static const char *open_runner(const char *)
{
    check(cudaSetDevice(0));
    return "nvcc -O3";
}

static void *create(const void *data, size_t size)
{
    void *buffer;
    check(cudaMalloc(&buffer, size));
    check(cudaMemcpy(buffer, data, size, cudaMemcpyHostToDevice));
    return buffer;
}

static void release(void *buffer)
{
    check(cudaFree(buffer));
}

static void read_buffer(void *buffer, void *to, size_t size)
{
    check(cudaMemcpy(to, buffer, size, cudaMemcpyDeviceToHost));
}

static void run(const launch *l, int times)
{
    static const std::map<std::string, const void *> kernels = {
        {"saxpy", (const void *)saxpy},
        {"reduction", (const void *)reduction},
        {"matmul", (const void *)matmul},
        {"mandelbrot", (const void *)mandelbrot},
    };
    void *arguments[MOST_BUFFERS + 2];
    size_t count = 0;
    for (; count < l->buffer_count; count++)
        arguments[count] = (void *)&l->buffers[count];
    if (l->scale != 0)
        arguments[count++] = (void *)&l->scale;
    arguments[count] = (void *)&l->n;
    const void *kernel = kernels.at(l->kernel);
    dim3 block(l->group_size[0], l->group_size[1]),
        grid(l->threads[0] / block.x, l->threads[1] / block.y);
    while (times--)
        check(cudaLaunchKernel(kernel, grid, block, arguments));
    check(cudaDeviceSynchronize());
}

const runner cuda_runner = {open_runner, create, release, read_buffer, run};
