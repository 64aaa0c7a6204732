#include "compiler/frontend/annotations.h"

#include "compiler/analysis/pointers.h"

const char *string_of(LLVMValueRef constant)
{
    LLVMValueRef global = root_of(constant);
    LLVMValueRef text = LLVMIsAGlobalVariable(global) ? LLVMGetInitializer(global) : NULL;
    size_t length;
    return LLVMIsAConstantDataArray(text) && LLVMIsConstantString(text)
               ? LLVMGetAsString(text, &length)
               : "";
}

// A call's arguments and an entry of the global table are alike: target, name, file, line,
// arguments.
static void add_annotation(list *all, LLVMValueRef target, LLVMValueRef record)
{
    const char *name = string_of(operand(record, 1));
    if (!starts_with(name, "wz."))
        return;
    LLVMValueRef arguments = root_of(operand(record, 4));
    annotation *a = NEW(annotation, 1);
    *a = (annotation){target, format("%s", name + strlen("wz.")),
                      arguments ? LLVMGetAggregateElement(LLVMGetInitializer(arguments), 0) : NULL};
    list_add(all, a);
}

list global_annotations(const unit *u)
{
    list all = {0};
    LLVMValueRef table = LLVMGetNamedGlobal(u->module, "llvm.global.annotations");
    for (unsigned i = 0; table && i < (unsigned)LLVMGetNumOperands(LLVMGetInitializer(table));
         i++) {
        LLVMValueRef record = operand(LLVMGetInitializer(table), i), target = operand(record, 0);
        add_annotation(&all, LLVMIsAConstantExpr(target) ? operand(target, 0) : target, record);
    }
    return all;
}

// clang annotates the variable that it stores a parameter in, or the parameter if that is a pointer
// to a copy.
static LLVMValueRef parameter_behind(LLVMValueRef variable)
{
    if (LLVMIsAArgument(variable))
        return variable;
    FOR_LIST (LLVMValueRef, user, users_of(variable)) {
        LLVMValueRef stored = LLVMIsAStoreInst(user) ? operand(user, 0) : NULL;
        if (LLVMIsAZExtInst(stored))
            stored = operand(stored, 0);
        if (LLVMIsAArgument(stored))
            return stored;
    }
    return NULL;
}

list parameter_annotations(LLVMValueRef function)
{
    list all = {0};
    FOR_INSTRUCTIONS (call, LLVMGetEntryBasicBlock(function))
        if (starts_with(callee_of(call), "llvm.var.annotation"))
            add_annotation(&all, parameter_behind(operand(call, 0)), call);
    return all;
}

const annotation *find_annotation(const list *all, LLVMValueRef target, const char *name)
{
    FOR_LIST (const annotation *, a, *all)
        if (a->target == target && equal(a->name, name))
            return a;
    return NULL;
}
