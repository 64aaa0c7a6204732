// resolve_own_pointers
//   Needs: a kernel whose direct calls are inlined.
//   Leaves: calls through pointers to its own functions as choices among direct calls.
// link_functions
//   Needs: a request with the pipeline's linked functions.
//   Leaves: no call but to the primitives and libclc, unless a function is missing or recursive.
//
// A function pointer holds a number, not an address, so every target sees only inlined code.
#include "compiler/ir/calls.h"
#include "compiler/passes/passes.h"

#include <xxhash.h>

// Marks an entry whose pointers mean nothing to the functions that it is linked with.
#define HAS_OWN_POINTERS "wootz-own-pointers"

// The library's numbers for linked functions have their top bit set.
typedef struct candidate {
    LLVMValueRef function;
    uint32_t number;
} candidate;

static bool is_indirect_call(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) && !LLVMIsAFunction(LLVMGetCalledValue(instruction));
}

static LLVMValueRef *arguments_of(LLVMValueRef call)
{
    LLVMValueRef *arguments = NEW(LLVMValueRef, LLVMGetNumArgOperands(call));
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        arguments[i] = operand(call, i);
    return arguments;
}

// A number that is none of the candidates' is left to a later choice, or else gives zero.
static void choose_callee(unit *u, LLVMValueRef call, const list *candidates, bool is_last_choice)
{
    LLVMBuilderRef b = u->builder;
    LLVMTypeRef type = LLVMTypeOf(call);
    split_before(u, call);
    LLVMBasicBlockRef after = LLVMGetInstructionParent(call),
                      other = LLVMInsertBasicBlockInContext(u->context, after, "");
    LLVMValueRef choice =
        LLVMBuildSwitch(b, LLVMBuildPtrToInt(b, LLVMGetCalledValue(call), u->i32, ""), other,
                        (unsigned)candidates->count);
    build_before(u, call);
    LLVMValueRef result = type == u->none ? NULL : LLVMBuildPhi(b, type, "");
    for (size_t i = 0; i <= candidates->count; i++) {
        const candidate *c = i < candidates->count ? candidates->items[i] : NULL;
        if (c && !can_call(u, call, c->function))
            continue;
        LLVMBasicBlockRef block = c ? LLVMInsertBasicBlockInContext(u->context, after, "") : other;
        LLVMValueRef value = result ? LLVMConstNull(type) : NULL;
        LLVMPositionBuilderAtEnd(b, block);
        if (c) {
            LLVMAddCase(choice, int32(u, c->number), block);
            value = build_adapted_call(u, c->function, arguments_of(call), type);
        } else if (!is_last_choice) {
            LLVMInsertIntoBuilder(b, value = LLVMInstructionClone(call));
        }
        LLVMBuildBr(b, after);
        if (result)
            LLVMAddIncoming(result, &value, &block, 1);
    }
    replace(call, result);
}

static void choose_callees(unit *u, const list *candidates, bool is_last_choice)
{
    FOR_LIST (LLVMValueRef, function, functions_of(u))
        FOR_LIST (LLVMValueRef, instruction, instructions_of(function))
            if (is_indirect_call(instruction))
                choose_callee(u, instruction, candidates, is_last_choice);
}

static void add_candidate(list *candidates, LLVMValueRef function, uint32_t number)
{
    candidate *c = NEW(candidate, 1);
    *c = (candidate){function, number};
    list_add(candidates, c);
}

void resolve_own_pointers(unit *u)
{
    list candidates = {0};
    FOR_LIST (LLVMValueRef, function, functions_of(u)) {
        list users = users_of(function), direct_calls = {0};
        FOR_LIST (LLVMValueRef, user, users)
            if (LLVMIsACallInst(user) && LLVMGetCalledValue(user) == function)
                list_add(&direct_calls, user);
        if (direct_calls.count == users.count)
            continue;
        uint32_t number = XXH32(name_of(function), strlen(name_of(function)), 0) >> 1 | 1;
        add_candidate(&candidates, function, number);
        LLVMReplaceAllUsesWith(function, LLVMConstIntToPtr(int64(u, number), u->ptr));
        FOR_LIST (LLVMValueRef, call, direct_calls)
            LLVMSetOperand(call, LLVMGetNumArgOperands(call), function);
    }
    if (candidates.count) {
        LLVMAddTargetDependentFunctionAttr(u->entry, HAS_OWN_POINTERS, "");
        choose_callees(u, &candidates, false);
        run_llvm_passes(u, INLINE_ALL);
    }
}

static void link_declaration(unit *u, LLVMValueRef declared, LLVMValueRef function,
                             const char *name)
{
    FOR_LIST (LLVMValueRef, call, users_of(declared)) {
        if (!can_call(u, call, function))
            refuse_at(call, format("the linked function \"%s\" has other parameters or another "
                                   "result than this call",
                                   name));
        build_before(u, call);
        replace(call, build_adapted_call(u, function, arguments_of(call), LLVMTypeOf(call)));
    }
}

void link_functions(unit *u)
{
    list candidates = {0}, functions = link_requested_functions(u);
    FOR_LIST (LLVMValueRef, function, functions_of(u))
        if (functions.count &&
            LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, HAS_OWN_POINTERS,
                                          strlen(HAS_OWN_POINTERS)))
            refuse_at(function, "this takes the address of a function, which is not supported in a "
                                "pipeline with linked functions; use a visible_function_table");
    FOR_LIST (LLVMValueRef, function, functions) {
        const json_t *described =
            json_array_get(json_object_get(u->request, "linked"), function_index);
        add_candidate(&candidates, function, (uint32_t)json_size(described, "number"));
        FOR_LIST (LLVMValueRef, declared, functions_of(u))
            if (LLVMIsDeclaration(declared) && !is_from_libclc(declared) &&
                equal(source_name(declared), json_text(described, "name")))
                link_declaration(u, declared, function, json_text(described, "name"));
    }
    choose_callees(u, &candidates, true);
    if (!functions.count)
        return;
    prepare_for_inlining(u);
    run_llvm_passes(u, INLINE_ALL);
    isolate_entry(u);
    split_aggregates(u);
}
