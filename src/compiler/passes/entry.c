// Needs: clang's module, `kernel`, and its reflection as the reply.
// Leaves: an entry function with one pointer for each bound parameter. It sets the program-scope
// built-ins, runs the initialisers of globals, and calls the kernel with its built-ins. For a
// function that is no kernel, which has no reflection, the entry has the same parameters.
#include "compiler/frontend/annotations.h"
#include "compiler/frontend/debug_types.h"
#include "compiler/ir/calls.h"
#include "compiler/ir/primitives.h"
#include "compiler/passes/builtins.h"
#include "compiler/passes/passes.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>

static void store_builtin(unit *u, const char *name, const json_t *type, LLVMValueRef variable)
{
    size_t scalar = json_size(type, "alignment");
    size_t count = json_size(type, "size") / scalar;
    for (unsigned axis = 0; axis < count && axis < 3; axis++) {
        LLVMValueRef value = LLVMBuildTrunc(u->builder, build_builtin(u, name, axis),
                                            scalar == 2 ? u->i16 : u->i32, "");
        build_store(u, value, build_offset(u, variable, int64(u, (int64_t)(axis * scalar))),
                    scalar);
    }
}

// A vector is passed as a pointer to a copy.
static LLVMValueRef builtin_argument(unit *u, const json_t *parameter, LLVMTypeRef type)
{
    LLVMValueRef variable = build_alloca(u, u->entry, LLVMArrayType2(u->i32, 4));
    LLVMSetAlignment(variable, 16);
    store_builtin(u, json_text(parameter, "builtin"), json_object_get(parameter, "type"), variable);
    return type == u->ptr ? variable : build_load(u, type, variable, 4);
}

static void initialise_globals(unit *u)
{
    list annotations = global_annotations(u);
    FOR_LIST (const annotation *, a, annotations) {
        if (!builtin_axes(a->name) || !LLVMIsAGlobalVariable(a->target))
            continue;
        json_t *type = variable_type(u, a->target);
        const char *problem = builtin_type_problem(a->name, type);
        if (problem)
            refuse_at(a->target, format("\"%s\" %s", variable_name(u, a->target), problem));
        store_builtin(u, a->name, type, a->target);
        LLVMSetGlobalConstant(a->target, false);
        LLVMSetSection(a->target, BUILTIN_SECTION);
        json_decref(type);
    }
    // A function constant keeps only its name, so that nothing takes its placeholder for its value.
    FOR_LIST (const annotation *, a, annotations) {
        if (equal(a->name, "function_constant")) {
            LLVMSetInitializer(a->target, NULL);
            LLVMSetLinkage(a->target, LLVMExternalLinkage);
            LLVMSetComdat(a->target, NULL);
        }
    }
    LLVMValueRef table = LLVMGetNamedGlobal(u->module, "llvm.global_ctors");
    for (unsigned i = 0; table && i < (unsigned)LLVMGetNumOperands(LLVMGetInitializer(table)); i++)
        build_call(u, name_of(operand(operand(LLVMGetInitializer(table), i), 1)), u->none, NULL, 0);
}

// Inlined code keeps its lines only if the function it lands in has debug information too.
static void locate_at_kernel(unit *u)
{
    LLVMMetadataRef original = LLVMGetSubprogram(u->kernel), file = LLVMDIScopeGetFile(original);
    unsigned line = LLVMDISubprogramGetLine(original);
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(u->module);
    LLVMDIBuilderCreateCompileUnit(builder, LLVMDWARFSourceLanguageC_plus_plus, file, "", 0, true,
                                   "", 0, 0, "", 0, LLVMDWARFEmissionLineTablesOnly, 0, false,
                                   false, "", 0, "", 0);
    LLVMMetadataRef type =
        LLVMDIBuilderCreateSubroutineType(builder, file, NULL, 0, LLVMDIFlagZero);
    LLVMMetadataRef scope =
        LLVMDIBuilderCreateFunction(builder, file, KERNEL_SYMBOL, strlen(KERNEL_SYMBOL), "", 0,
                                    file, line, type, false, true, line, LLVMDIFlagZero, true);
    LLVMDIBuilderFinalize(builder);
    LLVMDisposeDIBuilder(builder);
    LLVMSetSubprogram(u->entry, scope);
    LLVMSetCurrentDebugLocation2(
        u->builder, LLVMDIBuilderCreateDebugLocation(u->context, line, 0, scope, NULL));
}

