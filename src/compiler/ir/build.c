// Making and changing instructions.
#include "compiler/ir/ir.h"

#include <llvm-c/DebugInfo.h>

static LLVMValueRef repeated(LLVMTypeRef type, LLVMValueRef scalar)
{
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        return scalar;
    LLVMValueRef *elements = NEW(LLVMValueRef, length_of(type));
    for (unsigned i = 0; i < length_of(type); i++)
        elements[i] = scalar;
    return LLVMConstVector(elements, length_of(type));
}

LLVMValueRef constant_of(LLVMTypeRef type, int64_t value)
{
    LLVMTypeRef element = element_of(type);
    unsigned bits = LLVMGetIntTypeWidth(element);
    uint64_t mask = bits < 64 ? ((uint64_t)1 << bits) - 1 : UINT64_MAX;
    return repeated(type, LLVMConstInt(element, (uint64_t)value & mask, bits > 64));
}

LLVMValueRef real_of(LLVMTypeRef type, double value)
{
    return repeated(type, LLVMConstReal(element_of(type), value));
}

void build_before(unit *u, LLVMValueRef instruction)
{
    LLVMPositionBuilderBefore(u->builder, instruction);
    LLVMSetCurrentDebugLocation2(u->builder, LLVMInstructionGetDebugLoc(instruction));
}

LLVMBasicBlockRef new_block(unit *u, LLVMValueRef function, const char *name)
{
    return LLVMAppendBasicBlockInContext(u->context, function, name);
}

LLVMValueRef build_alloca(unit *u, LLVMValueRef function, LLVMTypeRef type)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(u->context);
    LLVMBasicBlockRef first = LLVMGetEntryBasicBlock(function);
    LLVMPositionBuilder(builder, first, LLVMGetFirstInstruction(first));
    LLVMValueRef variable = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return variable;
}

LLVMValueRef build_offset(unit *u, LLVMValueRef pointer, LLVMValueRef bytes)
{
    return LLVMBuildGEP2(u->builder, u->i8, pointer, &bytes, 1, "");
}

LLVMValueRef build_load(unit *u, LLVMTypeRef type, LLVMValueRef pointer, size_t alignment)
{
    LLVMValueRef load = LLVMBuildLoad2(u->builder, type, pointer, "");
    LLVMSetAlignment(load, (unsigned)alignment);
    return load;
}

LLVMValueRef build_store(unit *u, LLVMValueRef value, LLVMValueRef pointer, size_t alignment)
{
    LLVMValueRef store = LLVMBuildStore(u->builder, value, pointer);
    LLVMSetAlignment(store, (unsigned)alignment);
    return store;
}

LLVMValueRef build_phi(unit *u, LLVMValueRef a, LLVMBasicBlockRef from_a, LLVMValueRef b,
                       LLVMBasicBlockRef from_b)
{
    LLVMValueRef phi = LLVMBuildPhi(u->builder, LLVMTypeOf(a), "");
    LLVMAddIncoming(phi, (LLVMValueRef[]){a, b}, (LLVMBasicBlockRef[]){from_a, from_b}, b ? 2 : 1);
    return phi;
}

LLVMValueRef build_call(unit *u, const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                        unsigned count)
{
    LLVMValueRef callee = LLVMGetNamedFunction(u->module, name);
    if (!callee) {
        LLVMTypeRef *types = NEW(LLVMTypeRef, count);
        for (unsigned i = 0; i < count; i++)
            types[i] = LLVMTypeOf(arguments[i]);
        callee = LLVMAddFunction(u->module, name, LLVMFunctionType(result, types, count, false));
    }
    return LLVMBuildCall2(u->builder, LLVMGlobalGetValueType(callee), callee, arguments, count, "");
}

