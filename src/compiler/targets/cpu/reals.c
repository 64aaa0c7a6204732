// widen_reals
//   Needs: scalar code.
//   Leaves: half and bfloat only moved and converted, never computed with, and saturating
//   conversions spelled out. LLVM would make library calls of these, or run them a lane at a time.
// widen_intrinsics
//   Needs: optimised code.
//   Leaves: in float again the intrinsics that LLVM has narrowed back to half.
#include "compiler/targets/cpu/cpu.h"

static bool is_narrow(LLVMValueRef value)
{
    return has_kind(value, LLVMHalfTypeKind) || has_kind(value, LLVMBFloatTypeKind);
}

static LLVMValueRef widened(unit *u, LLVMValueRef value)
{
    LLVMBuilderRef b = u->builder;
    if (!has_kind(value, LLVMBFloatTypeKind))
        return is_narrow(value) ? LLVMBuildFPExt(b, value, u->f32, "") : value;
    LLVMValueRef bits = LLVMBuildZExt(b, LLVMBuildBitCast(b, value, u->i16, ""), u->i32, "");
    return LLVMBuildBitCast(b, LLVMBuildShl(b, bits, int32(u, 16), ""), u->f32, "");
}

// Rounds to nearest even. x86's own instruction for bfloat would flush denormals.
static LLVMValueRef narrowed(unit *u, LLVMValueRef value, LLVMTypeRef type)
{
    LLVMBuilderRef b = u->builder;
    if (LLVMGetTypeKind(type) == LLVMHalfTypeKind)
        return LLVMBuildFPTrunc(b, value, type, "");
    LLVMValueRef bits = LLVMBuildBitCast(b, value, u->i32, "");
    LLVMValueRef odd = LLVMBuildAnd(b, LLVMBuildLShr(b, bits, int32(u, 16), ""), int32(u, 1), "");
    LLVMValueRef rounded = LLVMBuildAdd(b, LLVMBuildAdd(b, bits, int32(u, 0x7fff), ""), odd, "");
    rounded = LLVMBuildSelect(b, LLVMBuildFCmp(b, LLVMRealUNO, value, value, ""),
                              int32(u, 0x7fc00000), rounded, "");
    return LLVMBuildBitCast(
        b, LLVMBuildTrunc(b, LLVMBuildLShr(b, rounded, int32(u, 16), ""), u->i16, ""), type, "");
}

static LLVMValueRef saturated(unit *u, LLVMValueRef value, LLVMTypeRef type, bool is_signed)
{
    LLVMBuilderRef b = u->builder;
    unsigned bits = LLVMGetIntTypeWidth(type) - is_signed;
    double limit = 2 * (double)((uint64_t)1 << (bits - 1));
    LLVMValueRef greatest = constant_of(type, (int64_t)(UINT64_MAX >> (64 - bits)));
    LLVMValueRef least = real_of(LLVMTypeOf(value), is_signed ? -limit : 0);
    LLVMValueRef above_least =
        LLVMBuildSelect(b, LLVMBuildFCmp(b, LLVMRealOGT, value, least, ""), value, least, "");
    LLVMValueRef result =
        LLVMBuildCast(b, is_signed ? LLVMFPToSI : LLVMFPToUI, above_least, type, "");
    result = LLVMBuildSelect(
        b, LLVMBuildFCmp(b, LLVMRealOGE, value, real_of(LLVMTypeOf(value), limit), ""), greatest,
        result, "");
    return is_signed ? LLVMBuildSelect(b, LLVMBuildFCmp(b, LLVMRealUNO, value, value, ""),
                                       LLVMConstNull(type), result, "")
                     : result;
}

// The instruction again, with float for each narrow type.
static LLVMValueRef in_float(unit *u, LLVMValueRef instruction)
{
    LLVMBuilderRef b = u->builder;
    LLVMOpcode opcode = opcode_of(instruction);
    LLVMTypeRef type = is_narrow(instruction) ? u->f32 : LLVMTypeOf(instruction);
    unsigned count = opcode == LLVMCall ? LLVMGetNumArgOperands(instruction)
                                        : (unsigned)LLVMGetNumOperands(instruction);
    LLVMValueRef *operands = NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        operands[i] = widened(u, operand(instruction, i));
    const char *callee = callee_of(instruction);
    if (starts_with(callee, "llvm.fpto"))
        return saturated(u, operands[0], type, starts_with(callee, "llvm.fptosi"));
    if (opcode == LLVMCall)
        return build_intrinsic(u, callee, TYPES(u->f32), operands, count);
    if (opcode == LLVMFCmp)
        return LLVMBuildFCmp(b, LLVMGetFCmpPredicate(instruction), operands[0], operands[1], "");
    if (opcode == LLVMFNeg)
        return LLVMBuildFNeg(b, operands[0], "");
    if (opcode == LLVMFPExt || opcode == LLVMFPTrunc)
        return LLVMBuildFPCast(b, operands[0], type, "");
    return count == 1 ? LLVMBuildCast(b, opcode, operands[0], type, "")
                      : LLVMBuildBinOp(b, opcode, operands[0], operands[1], "");
}

static bool computes(LLVMValueRef instruction)
{
    return LLVMIsABinaryOperator(instruction) || LLVMIsAUnaryOperator(instruction) ||
           LLVMIsAFCmpInst(instruction) || LLVMIsAIntrinsicInst(instruction) ||
           (LLVMIsACastInst(instruction) && !LLVMIsABitCastInst(instruction));
}

void widen_reals(unit *u)
{
    FOR_LIST (LLVMValueRef, instruction, instructions_of(u->entry)) {
        if (!computes(instruction) || !LLVMGetNumOperands(instruction) ||
            !(is_narrow(instruction) || is_narrow(operand(instruction, 0)) ||
              starts_with(callee_of(instruction), "llvm.fpto")))
            continue;
        build_before(u, instruction);
        LLVMValueRef result = in_float(u, instruction);
        replace(instruction,
                is_narrow(instruction) ? narrowed(u, result, LLVMTypeOf(instruction)) : result);
    }
}

void widen_intrinsics(unit *u)
{
    FOR_LIST (LLVMValueRef, function, functions_of(u)) {
        FOR_LIST (LLVMValueRef, call, instructions_of(function)) {
            LLVMTypeRef type = LLVMTypeOf(call);
            bool is_vector = has_kind(call, LLVMVectorTypeKind);
            if (!LLVMIsAIntrinsicInst(call) ||
                LLVMGetTypeKind(is_vector ? LLVMGetElementType(type) : type) != LLVMHalfTypeKind)
                continue;
            unsigned count = LLVMGetNumArgOperands(call), alike = 0;
            for (unsigned i = 0; i < count; i++)
                alike += LLVMTypeOf(operand(call, i)) == type;
            if (alike < count)
                continue;
            LLVMTypeRef wide = is_vector ? LLVMVectorType(u->f32, LLVMGetVectorSize(type)) : u->f32;
            LLVMValueRef *operands = NEW(LLVMValueRef, count);
            build_before(u, call);
            for (unsigned i = 0; i < count; i++)
                operands[i] = LLVMBuildFPExt(u->builder, operand(call, i), wide, "");
            LLVMValueRef result = build_intrinsic(u, callee_of(call), TYPES(wide), operands, count);
            replace(call, LLVMBuildFPTrunc(u->builder, result, type, ""));
        }
    }
}
