// Needs: a specialised kernel.
// Leaves: choices that LLVM would make too cautiously for Metal's rules made for it.
#include "compiler/analysis/pointers.h"
#include "compiler/targets/cuda/cuda.h"

static void select_instruction(unit *u, LLVMValueRef instruction)
{
    const char *callee = callee_of(instruction);
    bool to_int = equal(callee, "llvm.fptosi.sat.i32.f32"),
         to_uint = equal(callee, "llvm.fptoui.sat.i32.f32");
    if (to_int || to_uint) {
        // The hardware's conversion saturates, and gives zero for NaN.
        build_before(u, instruction);
        replace(instruction, build_intrinsic(u, to_int ? "llvm.nvvm.f2i.rz" : "llvm.nvvm.f2ui.rz",
                                             NULL, VALUES(operand(instruction, 0))));
    } else if (opcode_of(instruction) == LLVMFDiv &&
               (LLVMGetFastMathFlags(instruction) & LLVMFastMathAllowReciprocal)) {
        LLVMSetFastMathFlags(instruction, LLVMFastMathApproxFunc);
    } else if (accessed_pointer(instruction) && is_atomic(instruction)) {
        // Metal's atomics are among the threads of one device, not with the host.
        LLVMSetAtomicSyncScopeID(instruction,
                                 LLVMGetSyncScopeID(u->context, "device", strlen("device")));
    }
}

void select_instructions(unit *u)
{
    FOR_LIST (LLVMValueRef, instruction, instructions_of(u->entry))
        select_instruction(u, instruction);
    // With this, the whole of an aligned array is proved fit for wide accesses.
    FOR_LIST (LLVMValueRef, global, globals_of(u))
        if (space_of(global) == THREADGROUP_SPACE && LLVMGetAlignment(global) < 16)
            LLVMSetAlignment(global, 16);
}
