// The position primitives on CUDA, for each of the ways in which the back end launches a grid.
#include "base/abi.h"
#include "compiler/ir/primitives.h"
#include "compiler/targets/cuda/cuda.h"

typedef struct place {
    LLVMValueRef group[3], local[3], size[3];
} place;

static LLVMValueRef special_register(unit *u, const char *name, unsigned axis)
{
    return build_intrinsic(u, format("llvm.nvvm.read.ptx.sreg.%s.%c", name, "xyz"[axis]), NULL, NULL, 0);
}

static LLVMValueRef field(unit *u, LLVMValueRef launch, size_t offset, unsigned index)
{
    return launch_field(u, launch, u->i32, offset + sizeof(uint32_t) * index);
}

static LLVMValueRef origin(unit *u, LLVMValueRef launch, const place *p, unsigned axis)
{
    return LLVMBuildNUWMul(u->builder, p->group[axis], field(u, launch, offsetof(kernel_grid, group_size), axis), "");
}

static void clip_size(unit *u, LLVMValueRef launch, place *p)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        LLVMValueRef left = LLVMBuildSub(u->builder, field(u, launch, offsetof(kernel_grid, threads), axis), origin(u, launch, p, axis), "");
        p->size[axis] = build_intrinsic(u, "llvm.umin", TYPES(u->i32), VALUES(left, field(u, launch, offsetof(kernel_grid, group_size), axis)));
    }
}

static place remap(unit *u, LLVMValueRef launch, const place *native)
{
    LLVMBuilderRef b = u->builder;
    place p;
    for (unsigned axis = 0; axis < 3; axis++) {
        LLVMValueRef source = field(u, launch, offsetof(cuda_launch, axis), axis), index = native->group[0];
        for (unsigned other = 1; other < 3; other++)
            index = LLVMBuildSelect(b, LLVMBuildICmp(b, LLVMIntEQ, source, int32(u, other), ""), native->group[other], index, "");
        p.group[axis] = LLVMBuildAdd(b, field(u, launch, offsetof(cuda_launch, first), axis), index, "");
    }
    clip_size(u, launch, &p);
    p.local[2] = native->local[0];
    for (unsigned axis = 0; axis < 2; axis++) {
        p.local[axis] = LLVMBuildURem(b, p.local[2], p.size[axis], "");
        p.local[2] = LLVMBuildUDiv(b, p.local[2], p.size[axis], "");
    }
    return p;
}

static LLVMValueRef is_inside(unit *u, const place *p)
{
    LLVMValueRef inside = constant_of(u->i1, true);
    for (unsigned axis = 0; axis < 3; axis++)
        inside = LLVMBuildAnd(u->builder, LLVMBuildICmp(u->builder, LLVMIntULT, p->local[axis], p->size[axis], ""), inside, "");
    return inside;
}

static LLVMValueRef build_position(unit *u, LLVMValueRef launch, const place *p, position which, unsigned axis)
{
    switch (which) {
    case THREAD_IN_GRID:
        return LLVMBuildNUWAdd(u->builder, origin(u, launch, p, axis), p->local[axis], "");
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

static void replace_primitives(unit *u, LLVMValueRef launch, const place *p)
{
    LLVMBuilderRef b = u->builder;
    FOR_LIST (LLVMValueRef, call, calls_of(u, POSITION))
        replace(call, build_position(u, launch, p, constant_operand(call, 0), constant_operand(call, 1)));
    FOR_LIST (LLVMValueRef, call, calls_of(u, LANE))
        replace(call, build_intrinsic(u, "llvm.nvvm.read.ptx.sreg.laneid", NULL, NULL, 0));
    LLVMValueRef index = p->local[2];
    for (unsigned axis = 2; axis--;)
        index = LLVMBuildAdd(b, LLVMBuildMul(b, index, p->size[axis], ""), p->local[axis], "");
    index = LLVMBuildAnd(b, index, int32(u, MAX_GROUP_THREADS - 1), "");
    FOR_LIST (LLVMValueRef, call, calls_of(u, SIMD_INDEX))
        replace(call, LLVMBuildUDiv(b, index, int32(u, SIMD_WIDTH), ""));
}

LLVMBasicBlockRef build_positions(unit *u, LLVMValueRef kernel, LLVMValueRef launch)
{
    LLVMBuilderRef b = u->builder;
    LLVMBasicBlockRef ways[] = {LLVMGetInsertBlock(b), new_block(u, kernel, "clipped"), new_block(u, kernel, "remapped")};
    LLVMBasicBlockRef irregular = new_block(u, kernel, "irregular"), outside = new_block(u, kernel, "outside"), inside = new_block(u, kernel, "inside");
    place places[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        places[CUDA_WHOLE_GROUPS].group[axis] = special_register(u, "ctaid", axis);
        places[CUDA_WHOLE_GROUPS].local[axis] = special_register(u, "tid", axis);
        places[CUDA_WHOLE_GROUPS].size[axis] = field(u, launch, offsetof(kernel_grid, group_size), axis);
    }
    LLVMValueRef layout = field(u, launch, offsetof(cuda_launch, layout), 0);
    mark_likely(u, LLVMBuildCondBr(b, LLVMBuildIsNull(b, layout, ""), inside, irregular));
    LLVMPositionBuilderAtEnd(b, irregular);
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntEQ, layout, int32(u, CUDA_CLIPPED), ""), ways[CUDA_CLIPPED], ways[CUDA_REMAPPED]);

    LLVMPositionBuilderAtEnd(b, ways[CUDA_CLIPPED]);
    places[CUDA_CLIPPED] = places[CUDA_WHOLE_GROUPS];
    clip_size(u, launch, &places[CUDA_CLIPPED]);
    LLVMBuildCondBr(b, is_inside(u, &places[CUDA_CLIPPED]), inside, outside);
    LLVMPositionBuilderAtEnd(b, ways[CUDA_REMAPPED]);
    places[CUDA_REMAPPED] = remap(u, launch, &places[CUDA_WHOLE_GROUPS]);
    LLVMBuildCondBr(b, is_inside(u, &places[CUDA_REMAPPED]), inside, outside);
    LLVMPositionBuilderAtEnd(b, outside);
    LLVMBuildRetVoid(b);

    LLVMPositionBuilderAtEnd(b, inside);
    place merged;
    for (unsigned axis = 0; axis < 3; axis++) {
        LLVMValueRef *phis[] = {&merged.group[axis], &merged.local[axis], &merged.size[axis]};
        for (size_t i = 0; i < COUNT_OF(phis); i++) {
            *phis[i] = LLVMBuildPhi(b, u->i32, "");
            for (size_t way = 0; way < COUNT_OF(ways); way++) {
                LLVMValueRef values[] = {places[way].group[axis], places[way].local[axis], places[way].size[axis]};
                LLVMAddIncoming(*phis[i], &values[i], &ways[way], 1);
            }
        }
    }
    replace_primitives(u, launch, &merged);
    return inside;
}
