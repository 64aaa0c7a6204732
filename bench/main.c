// usage: wootz-bench [RESULTS.json [GGML-METAL.metal]]
//
// Runs from the repository's root, on every device that is present.
#include "bench.h"

#include <ftw.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wootz/wootz.h>

static json_t *figures;

void die(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    fputs("wootz-bench: ", stderr);
    vfprintf(stderr, pattern, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void must(int status)
{
    if (status)
        die("%s", wz_last_error());
}

double microseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

void report(figure f)
{
    double ratio = f.theirs / f.ours;
    printf("  %-34s %11.3f %11.3f  %-14s %7.2fx", f.work, f.ours, f.theirs,
           f.peer ? f.peer : "(limit)", ratio);
    if (f.least_ratio > 0)
        printf("  %s %.1fx", ratio >= f.least_ratio ? "meets" : "MISSES", f.least_ratio);
    putchar('\n');
    json_array_append_new(figures,
                          json_pack("{s:s, s:s, s:f, s:s?, s:f, s:f, s:o?}", "device", f.device,
                                    "work", f.work, "ours_us", f.ours, "peer", f.peer, "peer_us",
                                    f.theirs, "ratio", ratio, "target_ratio",
                                    f.least_ratio > 0 ? json_real(f.least_ratio) : NULL));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    return remove(path);
}

int main(int argc, char **argv)
{
    if (argc > 2 && strcmp(argv[1], FIRST_RESULT_OPTION) == 0)
        return time_first_result(argv[2], argv[3]);
    // The benchmark empties its cache, so that must not be the user's. Nor may the driver's help.
    char cache[] = "/tmp/wootz-bench-XXXXXX";
    if (!mkdtemp(cache) || setenv("WOOTZ_CACHE_DIR", cache, 1) ||
        setenv("CUDA_CACHE_DISABLE", "1", 1))
        die("cannot make a cache in /tmp");
    setvbuf(stdout, NULL, _IOLBF, 0);
    json_t *devices = json_object(),
           *all = json_pack("{s:o, s:o}", "devices", devices, "figures", figures = json_array());
    for (size_t i = 0; i < wz_device_count(); i++) {
        const wz_device_info *info = wz_device_at(i);
        if (strcmp(info->name, "cpu") != 0 && strcmp(info->name, "cuda:0") != 0)
            continue;
        json_object_set_new(devices, info->name,
                            json_pack("{s:s, s:i}", "description", info->description,
                                      "compute_units", info->compute_units));
        printf("%s: %s, %u compute units\n  %-34s %11s %11s  %-14s %8s\n", info->name,
               info->description, info->compute_units, "work, in safe maths", "ours, us",
               "peer, us", "peer", "ratio");
        bench_kernels(info->name);
        if (strcmp(info->name, "cpu") != 0) {
            bench_steps(info->name);
            bench_memory(info->name);
        }
        bench_compiling(info->name, argc > 2 ? argv[2] : NULL);
    }
    nftw(cache, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    if (argc > 1 && json_dump_file(all, argv[1], JSON_INDENT(2) | JSON_REAL_PRECISION(6)))
        die("cannot write %s", argv[1]);
    if (argc > 1)
        printf("also in %s\n", argv[1]);
    json_decref(all);
    return EXIT_SUCCESS;
}
