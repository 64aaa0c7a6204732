// Needs: functions inlined as far as they can be, so that mutual recursion has become direct.
// Leaves: no recursive call that the branches ahead of it rule out. Maths libraries have such
// pairs, as where gamma calls log_gamma from 12 up, and log_gamma calls gamma below 12.
#include "compiler/passes/passes.h"

// A floating-point predicate is the set of outcomes that it accepts: equal, greater, less,
// unordered.
typedef struct fact {
    LLVMValueRef left, right;
    unsigned outcomes;
} fact;

// The branch that is the only way into a block.
static LLVMValueRef only_entry(LLVMBasicBlockRef block)
{
    LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block));
    return use && !LLVMGetNextUse(use) ? LLVMIsABranchInst(LLVMGetUser(use)) : NULL;
}

static bool is_ruled_out(LLVMValueRef call)
{
    list facts = {0};
    LLVMBasicBlockRef block = LLVMGetInstructionParent(call);
    for (LLVMValueRef branch; (branch = only_entry(block));
         block = LLVMGetInstructionParent(branch)) {
        LLVMValueRef test =
            LLVMIsConditional(branch) ? LLVMIsAFCmpInst(LLVMGetCondition(branch)) : NULL;
        if (!test)
            continue;
        fact *f = NEW(fact, 1);
        *f = (fact){operand(test, 0), operand(test, 1), LLVMGetFCmpPredicate(test)};
        f->outcomes ^= LLVMGetSuccessor(branch, 0) == block ? 0 : LLVMRealPredicateTrue;
        FOR_LIST (const fact *, known, facts)
            if (known->left == f->left && known->right == f->right &&
                !(known->outcomes & f->outcomes))
                return true;
        list_add(&facts, f);
        // What bounds |x| from above bounds x too.
        if (starts_with(callee_of(f->left), "llvm.fabs") && !(f->outcomes & LLVMRealOGT)) {
            fact *implied = NEW(fact, 1);
            *implied = (fact){operand(f->left, 0), f->right, f->outcomes | LLVMRealOLT};
            list_add(&facts, implied);
        }
    }
    return false;
}

void prune_recursion(unit *u)
{
    bool pruned = false;
    FOR_LIST (LLVMValueRef, function, functions_of(u)) {
        FOR_LIST (LLVMValueRef, call, users_of(function)) {
            if (LLVMIsACallInst(call) &&
                LLVMGetBasicBlockParent(LLVMGetInstructionParent(call)) == function &&
                is_ruled_out(call)) {
                replace(call, LLVMTypeOf(call) == u->none ? NULL : LLVMConstNull(LLVMTypeOf(call)));
                pruned = true;
            }
        }
    }
    if (pruned)
        run_llvm_passes(u, INLINE_ALL);
}
