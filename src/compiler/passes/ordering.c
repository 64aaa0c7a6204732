// Needs: CANONICAL_FLOW, and no pass so far that moves a memory access past another.
// Leaves: a SIMD barrier wherever one lane may touch what another lane of its SIMD-group touched
// earlier, and either of them writes. Apple's lanes run in lockstep and kernels rely on it; LLVM
// and NVIDIA's GPUs keep only each thread's own order.
//
// Accesses through two different bindings need none. They may alias, so nothing reorders them.
#include "base/abi.h"
#include "compiler/analysis/pointers.h"
#include "compiler/analysis/shapes.h"
#include "compiler/ir/primitives.h"
#include "compiler/passes/passes.h"

#include <stdlib.h>

enum { MOST_TERMS = 12, DEEPEST_SEARCH = 12 };

// constant + the sum of factor * value
typedef struct address {
    struct {
        LLVMValueRef value;
        uint64_t factor;
    } terms[MOST_TERMS];
    unsigned term_count;
    uint64_t constant;
    bool too_complex;
} address;

typedef struct access {
    LLVMValueRef instruction, pointer, root;
    const node *node;
    size_t index, size;
    bool reads, writes;
    address address;
} access;

// Sets of accesses that no barrier separates from here.
typedef struct pending {
    bitset recent;  // from this round of each loop, so equal values mean equal addresses
    bitset earlier; // from earlier rounds
    bitset of_some; // either, counting only barriers that every lane took part in
} pending;

typedef struct ordering {
    unit *unit;
    const shapes *shapes;
    list accesses;
    map by_instruction; // to a list of accesses
} ordering;

static void add_term(const unit *u, address *a, LLVMValueRef value, uint64_t factor, unsigned depth)
{
    LLVMOpcode opcode = depth < DEEPEST_SEARCH ? opcode_of(value) : 0;
    LLVMValueRef second =
        opcode && LLVMGetNumOperands(value) == 2 ? LLVMIsAConstantInt(operand(value, 1)) : NULL;
    if (LLVMIsAConstantInt(value)) {
        a->constant += factor * (uint64_t)LLVMConstIntGetSExtValue(value);
    } else if (opcode == LLVMGetElementPtr) {
        unsigned count;
        gep_step *steps = gep_steps(u, value, &count);
        add_term(u, a, operand(value, 0), 1, depth);
        for (unsigned i = 0; i < count; i++) {
            a->constant += (uint64_t)steps[i].constant;
            if (steps[i].index)
                add_term(u, a, steps[i].index, (uint64_t)steps[i].scale, depth + 1);
        }
    } else if (opcode == LLVMAdd || opcode == LLVMSub) {
        add_term(u, a, operand(value, 0), factor, depth + 1);
        add_term(u, a, operand(value, 1), opcode == LLVMAdd ? factor : -factor, depth + 1);
    } else if (opcode == LLVMMul && (second || LLVMIsAConstantInt(operand(value, 0)))) {
        add_term(u, a, operand(value, !second),
                 factor * (uint64_t)LLVMConstIntGetSExtValue(operand(value, !!second)), depth + 1);
    } else if (opcode == LLVMShl && second) {
        add_term(u, a, operand(value, 0), factor << (LLVMConstIntGetZExtValue(second) & 63),
                 depth + 1);
    } else if (opcode == LLVMZExt || opcode == LLVMSExt || opcode == LLVMAddrSpaceCast) {
        add_term(u, a, operand(value, 0), factor, depth + 1);
    } else if (a->term_count == MOST_TERMS) {
        a->too_complex = true;
    } else {
        a->terms[a->term_count].value = value;
        a->terms[a->term_count++].factor = factor;
    }
}

