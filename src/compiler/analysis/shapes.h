// How each value differs between the active lanes of a SIMD-group.
//
// The lanes are cut into rows of equal width, so that in a 16 x 16 group, say, a thread's x counts
// up along each of two rows and its y is constant in each.
#pragma once

#include "compiler/analysis/flow.h"

typedef enum shape_kind {
    UNKNOWN_SHAPE, // not yet analysed, or undefined
    UNIFORM_SHAPE, // one value for all lanes
    STRIDED_SHAPE, // in each row: a first value, plus `stride` for each further lane
    VARYING_SHAPE,
} shape_kind;

typedef struct shape {
    shape_kind kind;
    int64_t stride;
    unsigned zero_bits; // low bits known to be zero in the first value of each row
    // It holds only if a narrower integer did not wrap along the row before it was extended. That
    // is checked at run time, by the memory accesses that rely on it.
    bool assumed;
} shape;

typedef struct shapes {
    const unit *unit;
    flow *flow;
    unsigned row_width;
    bool rows_follow_x; // otherwise nothing is known about how lanes lie in the group
    map by_value;
} shapes;

// Needs CANONICAL_FLOW. Also fills in how lanes move through the flow.
shapes *analyse_shapes(const unit *u, unsigned row_width, bool rows_follow_x);

shape shape_of(const shapes *all, LLVMValueRef value);

// Whether extending this strided integer keeps its stride only if it does not wrap.
bool extension_may_wrap(const shapes *all, LLVMValueRef narrow);
