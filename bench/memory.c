// Allocating on a GPU, and copying between it and pageable memory.
#include "steps.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wootz/wootz.h>

enum { RUNS = 7, ALLOCATIONS = 20000, ALLOCATION_SIZE = 1 << 20 };

static void bench_allocation(wz_device *device, const char *name)
{
    double times[2][RUNS];
    for (int run = 0; run < RUNS; run++) {
        double start = microseconds_now();
        for (int i = 0; i < ALLOCATIONS; i++) {
            wz_buffer *buffer;
            must(wz_buffer_create(device,
                                  &(wz_buffer_desc){.size = ALLOCATION_SIZE, .uninitialised = true},
                                  &buffer));
            wz_buffer_release(buffer);
        }
        double middle = microseconds_now();
        cuda_allocate_and_free(ALLOCATION_SIZE, ALLOCATIONS);
        times[0][run] = (middle - start) / (double)ALLOCATIONS;
        times[1][run] = (microseconds_now() - middle) / (double)ALLOCATIONS;
    }
    report((figure){name, "allocate and free 1 MiB", "cudaMallocAsync", median(times[0], RUNS),
                    median(times[1], RUNS), 5});
}

static void bench_transfers(const char *name, size_t size, const char *amount, double up,
                            double down)
{
    uint32_t *sent = malloc(size), *received = malloc(size);
    if (!sent || !received)
        die("out of memory");
    for (size_t i = 0; i < size / sizeof *sent; i++)
        sent[i] = (uint32_t)i * 2654435761u;
    void *ours = wootz_runner.create(memset(received, 1, size), size),
         *theirs = cuda_runner.create(received, size);
    int repeats = size < 1 << 24 ? 100 : 1;
    double times[4][RUNS];
    for (int run = 0; run < RUNS; run++) {
        for (int which = 0; which < 4; which++) {
            double start = microseconds_now();
            for (int i = 0; i < repeats; i++) {
                if (which == 0)
                    must(wz_buffer_write(ours, 0, size, sent));
                else if (which == 1)
                    cuda_write(theirs, sent, size);
                else
                    (which == 2 ? wootz_runner : cuda_runner)
                        .read(which == 2 ? ours : theirs, received, size);
            }
            times[which][run] = (microseconds_now() - start) / repeats;
            if (which == 2 && memcmp(sent, received, size) != 0)
                die("%s came back changed", amount);
        }
    }
    char work[64];
    for (size_t i = 0; i < 2; i++) {
        snprintf(work, sizeof work, "%s %s", i ? "download" : "upload", amount);
        report((figure){name, work, "cudaMemcpy", median(times[2 * i], RUNS),
                        median(times[2 * i + 1], RUNS), i ? down : up});
    }
    wootz_runner.release(ours);
    cuda_runner.release(theirs);
    free(sent);
    free(received);
}

void bench_memory(const char *name)
{
    wz_device *device;
    must(wz_device_open(name, &device));
    bench_allocation(device, name);
    bench_transfers(name, 4 << 10, "4 KiB", 1, 1);
    bench_transfers(name, 16 << 20, "16 MiB", 1, 1);
    bench_transfers(name, 1 << 30, "1 GiB", 3, 2);
}