static void add_access(ordering *o, LLVMValueRef instruction, LLVMValueRef pointer, bool reads,
                       bool writes)
{
    LLVMValueRef root = root_of(pointer);
    if (LLVMIsAAllocaInst(root) || space_of(root ? root : pointer) == CONSTANT_SPACE ||
        (LLVMIsAGlobalVariable(root) && LLVMIsGlobalConstant(root)))
        return;
    access *a = NEW(access, 1);
    *a = (access){instruction,
                  pointer,
                  root,
                  node_of(o->shapes->flow, LLVMGetInstructionParent(instruction)),
                  o->accesses.count,
                  .reads = reads,
                  .writes = writes};
    a->address.too_complex = LLVMIsAMemIntrinsic(instruction) != NULL;
    if (!a->address.too_complex) {
        a->size = size_of(o->unit, accessed_type(instruction));
        add_term(o->unit, &a->address, pointer, 1, 0);
    }
    list_add(&o->accesses, a);
    if (!map_get(&o->by_instruction, instruction))
        map_set(&o->by_instruction, instruction, NEW(list, 1));
    list_add(map_get(&o->by_instruction, instruction), a);
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

typedef enum overlap { APART, SAME_ADDRESS, MAY_CROSS } overlap;

// Two lanes' addresses differ by the constants, plus a multiple of every factor that varies.
static overlap compare(const ordering *o, const access *first, const access *second)
{
    const address *a = &first->address, *b = &second->address;
    if (a->too_complex || b->too_complex || a->term_count != b->term_count ||
        memcmp(a->terms, b->terms, a->term_count * sizeof *a->terms) != 0)
        return MAY_CROSS;
    uint64_t period = 0;
    for (unsigned i = 0; i < a->term_count; i++)
        if (shape_of(o->shapes, a->terms[i].value).kind != UNIFORM_SHAPE)
            period = common_divisor(
                (int64_t)a->terms[i].factor < 0 ? -a->terms[i].factor : a->terms[i].factor, period);
    uint64_t distance = b->constant - a->constant;
    if (!distance && first->size == second->size && (!period || period >= first->size))
        return SAME_ADDRESS;
    if (period)
        distance = (int64_t)distance < 0 ? period - 1 - ~distance % period : distance % period;
    return distance >= first->size && period - distance >= second->size ? APART : MAY_CROSS;
}

static bool depends_on(LLVMValueRef value, LLVMValueRef source, unsigned depth)
{
    if (value == source)
        return true;
    if (!depth ||
        !(LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) || LLVMIsAIntrinsicInst(value)))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        if (depends_on(operand(value, i), source, depth - 1))
            return true;
    return false;
}

static bool conflicts(const ordering *o, const access *first, const access *second, bool same_round)
{
    if ((first->root && second->root && first->root != second->root) ||
        (!first->writes && !second->writes) ||
        (is_atomic(first->instruction) && is_atomic(second->instruction)))
        return false;
    if (!same_round)
        return first != second;
    overlap how = compare(o, first, second);
    if (how == APART || (how == SAME_ADDRESS && !first->writes))
        return false;
    if (first->node != second->node || !LLVMIsAStoreInst(second->instruction))
        return how == MAY_CROSS || first->node != second->node;
    // Lanes that run one block together stay together, so here only compilers could break the
    // order.
    if (how == SAME_ADDRESS ||
        (!first->writes && depends_on(operand(second->instruction, 0), first->instruction, 6)))
        return false;
    if (!LLVMIsAStoreInst(first->instruction) || space_of(first->pointer) != THREADGROUP_SPACE)
        return true;
    // Unlike a barrier, this lets the loads that fill a tile overlap.
    LLVMSetVolatile(first->instruction, true);
    LLVMSetVolatile(second->instruction, true);
    return false;
}

static bool needs_barrier(const ordering *o, const pending *p, const access *a)
{
    FOR_BITS (i, p->earlier)
        if (conflicts(o, o->accesses.items[i], a, false))
            return true;
    FOR_BITS (i, p->recent)
        if (conflicts(o, o->accesses.items[i], a, true))
            return true;
    return false;
}

