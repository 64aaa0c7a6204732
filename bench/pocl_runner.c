#define CL_TARGET_OPENCL_VERSION 120
#include "bench.h"

#include <CL/cl.h>
#include <stdio.h>
#include <string.h>

static cl_context context;
static cl_command_queue queue;
static cl_program program;

static void check(cl_int error)
{
    if (error)
        die("OpenCL error %d", error);
}

static cl_device_id find_pocl(char *name, size_t size)
{
    cl_platform_id platforms[16];
    cl_uint count = 0;
    clGetPlatformIDs(16, platforms, &count);
    for (cl_uint i = 0; i < count && i < 16; i++) {
        char version[512] = "";
        cl_device_id device;
        clGetPlatformInfo(platforms[i], CL_PLATFORM_VERSION, sizeof version, version, NULL);
        const char *found = strstr(version, "PoCL ");
        if (found && !clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL)) {
            snprintf(name, size, "PoCL %.*s", (int)strspn(found + 5, "0123456789."), found + 5);
            return device;
        }
    }
    return NULL;
}

static const char *open_runner(const char *unused)
{
    static char name[32];
    cl_device_id device = find_pocl(name, sizeof name);
    if (!device)
        return NULL;
    static char source[1 << 16];
    FILE *file = fopen("bench/kernels/kernels.cl", "r");
    if (!file || !fread(source, 1, sizeof source - 1, file))
        die("cannot read bench/kernels/kernels.cl");
    fclose(file);
    cl_int error;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    check(error);
    queue = clCreateCommandQueue(context, device, 0, &error);
    check(error);
    program = clCreateProgramWithSource(context, 1, (const char *[]){source}, NULL, &error);
    check(error);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL));
    return name;
}

static void *create(const void *data, size_t size)
{
    cl_int error;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, (void *)data, &error);
    check(error);
    return buffer;
}

static void release(void *buffer)
{
    check(clReleaseMemObject(buffer));
}

static void read_buffer(void *buffer, void *to, size_t size)
{
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, to, 0, NULL, NULL));
}

static void run(const launch *l, int times)
{
    cl_int error;
    cl_kernel kernel = clCreateKernel(program, l->kernel, &error);
    check(error);
    cl_uint count = 0;
    for (; count < l->buffer_count; count++)
        check(clSetKernelArg(kernel, count, sizeof(cl_mem), &l->buffers[count]));
    if (l->scale != 0)
        check(clSetKernelArg(kernel, count++, sizeof l->scale, &l->scale));
    check(clSetKernelArg(kernel, count, sizeof l->n, &l->n));
    while (times--)
        check(clEnqueueNDRangeKernel(queue, kernel, l->threads[1] > 1 ? 2 : 1, NULL, l->threads,
                                     l->group_size, 0, NULL, NULL));
    check(clFinish(queue));
    check(clReleaseKernel(kernel));
}

const runner pocl_runner = {open_runner, create, release, read_buffer, run};
