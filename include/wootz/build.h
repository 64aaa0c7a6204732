// Compiling ahead of time: in parallel now, or into a .wzlib file for later.
#ifndef WOOTZ_BUILD_H
#define WOOTZ_BUILD_H

#include <wootz/pipeline.h>

typedef struct wz_pipeline_request {
    const char *kernel;
    const wz_pipeline_desc *desc; // may be NULL
} wz_pipeline_request;

// Compiles these on all processors, so that wz_library_pipeline then finds them. It stops at a
// failure; what was compiled by then stays cached.
WZ_CHECKED wz_status wz_library_prepare(wz_library *library, const wz_pipeline_request *requests,
                                        size_t count);

typedef struct wz_build_desc {
    const char *path; // the file appears whole or not at all
    // A list that ends with NULL, of "cpu" (x86-64-v3), "sm_70", "sm_75", "sm_80" and "sm_90". Code
    // for a GPU runs on later ones too, so the default of "cpu" and "sm_70" runs everywhere.
    const char *const *targets;
    const wz_pipeline_request *pipelines; // which cannot have linked functions
    size_t pipeline_count;
    void *reserved[4];
} wz_build_desc;

// Writes a .wzlib, which wz_library_create takes as a path. These pipelines then need no compiler.
// The file has the source too, so other pipelines work where there is one, and so does a later
// Wootz that cannot use the compiled code. The library may be of any device.
WZ_CHECKED wz_status wz_library_build(wz_library *library, const wz_build_desc *desc);

#endif
