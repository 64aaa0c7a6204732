#pragma once

#include "core/device.h"

#include <wootz/library.h>

// A failed allocation leaves the entry's `hh.tbl` NULL, and does not exit.
#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, length, hash) ((hash) = (unsigned)XXH3_64bits(key, length))
#include <uthash.h>
#include <xxhash.h>

// A kernel or a visible function.
typedef struct entry {
    const char *name;
    bool is_plain; // compiled with the library, unlike a template's instantiation
    UT_hash_handle hh;

    pthread_mutex_t building; // guards the rest, each of which is set once
    message extracted;        // its target-neutral bitcode
    const json_t *described;  // the head of that, or a .wzlib's copy of it
    const wz_kernel_info *info;
    uint32_t max_threads;
} entry;

typedef struct entries {
    entry *all, *by_name;
    size_t count;
} entries;

struct wz_library {
    references references;
    wz_device *device;
    char *name;
    wz_math math;
    bytes source;  // preprocessed; it has none if it was stitched
    json_t *index; // names and function constants
    entries kernels, functions;
    wz_constant_info *constants;
    size_t constant_count;
    message stored; // its .wzlib, if it has one

    pthread_mutex_t
        opening; // a library from a .wzlib is opened only when something is missing there
    message opened;

    pthread_mutex_t lock; // guards the rest, and is never held while compiling
    struct pipeline_alias *aliases;
    wz_pipeline *pipelines;
    wz_function *specialised;
    struct owned_memory *owned;
};

// ---- library.c

// An empty library, to be given an index.
wz_status library_new(wz_device *device, const char *name, wz_library **result);
wz_status library_set_index(wz_library *library, json_t *index);

// Hands the library to the user if the status is success, and else releases it.
wz_status library_finish(wz_library *library, wz_status status, wz_library **result);

// Zeroed memory that is freed with the library; NULL if there is none.
void *library_allocate(wz_library *library, size_t size);
char *library_copy_text(wz_library *library, const char *text);

// Suggests the nearest name where there is no such kernel or function.
wz_status library_find(const wz_library *library, const entries *among, const char *name,
                       entry **result);

// ---- source.c

// `options` are for the preprocessor; without any, the library's own preprocessed source is opened.
wz_status library_open(wz_library *library, bytes options);

// Checks a descriptor, and puts all that it says in the form of compiler/frontend/preprocess.h.
wz_status library_options(const wz_library_desc *desc, bytes *options);
wz_status library_from_options(wz_device *device, bytes options, wz_library **library);

// Each sets the entry's fields up to the one that it names, and compiles if it has to.
typedef enum entry_stage { HAS_INFO, HAS_DESCRIPTION, HAS_BITCODE } entry_stage;
wz_status library_extract(wz_library *library, entry *e, entry_stage stage);

// ---- wzlib.c

bool is_wzlib(bytes contents);

// Takes the contents over.
wz_status library_load(wz_library *library, bytes contents);

// What the .wzlib has for a kernel, or for a variant of a pipeline on this device; else NULL.
const json_t *stored_kernel(const wz_library *library, const char *name);
const json_t *stored_code(const wz_library *library, const char *kernel, const json_t *constants,
                          unsigned variant, bytes *code);

// ---- reflection.c. The results are the library's; NULL means that memory ran out.

const wz_type *reflect_type(wz_library *library, const json_t *described);
const wz_kernel_info *reflect_kernel(wz_library *library, const json_t *described);

// ---- suggest.c keeps the candidate that is the nearest so far to a name that was not found.

typedef struct suggestion {
    const char *wanted, *nearest;
    size_t distance;
} suggestion;
void consider_name(suggestion *s, const char *candidate);
