// The one path by which a dispatch is checked and reaches a queue, from an encoder or from
// wz_launch.
#pragma once

#include "core/pipeline.h"
#include "core/queue.h"

#include <wootz/grid.h>

typedef struct binding {
    wz_buffer *buffer; // NULL for inline bytes
    size_t offset;
    const void *bytes;
    size_t size; // of the bytes, or of the buffer's range; zero for all of it
} binding;

typedef struct bindings {
    uint32_t buffers_set, lengths_set; // a bit for each index; the rest of the arrays is not read
    binding buffers[MAX_BINDINGS];
    size_t threadgroup_lengths[MAX_BINDINGS];
    concurrent_span *span; // NULL outside a concurrent scope
} bindings;

wz_status encode_dispatch(wz_queue *queue, wz_pipeline *pipeline, const bindings *bound,
                          const wz_grid *grid);

// Only checks it.
wz_status check_dispatch(wz_queue *queue, wz_pipeline *pipeline, const bindings *bound,
                         const wz_grid *grid);

// Fails with a message that starts by naming the kernel and the parameter.
__attribute__((format(printf, 3, 4))) wz_status fail_at_parameter(const wz_pipeline *pipeline,
                                                                  const wz_parameter *parameter,
                                                                  const char *pattern, ...);

// From grid.c. Checks the grid against the limits, and gives it a group size if it has none.
wz_status resolve_grid(const wz_grid *grid, uint32_t max_group_threads, kernel_grid *resolved);
