// A constant parameter takes a buffer or inline bytes, and one kernel serves both: each load reads
// the launch, which costs next to nothing, and then the buffer under a predicate.
#include "compiler/analysis/pointers.h"
#include "compiler/targets/cuda/cuda.h"

// Enough for the shape or the strides of 16 dimensions.
enum { POINTER_INLINE_SIZE = 128 };

static bool is_simple_load(const unit *u, LLVMValueRef access, bool whole_object)
{
    if (!LLVMIsALoadInst(access) || is_atomic(access))
        return false;
    // Vectors are read by the element, which would slow an array of them in a buffer.
    LLVMTypeRef type = LLVMTypeOf(access), element = element_of(type);
    size_t size = size_of(u, element);
    LLVMTypeKind kind = LLVMGetTypeKind(element);
    return (whole_object || type == element) && size <= 8 && LLVMGetAlignment(access) >= size &&
           kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind &&
           LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(u->module), element) == 8 * size;
}

static LLVMValueRef offset_from(unit *u, LLVMValueRef pointer, LLVMValueRef root)
{
    if (pointer == root)
        return int64(u, 0);
    LLVMValueRef offset = offset_from(u, operand(pointer, 0), root);
    unsigned count = 0;
    gep_step *steps =
        opcode_of(pointer) == LLVMGetElementPtr ? gep_steps(u, pointer, &count) : NULL;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef step =
            !steps[i].index
                ? int64(u, steps[i].constant)
                : LLVMBuildMul(u->builder, LLVMBuildSExt(u->builder, steps[i].index, u->i64, ""),
                               int64(u, steps[i].scale), "");
        offset = LLVMBuildAdd(u->builder, offset, step, "");
    }
    return offset;
}

static LLVMValueRef load_either(unit *u, LLVMTypeRef type, LLVMValueRef slot, LLVMValueRef bytes,
                                size_t size, LLVMValueRef offset)
{
    LLVMBuilderRef b = u->builder;
    unsigned bits = 8 * (unsigned)size_of(u, type), register_bits = bits < 16 ? 16 : bits;
    LLVMTypeRef stored = LLVMIntTypeInContext(u->context, bits),
                held = LLVMIntTypeInContext(u->context, register_bits);
    // An offset that is meant for a buffer, or that overshoots, must not leave the launch.
    LLVMValueRef fits = LLVMBuildICmp(b, LLVMIntULT, offset, int64(u, (int64_t)size), "");
    LLVMValueRef in_launch = build_load(
        u, stored, build_offset(u, bytes, LLVMBuildSelect(b, fits, offset, int64(u, 0), "")),
        bits / 8);

    char letter = "hrl"[register_bits / 32];
    const char *code =
        format("{ .reg .pred p; setp.ne.u64 p, $1, 0; mov.b%u $0, $3; @p ld.global.u%u $0, [$2]; }",
               register_bits, bits);
    const char *constraints = format("=&%c,l,l,%c", letter, letter);
    LLVMTypeRef signature = LLVMFunctionType(held, (LLVMTypeRef[]){u->i64, u->i64, held}, 3, false);
    LLVMValueRef assembly =
        LLVMGetInlineAsm(signature, code, strlen(code), constraints, strlen(constraints), false,
                         false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef value = LLVMBuildCall2(
        b, signature, assembly,
        VALUES(slot, LLVMBuildAdd(b, slot, offset, ""), LLVMBuildZExt(b, in_launch, held, "")), "");
    add_attribute(u, value, LLVMAttributeFunctionIndex, "memory", 0);
    add_attribute(u, value, LLVMAttributeFunctionIndex, "nounwind", 0);
    add_attribute(u, value, LLVMAttributeFunctionIndex, "willreturn", 0);
    value = LLVMBuildTrunc(b, value, stored, "");
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind ? LLVMBuildIntToPtr(b, value, type, "")
                                                        : LLVMBuildBitCast(b, value, type, "");
}

size_t allow_inline_bytes(unit *u, LLVMValueRef parameter, size_t size, LLVMValueRef slot,
                          LLVMValueRef launch, size_t offset)
{
    pointer_uses uses = uses_of_pointer(parameter);
    if (uses.escapes || uses.merged || uses.compared)
        return 0;
    FOR_LIST (LLVMValueRef, access, uses.accesses)
        if (!is_simple_load(u, access, size > 0))
            return 0;

    size = size ? align_up(size, 8) : POINTER_INLINE_SIZE;
    FOR_LIST (LLVMValueRef, load, uses.accesses) {
        build_before(u, load);
        LLVMTypeRef type = LLVMTypeOf(load), element = element_of(type);
        LLVMValueRef bytes = build_offset(u, launch, int64(u, (int64_t)offset));
        LLVMValueRef first = offset_from(u, operand(load, 0), parameter),
                     result = LLVMGetPoison(type);
        for (unsigned i = 0; i < length_of(type); i++) {
            LLVMValueRef at =
                LLVMBuildAdd(u->builder, first, int64(u, (int64_t)(i * size_of(u, element))), "");
            LLVMValueRef value = load_either(u, element, slot, bytes, size, at);
            result = type == element
                         ? value
                         : LLVMBuildInsertElement(u->builder, result, value, int32(u, i), "");
        }
        replace(load, result);
    }
    return size;
}
