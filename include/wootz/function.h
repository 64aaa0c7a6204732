// Functions that are compiled apart from the kernels that call them: those marked [[visible]] or
// [[stitchable]], and those stitched from them. Linking inlines them, so a call costs nothing.
#ifndef WOOTZ_FUNCTION_H
#define WOOTZ_FUNCTION_H

#include <wootz/pipeline.h>

// An index past the end gives NULL.
WZ_API size_t wz_library_function_count(const wz_library *library);
WZ_API const char *wz_library_function_name(const wz_library *library, size_t index);

typedef struct wz_function_desc {
    const wz_constant *constants;
    size_t constant_count;
    const char *name; // under which it is linked, if not its own
    void *reserved[5];
} wz_function_desc;

// The handle is borrowed from the library, and equal requests give the same one. It may be linked
// into pipelines of any library and device, which do not need it afterwards. `desc` may be NULL.
WZ_CHECKED wz_status wz_library_function(wz_library *library, const char *name,
                                         const wz_function_desc *desc, wz_function **function);

// A buffer to bind to a visible_function_table. Each function must be linked into the pipeline, or
// NULL. A call of an entry that is NULL, past the end or of another type does nothing and gives
// zero.
WZ_CHECKED wz_status wz_function_table_create(wz_pipeline *pipeline, wz_function *const *functions,
                                              size_t count, wz_buffer **table);

// Values are numbered: first the graph's inputs, then the result of each node.
typedef struct wz_stitch_node {
    wz_function *function;
    const uint32_t *arguments; // numbers of earlier values
    size_t argument_count;
} wz_stitch_node;

// The nodes run in order, and the last one's result is the function's. Each input takes the type of
// the parameters that it is given to.
typedef struct wz_stitch_graph {
    const char *name;
    size_t input_count;
    const wz_stitch_node *nodes;
    size_t node_count;
    void *reserved[4];
} wz_stitch_graph;

// Makes a library that has one function for each graph.
WZ_CHECKED wz_status wz_library_stitch(wz_device *device, const wz_stitch_graph *graphs,
                                       size_t count, wz_library **library);

#endif
