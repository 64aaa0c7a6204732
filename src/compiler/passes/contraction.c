// Needs: everything inlined, and variables in registers.
// Leaves: the products and sums of vector operators fused, and nothing else that a later pass may
// fuse under safe maths. Deciding it here gives every target and every variant the same bits.
#include "compiler/passes/passes.h"

static bool may_fuse(LLVMValueRef value, LLVMOpcode opcode)
{
    return LLVMIsAInstruction(value) && opcode_of(value) == opcode &&
           LLVMGetFastMathFlags(value) == LLVMFastMathAllowContract;
}

static void fuse(unit *u, LLVMValueRef sum)
{
    bool subtracts = opcode_of(sum) == LLVMFSub;
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef product = operand(sum, i), addend = operand(sum, !i);
        if (!may_fuse(product, LLVMFMul) || LLVMGetNextUse(LLVMGetFirstUse(product)))
            continue;
        build_before(u, sum);
        LLVMValueRef factor = operand(product, 0);
        if (subtracts)
            *(i ? &factor : &addend) = LLVMBuildFNeg(u->builder, i ? factor : addend, "");
        replace(sum, build_intrinsic(u, "llvm.fma", TYPES(LLVMTypeOf(sum)),
                                     VALUES(factor, operand(product, 1), addend)));
        return;
    }
}

// The C API can add flags to an instruction but not clear them.
static void rebuild_without_flags(unit *u, LLVMValueRef instruction)
{
    build_before(u, instruction);
    replace(instruction, LLVMBuildBinOp(u->builder, opcode_of(instruction), operand(instruction, 0),
                                        operand(instruction, 1), ""));
}

void contract_products(unit *u)
{
    FOR_LIST (LLVMValueRef, instruction, instructions_of(u->entry))
        if (may_fuse(instruction, LLVMFAdd) || may_fuse(instruction, LLVMFSub))
            fuse(u, instruction);
    FOR_LIST (LLVMValueRef, instruction, instructions_of(u->entry))
        if (may_fuse(instruction, LLVMFMul) || may_fuse(instruction, LLVMFAdd) ||
            may_fuse(instruction, LLVMFSub))
            rebuild_without_flags(u, instruction);
}
