// The CUDA target: one thread of the kernel is one thread of the GPU, and a SIMD-group is a warp.
#pragma once

#include "compiler/ir/ir.h"

// The passes, in order.
void synchronise_warps(unit *u);
void read_arguments(unit *u);
void merge_constant_space(unit *u);
void select_instructions(unit *u);
void widen_accesses(unit *u);

// For read_arguments: replaces the position primitives. Threads past the edge of the grid have
// returned by the place where it leaves the builder.
void build_positions(unit *u, LLVMValueRef kernel, LLVMValueRef launch);

// For read_arguments: lets a constant parameter's bytes sit in the launch itself, from `offset`, if
// its loads allow. Returns how many it takes. `size` is zero for a pointer. `slot` is the
// parameter's address, or zero when its bytes are inline.
size_t allow_inline_bytes(unit *u, LLVMValueRef parameter, size_t size, LLVMValueRef slot,
                          LLVMValueRef launch, size_t offset);

static inline LLVMValueRef launch_field(unit *u, LLVMValueRef launch, LLVMTypeRef type,
                                        size_t offset)
{
    return build_load(u, type, build_offset(u, launch, int64(u, (int64_t)offset)),
                      size_of(u, type));
}