LLVMValueRef build_intrinsic(unit *u, const char *name, LLVMTypeRef *overloads,
                             LLVMValueRef *arguments, unsigned count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    if (!id)
        fail("internal error: LLVM has no %s", name);
    size_t overload_count = 0;
    while (overloads && overloads[overload_count])
        overload_count++;
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(u->module, id, overloads, overload_count);
    return LLVMBuildCall2(u->builder, LLVMGlobalGetValueType(callee), callee, arguments, count, "");
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

void add_attribute(unit *u, LLVMValueRef to, LLVMAttributeIndex index, const char *name,
                   uint64_t value)
{
    LLVMAttributeRef attribute = LLVMCreateEnumAttribute(u->context, attribute_kind(name), value);
    (LLVMIsAFunction(to) ? LLVMAddAttributeAtIndex : LLVMAddCallSiteAttribute)(to, index,
                                                                               attribute);
}

void remove_attribute(LLVMValueRef from, LLVMAttributeIndex index, const char *name)
{
    if (!attribute_kind(name))
        LLVMRemoveStringAttributeAtIndex(from, index, name, (unsigned)strlen(name));
    else if (LLVMIsAFunction(from))
        LLVMRemoveEnumAttributeAtIndex(from, index, attribute_kind(name));
    else
        LLVMRemoveCallSiteEnumAttribute(from, index, attribute_kind(name));
}

void set_empty_metadata(unit *u, LLVMValueRef instruction, const char *kind)
{
    LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(u->context, kind, (unsigned)strlen(kind)),
                    LLVMMetadataAsValue(u->context, LLVMMDNodeInContext2(u->context, NULL, 0)));
}

void mark_likely(unit *u, LLVMValueRef branch)
{
    LLVMMetadataRef weights[] = {
        LLVMMDStringInContext2(u->context, "branch_weights", strlen("branch_weights")),
        LLVMValueAsMetadata(int32(u, 2000)), LLVMValueAsMetadata(int32(u, 1))};
    LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(u->context, "prof", strlen("prof")),
                    LLVMMetadataAsValue(
                        u->context, LLVMMDNodeInContext2(u->context, weights, COUNT_OF(weights))));
}

void replace(LLVMValueRef instruction, LLVMValueRef value)
{
    if (value)
        LLVMReplaceAllUsesWith(instruction, value);
    LLVMInstructionEraseFromParent(instruction);
}

LLVMBasicBlockRef split_before(unit *u, LLVMValueRef instruction)
{
    LLVMBasicBlockRef tail = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(u->context, tail, "");
    list branches = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(tail)); use;
         use = LLVMGetNextUse(use))
        list_add(&branches, LLVMGetUser(use));
    FOR_LIST (LLVMValueRef, branch, branches)
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
            if (LLVMGetSuccessor(branch, i) == tail)
                LLVMSetSuccessor(branch, i, head);

    LLVMPositionBuilderAtEnd(u->builder, head);
    LLVMSetCurrentDebugLocation2(u->builder, NULL);
    for (LLVMValueRef first; (first = LLVMGetFirstInstruction(tail)) != instruction;) {
        LLVMInstructionRemoveFromParent(first);
        LLVMInsertIntoBuilder(u->builder, first);
    }
    return head;
}

// Rebuilds a constant expression over `from` as an instruction over `to`, right after `to`.
static LLVMValueRef as_instruction(unit *u, LLVMValueRef expression, LLVMValueRef from,
                                   LLVMValueRef to)
{
    unsigned count = (unsigned)LLVMGetNumOperands(expression);
    LLVMValueRef *operands = NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        operands[i] = operand(expression, i) == from ? to : operand(expression, i);
    LLVMPositionBuilderBefore(u->builder, LLVMGetNextInstruction(to));
    LLVMSetCurrentDebugLocation2(u->builder, NULL);
    if (opcode_of(expression) == LLVMGetElementPtr)
        return LLVMBuildGEP2(u->builder, LLVMGetGEPSourceElementType(expression), operands[0],
                             operands + 1, count - 1, "");
    if (count == 1)
        return LLVMBuildCast(u->builder, opcode_of(expression), to, LLVMTypeOf(expression), "");
    return LLVMBuildBinOp(u->builder, opcode_of(expression), operands[0], operands[1], "");
}

void replace_global(unit *u, LLVMValueRef global, LLVMValueRef value)
{
    FOR_LIST (LLVMValueRef, user, users_of(global)) {
        if (LLVMIsAConstantExpr(user)) {
            replace_global(u, user, as_instruction(u, user, global, value));
        } else if (LLVMIsAInstruction(user)) {
            for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++)
                if (operand(user, i) == global)
                    LLVMSetOperand(user, i, value);
        } else if (LLVMGetFirstUse(user)) {
            refuse_at(u->entry, "a constant holds the address of a variable that is not constant");
        }
    }
}

void move_body(unit *u, LLVMValueRef new_entry)
{
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(u->entry));) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(new_entry, block);
    }
    LLVMDeleteFunction(u->entry);
    LLVMSetValueName2(new_entry, KERNEL_SYMBOL, strlen(KERNEL_SYMBOL));
    u->entry = new_entry;
}
