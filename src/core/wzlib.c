// .wzlib files. docs/libraries.md has the format, and which parts of it must open forever.
#include "core/parallel.h"
#include "core/pipeline.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include <wootz/build.h>

#define MAGIC "\x89WZLIB\r\n"
enum { FORMAT_VERSION = 1, MOST_TARGETS = 8 };
enum stored_part { SOURCE_PART, CODE_PART };

typedef struct file_header {
    char magic[8];
    uint64_t version;
    XXH128_canonical_t checksum; // of all that follows
} file_header;

static file_header header_for(bytes block)
{
    file_header header = {.version = FORMAT_VERSION};
    memcpy(header.magic, MAGIC, sizeof header.magic);
    XXH128_canonicalFromHash(&header.checksum, XXH3_128bits(block.data, block.size));
    return header;
}

// Malloc'd; NULL if memory has run out.
static char *code_key(const char *kernel, const json_t *constants, const char *target,
                      unsigned variant)
{
    json_t *fields = json_pack("[s, O, s, i]", kernel, constants, target, variant);
    char *key = json_dumps(fields, JSON_COMPACT | JSON_SORT_KEYS);
    json_decref(fields);
    return key;
}

// ---- Reading

bool is_wzlib(bytes contents)
{
    return contents.size >= sizeof(file_header) && memcmp(contents.data, MAGIC, strlen(MAGIC)) == 0;
}

// NULL if there is no file, or if this Wootz calls kernels in another way than the one that built
// it.
static const json_t *compiled_section(const wz_library *library)
{
    const json_t *compiled = json_object_get(library->stored.head, "compiled");
    return json_size(compiled, "abi") == ABI_VERSION ? compiled : NULL;
}

wz_status library_load(wz_library *library, bytes contents)
{
    file_header found;
    memcpy(&found, contents.data, sizeof found);
    bytes block = {
        memmove(contents.data, contents.data + sizeof found, contents.size - sizeof found),
        contents.size - sizeof found};
    file_header expected = header_for(block);
    bool is_whole = memcmp(&found, &expected, sizeof found) == 0;
    if (!is_whole)
        free(block.data);
    if (found.version > FORMAT_VERSION)
        return fail(WZ_ERROR_INVALID,
                    "%s is in format %llu, from a later Wootz than this, which reads up to %d",
                    library->name, (unsigned long long)found.version, FORMAT_VERSION);
    if (!is_whole || !message_unpack(block, &library->stored))
        return fail(WZ_ERROR_INVALID, "%s is damaged or cut short; build it again", library->name);
    library->math = (wz_math)json_size(library->stored.head, "math");
    library->source = library->stored.parts[SOURCE_PART];
    json_t *index = json_object_get(compiled_section(library), "index");
    return index ? library_set_index(library, index) : library_open(library, (bytes){0});
}

const json_t *stored_kernel(const wz_library *library, const char *name)
{
    return json_object_get(json_object_get(compiled_section(library), "kernels"), name);
}

const json_t *stored_code(const wz_library *library, const char *kernel, const json_t *constants,
                          unsigned variant, bytes *code)
{
    const json_t *pipelines = json_object_get(compiled_section(library), "pipelines");
    bytes all = library->stored.parts[CODE_PART];
    for (const char *const *target = library->device->description.portable_targets;
         pipelines && *target; target++) {
        char *key = code_key(kernel, constants, *target, variant);
        const json_t *found = key ? json_object_get(pipelines, key) : NULL;
        size_t offset = json_size(found, "offset"), size = json_size(found, "size");
        free(key);
        if (found && offset < all.size && size < all.size - offset) {
            *code = (bytes){all.data + offset, size};
            return json_object_get(found, "facts");
        }
    }
    return NULL;
}

// ---- Writing

typedef struct building {
    wz_library *library;
    const wz_pipeline_request *requests;
    struct {
        const char *name;
        unsigned variant;
    } codes[MOST_TARGETS * MOST_VARIANTS]; // to make for each pipeline
    size_t code_count;

    pthread_mutex_t lock;
    json_t *kernels, *pipelines;
    message *lowered; // for each pipeline and code
} building;

static wz_status add_target(building *b, const char *name)
{
    for (size_t i = 0; i < b->code_count; i++)
        if (strcmp(b->codes[i].name, name) == 0)
            return WZ_OK;
    const backend *owner;
    TRY(find_target(name, &owner));
    for (size_t v = 0; v < MOST_VARIANTS; v++) {
        b->codes[b->code_count].name = name;
        b->codes[b->code_count++].variant = owner->variants[v];
    }
    return WZ_OK;
}

