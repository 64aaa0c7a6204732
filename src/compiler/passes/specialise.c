// define_constants
//   Needs: an extracted kernel or function, and a request with "constants".
//   Leaves: the function constants that were given as plain constants.
// specialise
//   Needs: a request with "target" and "fast_math".
//   Leaves: the primitives that depend on those folded.
// check_specialised
//   Needs: dead code removed since.
//   Leaves: a kernel that every target can lower, or an error at the line that prevents it.
#include "compiler/analysis/pointers.h"
#include "compiler/ir/primitives.h"
#include "compiler/passes/passes.h"

// A function constant without a value is renamed to this and its name in the source.
#define UNSET_PREFIX "unset."

// A constant's value is an array of its bytes.
static void define_constant(unit *u, LLVMValueRef declared, const json_t *value)
{
    size_t size = json_array_size(value);
    char *data = allocate(size);
    for (size_t i = 0; i < size; i++)
        data[i] = (char)json_integer_value(json_array_get(value, i));
    LLVMValueRef contents = LLVMConstStringInContext2(u->context, data, size, true);
    LLVMValueRef defined =
        LLVMAddGlobalInAddressSpace(u->module, LLVMTypeOf(contents), "", space_of(declared));
    LLVMSetInitializer(defined, contents);
    LLVMSetGlobalConstant(defined, true);
    LLVMSetLinkage(defined, LLVMPrivateLinkage);
    LLVMSetAlignment(defined, LLVMGetAlignment(declared));
    LLVMReplaceAllUsesWith(declared, defined);
}

static void fold_calls(unit *u, const char *primitive, bool value)
{
    FOR_LIST (LLVMValueRef, call, calls_of(u, primitive))
        replace(call, constant_of(u->i1, value));
}

void define_constants(unit *u)
{
    FOR_LIST (LLVMValueRef, global, globals_of(u)) {
        const json_t *given =
            json_object_get(json_object_get(u->request, "constants"), name_of(global));
        if (LLVMIsDeclaration(global) && json_is_array(given))
            define_constant(u, global, given);
        const char *unset =
            json_is_string(given) ? format(UNSET_PREFIX "%s", json_string_value(given)) : NULL;
        if (LLVMIsDeclaration(global) && unset)
            LLVMSetValueName2(global, unset, strlen(unset));
    }
    FOR_LIST (LLVMValueRef, call, calls_of(u, CONSTANT_DEFINED)) {
        LLVMValueRef constant = root_of(operand(call, 0));
        if (!LLVMIsAGlobalVariable(constant))
            refuse_at(call, "is_function_constant_defined needs the name of a function constant");
        replace(call, constant_of(u->i1, !LLVMIsDeclaration(constant)));
    }
}

void specialise(unit *u)
{
    fold_calls(u, IS_GPU, starts_with(json_text(u->request, "target"), "sm_"));
    fold_calls(u, FAST_MATH, json_flag(u->request, "fast_math"));
}

static void check_call(LLVMValueRef call)
{
    // LLVM would call a C library for these, and no target has one.
    static const char *const from_libm[] = {"acos", "asin",  "atan",   "atan2", "cos",   "cosh",
                                            "exp",  "exp10", "exp2",   "log",   "log10", "log2",
                                            "pow",  "sin",   "sincos", "sinh",  "tan",   "tanh"};
    const char *callee = callee_of(call);
    for (size_t i = 0; starts_with(callee, "llvm.") && i < COUNT_OF(from_libm); i++)
        if (starts_with(callee, format("llvm.%s.", from_libm[i])))
            refuse_at(call, format("this built-in is not supported; call metal::%s", from_libm[i]));
    if (!LLVMIsDeclaration(LLVMGetCalledValue(call)))
        refuse_at(call, "recursion is not supported");
    if (!starts_with(callee, "llvm.") && !starts_with(callee, "__wz_"))
        refuse_at(
            call,
            format("\"%s\" is declared but not defined, and no function of that name is linked",
                   source_name(LLVMGetCalledValue(call))));
}

// Casts reach here that clang allows and Metal does not, and a GPU would turn them into wild
// addresses.
static void check_cast(LLVMValueRef cast)
{
    LLVMValueRef root = root_of(cast);
    if ((space_of(cast) == DEVICE_SPACE || space_of(cast) == THREADGROUP_SPACE) && root &&
        space_of(root) != space_of(cast))
        refuse_at(cast, "a pointer cannot change its address space");
}

void check_specialised(unit *u)
{
    FOR_LIST (LLVMValueRef, global, globals_of(u)) {
        if (!LLVMIsDeclaration(global))
            continue;
        const char *name = starts_with(name_of(global), UNSET_PREFIX)
                               ? name_of(global) + strlen(UNSET_PREFIX)
                               : NULL;
        pointer_uses uses = uses_of_pointer(global);
        if (uses.read)
            refuse_at(
                uses.accesses.count ? uses.accesses.items[0] : u->entry,
                name ? format("the function constant \"%s\" is needed here but was given no value",
                              name)
                     : format("the variable read here (%s) is declared but not defined",
                              name_of(global)));
    }
    FOR_LIST (LLVMValueRef, instruction, instructions_of(u->entry)) {
        if (LLVMIsACallInst(instruction))
            check_call(instruction);
        if (LLVMIsAAddrSpaceCastInst(instruction))
            check_cast(instruction);
        if (LLVMIsAAllocaInst(instruction) && !LLVMIsAConstantInt(operand(instruction, 0)))
            refuse_at(instruction, "the size of an array must be known when it is compiled");
    }
}
