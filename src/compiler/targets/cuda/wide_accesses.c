// Needs: optimised code, with every alignment that can be proved.
// Leaves: each remaining vector access as one wide instruction if its address turns out aligned,
// and by the element if not. A misaligned wide access would kill the CUDA context.
#include "compiler/analysis/pointers.h"
#include "compiler/targets/cuda/cuda.h"

static void widen(unit *u, LLVMValueRef access, size_t size)
{
    LLVMBuilderRef b = u->builder;
    split_before(u, access);
    LLVMBasicBlockRef after = LLVMGetInstructionParent(access), ways[2];
    for (int i = 0; i < 2; i++)
        ways[i] = LLVMInsertBasicBlockInContext(u->context, after, i ? "narrow" : "wide");
    LLVMValueRef address = LLVMBuildPtrToInt(b, accessed_pointer(access), u->i32, "");
    mark_likely(
        u, LLVMBuildCondBr(
               b, LLVMBuildIsNull(b, LLVMBuildAnd(b, address, int32(u, (int64_t)size - 1), ""), ""),
               ways[0], ways[1]));
    LLVMValueRef copies[2];
    for (int i = 0; i < 2; i++) {
        LLVMPositionBuilderAtEnd(b, ways[i]);
        LLVMInsertIntoBuilder(b, copies[i] = LLVMInstructionClone(access));
        LLVMBuildBr(b, after);
    }
    LLVMSetAlignment(copies[0], (unsigned)size);
    build_before(u, access);
    replace(access,
            LLVMIsALoadInst(access) ? build_phi(u, copies[0], ways[0], copies[1], ways[1]) : NULL);
}

void widen_accesses(unit *u)
{
    FOR_LIST (LLVMValueRef, access, instructions_of(u->entry)) {
        if (!LLVMIsALoadInst(access) && !LLVMIsAStoreInst(access))
            continue;
        size_t size =
            LLVMStoreSizeOfType(LLVMGetModuleDataLayout(u->module), accessed_type(access));
        if (LLVMGetAlignment(access) < size && size <= 16 && !(size & (size - 1)) &&
            !LLVMIsAAllocaInst(root_of(accessed_pointer(access))))
            widen(u, access, size);
    }
}
