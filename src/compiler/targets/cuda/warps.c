// Needs: CANONICAL_FLOW, with lanes ordered.
// Leaves: the collective primitives as warp instructions, each with the exact set of lanes that
// reach it together. From sm_70 on, that set is what makes lanes reconverge.
//
// A block's set comes from ballots at the divergent branches that lead to it. It may include lanes
// that have gone off to return, as the hardware does not wait for those.
#include "base/abi.h"
#include "compiler/analysis/shapes.h"
#include "compiler/ir/primitives.h"
#include "compiler/targets/cuda/cuda.h"

typedef struct warps {
    unit *unit;
    const flow *flow;
    bool *leads_to_collective; // for each node, itself included
    LLVMValueRef *masks;       // for each node, once built
    LLVMValueRef *ballots;     // of each node's branch, once built
} warps;

static warps analyse(unit *u)
{
    const flow *f = analyse_shapes(u, SIMD_WIDTH, false)->flow;
    warps w = {u, f, NEW(bool, f->count), NEW(LLVMValueRef, f->count), NEW(LLVMValueRef, f->count)};
    list work = {0};
    for (size_t i = 0; i < f->count; i++)
        FOR_INSTRUCTIONS (instruction, f->nodes[i]->block)
            if (is_collective(instruction))
                list_add(&work, f->nodes[i]);
    FOR_GROWING_LIST (const node *, n, work) {
        if (w.leads_to_collective[n->index])
            continue;
        w.leads_to_collective[n->index] = true;
        FOR_LIST (const node *, previous, n->predecessors)
            list_add(&work, previous);
    }
    return w;
}

static bool is_whole_warp(const warps *w, const node *n)
{
    FOR_BITS (i, n->waiting)
        if (w->leads_to_collective[i])
            return false;
    return true;
}

// The block before a join whose lanes all arrive at it, bar those that return. NULL if the flow
// is too tangled for there to be one.
static const node *fork_of(const warps *w, const node *join)
{
    const node *fork = join->dominator;
    while (!in_loop(join, fork->loop))
        fork = fork->dominator;
    bitset reached = bitset_new(w->flow->count);
    bitset_add(reached, fork->index);
    FOR_BITS (i, reached) {
        const node *n = w->flow->nodes[i];
        for (unsigned s = 0; n != join && s < n->successor_count; s++) {
            size_t next = n->successors[s]->index;
            if (!w->leads_to_collective[next])
                continue;
            if (next > join->index || next <= fork->index)
                return NULL;
            bitset_add(reached, next);
        }
    }
    return fork;
}

static bool is_tangled(const warps *w)
{
    for (size_t i = 0; i < w->flow->count; i++) {
        const node *n = w->flow->nodes[i];
        if (n->joins && w->leads_to_collective[i] && !is_whole_warp(w, n) && !fork_of(w, n))
            return true;
    }
    return false;
}

static LLVMValueRef build_ballot(unit *u, LLVMValueRef mask, LLVMValueRef vote)
{
    return build_intrinsic(u, "llvm.nvvm.vote.ballot.sync", NULL, VALUES(mask, vote));
}

static LLVMValueRef mask_of(warps *w, const node *n);

static LLVMValueRef mask_of_edge(warps *w, const node *from, const node *to)
{
    LLVMValueRef mask = mask_of(w, from), branch = LLVMGetBasicBlockTerminator(from->block);
    bool taken = from->successors[0] == to;
    if (!from->divergent || !w->leads_to_collective[from->successors[taken]->index])
        return mask;
    build_before(w->unit, branch);
    LLVMValueRef *ballot = &w->ballots[from->index];
    if (!*ballot)
        *ballot = build_ballot(w->unit, mask, LLVMGetCondition(branch));
    return taken ? *ballot : LLVMBuildXor(w->unit->builder, mask, *ballot, "");
}

static LLVMValueRef mask_of(warps *w, const node *n)
{
    LLVMValueRef *mask = &w->masks[n->index];
    if (*mask)
        return *mask;
    if (is_whole_warp(w, n))
        return *mask = int32(w->unit, -1);
    if (n->joins)
        return *mask = mask_of(w, fork_of(w, n));
    // Loops lead back here, so the phi must exist before its operands.
    build_before(w->unit, LLVMGetFirstInstruction(n->block));
    *mask = LLVMBuildPhi(w->unit->builder, w->unit->i32, "lanes");
    FOR_LIST (node *, from, n->predecessors) {
        LLVMValueRef incoming = mask_of_edge(w, from, n);
        LLVMAddIncoming(*mask, &incoming, &from->block, 1);
    }
    return *mask;
}

static void lower_block(warps *w, const node *n)
{
    unit *u = w->unit;
    LLVMValueRef active = NULL;
    list collectives = {0};
    FOR_INSTRUCTIONS (instruction, n->block)
        if (is_collective(instruction))
            list_add(&collectives, instruction);
    FOR_LIST (LLVMValueRef, call, collectives) {
        LLVMValueRef mask = calls(call, BARRIER) ? NULL : mask_of(w, n), result = NULL;
        build_before(u, call);
        if (calls(call, BARRIER)) {
            // The faster form needs all of a warp to arrive at one instruction.
            build_intrinsic(u,
                            is_whole_warp(w, n) ? "llvm.nvvm.barrier.cta.sync.aligned.all"
                                                : "llvm.nvvm.barrier.cta.sync.all",
                            NULL, VALUES(int32(u, 0)));
        } else if (calls(call, SIMD_BARRIER)) {
            build_intrinsic(u, "llvm.nvvm.bar.warp.sync", NULL, VALUES(mask));
        } else if (calls(call, PERMUTE)) {
            result = build_intrinsic(
                u, "llvm.nvvm.shfl.sync.idx.i32", NULL,
                VALUES(mask, operand(call, 0), operand(call, 1), int32(u, SIMD_WIDTH - 1)));
        } else if (operand(call, 0) == constant_of(u->i1, true)) {
            result = active = active ? active : build_ballot(u, mask, operand(call, 0));
        } else {
            result = build_ballot(u, mask, operand(call, 0));
        }
        replace(call, result);
    }
}

void synchronise_warps(unit *u)
{
    warps w = analyse(u);
    if (is_tangled(&w)) {
        run_llvm_passes(u, "function(unify-loop-exits,structurizecfg)," CANONICAL_FLOW);
        w = analyse(u);
        if (is_tangled(&w))
            refuse_at(
                u->entry,
                "the control flow around this kernel's SIMD-group functions is too irregular");
    }
    for (size_t i = 0; i < w.flow->count; i++)
        lower_block(&w, w.flow->nodes[i]);
    FOR_LIST (LLVMValueRef, call, calls_of(u, UNIFORM))
        replace(call, operand(call, 0));
}
