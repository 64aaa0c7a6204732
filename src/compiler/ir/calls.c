#include "compiler/ir/calls.h"

#include <llvm-c/Linker.h>

static unsigned by_value(void)
{
    return LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
}

LLVMTypeRef copied_type(LLVMValueRef function_or_call, unsigned index)
{
    LLVMAttributeRef copy = (LLVMIsAFunction(function_or_call) ? LLVMGetEnumAttributeAtIndex
                                                               : LLVMGetCallSiteEnumAttribute)(
        function_or_call, index + 1, by_value());
    return copy ? LLVMGetTypeAttributeValue(copy) : NULL;
}

void mark_as_copy(unit *u, LLVMValueRef function_or_call, unsigned index, LLVMTypeRef type)
{
    if (type)
        (LLVMIsAFunction(function_or_call) ? LLVMAddAttributeAtIndex : LLVMAddCallSiteAttribute)(
            function_or_call, index + 1, LLVMCreateTypeAttribute(u->context, by_value(), type));
}

LLVMTypeRef parameter_value_type(LLVMValueRef function, unsigned index)
{
    return copied_type(function, index) ? copied_type(function, index)
                                        : LLVMTypeOf(LLVMGetParam(function, index));
}

bool have_same_layout(const unit *u, LLVMTypeRef a, LLVMTypeRef b)
{
    if (a == b || a == u->none || b == u->none)
        return a == b;
    list first = leaves_of(u, a), second = leaves_of(u, b);
    bool same = first.count == second.count && is_aggregate(a) && is_aggregate(b);
    for (size_t i = 0; same && i < first.count; i++)
        same = memcmp(first.items[i], second.items[i], sizeof(leaf)) == 0;
    return same;
}

bool can_call(const unit *u, LLVMValueRef call, LLVMValueRef function)
{
    bool fits =
        LLVMGetNumArgOperands(call) == LLVMCountParams(function) &&
        have_same_layout(u, LLVMTypeOf(call), LLVMGetReturnType(LLVMGlobalGetValueType(function)));
    for (unsigned i = 0; fits && i < LLVMCountParams(function); i++)
        fits = have_same_layout(
            u, copied_type(call, i) ? copied_type(call, i) : LLVMTypeOf(operand(call, i)),
            parameter_value_type(function, i));
    return fits;
}

LLVMValueRef build_adapted_call(unit *u, LLVMValueRef function, LLVMValueRef *arguments,
                                LLVMTypeRef type)
{
    LLVMValueRef result = LLVMBuildCall2(u->builder, LLVMGlobalGetValueType(function), function,
                                         arguments, LLVMCountParams(function), "");
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        mark_as_copy(u, result, i, copied_type(function, i));
    if (LLVMTypeOf(result) == type)
        return result;
    LLVMValueRef variable =
        build_alloca(u, LLVMGetBasicBlockParent(LLVMGetInsertBlock(u->builder)), type);
    LLVMBuildStore(u->builder, result, variable);
    return LLVMBuildLoad2(u->builder, type, variable, "");
}

LLVMValueRef link_function(unit *u, bytes bitcode)
{
    LLVMModuleRef module = parse_bitcode(u->context, bitcode);
    const char *name = format("linked.%zu", functions_of(u).count);
    LLVMSetValueName2(LLVMGetNamedFunction(module, KERNEL_SYMBOL), name, strlen(name));
    if (LLVMLinkModules2(u->module, module))
        fail("cannot link a function");
    return LLVMGetNamedFunction(u->module, name);
}

list link_requested_functions(unit *u)
{
    list functions = {0};
    const json_t *linked = json_object_get(u->request, "linked");
    for (size_t i = 0, at = 0; i < json_array_size(linked); i++) {
        bytes bitcode = {u->linked_code.data + at, json_size(json_array_get(linked, i), "size")};
        list_add(&functions, link_function(u, copy_bytes(bitcode.data, bitcode.size)));
        at += bitcode.size;
    }
    return functions;
}
