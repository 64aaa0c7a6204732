// A run of dispatches that recurs is replayed as a CUDA graph, with the arguments that have changed
// patched. Runs are known by their programs and edges, never by their addresses.
#include "backends/cuda/cuda.h"

#include <stdlib.h>
#include <string.h>
#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <xxhash.h>

enum {
    SHORTEST_RUN = 4,
    // Making a graph costs more than launching its kernels, so a run must show that it recurs.
    SIGHTINGS_TO_BUILD = 3,
    // Runs that are only being counted take places too, so that a cycle which is too long for the
    // cache builds nothing.
    MOST_RUNS = 128,
    WIDEST_GRAPH = 16, // the driver runs wider ones more slowly
};

typedef struct graph_node {
    CUgraphNode handle;
    uint32_t threadgroup_size;
} graph_node;

struct known_run {
    UT_hash_handle hh; // the least recently used comes first
    XXH128_hash_t key;
    uint64_t sightings;
    CUgraph graph; // which the nodes' handles need
    CUgraphExec executable;
    graph_node *nodes;
    char *arguments; // of every node, as the executable has them
};

static bool starts_early(const command *c)
{
    return ((const cuda_launch *)c->data)->starts_early;
}

static XXH128_hash_t key_of(const dispatch_run *run)
{
    struct {
        uint64_t program;
        command_set after;
    } shapes[COMMANDS_PER_BATCH];
    for (unsigned i = 0; i < run->count; i++) {
        const cuda_program *program = run->commands[i].dispatch.programs[0];
        shapes[i].program = 2 * program->number + starts_early(&run->commands[i]);
        shapes[i].after = run->commands[i].after;
    }
    return XXH3_128bits_withSeed(shapes, run->count * sizeof *shapes,
                                 (uint64_t)run->turn * COMMANDS_PER_BATCH + run->place);
}

static void forget_graph(known_run *known)
{
    if (known->executable)
        cuda.executable_destroy(known->executable);
    if (known->graph)
        cuda.graph_destroy(known->graph);
    free(known->nodes);
    free(known->arguments);
    *known = (known_run){.hh = known->hh, .key = known->key, .sightings = known->sightings};
}

static known_run *sight(known_run **all, XXH128_hash_t key)
{
    known_run *known;
    HASH_FIND(hh, *all, &key, sizeof key, known);
    if (!known && HASH_COUNT(*all) == MOST_RUNS) {
        forget_graph(known = *all);
        known->sightings = 0;
    }
    if (known)
        HASH_DELETE(hh, *all, known);
    else if (!(known = calloc(1, sizeof *known)))
        return NULL;
    known->key = key;
    known->sightings++;
    HASH_ADD(hh, *all, key, sizeof key, known);
    if (known->hh.tbl)
        return known;
    forget_graph(known);
    free(known);
    return NULL;
}

// Adds the edges into a node that no others imply. Commands ahead of the run precede it in the
// stream.
static CUresult add_edges(const known_run *known, const dispatch_run *run, unsigned node,
                          command_set *ancestors)
{
    unsigned from[COMMANDS_PER_BATCH], count = 0;
    ancestors[node] = (command_set){0};
    for (unsigned i = node; i--;) {
        bool is_needed = set_has(&run->commands[node].after, run->place + i);
        if ((is_needed || (!count && i + WIDEST_GRAPH == node)) && !set_has(&ancestors[node], i)) {
            set_join(&ancestors[node], &ancestors[i]);
            set_add(&ancestors[node], from[count++] = i);
        }
    }
    // A programmatic edge starts the next kernel of a chain early, but slows a wide graph.
    bool is_chained = count == 1 && from[0] + 1 == node && starts_early(&run->commands[node]);
    const CUgraphEdgeData edge = {.from_port = is_chained ? DRIVER_PROGRAMMATIC_PORT : 0,
                                  .type = is_chained ? DRIVER_PROGRAMMATIC_EDGE : 0};
    CUresult result = 0;
    while (count-- && !result)
        result = cuda.graph_add_edges(known->graph, &known->nodes[from[count]].handle,
                                      &known->nodes[node].handle, &edge, 1);
    return result;
}

static bool build(known_run *known, const dispatch_run *run)
{
    command_set ancestors[COMMANDS_PER_BATCH];
    size_t size = 0;
    for (unsigned i = 0; i < run->count; i++)
        size += run->commands[i].size;
    char *kept = known->arguments = malloc(size);
    known->nodes = calloc(run->count, sizeof *known->nodes);
    if (!kept || !known->nodes || cuda.graph_create(&known->graph, 0))
        return false;
    for (unsigned i = 0; i < run->count; i++) {
        const command *c = &run->commands[i];
        CUDA_KERNEL_NODE_PARAMS launch = cuda_piece(c);
        kept = mempcpy(kept, c->data, c->size);
        known->nodes[i].threadgroup_size = c->dispatch.threadgroup_size;
        if (cuda.graph_add_kernel(&known->nodes[i].handle, known->graph, NULL, 0, &launch) ||
            add_edges(known, run, i, ancestors))
            return false;
    }
    return !cuda.graph_instantiate(&known->executable, known->graph, 0);
}

// The grid is among the arguments.
static bool patch(known_run *known, const dispatch_run *run)
{
    char *kept = known->arguments;
    for (unsigned i = 0; i < run->count; kept += run->commands[i++].size) {
        const command *c = &run->commands[i];
        graph_node *node = &known->nodes[i];
        if (node->threadgroup_size == c->dispatch.threadgroup_size &&
            memcmp(kept, c->data, c->size) == 0)
            continue;
        CUDA_KERNEL_NODE_PARAMS launch = cuda_piece(c);
        if (cuda.executable_set_kernel(known->executable, node->handle, &launch))
            return false;
        memcpy(kept, c->data, c->size);
        node->threadgroup_size = c->dispatch.threadgroup_size;
    }
    return true;
}

// NULL if the run is better launched directly, or if the driver refused.
static CUgraphExec executable_for(known_run **all, const dispatch_run *run)
{
    known_run *known =
        cuda.has_graphs && run->count >= SHORTEST_RUN ? sight(all, key_of(run)) : NULL;
    if (!known || (!known->executable && known->sightings != SIGHTINGS_TO_BUILD))
        return NULL;
    if (!(known->executable ? patch : build)(known, run))
        forget_graph(known);
    return known->executable;
}

CUresult cuda_launch_run(known_run **all, const dispatch_run *run, CUstream stream)
{
    CUgraphExec executable = executable_for(all, run);
    if (executable)
        return cuda.executable_launch(executable, stream);
    CUresult result = 0;
    for (unsigned i = 0; i < run->count && !result; i++)
        result = cuda_launch_grid(&run->commands[i], stream);
    return result;
}
