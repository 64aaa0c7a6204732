// Makes one function out of a graph of others. The request has "name", "input_count", "linked" with
// each node's function, and "nodes": for each, the numbers of its arguments. The inputs are
// numbered first, then the nodes' results, of which the last is the function's.
#include "compiler/ir/calls.h"
#include "compiler/lowering.h"

typedef struct graph {
    unit *unit;
    const json_t *nodes;
    list functions;
    size_t input_count;
    LLVMTypeRef *types; // of each value
} graph;

static size_t argument_of(const graph *g, size_t node, unsigned index)
{
    return (size_t)json_integer_value(json_array_get(json_array_get(g->nodes, node), index));
}

// An input takes the type of its first use.
static void infer_types(graph *g)
{
    const char *name = json_text(g->unit->request, "name");
    FOR_LIST (LLVMValueRef, function, g->functions) {
        const char *callee = json_text(
            json_array_get(json_object_get(g->unit->request, "linked"), function_index), "name");
        size_t given = json_array_size(json_array_get(g->nodes, function_index));
        if (given != LLVMCountParams(function))
            fail("%s: node %zu gives %zu arguments to \"%s\", which takes %u", name, function_index,
                 given, callee, LLVMCountParams(function));
        for (unsigned i = 0; i < given; i++) {
            LLVMTypeRef *type = &g->types[argument_of(g, function_index, i)],
                        wanted = parameter_value_type(function, i);
            *type = *type ? *type : wanted;
            if (!have_same_layout(g->unit, *type, wanted))
                fail("%s: argument %u of node %zu is not of the type that \"%s\" takes", name, i,
                     function_index, callee);
        }
        g->types[g->input_count + function_index] =
            LLVMGetReturnType(LLVMGlobalGetValueType(function));
    }
    for (size_t i = 0; i < g->input_count; i++)
        if (!g->types[i])
            fail("%s: no node uses input %zu, so its type is unknown", name, i);
}

// A struct is passed as a pointer to a copy.
static LLVMValueRef as_argument(unit *u, LLVMValueRef value)
{
    if (!is_aggregate(LLVMTypeOf(value)))
        return value;
    LLVMValueRef variable = build_alloca(u, u->entry, LLVMTypeOf(value));
    LLVMSetAlignment(variable, 32);
    LLVMBuildStore(u->builder, value, variable);
    return variable;
}

void stitch_functions(unit *u)
{
    graph g = {u, json_object_get(u->request, "nodes"), link_requested_functions(u),
               json_size(u->request, "input_count")};
    size_t count = g.input_count + g.functions.count;
    g.types = NEW(LLVMTypeRef, count);
    infer_types(&g);

    LLVMTypeRef *parameters = NEW(LLVMTypeRef, g.input_count);
    for (size_t i = 0; i < g.input_count; i++)
        parameters[i] = is_aggregate(g.types[i]) ? u->ptr : g.types[i];
    u->entry = LLVMAddFunction(
        u->module, KERNEL_SYMBOL,
        LLVMFunctionType(g.types[count - 1], parameters, (unsigned)g.input_count, false));
    add_attribute(u, u->entry, LLVMAttributeFunctionIndex, "convergent", 0);
    LLVMPositionBuilderAtEnd(u->builder, new_block(u, u->entry, ""));
    LLVMValueRef *values = NEW(LLVMValueRef, count), result = NULL;
    for (unsigned i = 0; i < g.input_count; i++) {
        values[i] = LLVMGetParam(u->entry, i);
        mark_as_copy(u, u->entry, i, is_aggregate(g.types[i]) ? g.types[i] : NULL);
    }
    FOR_LIST (LLVMValueRef, function, g.functions) {
        LLVMValueRef *arguments = NEW(LLVMValueRef, LLVMCountParams(function));
        for (unsigned i = 0; i < LLVMCountParams(function); i++)
            arguments[i] = values[argument_of(&g, function_index, i)];
        result =
            build_adapted_call(u, function, arguments, g.types[g.input_count + function_index]);
        values[g.input_count + function_index] = as_argument(u, result);
        LLVMSetLinkage(function, LLVMInternalLinkage);
        // Linking this result gives out the same names again.
        LLVMSetValueName2(function, "node", strlen("node"));
    }
    LLVMBuildRet(u->builder, g.types[count - 1] == u->none ? NULL : result);
}
