#include "bench.h"

#include <wootz/wootz.h>

static wz_device *device;
static wz_library *library;

static const char *open_runner(const char *name)
{
    wz_library_release(library);
    must(wz_device_open(name, &device));
    must(wz_library_create(device, &(wz_library_desc){.path = "bench/kernels/kernels.metal"},
                           &library));
    return "Wootz";
}

static void *create(const void *data, size_t size)
{
    wz_buffer *buffer;
    must(wz_buffer_create(device, &(wz_buffer_desc){.size = size, .data = data}, &buffer));
    return buffer;
}

static void release(void *buffer)
{
    wz_buffer_release(buffer);
}

static void read_buffer(void *buffer, void *to, size_t size)
{
    must(wz_buffer_read(buffer, 0, size, to));
}

static void run(const launch *l, int times)
{
    wz_argument arguments[MOST_BUFFERS + 2];
    size_t count = 0;
    for (; count < l->buffer_count; count++)
        arguments[count] = wz_buffer_at(l->buffers[count], 0);
    if (l->scale != 0)
        arguments[count++] = wz_value(l->scale);
    arguments[count++] = wz_value(l->n);
    wz_pipeline *pipeline;
    must(wz_library_pipeline(library, l->kernel, NULL, &pipeline));
    wz_grid grid =
        wz_group_size(wz_threads(l->threads[0], l->threads[1]), l->group_size[0], l->group_size[1]);
    while (times--)
        must(wz_launch_arguments(wz_device_queue(device), pipeline, grid, arguments, count));
    must(wz_device_wait(device));
}

const runner wootz_runner = {open_runner, create, release, read_buffer, run};
