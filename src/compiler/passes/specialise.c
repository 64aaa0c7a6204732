// specialise
//   Needs: a target-neutral kernel, and a request with "target", "fast_math" and "constants".
//   Leaves: the function constants that were given, and the primitives that depend on them, folded.
// check_specialised
//   Needs: dead code removed since.
//   Leaves: a kernel that every target can lower, or an error at the line that prevents it.
#include "compiler/analysis/pointers.h"
#include "compiler/ir/primitives.h"
#include "compiler/passes/passes.h"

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

void specialise(unit *u)
{
    FOR_LIST (LLVMValueRef, global, globals_of(u)) {
        const json_t *given =
            json_object_get(json_object_get(u->request, "constants"), name_of(global));
        if (LLVMIsDeclaration(global) && json_is_array(given))
            define_constant(u, global, given);
    }
    FOR_LIST (LLVMValueRef, call, calls_of(u, CONSTANT_DEFINED)) {
        LLVMValueRef constant = root_of(operand(call, 0));
        if (!LLVMIsAGlobalVariable(constant))
            refuse_at(call, "is_function_constant_defined needs the name of a function constant");
        replace(call, constant_of(u->i1, !LLVMIsDeclaration(constant)));
    }
    fold_calls(u, IS_GPU, starts_with(json_text(u->request, "target"), "sm_"));
    fold_calls(u, FAST_MATH, json_flag(u->request, "fast_math"));
}

static void check_call(LLVMValueRef call)
{
    const char *callee = callee_of(call);
    if (!*callee)
        refuse_at(
            call,
            "calls through a function pointer are supported only where the function is known");
    if (!LLVMIsDeclaration(LLVMGetCalledValue(call)))
        refuse_at(call, "recursion is not supported");
    if (!starts_with(callee, "llvm.") && !starts_with(callee, "__wz_"))
        refuse_at(call,
                  format("the function called here (%s) is declared but not defined", callee));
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
        // For a function constant without a value, the request has its name.
        const char *name = json_text(json_object_get(u->request, "constants"), name_of(global));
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
