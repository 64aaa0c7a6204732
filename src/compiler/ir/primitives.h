// The calls in target-neutral IR that each target lowers in its own way.
#pragma once

#include "compiler/ir/ir.h"

// Folded when a pipeline is specialised: i1 (), i1 () and i1 (function constant's address).
#define IS_GPU "__wz_is_gpu"
#define FAST_MATH "__wz_fast_math"
#define CONSTANT_DEFINED "__wz_constant_defined"
// void (i32 slot, i8 present): whether an optional parameter exists.
#define PRESENT "__wz_present"

// i32 (): the thread's index in its SIMD-group, and that group's index in the threadgroup.
#define LANE "__wz_lane"
#define SIMD_INDEX "__wz_simd_index"

// i32 (enum position, axis)
#define POSITION "__wz_position"
typedef enum position {
    THREAD_IN_GRID,
    THREAD_IN_GROUP,
    GROUP_IN_GRID,
    GROUP_SIZE, // of this group, which is smaller at an edge
    // These three are in the order of kernel_grid.
    GRID_THREADS,
    GRID_GROUPS,
    GRID_GROUP_SIZE,
} position;

// The active lanes of a SIMD-group make these calls together.
#define BALLOT "__wz_ballot"             // i32 (i1): a bit for each active lane that votes true
#define PERMUTE "__wz_permute"           // i32 (i32, lane < 32): any value if that lane is inactive
#define UNIFORM "__wz_uniform"           // i32 (i32): promises that active lanes hold one value
#define REDUCE "__wz_reduce"             // i32 (i32, 3 * reduction + number_kind); CPU only
#define SIMD_BARRIER "__wz_simd_barrier" // orders the memory accesses of the active lanes
#define BARRIER "__wz_barrier"           // and of every thread of the group that has not returned

typedef enum reduction { SUM, PRODUCT, MINIMUM, MAXIMUM, BIT_AND, BIT_OR, BIT_XOR } reduction;
typedef enum number_kind { UNSIGNED_NUMBER, SIGNED_NUMBER, REAL_NUMBER } number_kind;

static inline bool calls(LLVMValueRef value, const char *primitive)
{
    return equal(callee_of(value), primitive);
}

static inline bool is_collective(LLVMValueRef value)
{
    return calls(value, BALLOT) || calls(value, PERMUTE) || calls(value, REDUCE) ||
           calls(value, SIMD_BARRIER) || calls(value, BARRIER);
}

static inline unsigned constant_operand(LLVMValueRef call, unsigned index)
{
    return (unsigned)LLVMConstIntGetZExtValue(operand(call, index));
}