static bool has_every_lane(const flow *f, const node *n)
{
    FOR_BITS (i, n->waiting)
        if (!LLVMIsAReturnInst(LLVMGetFirstInstruction(f->nodes[i]->block)))
            return false;
    return true;
}

static void pass_barrier(pending *p, bool by_every_lane)
{
    bitset_clear(p->recent);
    bitset_clear(p->earlier);
    if (by_every_lane)
        bitset_clear(p->of_some);
}

static void walk_block(ordering *o, const node *n, pending *p)
{
    bool every_lane = has_every_lane(o->shapes->flow, n);
    FOR_INSTRUCTIONS (instruction, n->block) {
        if (calls(instruction, BARRIER) || calls(instruction, SIMD_BARRIER))
            pass_barrier(p, every_lane || calls(instruction, BARRIER));
        const list *accesses = map_get(&o->by_instruction, instruction);
        if (!accesses)
            continue;
        FOR_LIST (const access *, a, *accesses) {
            if (needs_barrier(o, p, a)) {
                build_before(o->unit, instruction);
                LLVMValueRef call = build_call(o->unit, SIMD_BARRIER, o->unit->none, NULL, 0);
                add_attribute(o->unit, LLVMGetCalledValue(call), LLVMAttributeFunctionIndex,
                              "convergent", 0);
                pass_barrier(p, every_lane);
            }
        }
        FOR_LIST (const access *, a, *accesses) {
            bitset_add(p->recent, a->index);
            bitset_add(p->of_some, a->index);
        }
    }
}

// Returns whether the target has to be walked again.
static bool flow_into(const node *from, const pending *p, const node *to, pending *into)
{
    bool grew = bitset_merge(into->earlier, p->earlier);
    grew |= bitset_merge(into->of_some, p->of_some);
    bool goes_back = to->index <= from->index, leaves_loop = !in_loop(to, from->loop);
    grew |= bitset_merge(goes_back ? into->earlier : into->recent, p->recent);
    // A barrier that only some lanes passed orders nothing for those that join them here.
    if (to->joins)
        bitset_merge(leaves_loop ? into->earlier : into->recent, p->of_some);
    return grew && goes_back;
}

static pending new_pending(size_t count)
{
    return (pending){bitset_new(count), bitset_new(count), bitset_new(count)};
}

void order_lanes(unit *u)
{
    ordering o = {.unit = u, .shapes = analyse_shapes(u, SIMD_WIDTH, false)};
    FOR_LIST (LLVMValueRef, instruction, instructions_of(u->entry)) {
        if (accessed_pointer(instruction))
            add_access(&o, instruction, accessed_pointer(instruction),
                       !LLVMIsAStoreInst(instruction), !LLVMIsALoadInst(instruction));
        if (LLVMIsAMemIntrinsic(instruction) && !LLVMIsAMemSetInst(instruction))
            add_access(&o, instruction, operand(instruction, 1), true, false);
        if (LLVMIsAMemIntrinsic(instruction))
            add_access(&o, instruction, operand(instruction, 0), false, true);
    }

    if (!o.accesses.items)
        return;
    const flow *f = o.shapes->flow;
    pending *at_start = NEW(pending, f->count), now = new_pending(o.accesses.count);
    for (size_t i = 0; i < f->count; i++)
        at_start[i] = new_pending(o.accesses.count);
    for (bool again = true; again;) {
        again = false;
        for (size_t i = 0; i < f->count; i++) {
            const node *n = f->nodes[i];
            bitset_copy(now.recent, at_start[i].recent);
            bitset_copy(now.earlier, at_start[i].earlier);
            bitset_copy(now.of_some, at_start[i].of_some);
            walk_block(&o, n, &now);
            for (unsigned s = 0; s < n->successor_count; s++)
                again |= flow_into(n, &now, n->successors[s], &at_start[n->successors[s]->index]);
        }
    }
}
