// Needs: functions as clang made them.
// Leaves: integer division that cannot trap, shifts whose count wraps at the width of their type,
// and a fused multiply-add wherever the source allowed one within an expression.
#include "compiler/passes/passes.h"

// Dividing by zero, or the least integer by -1, divides by one.
static void guard_division(unit *u, LLVMValueRef division, bool is_signed)
{
    LLVMBuilderRef b = u->builder;
    LLVMValueRef dividend = operand(division, 0), divisor = operand(division, 1);
    LLVMTypeRef type = LLVMTypeOf(division);
    LLVMValueRef one = constant_of(type, 1), traps = LLVMBuildIsNull(b, divisor, "");
    if (is_signed) {
        LLVMValueRef least =
            LLVMBuildShl(b, one, constant_of(type, LLVMGetIntTypeWidth(element_of(type)) - 1), "");
        LLVMValueRef overflows =
            LLVMBuildAnd(b, LLVMBuildICmp(b, LLVMIntEQ, dividend, least, ""),
                         LLVMBuildICmp(b, LLVMIntEQ, divisor, constant_of(type, -1), ""), "");
        traps = LLVMBuildOr(b, traps, overflows, "");
    }
    LLVMSetOperand(division, 1, LLVMBuildSelect(b, traps, one, divisor, ""));
}

static void define(unit *u, LLVMValueRef instruction)
{
    LLVMOpcode opcode = opcode_of(instruction);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (opcode == LLVMPHI)
        return;
    build_before(u, instruction);
    if (opcode == LLVMUDiv || opcode == LLVMURem || opcode == LLVMSDiv || opcode == LLVMSRem) {
        guard_division(u, instruction, opcode == LLVMSDiv || opcode == LLVMSRem);
    } else if (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr) {
        unsigned bits = LLVMGetIntTypeWidth(element_of(type));
        if (!(bits & (bits - 1)))
            LLVMSetOperand(
                instruction, 1,
                LLVMBuildAnd(u->builder, operand(instruction, 1), constant_of(type, bits - 1), ""));
    } else if (starts_with(callee_of(instruction), "llvm.fmuladd")) {
        replace(instruction,
                build_intrinsic(u, "llvm.fma", TYPES(type),
                                VALUES(operand(instruction, 0), operand(instruction, 1),
                                       operand(instruction, 2))));
    }
}

void define_arithmetic(unit *u)
{
    FOR_LIST (LLVMValueRef, function, functions_of(u))
        FOR_LIST (LLVMValueRef, instruction, instructions_of(function))
            define(u, instruction);
}
