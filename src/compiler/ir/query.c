// Questions about values and types.
#include "compiler/ir/ir.h"

list instructions_of(LLVMValueRef function)
{
    list all = {0};
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (instruction, block)
            list_add(&all, instruction);
    return all;
}

list users_of(LLVMValueRef value)
{
    list all = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        // One that has the value as several operands is listed for the first.
        LLVMValueRef user = LLVMGetUser(use);
        unsigned first = 0;
        while (operand(user, first) != value)
            first++;
        if (LLVMGetOperandUse(user, first) == use)
            list_add(&all, user);
    }
    return all;
}

list functions_of(const unit *u)
{
    list all = {0};
    for (LLVMValueRef f = LLVMGetFirstFunction(u->module); f; f = LLVMGetNextFunction(f))
        list_add(&all, f);
    return all;
}

list globals_of(const unit *u)
{
    list all = {0};
    for (LLVMValueRef g = LLVMGetFirstGlobal(u->module); g; g = LLVMGetNextGlobal(g))
        list_add(&all, g);
    return all;
}

list calls_of(const unit *u, const char *function)
{
    LLVMValueRef callee = LLVMGetNamedFunction(u->module, function);
    return callee ? users_of(callee) : (list){0};
}

LLVMOpcode opcode_of(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

const char *name_of(LLVMValueRef value)
{
    size_t length;
    return LLVMGetValueName2(value, &length);
}

const char *callee_of(LLVMValueRef value)
{
    LLVMValueRef callee = LLVMIsACallInst(value) ? LLVMGetCalledValue(value) : NULL;
    return LLVMIsAFunction(callee) ? name_of(callee) : "";
}

bool has_kind(LLVMValueRef value, LLVMTypeKind kind)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == kind;
}

unsigned space_of(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

size_t size_of(const unit *u, LLVMTypeRef type)
{
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(u->module), type);
}

LLVMTypeRef element_of(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

unsigned length_of(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}