static void begin_entry(unit *u, LLVMTypeRef type)
{
    u->entry = LLVMAddFunction(u->module, KERNEL_SYMBOL, type);
    add_attribute(u, u->entry, LLVMAttributeFunctionIndex, "convergent", 0);
    add_attribute(u, u->entry, LLVMAttributeFunctionIndex, "nounwind", 0);
    LLVMPositionBuilderAtEnd(u->builder, new_block(u, u->entry, ""));
    locate_at_kernel(u);
    initialise_globals(u);
}

static void build_function_entry(unit *u)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(u->kernel), result = LLVMGetReturnType(type);
    begin_entry(u, type);
    LLVMValueRef *arguments = NEW(LLVMValueRef, LLVMCountParams(u->entry));
    LLVMGetParams(u->entry, arguments);
    for (unsigned i = 0; i < LLVMCountParams(u->entry); i++)
        mark_as_copy(u, u->entry, i, copied_type(u->kernel, i));
    LLVMValueRef call = build_adapted_call(u, u->kernel, arguments, result);
    LLVMBuildRet(u->builder, result == u->none ? NULL : call);
}

static void note_presence(unit *u, const annotation *condition, unsigned slot)
{
    if (!LLVMIsAGlobalVariable(condition->argument))
        refuse_at(u->kernel, "[[function_constant]] on a parameter needs the name of a constant");
    LLVMValueRef value =
        build_load(u, LLVMGlobalGetValueType(condition->argument), condition->argument, 1);
    build_call(u, PRESENT, u->none,
               VALUES(int32(u, slot), LLVMBuildIsNotNull(u->builder, value, "")));
}

void build_entry(unit *u)
{
    const json_t *parameters = json_object_get(u->reply, "parameters");
    if (!parameters) {
        build_function_entry(u);
        return;
    }
    // A table of functions is a struct that holds the address of its buffer.
    unsigned count = LLVMCountParams(u->kernel), slots = 0;
    LLVMTypeRef *types = NEW(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        if (!json_object_get(json_array_get(parameters, i), "builtin"))
            types[slots++] = copied_type(u->kernel, i)
                                 ? LLVMPointerTypeInContext(u->context, DEVICE_SPACE)
                                 : LLVMTypeOf(LLVMGetParam(u->kernel, i));
    begin_entry(u, LLVMFunctionType(u->none, types, slots, false));

    list annotations = parameter_annotations(u->kernel);
    LLVMValueRef *arguments = NEW(LLVMValueRef, count);
    for (unsigned i = 0, slot = 0; i < count; i++) {
        const json_t *parameter = json_array_get(parameters, i);
        LLVMValueRef declared = LLVMGetParam(u->kernel, i);
        if (json_object_get(parameter, "builtin")) {
            arguments[i] = builtin_argument(u, parameter, LLVMTypeOf(declared));
            continue;
        }
        if (find_annotation(&annotations, declared, "function_constant"))
            note_presence(u, find_annotation(&annotations, declared, "function_constant"), slot);
        LLVMValueRef bound = arguments[i] = LLVMGetParam(u->entry, slot++);
        if (copied_type(u->kernel, i))
            LLVMBuildStore(u->builder, bound,
                           arguments[i] = build_alloca(u, u->entry, LLVMTypeOf(bound)));
    }
    build_adapted_call(u, u->kernel, arguments, u->none);
    LLVMBuildRetVoid(u->builder);
}
