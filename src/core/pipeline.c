// Building pipelines. pipeline_table.c finds those that a library already has.
#include "core/pipeline.h"

#include "core/cache.h"
#include "core/compiler.h"

static json_t *inline_sizes(const wz_kernel_info *info)
{
    json_t *sizes = json_array();
    for (size_t i = 0; sizes && i < info->parameter_count; i++) {
        const wz_parameter *p = info->parameters[i];
        json_int_t size = p->is_reference ? (json_int_t)p->type->size : 0;
        if (p->kind != WZ_PARAMETER_BUILTIN &&
            json_array_append_new(sizes, p->kind == WZ_PARAMETER_CONSTANT ? json_integer(size)
                                                                          : json_null())) {
            json_decref(sizes);
            sizes = NULL;
        }
    }
    return sizes;
}

wz_status pipeline_lower(const wz_pipeline *pipeline, const char *target, const char *identity,
                         unsigned variant, message *reply)
{
    wz_library *library = pipeline->library;
    TRY(library_extract(library, pipeline->kernel, HAS_BITCODE));
    // The compiler has no use for the identity, but the cache's key must cover it.
    json_t *head = json_pack(
        "{s:s, s:s, s:s, s:i, s:b, s:o, s:o, s:O*}", "request", "lower", "target", target,
        "identity", identity, "variant", variant, "fast_math", library->math == WZ_MATH_FAST,
        "constants", constants_to_json(library, pipeline->kernel, pipeline->values), "inline_sizes",
        inline_sizes(pipeline->kernel->info), "linked", pipeline->linked.listed);
    return compiler_request(
        (message){.head = head,
                  .parts = {pipeline->kernel->extracted.parts[0], pipeline->linked.code}},
        reply);
}

static wz_status load(wz_device *device, const json_t *facts, bytes code, void **program)
{
    const backend *backend = device->backend;
    if (!backend->assemble)
        return backend->load(device->native, facts, code, program);
    char *identity = device->description.identity;
    cache_key key = cache_key_of((bytes[]){{identity, strlen(identity)}, code}, 2);
    bytes binary;
    if (cache_get(key, &binary)) {
        cache_counters.disk_hits++;
    } else {
        TRY(backend->assemble(device->native, code, &binary));
        cache_counters.compiles++;
        cache_put(key, binary);
    }
    wz_status status = backend->load(device->native, facts, binary, program);
    free(binary.data);
    return status;
}

static int binding_order(const void *first, const void *second)
{
    const wz_parameter *a = ((const slot *)first)->info.parameter,
                       *b = ((const slot *)second)->info.parameter;
    return MAX_BINDINGS *
               ((a->kind == WZ_PARAMETER_THREADGROUP) - (b->kind == WZ_PARAMETER_THREADGROUP)) +
           (int)a->index - (int)b->index;
}

