// Needs: functions as clang made them.
// Leaves: no access outside a thread's own variables that claims more than its element's alignment.
// Small copies become vector accesses, which each target makes as wide as the address allows.
#include "compiler/analysis/pointers.h"
#include "compiler/ir/calls.h"
#include "compiler/passes/passes.h"

enum { LARGEST_SPLIT_COPY = 256, WIDEST_ACCESS = 16 };

typedef struct scalars {
    LLVMTypeRef widest;
    bool mixed;
} scalars;

static void find_scalars(const unit *u, LLVMTypeRef type, scalars *found, bool in_struct)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMStructTypeKind) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            find_scalars(u, LLVMStructGetTypeAtIndex(type, i), found, true);
    } else if (kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind) {
        // Bytes after wider members are how clang spells padding.
        if (!(in_struct && found->widest && LLVMGetElementType(type) == u->i8))
            find_scalars(u, LLVMGetElementType(type), found, false);
    } else {
        found->mixed |= found->widest && found->widest != type;
        if (!found->widest || size_of(u, type) > size_of(u, found->widest))
            found->widest = type;
    }
}

// The type of the object, where the pointer's origin tells it.
static LLVMTypeRef object_type(LLVMValueRef pointer)
{
    while (opcode_of(pointer) == LLVMAddrSpaceCast)
        pointer = operand(pointer, 0);
    if (LLVMIsAAllocaInst(pointer))
        return LLVMGetAllocatedType(pointer);
    if (LLVMIsAGlobalVariable(pointer))
        return LLVMGlobalGetValueType(pointer);
    if (LLVMIsAArgument(pointer)) {
        LLVMValueRef function = LLVMGetParamParent(pointer);
        unsigned index = 0;
        while (LLVMGetParam(function, index) != pointer)
            index++;
        return copied_type(function, index);
    }
    if (opcode_of(pointer) != LLVMGetElementPtr)
        return NULL;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(pointer);
    for (unsigned i = 2; i < (unsigned)LLVMGetNumOperands(pointer); i++)
        type = LLVMGetTypeKind(type) == LLVMStructTypeKind
                   ? LLVMStructGetTypeAtIndex(
                         type, (unsigned)LLVMConstIntGetZExtValue(operand(pointer, i)))
                   : LLVMGetElementType(type);
    return type;
}

static bool is_own_variable(LLVMValueRef pointer)
{
    while (opcode_of(pointer) == LLVMGetElementPtr)
        pointer = operand(pointer, 0);
    return LLVMIsAAllocaInst(pointer) || (LLVMIsAArgument(pointer) && object_type(pointer));
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static void split_copy(unit *u, LLVMValueRef call, size_t size, LLVMTypeRef element,
                       size_t alignment)
{
    size_t width = least(size & -size, WIDEST_ACCESS), count = size / width;
    if (!element || size_of(u, element) > width)
        element = LLVMIntTypeInContext(u->context, 8 * (unsigned)least(width, 4));
    unsigned length = (unsigned)(width / size_of(u, element));
    LLVMTypeRef piece = length > 1 ? LLVMVectorType(element, length) : element;
    LLVMValueRef *pieces = NEW(LLVMValueRef, count);
    build_before(u, call);
    for (int storing = 0; storing < 2; storing++) {
        for (size_t i = 0; i < count; i++) {
            LLVMValueRef address =
                build_offset(u, operand(call, !storing), int64(u, (int64_t)(i * width)));
            LLVMValueRef access =
                storing ? build_store(u, pieces[i], address, least(alignment, width))
                        : (pieces[i] = build_load(u, piece, address, least(alignment, width)));
            LLVMSetVolatile(access, !LLVMIsNull(operand(call, 3)));
        }
    }
    replace(call, NULL);
}

static void relax_intrinsic(unit *u, LLVMValueRef call)
{
    unsigned pointers = LLVMIsAMemSetInst(call) ? 1 : 2;
    if (is_own_variable(operand(call, 0)) && is_own_variable(operand(call, pointers - 1)))
        return;
    size_t size =
        LLVMIsAConstantInt(operand(call, 2)) ? LLVMConstIntGetZExtValue(operand(call, 2)) : 0;
    scalars found = {0};
    size_t alignment = WIDEST_ACCESS;
    for (unsigned i = 0; i < pointers; i++) {
        LLVMTypeRef type = object_type(operand(call, i));
        if (!found.widest && type && size_of(u, type) == size)
            find_scalars(u, type, &found, false);
        alignment = least(alignment, claimed_alignment(call, i));
        remove_attribute(call, i + 1, "align");
    }
    alignment = least(alignment, found.widest ? size_of(u, found.widest) : 1);
    if (pointers == 1 || !size || size > LARGEST_SPLIT_COPY) {
        for (unsigned i = 0; i < pointers; i++)
            add_attribute(u, call, i + 1, "align", alignment);
        return;
    }
    bool as_integers =
        found.mixed ||
        (found.widest && LLVMGetTypeKind(found.widest) == LLVMPointerTypeKind && size > 8);
    split_copy(u, call, size,
               as_integers ? LLVMIntTypeInContext(u->context, 8 * (unsigned)alignment)
                           : found.widest,
               alignment);
}

void relax_accesses(unit *u)
{
    FOR_LIST (LLVMValueRef, function, functions_of(u)) {
        FOR_LIST (LLVMValueRef, instruction, instructions_of(function)) {
            if (LLVMIsAMemIntrinsic(instruction)) {
                relax_intrinsic(u, instruction);
            } else if (accessed_pointer(instruction) &&
                       !is_own_variable(accessed_pointer(instruction))) {
                scalars found = {0};
                find_scalars(u, accessed_type(instruction), &found, false);
                size_t natural = found.widest ? size_of(u, found.widest) : 1;
                LLVMSetAlignment(instruction,
                                 (unsigned)least(LLVMGetAlignment(instruction), natural));
            }
        }
    }
}
