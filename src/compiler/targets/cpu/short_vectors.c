// Needs: no memory intrinsics.
// Leaves: short vectors such as <4 x float> ready for LLVM's scalarizer, after which they remain
// only as a load followed by its extractelements, or a store of a chain of insertelements. Those
// stay whole so that 32 adjacent float4s can move as one block.
#include "compiler/analysis/pointers.h"
#include "compiler/targets/cpu/cpu.h"

static LLVMValueRef element(unit *u, LLVMValueRef value, unsigned i)
{
    return has_kind(value, LLVMVectorTypeKind)
               ? LLVMBuildExtractElement(u->builder, value, int32(u, i), "")
               : value;
}

static LLVMValueRef with_element(unit *u, LLVMValueRef whole, unsigned i, LLVMValueRef part)
{
    return has_kind(whole, LLVMVectorTypeKind)
               ? LLVMBuildInsertElement(u->builder, whole, part, int32(u, i), "")
               : part;
}

static LLVMValueRef rebuilt(unit *u, LLVMValueRef vector)
{
    LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(vector));
    for (unsigned i = 0; i < length_of(LLVMTypeOf(vector)); i++)
        result = with_element(u, result, i, element(u, vector, i));
    return result;
}

static unsigned element_bits(const unit *u, LLVMTypeRef type)
{
    return (unsigned)LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(u->module), element_of(type));
}

// Each element of the result is put together from the bits of the elements that it covers.
static void lower_bitcast(unit *u, LLVMValueRef cast)
{
    LLVMBuilderRef b = u->builder;
    LLVMValueRef source = operand(cast, 0), result = LLVMGetPoison(LLVMTypeOf(cast));
    unsigned from = element_bits(u, LLVMTypeOf(source)), to = element_bits(u, LLVMTypeOf(cast));
    LLVMTypeRef from_type = LLVMIntTypeInContext(u->context, from),
                to_type = LLVMIntTypeInContext(u->context, to);
    for (unsigned i = 0; i < length_of(LLVMTypeOf(cast)); i++) {
        LLVMValueRef bits = NULL;
        for (unsigned j = i * to / from; j * from < (i + 1) * to; j++) {
            LLVMValueRef piece = LLVMBuildBitCast(b, element(u, source, j), from_type, "");
            // An unset element, such as a float3's padding, must not poison its neighbours.
            if (from < to)
                piece = LLVMBuildFreeze(b, piece, "");
            if (j * from < i * to)
                piece = LLVMBuildLShr(b, piece, constant_of(from_type, i * to - j * from), "");
            piece = LLVMBuildIntCast2(b, piece, to_type, false, "");
            if (j * from > i * to)
                piece = LLVMBuildShl(b, piece, constant_of(to_type, j * from - i * to), "");
            bits = bits ? LLVMBuildOr(b, bits, piece, "") : piece;
        }
        result =
            with_element(u, result, i, LLVMBuildBitCast(b, bits, element_of(LLVMTypeOf(cast)), ""));
    }
    replace(cast, result);
}

static void split_access(unit *u, LLVMValueRef access)
{
    LLVMTypeRef type = accessed_type(access);
    size_t size = size_of(u, element_of(type)),
           alignment = LLVMGetAlignment(access) < size ? LLVMGetAlignment(access) : size;
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned i = 0; i < length_of(type); i++) {
        LLVMValueRef address =
            build_offset(u, accessed_pointer(access), int64(u, (int64_t)(i * size)));
        if (LLVMIsAStoreInst(access))
            build_store(u, element(u, operand(access, 0), i), address, alignment);
        else
            result =
                with_element(u, result, i, build_load(u, element_of(type), address, alignment));
    }
    replace(access, LLVMIsALoadInst(access) ? result : NULL);
}

static void isolate_access(unit *u, LLVMValueRef access)
{
    LLVMTypeRef type = accessed_type(access);
    if (LLVMIsAAllocaInst(root_of(accessed_pointer(access))) || size_of(u, type) > 32 ||
        length_of(type) == 1) {
        split_access(u, access);
    } else if (LLVMIsAStoreInst(access)) {
        LLVMSetOperand(access, 0, rebuilt(u, operand(access, 0)));
    } else {
        LLVMValueRef load = build_load(u, type, operand(access, 0), LLVMGetAlignment(access));
        LLVMSetVolatile(load, LLVMGetVolatile(access));
        replace(access, rebuilt(u, load));
    }
}

void split_vectors(unit *u)
{
    FOR_LIST (LLVMValueRef, instruction, instructions_of(u->entry)) {
        build_before(u, instruction);
        if (LLVMIsABitCastInst(instruction) &&
            (has_kind(instruction, LLVMVectorTypeKind) ||
             has_kind(operand(instruction, 0), LLVMVectorTypeKind)))
            lower_bitcast(u, instruction);
        else if (accessed_pointer(instruction) &&
                 LLVMGetTypeKind(accessed_type(instruction)) == LLVMVectorTypeKind)
            isolate_access(u, instruction);
    }
}