static wz_status read_slots(wz_pipeline *pipeline, const json_t *facts)
{
    const wz_kernel_info *info = pipeline->kernel->info;
    const wz_parameter *holders[2][MAX_BINDINGS] = {0};
    size_t count = 0, position = 0, first = json_size(facts, "slots_offset");
    for (size_t i = 0; i < info->parameter_count; i++) {
        const wz_parameter *p = info->parameters[i];
        const json_t *described = p->kind == WZ_PARAMETER_BUILTIN
                                      ? NULL
                                      : json_array_get(json_object_get(facts, "slots"), position++);
        if (!json_flag(described, "present"))
            continue;
        const wz_parameter **holder = &holders[p->kind == WZ_PARAMETER_THREADGROUP][p->index];
        if (*holder)
            return fail(WZ_ERROR_COMPILE,
                        "with these function constants, both \"%s\" and \"%s\" have index %u",
                        (*holder)->name, p->name, p->index);
        *holder = p;
        pipeline->slots[count++] =
            (slot){{p, json_flag(described, "read"), json_flag(described, "written")},
                   first + (position - 1) * sizeof(uint64_t),
                   json_size(described, "inline_offset"),
                   json_size(described, "inline_size")};
    }
    qsort(pipeline->slots, count, sizeof *pipeline->slots, binding_order);
    for (size_t i = 0; i < count; i++)
        pipeline->bindings[i] = &pipeline->slots[i].info;
    pipeline->arguments_size =
        first ? json_size(facts, "launch_size") : position * sizeof(uint64_t);
    pipeline->info = (wz_pipeline_info){pipeline->name,
                                        info,
                                        pipeline->kernel->max_threads,
                                        json_size(facts, "threadgroup_size"),
                                        count,
                                        pipeline->bindings};

    const wz_device_info *device = &pipeline->library->device->info;
    if (pipeline->info.threadgroup_memory > device->max_threadgroup_memory)
        return fail(WZ_ERROR_INVALID, "its threadgroup variables take %zu bytes, and %s allows %zu",
                    pipeline->info.threadgroup_memory, device->name,
                    device->max_threadgroup_memory);
    return WZ_OK;
}

// The code comes from the library's .wzlib if that has it.
static wz_status find_code(const wz_pipeline *pipeline, unsigned variant, message *lowered,
                           const json_t **facts, bytes *code)
{
    const wz_library *library = pipeline->library;
    json_t *constants = library->stored.head && !pipeline->linked.listed
                            ? constants_to_json(library, pipeline->kernel, pipeline->values)
                            : NULL;
    *facts =
        constants ? stored_code(library, pipeline->kernel->name, constants, variant, code) : NULL;
    json_decref(constants);
    if (*facts)
        return WZ_OK;
    const device_description *device = &library->device->description;
    wz_status status = pipeline_lower(pipeline, device->target, device->identity, variant, lowered);
    *facts = lowered->head;
    *code = lowered->parts[0];
    if (status && library->stored.head)
        return fail(
            status,
            "%s was not built for it with these constants on %s, and compiling it failed: %s",
            library->name, library->device->name, wz_last_error());
    return status;
}

static wz_status build_variant(wz_pipeline *pipeline, unsigned number, struct variant *variant)
{
    TRY(device_check(pipeline->library->device));
    message lowered = {0};
    const json_t *facts;
    bytes code;
    void *program;
    wz_status status = find_code(pipeline, number, &lowered, &facts, &code);
    status = status || number ? status : read_slots(pipeline, facts);
    status = status ? status : load(pipeline->library->device, facts, code, &program);
    message_free(&lowered);
    if (status)
        return fail(status, "%s: %s", pipeline->name, wz_last_error());
    variant->number = number;
    variant->program = program;
    return WZ_OK;
}

// The variant with this number, or else the first free place.
static struct variant *find_variant(wz_pipeline *pipeline, unsigned number, void **program)
{
    struct variant *variant = pipeline->variants;
    while ((*program = variant->program) && variant->number != number)
        variant++;
    return variant;
}

wz_status pipeline_program(wz_pipeline *pipeline, unsigned variant, void **program)
{
    find_variant(pipeline, variant, program);
    if (*program)
        return WZ_OK;
    pthread_mutex_lock(&pipeline->building);
    struct variant *place = find_variant(pipeline, variant, program);
    wz_status status = *program ? WZ_OK : build_variant(pipeline, variant, place);
    *program = place->program;
    pthread_mutex_unlock(&pipeline->building);
    return status;
}

void wz_pipeline_retain(wz_pipeline *pipeline)
{
    wz_library_retain(pipeline ? pipeline->library : NULL);
}

void wz_pipeline_release(wz_pipeline *pipeline)
{
    wz_library_release(pipeline ? pipeline->library : NULL);
}

const wz_pipeline_info *wz_pipeline_get_info(const wz_pipeline *pipeline)
{
    return pipeline ? &pipeline->info : NULL;
}
