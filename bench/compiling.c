// What it takes to get a kernel: from source, from the disk cache, and from memory.
#include "bench.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wootz/wootz.h>

enum { WIDTH = 64, PROCESSES = 7, LOOKUPS = 1 << 20 };

static const char small_source[] = "constant int power [[function_constant(0)]];\n"
                                   "constant bool negated [[function_constant(1)]];\n"
                                   "kernel void scale(device const float *x, device float *y, uint "
                                   "i [[thread_position_in_grid]])\n"
                                   "{ y[i] = (negated ? -x[i] : x[i]) / (1 << power); }";

static wz_pipeline *small_pipeline(wz_library *library, int power)
{
    const wz_constant constants[] = {{.name = "power", .value = {wz_integer(power)}},
                                     {.name = "negated", .value = {wz_integer(false)}}};
    wz_pipeline *pipeline;
    must(wz_library_pipeline(library, "scale",
                             &(wz_pipeline_desc){.constants = constants, .constant_count = 2},
                             &pipeline));
    return pipeline;
}

static void launch_small(wz_device *device, wz_buffer *x, wz_buffer *y)
{
    wz_library *library;
    must(wz_library_create(device, &(wz_library_desc){.source = small_source}, &library));
    must(wz_launch(wz_device_queue(device), small_pipeline(library, 2), wz_threads(WIDTH), x, y));
}

// The kernel is an instance of a template, which costs more than a plain one.
static void launch_ggml(wz_device *device, const char *path, wz_buffer *x, wz_buffer *y)
{
    char parent[4096];
    snprintf(parent, sizeof parent, "%.*s/..", (int)(strrchr(path, '/') - path), path);
    wz_library *library;
    wz_pipeline *pipeline;
    must(wz_library_create(
        device, &(wz_library_desc){.path = path, .include_dirs = (const char *[]){parent, NULL}},
        &library));
    must(wz_library_pipeline(library, "kernel_rms_norm_f32", NULL, &pipeline));
    // Its arguments start with the row's length, twice. The rest may be zero for one row.
    const int32_t arguments[64] = {WIDTH, WIDTH};
    must(wz_launch(wz_device_queue(device), pipeline, wz_group_size(wz_threads(WIDTH), WIDTH),
                   wz_bytes(arguments, sizeof arguments), x, x, x, y, wz_threadgroup_memory(128)));
}

int time_first_result(const char *device_name, const char *ggml_file)
{
    float values[WIDTH];
    for (int i = 0; i < WIDTH; i++)
        values[i] = i % 2 ? 4 : -4;
    wz_device *device;
    wz_buffer *x, *y;
    must(wz_device_open(device_name, &device));
    double start = microseconds_now();
    must(wz_buffer_create(device, &(wz_buffer_desc){.size = sizeof values, .data = values}, &x));
    must(wz_buffer_create(device, &(wz_buffer_desc){.size = sizeof values}, &y));
    if (ggml_file)
        launch_ggml(device, ggml_file, x, y);
    else
        launch_small(device, x, y);
    must(wz_buffer_read(y, 0, sizeof values, values));
    double result[] = {microseconds_now() - start, (double)wz_cache_get_counters().compiler_starts};
    for (int i = 0; i < WIDTH; i++)
        if (values[i] != (i % 2 ? 1.0f : -1.0f))
            die("the first result is wrong: %g at %d", (double)values[i], i);
    return fwrite(result, sizeof result, 1, stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static double time_in_new_process(const char *device, const char *ggml_file, bool is_cached)
{
    const char *arguments[] = {"wootz-bench", FIRST_RESULT_OPTION, device, ggml_file, NULL};
    int ends[2];
    pid_t child;
    double result[2];
    posix_spawn_file_actions_t actions;
    if (pipe(ends) || posix_spawn_file_actions_init(&actions) ||
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) ||
        posix_spawn(&child, "/proc/self/exe", &actions, NULL, (char **)arguments, environ) ||
        close(ends[1]) || read(ends[0], result, sizeof result) != sizeof result)
        die("a new process gave no first result");
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    waitpid(child, NULL, 0);
    if (is_cached != (result[1] == 0))
        die("a new process started %g compilers", result[1]);
    return result[0];
}

static void bench_first_result(const char *device, const char *ggml_file, const char *cold_work,
                               const char *warm_work, double cold_limit)
{
    double cold[PROCESSES], warm[PROCESSES];
    for (int i = 0; i < PROCESSES; i++) {
        must(wz_cache_clear());
        cold[i] = time_in_new_process(device, ggml_file, false);
        warm[i] = time_in_new_process(device, ggml_file, true);
    }
    report((figure){device, cold_work, NULL, median(cold, PROCESSES), cold_limit, 1});
    report((figure){device, warm_work, NULL, median(warm, PROCESSES), 5e3, 1});
}

static void bench_lookup(const char *device_name)
{
    wz_device *device;
    wz_library *library;
    wz_pipeline *known[8];
    double times[PROCESSES];
    must(wz_device_open(device_name, &device));
    must(wz_library_create(device, &(wz_library_desc){.source = small_source}, &library));
    for (int i = 0; i < 8; i++)
        known[i] = small_pipeline(library, i);
    for (int run = 0; run < PROCESSES; run++) {
        double start = microseconds_now();
        for (int i = 0; i < LOOKUPS; i++)
            if (small_pipeline(library, i % 8) != known[i % 8])
                die("a lookup gave another pipeline");
        times[run] = (microseconds_now() - start) / (double)LOOKUPS;
    }
    report((figure){device_name, "lookup by name and two constants", NULL, median(times, PROCESSES),
                    0.1, 1});
    wz_library_release(library);
}

void bench_compiling(const char *device, const char *ggml_file)
{
    bench_first_result(device, NULL, "small kernel, source to result",
                       "small kernel, from the disk cache", 150e3);
    if (ggml_file)
        bench_first_result(device, ggml_file, "ggml's file, source to result",
                           "ggml's file, from the disk cache", 1e6);
    bench_lookup(device);
}
