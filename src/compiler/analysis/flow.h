// The control flow of the entry function, and how the lanes of a SIMD-group move through it.
//
// Blocks are put in one order: forward edges go down it, and each loop is contiguous, from its
// header to its latch. A SIMD-group always runs the earliest block at which any lane waits. That is
// the meaning of "lanes reconverge" on every target. Where no lane can be waiting, a branch on a
// uniform condition stays a plain branch (Moll and Hack's partial linearisation, PLDI 2018).
#pragma once

#include "compiler/analysis/bitset.h"
#include "compiler/ir/ir.h"

// The form that the analysis needs: two-way branches, one return, natural loops with one latch that
// only jumps back, no critical edges, and values that leave a loop through phis.
#define CANONICAL_FLOW                                                                             \
    "function(lower-switch,unreachableblockelim,mergereturn,break-crit-edges,fix-irreducible,"     \
    "loop-simplify,break-crit-edges,lcssa)"

typedef struct node {
    LLVMBasicBlockRef block;
    size_t index;
    struct node *successors[2];
    unsigned successor_count;
    list predecessors;
    struct node *dominator;
    struct node *loop;  // header of the innermost loop that holds it; a header is its own
    struct node *outer; // of a header: the header of the loop around its own
    struct node *latch; // of a header

    bool divergent;   // lanes may disagree at its branch
    bool joins;       // lanes may arrive by different edges, or in different rounds of a loop
    bool may_be_idle; // it may be reached with no lane waiting there
    bitset waiting;   // the blocks at which other lanes may wait while it runs
} node;

typedef struct flow {
    node **nodes;
    size_t count;
    map by_block;
} flow;

flow *analyse_flow(LLVMValueRef function);

// Brings the last three fields of every node up to date with `divergent`.
void schedule_lanes(flow *f);

// The block that runs after `from` sends lanes to `a` and `b`, of which either may be NULL.
// NULL if there is none.
node *next_to_run(const flow *f, const node *from, node *a, node *b);

static inline node *node_of(const flow *f, LLVMBasicBlockRef block)
{
    return map_get(&f->by_block, block);
}

// A NULL header stands for the whole function.
static inline bool in_loop(const node *n, const node *header)
{
    return !header || (n->index >= header->index && n->index <= header->latch->index);
}
