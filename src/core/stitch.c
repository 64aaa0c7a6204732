// Libraries of functions that are stitched from others.
#include "core/compiler.h"
#include "core/function.h"

enum { MOST_VALUES = 1 << 16 };

static wz_status check_graph(const wz_stitch_graph *graph)
{
    TRY(check_reserved(graph->reserved, sizeof graph->reserved, "wz_stitch_graph"));
    if (!graph->name || !graph->nodes || !graph->node_count)
        return fail(WZ_ERROR_INVALID, "a graph to stitch needs a name and at least one node");
    if (graph->input_count > MOST_VALUES || graph->node_count > MOST_VALUES)
        return fail(WZ_ERROR_INVALID, "%s: a graph has at most %d inputs, and as many nodes",
                    graph->name, MOST_VALUES);
    for (size_t i = 0; i < graph->node_count; i++) {
        const wz_stitch_node *node = &graph->nodes[i];
        if (!node->function || (node->argument_count && !node->arguments))
            return fail(WZ_ERROR_INVALID, "%s: node %zu has no %s", graph->name, i,
                        node->function ? "arguments" : "function");
        for (size_t j = 0; j < node->argument_count; j++)
            if (node->arguments[j] >= graph->input_count + i)
                return fail(WZ_ERROR_INVALID,
                            "%s: node %zu takes value %u, but only %zu come before it", graph->name,
                            i, node->arguments[j], graph->input_count + i);
    }
    return WZ_OK;
}

static json_t *arguments_of_nodes(const wz_stitch_graph *graph)
{
    json_t *nodes = json_array();
    bool failed = false;
    for (size_t i = 0; i < graph->node_count; i++) {
        json_t *arguments = json_array();
        for (size_t j = 0; j < graph->nodes[i].argument_count; j++)
            failed |=
                json_array_append_new(arguments, json_integer(graph->nodes[i].arguments[j])) != 0;
        failed |= json_array_append_new(nodes, arguments) != 0;
    }
    if (failed)
        json_decref(nodes);
    return failed ? NULL : nodes;
}

static wz_status stitch(const wz_stitch_graph *graph, message *reply)
{
    wz_function **functions = calloc(graph->node_count, sizeof(wz_function *));
    if (!functions)
        return out_of_memory();
    for (size_t i = 0; i < graph->node_count; i++)
        functions[i] = graph->nodes[i].function;
    linkage linked;
    wz_status status = linkage_create(functions, graph->node_count, &linked);
    free(functions);
    TRY(status);
    json_t *head = json_pack("{s:s, s:s, s:I, s:O, s:o}", "request", "stitch", "name", graph->name,
                             "input_count", (json_int_t)graph->input_count, "linked", linked.listed,
                             "nodes", arguments_of_nodes(graph));
    status = compiler_request((message){.head = head, .parts = {{0}, linked.code}}, reply);
    linkage_free(&linked);
    return status;
}

static wz_status fill_library(wz_library *library, const wz_stitch_graph *graphs, size_t count)
{
    json_t *index = json_pack("{s:[]}", "functions");
    wz_status status = WZ_OK;
    for (size_t i = 0; !status && i < count; i++)
        if (json_array_append_new(json_object_get(index, "functions"),
                                  json_pack("[s]", graphs[i].name)))
            status = fail(WZ_ERROR_INVALID, "the name of graph %zu is not UTF-8", i);
    status = status ? status : library_set_index(library, index);
    json_decref(index);
    for (size_t i = 0; !status && i < count; i++)
        status = stitch(&graphs[i], &library->functions.all[i].extracted);
    return status;
}

wz_status wz_library_stitch(wz_device *device, const wz_stitch_graph *graphs, size_t count,
                            wz_library **library)
{
    REQUIRE(device);
    REQUIRE(graphs);
    REQUIRE(library);
    TRY(device_check(device));
    for (size_t i = 0; i < count; i++) {
        TRY(check_graph(&graphs[i]));
        for (size_t j = 0; j < i; j++)
            if (strcmp(graphs[i].name, graphs[j].name) == 0)
                return fail(WZ_ERROR_INVALID, "two graphs are named \"%s\"", graphs[i].name);
    }
    wz_library *made;
    TRY(library_new(device, "the stitched library", &made));
    return library_finish(made, fill_library(made, graphs, count), library);
}
