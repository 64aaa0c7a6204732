// Needs: an entry function.
// Leaves: only what the entry uses, due to be inlined, without annotations and without the promises
// that C++ makes but Metal kernels break, such as aligned references and initialised arguments.
#include "compiler/passes/passes.h"

#include <llvm-c/Comdat.h>

static void make_internal(LLVMValueRef global)
{
    LLVMSetLinkage(global, LLVMInternalLinkage);
    LLVMSetComdat(global, NULL);
}

void prepare_for_inlining(unit *u)
{
    static const char *const obstacles[] = {"noinline", "optnone", "target-cpu", "target-features",
                                            "frame-pointer"};
    FOR_LIST (LLVMValueRef, function, functions_of(u)) {
        for (size_t i = 0; i < COUNT_OF(obstacles); i++)
            remove_attribute(function, LLVMAttributeFunctionIndex, obstacles[i]);
        if (function != u->entry && !LLVMIsDeclaration(function)) {
            make_internal(function);
            add_attribute(u, function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
        }
    }
    FOR_LIST (LLVMValueRef, global, globals_of(u))
        if (!LLVMIsDeclaration(global))
            make_internal(global);
}

static void drop_promises(LLVMValueRef callee_or_call, unsigned parameters)
{
    static const char *const promises[] = {"noundef", "nonnull", "dereferenceable", "align",
                                           "noalias"};
    for (unsigned index = 0; index <= parameters; index++)
        for (size_t i = 0; i < COUNT_OF(promises); i++)
            remove_attribute(callee_or_call, index, promises[i]);
}

static void clean(unit *u, LLVMValueRef instruction)
{
    const char *callee = callee_of(instruction);
    if (starts_with(callee, "llvm.ptr.annotation")) {
        replace(instruction, operand(instruction, 0));
    } else if (starts_with(callee, "llvm.var.annotation") || starts_with(callee, "llvm.lifetime") ||
               starts_with(callee, "llvm.invariant.start") || equal(callee, "llvm.assume") ||
               equal(callee, "llvm.trap")) {
        replace(instruction, NULL);
    } else if (LLVMIsACallInst(instruction) && !starts_with(callee, "llvm.")) {
        if (LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
            refuse_at(instruction, "inline assembly is not supported");
        drop_promises(instruction, LLVMGetNumArgOperands(instruction));
    } else if (LLVMIsALoadInst(instruction)) {
        LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(u->context, "noundef", 7), NULL);
        LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(u->context, "align", 5), NULL);
    } else if (LLVMIsAUnreachableInst(instruction)) {
        // Running off the end of a function must not run off the end of the code.
        LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
        LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
        build_before(u, instruction);
        LLVMBuildRet(u->builder, result == u->none ? NULL : LLVMConstNull(result));
        replace(instruction, NULL);
    }
}

void isolate_entry(unit *u)
{
    FOR_LIST (LLVMValueRef, global, globals_of(u))
        if (starts_with(name_of(global), "llvm."))
            LLVMDeleteGlobal(global);
    prepare_for_inlining(u);
    run_llvm_passes(u, "globaldce");
    FOR_LIST (LLVMValueRef, function, functions_of(u)) {
        // Once types are stripped, two declarations on one line would share a description.
        if (LLVMIsDeclaration(function))
            LLVMGlobalClearMetadata(function);
        if (!LLVMGetIntrinsicID(function))
            drop_promises(function, LLVMCountParams(function));
        FOR_LIST (LLVMValueRef, instruction, instructions_of(function))
            clean(u, instruction);
    }
}
