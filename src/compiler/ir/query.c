// Questions about values and types.
#include "compiler/ir/ir.h"

#include <ctype.h>
#include <stdlib.h>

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

unsigned member_count(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMCountStructElementTypes(type)
                                                       : (unsigned)LLVMGetArrayLength2(type);
}

LLVMTypeRef member_type(LLVMTypeRef type, unsigned index)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, index)
                                                       : LLVMGetElementType(type);
}

bool is_aggregate(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ||
           LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

static void find_leaves(const unit *u, LLVMTypeRef type, size_t offset, list *leaves)
{
    if (!is_aggregate(type)) {
        leaf *found = NEW(leaf, 1);
        *found = (leaf){type, offset};
        list_add(leaves, found);
        return;
    }
    for (unsigned i = 0; i < member_count(type); i++)
        find_leaves(u, member_type(type, i),
                    offset + (LLVMGetTypeKind(type) == LLVMStructTypeKind
                                  ? LLVMOffsetOfElement(LLVMGetModuleDataLayout(u->module), type, i)
                                  : i * size_of(u, member_type(type, i))),
                    leaves);
}

list leaves_of(const unit *u, LLVMTypeRef type)
{
    list leaves = {0};
    find_leaves(u, type, 0, &leaves);
    return leaves;
}

const char *source_name(LLVMValueRef function)
{
    const char *symbol = name_of(function), *name = "";
    if (!starts_with(symbol, "_Z"))
        return symbol;
    // Each part of a mangled name follows its length. Only a nested name has more than one.
    bool is_nested = symbol[2] == 'N';
    for (char *at = (char *)symbol + 2 + is_nested;
         isdigit((unsigned char)*at) && (is_nested || !*name);) {
        size_t length = strtoul(at, &at, 10);
        name = format("%s%s%.*s", name, *name ? "::" : "", (int)length, at);
        at += strnlen(at, length);
    }
    return *name ? name : symbol;
}
