// The CPU target: the 32 threads of a SIMD-group become one program on vectors of 32 lanes.
#pragma once

#include "compiler/ir/ir.h"

// ptr (): the group's threadgroup memory, and this SIMD-group's frame.
#define THREADGROUP_BASE "__wz_threadgroup"
#define FRAME_BASE "__wz_frame"

// After vectorize(), the entry runs one SIMD-group from a state to its next barrier, and returns
// the state to go on from. It starts in state zero, and returns zero at its end.
enum step_parameter {
    STEP_SLOTS,
    STEP_GROUP,
    STEP_THREADGROUP,
    STEP_FRAME,
    STEP_SIMD_INDEX,
    STEP_STATE
};

// A frame holds the state, the threads' arrays, and the values that live across a barrier.
// Returns the offset of a new piece of it.
size_t reserve_in_frame(unit *u, size_t size);

// The passes, in order.
void expand_copies(unit *u);
void split_vectors(unit *u);
void widen_reals(unit *u);
void widen_intrinsics(unit *u);
void place_variables(unit *u);
void vectorize(unit *u);
void split_at_barriers(unit *u);
void build_group_loop(unit *u);
void link_image(unit *u);
