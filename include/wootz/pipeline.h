// Pipelines: one kernel, specialised by its function constants and compiled for one device.
#ifndef WOOTZ_PIPELINE_H
#define WOOTZ_PIPELINE_H

#include <wootz/reflection.h>

// As in {.name = "scaled", .value = {wz_integer(true)}}.
typedef struct wz_constant {
    const char *name; // NULL to go by `index`
    uint32_t index;
    wz_number value[4]; // one for each component
} wz_constant;

typedef struct wz_pipeline_desc {
    // One that the kernel reads must be given, unless is_function_constant_defined guards it.
    const wz_constant *constants;
    size_t constant_count;
    // What the kernel's undefined functions resolve to, by name, and what its function tables may
    // hold.
    wz_function *const *linked_functions;
    size_t linked_function_count;
    const char *name; // what messages call this specialisation, if not by its kernel's name
    void *reserved[7];
} wz_pipeline_desc;

// The pipeline is compiled once, however many threads ask, and a later call only looks it up, so
// call this whenever it is needed. The handle is borrowed from the library. `desc` may be NULL.
WZ_CHECKED wz_status wz_library_pipeline(wz_library *library, const char *kernel,
                                         const wz_pipeline_desc *desc, wz_pipeline **pipeline);

// To keep a pipeline, and with it its library, beyond the library's handle.
WZ_API void wz_pipeline_retain(wz_pipeline *pipeline);
WZ_API void wz_pipeline_release(wz_pipeline *pipeline);

typedef struct wz_binding_info {
    const wz_parameter *parameter;
    bool is_read, is_written; // one that is neither need not be bound
} wz_binding_info;

// Only the library makes these, and it may add fields at the end.
typedef struct wz_pipeline_info {
    const char *name;
    const wz_kernel_info *kernel;
    uint32_t max_group_threads;
    size_t threadgroup_memory; // of its static variables
    // The parameters that exist, in the order that wz_launch takes them: buffers by index, then
    // threadgroup memory by index.
    size_t binding_count;
    const wz_binding_info *const *bindings;
} wz_pipeline_info;

WZ_API const wz_pipeline_info *wz_pipeline_get_info(const wz_pipeline *pipeline);

#endif
