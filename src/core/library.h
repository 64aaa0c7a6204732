#pragma once

#include "core/device.h"

#include <wootz/library.h>

// A failed allocation leaves the entry's `hh.tbl` NULL, and does not exit.
#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, length, hash) ((hash) = (unsigned)XXH3_64bits(key, length))
#include <uthash.h>
#include <xxhash.h>

typedef struct kernel {
    const char *name;
    bool is_plain; // compiled with the library, unlike a template's instantiation
    UT_hash_handle hh;

    pthread_mutex_t building; // guards the rest, each of which is set once
    message extracted;        // its target-neutral bitcode
    const wz_kernel_info *info;
    uint32_t max_threads;
} kernel;

enum library_part { DEPENDENCIES_PART, SOURCE_PART, PLAIN_KERNELS_PART };

struct wz_library {
    references references;
    wz_device *device;
    char *name;
    wz_math math;
    message opened;
    kernel *kernels, *kernels_by_name;
    size_t kernel_count;
    wz_constant_info *constants;
    size_t constant_count;

    pthread_mutex_t lock; // guards the rest, and is never held while compiling
    struct pipeline_alias *aliases;
    wz_pipeline *pipelines;
    struct owned_memory *owned;
};

// Zeroed memory that is freed with the library; NULL if there is none.
void *library_allocate(wz_library *library, size_t size);

// Suggests the nearest name where there is no such kernel.
wz_status library_find_kernel(const wz_library *library, const char *name, kernel **result);

// Sets everything in the kernel.
wz_status library_extract_kernel(wz_library *library, kernel *k);

// From reflection.c. The results are the library's; NULL means that memory ran out.
const wz_type *reflect_type(wz_library *library, const json_t *type);
const wz_kernel_info *reflect_kernel(wz_library *library, const json_t *described);

// From suggest.c: keeps the candidate that is the nearest so far to a name that was not found.
typedef struct suggestion {
    const char *wanted, *nearest;
    size_t distance;
} suggestion;
void consider_name(suggestion *s, const char *candidate);
