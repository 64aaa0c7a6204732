// The position primitives on CUDA.
//
// A kernel whose threads cooperate gets blocks of exactly its groups' size, as the back end
// launches partial groups apart: its warps are then Metal's SIMD-groups, and ptxas knows that they
// are whole. Any other kernel takes partial groups in the same launch, on the axes whose position
// it reads anyway, and its threads past the edge return. The reply's "clipped_axes" has a bit for
// each.
#include "base/abi.h"
#include "compiler/ir/primitives.h"
#include "compiler/targets/cuda/cuda.h"
#include "compiler/targets/targets.h"

typedef struct place {
    LLVMValueRef group[3], origin[3], local[3], size[3];
} place;

static LLVMValueRef special_register(unit *u, const char *name, unsigned axis)
{
    return build_intrinsic(u, format("llvm.nvvm.read.ptx.sreg.%s.%c", name, "xyz"[axis]), NULL,
                           NULL, 0);
}

static LLVMValueRef field(unit *u, LLVMValueRef launch, size_t offset, unsigned index)
{
    return launch_field(u, launch, u->i32, offset + sizeof(uint32_t) * index);
}

static place find_place(unit *u, LLVMValueRef launch)
{
    LLVMBuilderRef b = u->builder;
    bool is_flat = requested_variant(u) & CUDA_FLAT_BLOCK;
    LLVMValueRef rest = special_register(u, "tid", 0);
    place p;
    for (unsigned axis = 0; axis < 3; axis++) {
        p.group[axis] = LLVMBuildNUWAdd(b, field(u, launch, offsetof(cuda_launch, first), axis),
                                        special_register(u, "ctaid", axis), "");
        p.origin[axis] = LLVMBuildNUWMul(
            b, p.group[axis], field(u, launch, offsetof(kernel_grid, group_size), axis), "");
        p.size[axis] = is_flat ? field(u, launch, offsetof(cuda_launch, block), axis)
                               : special_register(u, "ntid", axis);
        p.local[axis] =
            is_flat ? LLVMBuildURem(b, rest, p.size[axis], "") : special_register(u, "tid", axis);
        rest = LLVMBuildUDiv(b, rest, p.size[axis], "");
    }
    return p;
}

// Returns whether the thread is inside the grid.
static LLVMValueRef clip(unit *u, LLVMValueRef launch, place *p)
{
    LLVMBuilderRef b = u->builder;
    unsigned axes = 0;
    FOR_LIST (LLVMValueRef, call, calls_of(u, POSITION))
        if (constant_operand(call, 0) <= THREAD_IN_GROUP && !json_flag(u->reply, "cooperates"))
            axes |= 1u << constant_operand(call, 1);
    json_object_set_new(u->reply, "clipped_axes", json_integer(axes));
    LLVMValueRef inside = constant_of(u->i1, true);
    for (unsigned axis = 0; axis < 3; axis++) {
        if (!(axes >> axis & 1))
            continue;
        LLVMValueRef left = LLVMBuildSub(b, field(u, launch, offsetof(kernel_grid, threads), axis),
                                         p->origin[axis], "");
        p->size[axis] = build_intrinsic(u, "llvm.umin", TYPES(u->i32), VALUES(left, p->size[axis]));
        inside =
            LLVMBuildAnd(b, LLVMBuildICmp(b, LLVMIntULT, p->local[axis], left, ""), inside, "");
    }
    return inside;
}

static LLVMValueRef build_position(unit *u, LLVMValueRef launch, const place *p, position which,
                                   unsigned axis)
{
    switch (which) {
    case THREAD_IN_GRID:
        return LLVMBuildNUWAdd(u->builder, p->origin[axis], p->local[axis], "");
    case THREAD_IN_GROUP:
        return p->local[axis];
    case GROUP_IN_GRID:
        return p->group[axis];
    case GROUP_SIZE:
        return p->size[axis];
    default:
        return field(u, launch, offsetof(cuda_launch, grid), 3 * (which - GRID_THREADS) + axis);
    }
}

void build_positions(unit *u, LLVMValueRef kernel, LLVMValueRef launch)
{
    LLVMBuilderRef b = u->builder;
    place p = find_place(u, launch);
    LLVMBasicBlockRef outside = new_block(u, kernel, "outside"),
                      inside = new_block(u, kernel, "inside");
    LLVMBuildCondBr(b, clip(u, launch, &p), inside, outside);
    LLVMPositionBuilderAtEnd(b, outside);
    LLVMBuildRetVoid(b);

    LLVMPositionBuilderAtEnd(b, inside);
    FOR_LIST (LLVMValueRef, call, calls_of(u, POSITION))
        replace(call, build_position(u, launch, &p, constant_operand(call, 0),
                                     constant_operand(call, 1)));
    FOR_LIST (LLVMValueRef, call, calls_of(u, LANE))
        replace(call, build_intrinsic(u, "llvm.nvvm.read.ptx.sreg.laneid", NULL, NULL, 0));
    LLVMValueRef index = p.local[2];
    for (unsigned axis = 2; axis--;)
        index = LLVMBuildAdd(b, LLVMBuildMul(b, index, p.size[axis], ""), p.local[axis], "");
    index = LLVMBuildAnd(b, index, int32(u, MAX_GROUP_THREADS - 1), "");
    FOR_LIST (LLVMValueRef, call, calls_of(u, SIMD_INDEX))
        replace(call, LLVMBuildUDiv(b, index, int32(u, SIMD_WIDTH), ""));
}
