// Needs: scalar accesses to allocas, and no memory intrinsics.
// Leaves: threadgroup variables in the group's memory, and each thread's arrays in its SIMD-group's
// frame. Where it can be, an array is interleaved, so that element i of all lanes is one vector.
#include "base/abi.h"
#include "compiler/analysis/pointers.h"
#include "compiler/ir/primitives.h"
#include "compiler/passes/passes.h"
#include "compiler/targets/cpu/cpu.h"

// The one size of every access, or zero.
static size_t common_access_size(const unit *u, LLVMValueRef variable, const pointer_uses *uses)
{
    size_t common = 0;
    FOR_LIST (LLVMValueRef, access, uses->accesses) {
        size_t size = size_of(u, accessed_type(access));
        if ((common && size != common) || LLVMGetAlignment(access) < size ||
            root_of(accessed_pointer(access)) != variable)
            return 0;
        common = size;
    }
    return uses->escapes ? 0 : common;
}

static void place_array(unit *u, LLVMValueRef variable)
{
    LLVMBuilderRef b = u->builder;
    pointer_uses uses = uses_of_pointer(variable);
    size_t element = common_access_size(u, variable, &uses);
    size_t size =
        align_up(size_of(u, LLVMGetAllocatedType(variable)) * constant_operand(variable, 0),
                 LLVMGetAlignment(variable));
    build_before(u, variable);
    LLVMValueRef start = build_offset(u, build_call(u, FRAME_BASE, u->ptr, NULL, 0),
                                      int64(u, (int64_t)reserve_in_frame(u, SIMD_WIDTH * size)));
    LLVMValueRef lane = LLVMBuildZExt(b, build_call(u, LANE, u->i32, NULL, 0), u->i64, "");
    LLVMValueRef own = build_offset(
        u, start, LLVMBuildMul(b, lane, int64(u, (int64_t)(element ? element : size)), ""));
    // An interleaved array's pointers are computed as if it began at `start`, and spread when used.
    FOR_LIST (LLVMValueRef, access, element ? uses.accesses : (list){0}) {
        build_before(u, access);
        LLVMValueRef offset =
            LLVMBuildSub(b, LLVMBuildPtrToInt(b, accessed_pointer(access), u->i64, ""),
                         LLVMBuildPtrToInt(b, start, u->i64, ""), "");
        LLVMSetOperand(access, LLVMIsAStoreInst(access) != NULL,
                       build_offset(u, own, LLVMBuildMul(b, offset, int64(u, SIMD_WIDTH), "")));
    }
    replace(variable, element ? start : own);
}

void place_variables(unit *u)
{
    FOR_LIST (LLVMValueRef, instruction, instructions_of(u->entry))
        if (LLVMIsAAllocaInst(instruction))
            place_array(u, instruction);

    map offsets = {0};
    lay_out_threadgroup(u, &offsets);
    FOR_LIST (LLVMValueRef, global, globals_of(u)) {
        if (space_of(global) != THREADGROUP_SPACE)
            continue;
        build_before(u, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(u->entry)));
        LLVMValueRef place = build_offset(u, build_call(u, THREADGROUP_BASE, u->ptr, NULL, 0),
                                          map_get(&offsets, global));
        replace_global(u, global,
                       LLVMBuildAddrSpaceCast(u->builder, place, LLVMTypeOf(global), ""));
    }
}
