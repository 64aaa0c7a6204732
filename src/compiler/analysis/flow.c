#include "compiler/analysis/flow.h"

static node *add_node(flow *f, LLVMBasicBlockRef block)
{
    node *n = NEW(node, 1);
    *n = (node){.block = block,
                .successor_count = LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block))};
    if (n->successor_count > 2)
        refuse_at(LLVMGetBasicBlockTerminator(block), "this kind of branch is not supported");
    map_set(&f->by_block, block, n);
    return n;
}

// A depth-first search, without recursion: unrolled kernels have thousands of blocks in a row.
static void order_in_reverse_postorder(flow *f, LLVMValueRef function)
{
    size_t limit = LLVMCountBasicBlocks(function), depth = 0;
    node **stack = NEW(node *, limit), **order = NEW(node *, limit);
    unsigned *visited = NEW(unsigned, limit);
    stack[depth++] = add_node(f, LLVMGetEntryBasicBlock(function));
    while (depth) {
        node *n = stack[depth - 1];
        if (visited[depth - 1] == n->successor_count) {
            order[limit - ++f->count] = n;
            depth--;
            continue;
        }
        // The last successor is searched first, which puts a `then` before its `else`.
        unsigned i = n->successor_count - ++visited[depth - 1];
        LLVMBasicBlockRef block = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(n->block), i);
        node *next = node_of(f, block);
        if (!next) {
            visited[depth] = 0;
            next = stack[depth++] = add_node(f, block);
        }
        n->successors[i] = next;
        list_add(&next->predecessors, n);
    }
    f->nodes = order + limit - f->count;
    for (size_t i = 0; i < f->count; i++)
        f->nodes[i]->index = i;
}

// In a reducible graph back edges change no dominator, so one pass is enough.
static void find_dominators(flow *f)
{
    for (size_t i = 1; i < f->count; i++) {
        node *n = f->nodes[i];
        FOR_LIST (node *, other, n->predecessors) {
            if (other->index >= i) {
                if (n->latch || other->successor_count != 1)
                    refuse_at(LLVMGetFirstInstruction(n->block),
                              "internal error: a loop is not in canonical form");
                n->latch = other;
                continue;
            }
            node *common = n->dominator ? n->dominator : other;
            while (common != other)
                common->index > other->index ? (common = common->dominator)
                                             : (other = other->dominator);
            n->dominator = common;
        }
    }
}

// Inner loops come first, and an outer one steps over them from header to header.
static void find_loops(flow *f)
{
    for (size_t i = f->count; i--;) {
        node *header = f->nodes[i];
        if (!header->latch)
            continue;
        header->loop = header;
        list work = {0};
        list_add(&work, header->latch);
        FOR_GROWING_LIST (node *, n, work) {
            while (n->loop && (n->loop != n || n->outer))
                n = n->loop != n ? n->loop : n->outer;
            if (n == header)
                continue;
            if (n->index < i)
                refuse_at(LLVMGetFirstInstruction(header->block),
                          "internal error: a loop has two entries");
            *(n->loop ? &n->outer : &n->loop) = header;
            FOR_LIST (node *, previous, n->predecessors)
                list_add(&work, previous);
        }
    }
}

static void append_loop(const flow *f, node *header, list *order)
{
    if (header)
        list_add(order, header);
    for (size_t i = header ? header->index + 1 : 0; i < f->count; i++) {
        node *n = f->nodes[i];
        if (n->latch && n->outer == header)
            append_loop(f, n, order);
        else if (n->loop == header)
            list_add(order, n);
    }
}

flow *analyse_flow(LLVMValueRef function)
{
    flow *f = NEW(flow, 1);
    order_in_reverse_postorder(f, function);
    find_dominators(f);
    find_loops(f);
    list order = {0};
    append_loop(f, NULL, &order);
    f->nodes = (node **)order.items;
    for (size_t i = 0; i < order.count; i++) {
        f->nodes[i]->index = i;
        f->nodes[i]->waiting = bitset_new(f->count);
    }
    return f;
}

node *next_to_run(const flow *f, const node *from, node *a, node *b)
{
    size_t next = bitset_next(from->waiting, 0);
    next = a && a->index < next ? a->index : next;
    next = b && b->index < next ? b->index : next;
    return next == SIZE_MAX ? NULL : f->nodes[next];
}

// Returns whether anything was learnt about a block that has already been visited.
static bool step(const flow *f, const node *from, node *a, node *b, bitset scratch)
{
    node *next = next_to_run(f, from, a, b);
    if (!next)
        return false;
    bitset_copy(scratch, from->waiting);
    for (int i = 0; i < 2; i++) {
        node *target = i ? b : a;
        if (target) {
            target->joins |= bitset_has(from->waiting, target->index);
            bitset_add(scratch, target->index);
        }
    }
    next->may_be_idle |= b || next != a;
    bitset_remove(scratch, next->index);
    return bitset_merge(next->waiting, scratch) && next->index <= from->index;
}

void schedule_lanes(flow *f)
{
    bitset scratch = bitset_new(f->count);
    for (bool again = true; again;) {
        again = false;
        for (size_t i = 0; i < f->count; i++) {
            node *n = f->nodes[i];
            if (n->may_be_idle)
                step(f, n, NULL, NULL, scratch);
            if (n->divergent)
                step(f, n, n->successors[0], n->successors[1], scratch);
            for (unsigned s = 0; s < n->successor_count && !n->divergent; s++)
                again |= step(f, n, n->successors[s], NULL, scratch);
        }
    }
}
