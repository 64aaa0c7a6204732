// The threads that run threadgroups. Whoever has a job works on it too, beside the pool's workers.
#pragma once

#include "base/thread.h"

#include "base/error.h"

#include <pthread.h>

// Memory that belongs to one thread, and grows to what its jobs need.
typedef struct scratch {
    char *memory; // 64-aligned
    size_t size;
} scratch;

wz_status scratch_reserve(scratch *s, size_t size);

typedef struct job {
    void (*run)(const struct job *job, uint64_t first, uint64_t end, char *scratch);
    uint64_t first, end;
    size_t scratch_size;
} job;

typedef struct pool pool;

// `size` counts the caller. Workers start with the first job, and sleep soon after the last.
wz_status pool_create(unsigned size, pool **result);
unsigned pool_size(const pool *p);

// Returns when the job is done. One job runs at a time.
wz_status pool_run(pool *p, const job *work, scratch *own);
