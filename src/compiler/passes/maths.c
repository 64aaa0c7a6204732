// Needs: a specialised kernel.
// Leaves: the libclc functions that it calls inlined, as scalar code that any target can take.
#include "compiler/passes/passes.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

// Keeps them apart from a linked function of the same name and type.
#define LIBCLC_PREFIX "libclc."

bool is_from_libclc(LLVMValueRef function)
{
    return starts_with(name_of(function), LIBCLC_PREFIX);
}

static bool calls_libclc(const unit *u)
{
    FOR_LIST (LLVMValueRef, function, functions_of(u))
        if (is_from_libclc(function) && LLVMGetFirstUse(function))
            return true;
    return false;
}

void link_maths(unit *u)
{
    if (!calls_libclc(u))
        return;
    LLVMMemoryBufferRef buffer;
    LLVMModuleRef library;
    char *error;
    const char *path = resource_path("libclc.bc");
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &error))
        fail("cannot read %s: %s", path, error);
    if (LLVMGetBitcodeModuleInContext2(u->context, buffer, &library))
        fail("%s is malformed", path);
    // The module is read lazily, and the linker takes only what is called of this linkage.
    for (LLVMValueRef f = LLVMGetFirstFunction(library); f; f = LLVMGetNextFunction(f))
        if (!LLVMIsDeclaration(f) && LLVMGetLinkage(f) == LLVMExternalLinkage)
            LLVMSetLinkage(f, LLVMLinkOnceODRLinkage);
    FOR_LIST (LLVMValueRef, declared, functions_of(u)) {
        LLVMValueRef defined =
            is_from_libclc(declared)
                ? LLVMGetNamedFunction(library, name_of(declared) + strlen(LIBCLC_PREFIX))
                : NULL;
        if (defined)
            LLVMSetValueName2(defined, name_of(declared), strlen(name_of(declared)));
    }
    LLVMSetTarget(library, LLVMGetTarget(u->module));
    if (LLVMLinkModules2(u->module, library))
        fail("cannot link %s", path);
    prepare_for_inlining(u);
    run_llvm_passes(u, "always-inline,globaldce");
    // libclc was built to let the target fuse its arithmetic; ours is decided before any target.
    contract_products(u);
}
