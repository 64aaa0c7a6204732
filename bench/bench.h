// The benchmark: each figure is measured beside its peer in the same run, and its results are
// checked.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MOST_BUFFERS = 3 };

// A kernel's arguments are its buffers, then `scale` unless that is zero, then `n`.
typedef struct launch {
    const char *kernel;
    void *buffers[MOST_BUFFERS];
    size_t buffer_count;
    float scale;
    uint32_t n;
    size_t threads[2], group_size[2];
} launch;

// One way to run the kernels. Any failure exits.
typedef struct runner {
    const char *(*open)(const char *device); // returns what to call it, or NULL if it is not here
    void *(*create)(const void *data, size_t size);
    void (*release)(void *buffer);
    void (*read)(void *buffer, void *to, size_t size);
    void (*run)(const launch *what, int times); // and waits
} runner;

extern const runner wootz_runner, pocl_runner, cuda_runner;

__attribute__((format(printf, 1, 2), noreturn)) void die(const char *pattern, ...);
void must(int status); // of a call of Wootz
double microseconds_now(void);
double median(double *values, size_t count);

// Adds a row to the table and to the JSON. Times are in microseconds, and the ratio is how many
// times faster we are. Where there is no peer, `theirs` is the time that we allow.
typedef struct figure {
    const char *device, *work, *peer;
    double ours, theirs;
    double least_ratio; // the target; zero for none
} figure;
void report(figure f);

void bench_kernels(const char *device);
void bench_steps(const char *device); // these two are for GPUs, and follow bench_kernels
void bench_memory(const char *device);
void bench_compiling(const char *device, const char *ggml_file); // which may be NULL

// The benchmark runs itself with this option, to time a process's first kernel.
#define FIRST_RESULT_OPTION "--first-result"
int time_first_result(const char *device, const char *ggml_file);

#ifdef __cplusplus
}
#endif
