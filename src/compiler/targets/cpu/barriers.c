// Needs: the vectorised entry in SSA form, with a barrier call at the end of its prologue.
// Leaves: an entry that returns at each barrier and resumes there on its next step. Values that
// live across a barrier are kept in the frame; the prologue's are computed again.
#include "compiler/ir/primitives.h"
#include "compiler/targets/cpu/cpu.h"

static LLVMBasicBlockRef block_of_use(LLVMValueRef user, unsigned index)
{
    return LLVMIsAPHINode(user) ? LLVMGetIncomingBlock(user, index)
                                : LLVMGetInstructionParent(user);
}

// Walks back from each use towards the definition, looking for a block that follows a barrier.
static bool lives_across_barrier(LLVMValueRef value, const map *resumes, map *visited_for)
{
    list work = {0};
    FOR_LIST (LLVMValueRef, user, users_of(value))
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++)
            if (operand(user, i) == value)
                list_add(&work, block_of_use(user, i));
    FOR_GROWING_LIST (LLVMBasicBlockRef, block, work) {
        if (block == LLVMGetInstructionParent(value) || map_get(visited_for, block) == value)
            continue;
        if (map_get(resumes, block))
            return true;
        map_set(visited_for, block, value);
        for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)); use;
             use = LLVMGetNextUse(use))
            list_add(&work, LLVMGetInstructionParent(LLVMGetUser(use)));
    }
    return false;
}

static void keep_in_frame(unit *u, LLVMValueRef value)
{
    size_t size = size_of(u, LLVMTypeOf(value)), alignment = size >= 64 ? 64 : 1;
    LLVMValueRef offset = int64(u, (int64_t)reserve_in_frame(u, size)),
                 frame = LLVMGetParam(u->entry, STEP_FRAME);
    FOR_LIST (LLVMValueRef, user, users_of(value)) {
        // A phi with two edges from one block must have one value on both.
        map loads = {0};
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++) {
            LLVMBasicBlockRef block = operand(user, i) == value ? block_of_use(user, i) : NULL;
            if (!block || block == LLVMGetInstructionParent(value))
                continue;
            build_before(u, LLVMIsAPHINode(user) ? LLVMGetBasicBlockTerminator(block) : user);
            if (!map_get(&loads, block))
                map_set(
                    &loads, block,
                    build_load(u, LLVMTypeOf(value), build_offset(u, frame, offset), alignment));
            LLVMSetOperand(user, i, map_get(&loads, block));
        }
    }
    LLVMValueRef next = LLVMGetNextInstruction(value);
    while (LLVMIsAPHINode(next))
        next = LLVMGetNextInstruction(next);
    build_before(u, next);
    build_store(u, value, build_offset(u, frame, offset), alignment);
}

void split_at_barriers(unit *u)
{
    // The first barrier is the prologue's, and every block after one is entered by a plain jump.
    list jumps = {0};
    FOR_LIST (LLVMValueRef, call, instructions_of(u->entry)) {
        if (!calls(call, BARRIER))
            continue;
        split_before(u, call);
        list_add(&jumps, LLVMBuildBr(u->builder, LLVMGetInstructionParent(call)));
        replace(call, NULL);
    }
    json_object_set_new(u->reply, "has_barriers", json_boolean(jumps.count > 1));
    if (jumps.count == 1)
        return;

    map resumes = {0}, visited_for = {0};
    FOR_LIST (LLVMValueRef, jump, jumps)
        map_set(&resumes, LLVMGetSuccessor(jump, 0), jump);
    list kept = {0};
    FOR_LIST (LLVMValueRef, value, instructions_of(u->entry))
        if (LLVMGetInstructionParent(value) != LLVMGetEntryBasicBlock(u->entry) &&
            lives_across_barrier(value, &resumes, &visited_for))
            list_add(&kept, value);
    FOR_LIST (LLVMValueRef, value, kept)
        keep_in_frame(u, value);

    LLVMValueRef dispatch = NULL;
    FOR_LIST (LLVMValueRef, jump, jumps) {
        LLVMValueRef state = int32(u, (int64_t)jump_index);
        build_before(u, jump);
        if (dispatch) {
            LLVMAddCase(dispatch, state, LLVMGetSuccessor(jump, 0));
            LLVMBuildRet(u->builder, state);
        } else {
            dispatch = LLVMBuildSwitch(u->builder, LLVMGetParam(u->entry, STEP_STATE),
                                       LLVMGetSuccessor(jump, 0), (unsigned)jumps.count);
        }
        replace(jump, NULL);
    }
}
