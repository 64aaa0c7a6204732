// Needs: everything inlined into the entry.
// Leaves: no globals but constants, function constants and threadgroup variables. A constant that
// needs code to initialise it, as when it derives from a function constant, is computed by each
// thread that reads it, and folds away once the function constants are known.
#include "compiler/frontend/debug_types.h"
#include "compiler/passes/passes.h"

// The variable whose one-time initialisation this global guards, if it is such a guard.
static LLVMValueRef guarded_by(const unit *u, LLVMValueRef global)
{
    const char *name = name_of(global);
    return starts_with(name, "_ZGV") ? LLVMGetNamedGlobal(u->module, format("_Z%s", name + 4)) : NULL;
}

static void localise(unit *u, LLVMValueRef global, LLVMValueRef initial)
{
    LLVMValueRef variable = build_alloca(u, u->entry, LLVMGlobalGetValueType(global));
    if (LLVMGetAlignment(global))
        LLVMSetAlignment(variable, LLVMGetAlignment(global));
    build_before(u, LLVMGetNextInstruction(variable));
    LLVMBuildStore(u->builder, initial, variable);
    replace_global(u, global, LLVMBuildPointerCast(u->builder, variable, LLVMTypeOf(global), ""));
}

void localise_globals(unit *u)
{
    FOR_LIST (LLVMValueRef, global, globals_of(u)) {
        LLVMValueRef initial = LLVMGetInitializer(global), guarded = guarded_by(u, global);
        const char *section = LLVMGetSection(global);
        if (space_of(global) == THREADGROUP_SPACE) {
            LLVMSetInitializer(global, LLVMGetUndef(LLVMGlobalGetValueType(global)));
            LLVMSetGlobalConstant(global, false);
        } else if (!initial || LLVMIsGlobalConstant(global)) {
            continue;
        } else if (guarded && space_of(guarded) == THREADGROUP_SPACE) {
            // Threadgroup memory starts uninitialised: no constructor runs on it.
            localise(u, global, constant_of(LLVMTypeOf(initial), 1));
        } else if (starts_with(name_of(global), "_ZGV") || space_of(global) == CONSTANT_SPACE || (section && *section)) {
            localise(u, global, initial);
        } else {
            refuse_at(global, format("\"%s\" outlives a thread, so it must be in the constant or the threadgroup "
                                     "address space", variable_name(u, global)));
        }
    }
}
