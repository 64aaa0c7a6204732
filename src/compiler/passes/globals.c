// check_globals
//   Needs: only what the entry uses, with its debug information.
//   Leaves: no variable that would outlive a thread outside threadgroup memory.
// localise_globals
//   Needs: everything inlined into the entry.
//   Leaves: no globals but constants, function constants and threadgroup variables. A constant that
//   needs code to initialise it, as when it derives from a function constant, is computed by each
//   thread that reads it, and folds away once the function constants are known.
#include "compiler/frontend/debug_types.h"
#include "compiler/passes/passes.h"

// The variable whose one-time initialisation this global guards, if it is such a guard.
static LLVMValueRef guarded_by(const unit *u, LLVMValueRef global)
{
    const char *name = name_of(global);
    return starts_with(name, "_ZGV") ? LLVMGetNamedGlobal(u->module, format("_Z%s", name + 4))
                                     : NULL;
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

static bool is_variable(LLVMValueRef global)
{
    return !LLVMIsDeclaration(global) && !LLVMIsGlobalConstant(global);
}

void check_globals(unit *u)
{
    FOR_LIST (LLVMValueRef, global, globals_of(u)) {
        bool is_builtin = LLVMGetSection(global) && equal(LLVMGetSection(global), BUILTIN_SECTION);
        if (is_variable(global) && space_of(global) != THREADGROUP_SPACE &&
            space_of(global) != CONSTANT_SPACE && !is_builtin &&
            !starts_with(name_of(global), "_ZGV"))
            refuse_at(
                global,
                format("\"%s\" outlives a thread, so it must be in the constant or the threadgroup "
                       "address space",
                       variable_name(u, global)));
    }
}

void localise_globals(unit *u)
{
    FOR_LIST (LLVMValueRef, global, globals_of(u)) {
        LLVMValueRef guarded = guarded_by(u, global);
        LLVMTypeRef type = LLVMGlobalGetValueType(global);
        // Threadgroup memory starts uninitialised, and no constructor runs on it.
        if (space_of(global) == THREADGROUP_SPACE && !starts_with(name_of(global), "_ZGV")) {
            LLVMSetInitializer(global, LLVMGetUndef(type));
            LLVMSetGlobalConstant(global, false);
        } else if (is_variable(global)) {
            localise(u, global,
                     guarded && space_of(guarded) == THREADGROUP_SPACE
                         ? constant_of(type, 1)
                         : LLVMGetInitializer(global));
        }
    }
}
