#pragma once

#include "core/constants.h"
#include "core/function.h"

enum { MOST_SLOTS = 2 * MAX_BINDINGS };

// A parameter that exists, and where its argument goes.
typedef struct slot {
    wz_binding_info info;
    size_t offset; // of its slot in the arguments
    size_t inline_offset,
        inline_size; // of its bytes there, where the device cannot read the host's
} slot;

struct wz_pipeline {
    wz_pipeline_info info;
    wz_library *library;
    char *own_name; // malloc'd, if its descriptor had one
    atomic_size_t alias_count;
    const char *name;
    linkage linked; // empty without linked functions
    UT_hash_handle hh;

    pthread_mutex_t building; // held while any variant is compiled
    // These are set with variant zero.
    slot slots[MOST_SLOTS];
    const wz_binding_info *bindings[MOST_SLOTS];
    size_t arguments_size;
    struct variant {
        unsigned number;
        _Atomic(void *) program; // set once, in order; the first is variant zero
    } variants[MOST_VARIANTS];

    // From here to the end is its key in the library.
    cache_key extras; // of its name and its linked functions
    entry *kernel;
    constant_value values[];
};

// The library's pipeline for this request, which may have no variant yet.
wz_status pipeline_find(wz_library *library, const char *kernel, const wz_pipeline_desc *desc,
                        wz_pipeline **result);

// Compiles a variant for any target. `identity` is all else that the code depends on.
wz_status pipeline_lower(const wz_pipeline *pipeline, const char *target, const char *identity,
                         unsigned variant, message *reply);

// Compiles and loads the variant if this is its first use.
wz_status pipeline_program(wz_pipeline *pipeline, unsigned variant, void **program);

void destroy_pipelines(wz_library *library);