static wz_status build_one(void *context, size_t index)
{
    building *b = context;
    const wz_pipeline_request *request = &b->requests[index / b->code_count];
    const char *target = b->codes[index % b->code_count].name;
    unsigned variant = b->codes[index % b->code_count].variant;
    wz_pipeline *pipeline;
    TRY(pipeline_find(b->library, request->kernel, request->desc, &pipeline));
    if (pipeline->linked.listed)
        return fail(WZ_ERROR_INVALID,
                    "%s: a pipeline with linked functions cannot be built into a file",
                    pipeline->name);
    wz_status status = pipeline_lower(pipeline, target, "", variant, &b->lowered[index]);
    if (status)
        return fail(status, "%s: %s", pipeline->name, wz_last_error());

    json_t *constants = constants_to_json(b->library, pipeline->kernel, pipeline->values);
    char *key = code_key(pipeline->kernel->name, constants, target, variant);
    pthread_mutex_lock(&b->lock);
    bool failed = !key ||
                  json_object_set(b->kernels, pipeline->kernel->name,
                                  (json_t *)pipeline->kernel->described) ||
                  json_object_set_new(b->pipelines, key,
                                      json_pack("{s:O, s:I}", "facts", b->lowered[index].head,
                                                "offset", (json_int_t)index));
    pthread_mutex_unlock(&b->lock);
    json_decref(constants);
    free(key);
    return failed ? out_of_memory() : WZ_OK;
}

// Each piece of code is followed by a zero byte, which PTX needs. Until here, a pipeline's offset
// is the index of its code.
static bool gather_code(const building *b, size_t count, bytes *code)
{
    size_t *offsets = calloc(count + 1, sizeof *offsets);
    if (!offsets)
        return false;
    for (size_t i = 0; i < count; i++)
        offsets[i + 1] = offsets[i] + b->lowered[i].parts[0].size + 1;
    bool done = (code->data = calloc((code->size = offsets[count]) + 1, 1));
    const char *key;
    json_t *stored;
    json_object_foreach (b->pipelines, key, stored) {
        if (!done)
            break;
        size_t i = json_size(stored, "offset");
        bytes piece = b->lowered[i].parts[0];
        memcpy(code->data + offsets[i], piece.data, piece.size);
        done &= !json_object_update_new(stored,
                                        json_pack("{s:I, s:I}", "offset", (json_int_t)offsets[i],
                                                  "size", (json_int_t)piece.size));
    }
    free(offsets);
    return done;
}

static wz_status write_whole(const char *path, bytes block)
{
    static atomic_uint counter;
    char *temporary;
    if (asprintf(&temporary, "%s.%d-%u", path, getpid(), counter++) < 0)
        return out_of_memory();
    file_header header = header_for(block);
    int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool written = file >= 0 &&
                   bytes_write_descriptor(file, (bytes){(char *)&header, sizeof header}) &&
                   bytes_write_descriptor(file, block) && !fsync(file);
    written = file >= 0 && !close(file) && written && !rename(temporary, path);
    wz_status status =
        written ? WZ_OK : fail(WZ_ERROR_INVALID, "cannot write %s: %s", path, strerror(errno));
    if (!written && file >= 0)
        unlink(temporary);
    free(temporary);
    return status;
}

static wz_status build_file(building *b, size_t count, const char *path)
{
    TRY(run_in_parallel(build_one, b, count));
    message file = {.parts = {[SOURCE_PART] = b->library->source}};
    bytes block = {0};
    if (gather_code(b, count, &file.parts[CODE_PART]))
        file.head = json_pack("{s:i, s:{s:i, s:O, s:O, s:O}}", "math", b->library->math, "compiled",
                              "abi", ABI_VERSION, "index", b->library->index, "kernels", b->kernels,
                              "pipelines", b->pipelines);
    wz_status status =
        file.head && message_pack(&file, &block) ? write_whole(path, block) : out_of_memory();
    json_decref(file.head);
    free(file.parts[CODE_PART].data);
    free(block.data);
    return status;
}

wz_status wz_library_build(wz_library *library, const wz_build_desc *desc)
{
    static const char *const everywhere[] = {"cpu", "sm_70", NULL};
    REQUIRE(library);
    REQUIRE(desc);
    REQUIRE(desc->path);
    if (desc->pipeline_count)
        REQUIRE(desc->pipelines);
    TRY(check_reserved(desc->reserved, sizeof desc->reserved, "wz_build_desc"));
    if (!library->source.data)
        return fail(WZ_ERROR_INVALID,
                    "a stitched library has no source, and cannot be built into a file");
    building b = {
        .library = library, .requests = desc->pipelines, .lock = PTHREAD_MUTEX_INITIALIZER};
    for (const char *const *target = desc->targets && *desc->targets ? desc->targets : everywhere;
         *target; target++)
        TRY(add_target(&b, *target));

    size_t count = desc->pipeline_count * b.code_count;
    b.kernels = json_object();
    b.pipelines = json_object();
    b.lowered = calloc(count + 1, sizeof *b.lowered);
    wz_status status =
        b.kernels && b.pipelines && b.lowered ? build_file(&b, count, desc->path) : out_of_memory();
    for (size_t i = 0; b.lowered && i < count; i++)
        message_free(&b.lowered[i]);
    free(b.lowered);
    json_decref(b.kernels);
    json_decref(b.pipelines);
    return status;
}
