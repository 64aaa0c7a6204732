// vectorize
//   Needs: scalar code in CANONICAL_FLOW, without allocas.
//   Leaves: an entry that runs a whole SIMD-group, with barriers still as calls. Values pass
//   between blocks through allocas, for mem2reg to turn back into SSA.
//
// Blocks run in the order that analysis/flow.h describes. Each has a variable for the lanes that
// wait at it, and is skipped when there are none.
#include "compiler/analysis/pointers.h"
#include "compiler/ir/primitives.h"
#include "compiler/targets/cpu/vectorizer.h"
#include "compiler/targets/targets.h"

typedef struct control {
    vectorizer *v;
    LLVMValueRef all_lanes;
    LLVMValueRef *waiting; // for each node
    map incoming;          // old phi -> a variable for each part
} control;

static LLVMValueRef load_variable(vectorizer *v, LLVMValueRef variable)
{
    return LLVMBuildLoad2(v->builder, LLVMGetAllocatedType(variable), variable, "");
}

static void create_variables(control *c, const node *n)
{
    vectorizer *v = c->v;
    LLVMTypeRef mask_type = LLVMTypeOf(c->all_lanes);
    c->waiting[n->index] = build_alloca(v->unit, v->function, mask_type);
    LLVMBuildStore(v->builder, LLVMConstNull(mask_type), c->waiting[n->index]);
    FOR_PHIS (phi, n->block) {
        LLVMValueRef *variables = NEW(LLVMValueRef, PART_COUNT);
        for (unsigned part = 0; part < PART_COUNT; part++) {
            LLVMTypeRef type = part == VALID
                                   ? v->unit->i1
                                   : (part == VECTOR ? vector_type : lane_type)(v, LLVMTypeOf(phi));
            if (has_part(v, shape_of(v->shapes, phi), part))
                variables[part] = new_variable(v, type, n->latch ? n->outer : n->loop);
        }
        map_set(&c->incoming, phi, variables);
    }
}

// The lanes of `mask` leave the current node for another.
static void send_lanes(control *c, const node *to, LLVMValueRef mask)
{
    vectorizer *v = c->v;
    FOR_PHIS (phi, to->block) {
        unsigned edge = 0;
        while (LLVMGetIncomingBlock(phi, edge) != v->node->block)
            edge++;
        LLVMValueRef *variables = map_get(&c->incoming, phi), old = operand(phi, edge);
        for (unsigned part = 0; part < PART_COUNT; part++) {
            if (!variables[part])
                continue;
            LLVMValueRef value = part_of(v, old, part);
            if (bitset_has(v->node->waiting, to->index))
                value =
                    LLVMBuildSelect(v->builder, mask, value, load_variable(v, variables[part]), "");
            LLVMBuildStore(v->builder, value, variables[part]);
        }
    }
    if (bitset_has(v->node->waiting, to->index))
        mask = LLVMBuildOr(v->builder, mask, load_variable(v, c->waiting[to->index]), "");
    LLVMBuildStore(v->builder, mask, c->waiting[to->index]);
}

static LLVMBasicBlockRef next_block(const vectorizer *v, node *a, node *b)
{
    return v->starts[next_to_run(v->shapes->flow, v->node, a, b)->index];
}

static void translate_terminator(control *c, LLVMValueRef old)
{
    vectorizer *v = c->v;
    LLVMBuilderRef b = v->builder;
    node *const *successors = v->node->successors;
    if (!v->node->successor_count) {
        if (next_to_run(v->shapes->flow, v->node, NULL, NULL))
            LLVMBuildBr(b, next_block(v, NULL, NULL));
        else
            LLVMBuildRet(b, int32(v->unit, 0));
    } else if (v->node->divergent) {
        LLVMValueRef taken = where_active(v, part_of(v, LLVMGetCondition(old), VECTOR));
        send_lanes(c, successors[0], taken);
        send_lanes(c, successors[1], LLVMBuildXor(b, v->mask, taken, ""));
        LLVMBuildBr(b, next_block(v, successors[0], successors[1]));
    } else {
        LLVMBasicBlockRef edges[2] = {LLVMGetInsertBlock(b)};
        if (v->node->successor_count == 2) {
            for (int i = 0; i < 2; i++)
                edges[i] = new_block(v->unit, v->function, "");
            LLVMBuildCondBr(b, part_of(v, LLVMGetCondition(old), 0), edges[0], edges[1]);
        }
        for (unsigned i = 0; i < v->node->successor_count; i++) {
            LLVMPositionBuilderAtEnd(b, edges[i]);
            send_lanes(c, successors[i], v->mask);
            LLVMBuildBr(b, next_block(v, successors[i], NULL));
        }
    }
}

