#pragma once

#include "core/constants.h"

enum { MOST_SLOTS = 2 * MAX_BINDINGS, MOST_VARIANTS = 4 };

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
    kernel *kernel;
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
    const kernel *key_kernel;
    constant_value values[];
};

// Compiles and loads the variant if this is its first use.
wz_status pipeline_program(wz_pipeline *pipeline, unsigned variant, void **program);

void destroy_pipelines(wz_library *library);