static void take_waiting_lanes(control *c, const node *n)
{
    vectorizer *v = c->v;
    LLVMBuilderRef b = v->builder;
    bool alone = !next_to_run(v->shapes->flow, n, NULL, NULL);
    v->mask = alone ? c->all_lanes : load_variable(v, c->waiting[n->index]);
    LLVMBuildStore(b, LLVMConstNull(LLVMTypeOf(v->mask)), c->waiting[n->index]);
    if (n->may_be_idle && !alone) {
        LLVMBasicBlockRef body = new_block(v->unit, v->function, "");
        LLVMBuildCondBr(b, LLVMBuildIsNull(b, mask_bits(v, v->mask), ""), next_block(v, NULL, NULL),
                        body);
        LLVMPositionBuilderAtEnd(b, body);
    }
}

static void translate_node(control *c, const node *n)
{
    vectorizer *v = c->v;
    v->node = n;
    LLVMPositionBuilderAtEnd(v->builder, v->starts[n->index]);
    take_waiting_lanes(c, n);
    FOR_INSTRUCTIONS (old, n->block) {
        if (LLVMIsAPHINode(old)) {
            LLVMValueRef *variables = map_get(&c->incoming, old), *parts = define(v, old);
            for (unsigned part = 0; part < PART_COUNT; part++)
                parts[part] = variables[part] ? load_variable(v, variables[part]) : NULL;
        } else if (LLVMIsATerminatorInst(old)) {
            translate_terminator(c, old);
        } else if (accessed_pointer(old)) {
            translate_access(v, old);
        } else if (!translate_primitive(v, old)) {
            translate_operation(v, old);
        }
    }
}

void vectorize(unit *u)
{
    unsigned variant = requested_variant(u), width = variant > 1 ? variant : SIMD_WIDTH;
    char *features = LLVMGetTargetMachineFeatureString(u->machine);
    vectorizer v = {u,
                    u->builder,
                    analyse_shapes(u, width, variant != 1),
                    width,
                    SIMD_WIDTH / width,
                    .has_avx512 = strstr(features, "+avx512bw") && strstr(features, "+avx512vl")};
    LLVMDisposeMessage(features);
    const flow *f = v.shapes->flow;

    LLVMTypeRef parameters[] = {u->ptr, u->ptr, u->ptr, u->ptr, u->i32, u->i32};
    v.function = LLVMAddFunction(u->module, "step",
                                 LLVMFunctionType(u->i32, parameters, COUNT_OF(parameters), false));
    v.prologue = new_block(u, v.function, "prologue");
    v.starts = NEW(LLVMBasicBlockRef, f->count);
    for (size_t i = 0; i < f->count; i++)
        v.starts[i] = new_block(u, v.function, "");
    LLVMPositionBuilderAtEnd(u->builder, v.prologue);
    for (size_t i = 0; i < TEMPORARY_COUNT; i++) {
        v.temporaries[i] = build_alloca(u, v.function, LLVMArrayType2(u->i8, TEMPORARY_SIZE));
        LLVMSetAlignment(v.temporaries[i], 64);
    }
    control c = {&v, translate_prologue(&v), NEW(LLVMValueRef, f->count), {0}};
    for (size_t i = 0; i < f->count; i++)
        create_variables(&c, f->nodes[i]);
    // The call marks where the prologue ends, and where state zero resumes.
    build_call(u, BARRIER, u->none, NULL, 0);
    LLVMBuildBr(u->builder, v.starts[0]);
    for (size_t i = 0; i < f->count; i++)
        translate_node(&c, f->nodes[i]);

    LLVMDeleteFunction(u->entry);
    u->entry = v.function;
}
