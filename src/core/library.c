#include "core/library.h"

#include "core/compiler.h"
#include "core/pipeline.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

typedef struct owned_memory {
    struct owned_memory *next;
    max_align_t data[];
} owned_memory;

void *library_allocate(wz_library *library, size_t size)
{
    owned_memory *memory = calloc(1, sizeof *memory + size);
    if (!memory)
        return NULL;
    pthread_mutex_lock(&library->lock);
    memory->next = library->owned;
    library->owned = memory;
    pthread_mutex_unlock(&library->lock);
    return memory->data;
}

static wz_status check_path(const char *path)
{
    const char *extension = strrchr(path, '.');
    if (extension && strcmp(extension, ".cl") == 0)
        return fail(WZ_ERROR_INVALID, "%s is OpenCL C, and only Metal is supported", path);
    bytes contents;
    if (!bytes_read_file(path, &contents))
        return fail(WZ_ERROR_NOT_FOUND, "cannot read %s: %s", path,
                    errno == ESPIPE ? "it is not a regular file" : strerror(errno));
    bool is_text = strlen(contents.data) == contents.size,
         is_metallib = strncmp(contents.data, "MTLB", 4) == 0;
    free(contents.data);
    if (is_metallib)
        return fail(WZ_ERROR_INVALID,
                    "%s is a .metallib, which holds code for Apple's GPUs; use its .metal source",
                    path);
    return is_text ? WZ_OK
                   : fail(WZ_ERROR_INVALID,
                          "%s has zero bytes, so it is not source in UTF-8; if it is UTF-16, save "
                          "it as UTF-8",
                          path);
}

static wz_status check_desc(const wz_library_desc *desc)
{
    TRY(check_reserved(desc->reserved, sizeof desc->reserved, "wz_library_desc"));
    if (!desc->path == !desc->source)
        return fail(WZ_ERROR_INVALID, "a library needs either a path or a source, and has %s",
                    desc->path ? "both" : "neither");
    if ((unsigned)desc->math > WZ_MATH_FAST)
        return fail(WZ_ERROR_INVALID, "%d is not a wz_math", desc->math);
    for (const char *const *define = desc->defines; define && *define; define++)
        if (strpbrk(*define, "\r\n"))
            return fail(WZ_ERROR_INVALID, "the definition of %.*s has a line break",
                        (int)strcspn(*define, "=\r\n"), *define);
    for (const wz_header *header = desc->headers; header && header->name; header++)
        if (!header->text || !*header->name)
            return fail(WZ_ERROR_INVALID, "the header \"%s\" has no %s", header->name,
                        header->text ? "name" : "text");
    return desc->path ? check_path(desc->path) : WZ_OK;
}

static void put_option(FILE *out, char letter, const char *value)
{
    fprintf(out, "%c%s%c", letter, value, '\0');
}

// In the form of compiler/frontend/preprocess.h.
static wz_status write_options(const wz_library *library, const wz_library_desc *desc,
                               bytes *options)
{
    FILE *out = open_memstream(&options->data, &options->size);
    if (!out)
        return out_of_memory();
    bool is_relative = desc->path && desc->path[0] != '/';
    put_option(out, desc->path ? 'P' : 'S', library->name);
    if (desc->source)
        put_option(out, 'T', desc->source);
    for (const char *const *define = desc->defines; define && *define; define++)
        put_option(out, 'D', *define);
    for (const char *const *folder = desc->include_dirs; folder && *folder; folder++) {
        put_option(out, 'I', *folder);
        is_relative |= **folder != '/';
    }
    for (const wz_header *header = desc->headers; header && header->name; header++) {
        put_option(out, 'H', header->name);
        put_option(out, 'T', header->text);
    }
    char directory[PATH_MAX];
    bool is_placed = !is_relative || getcwd(directory, sizeof directory);
    if (is_relative && is_placed)
        put_option(out, 'C', directory);
    if (ferror(out) | fclose(out))
        return out_of_memory();
    return is_placed
               ? WZ_OK
               : fail(WZ_ERROR_NOT_FOUND, "a path is relative, but the current folder is gone");
}

static json_t *new_request(const wz_library *library, const char *name, const char *kernel_name)
{
    return json_pack("{s:s, s:b, s:s*}", "request", name, "relaxed_math",
                     library->math != WZ_MATH_SAFE, "kernel", kernel_name);
}

static wz_status read_index(wz_library *library)
{
    const json_t *kernels = json_object_get(library->opened.head, "kernels"),
                 *constants = json_object_get(library->opened.head, "constants");
    library->kernels =
        library_allocate(library, json_array_size(kernels) * sizeof *library->kernels);
    library->constants =
        library_allocate(library, json_array_size(constants) * sizeof *library->constants);
    if (!library->kernels || !library->constants)
        return out_of_memory();
    while (library->kernel_count < json_array_size(kernels)) {
        const json_t *entry = json_array_get(kernels, library->kernel_count);
        kernel *k = &library->kernels[library->kernel_count++];
        *k = (kernel){.name = json_string_value(json_array_get(entry, 0)),
                      .is_plain = json_is_true(json_array_get(entry, 1)),
                      .building = PTHREAD_MUTEX_INITIALIZER};
        HASH_ADD_KEYPTR(hh, library->kernels_by_name, k->name, strlen(k->name), k);
        if (!k->hh.tbl)
            return out_of_memory();
    }
    while (library->constant_count < json_array_size(constants)) {
        const json_t *entry = json_array_get(constants, library->constant_count);
        wz_constant_info *constant = &library->constants[library->constant_count++];
        *constant =
            (wz_constant_info){json_text(entry, "name"), (uint32_t)json_size(entry, "index"),
                               reflect_type(library, json_object_get(entry, "type"))};
        if (!constant->type)
            return out_of_memory();
    }
    return WZ_OK;
}

static wz_status open_source(wz_library *library, const wz_library_desc *desc)
{
    if (!(library->name = strdup(desc->path                  ? desc->path
                                 : desc->name && *desc->name ? desc->name
                                                             : "source.metal")))
        return out_of_memory();
    bytes options = {0};
    wz_status status = write_options(library, desc, &options);
    if (!status)
        status = compiler_request(
            (message){.head = new_request(library, "open", NULL), .parts = {options}},
            &library->opened);
    free(options.data);
    return status ? status : read_index(library);
}

wz_status wz_library_create(wz_device *device, const wz_library_desc *desc, wz_library **library)
{
    REQUIRE(device);
    REQUIRE(desc);
    REQUIRE(library);
    TRY(device_check(device));
    TRY(check_desc(desc));
    wz_library *made = malloc(sizeof *made);
    if (!made)
        return out_of_memory();
    *made = (wz_library){
        .references = 1, .device = device, .math = desc->math, .lock = PTHREAD_MUTEX_INITIALIZER};
    wz_status status = open_source(made, desc);
    if (status)
        wz_library_release(made);
    else
        *library = made;
    return status;
}

void wz_library_retain(wz_library *library)
{
    if (library)
        add_reference(&library->references);
}

void wz_library_release(wz_library *library)
{
    if (!library || !drop_reference(&library->references))
        return;
    destroy_pipelines(library);
    HASH_CLEAR(hh, library->kernels_by_name);
    for (size_t i = 0; i < library->kernel_count; i++)
        message_free(&library->kernels[i].extracted);
    for (owned_memory *memory = library->owned, *next; memory; memory = next) {
        next = memory->next;
        free(memory);
    }
    message_free(&library->opened);
    free(library->name);
    free(library);
}

size_t wz_library_kernel_count(const wz_library *library)
{
    return library ? library->kernel_count : 0;
}

const char *wz_library_kernel_name(const wz_library *library, size_t index)
{
    return index < wz_library_kernel_count(library) ? library->kernels[index].name : NULL;
}

size_t wz_library_constant_count(const wz_library *library)
{
    return library ? library->constant_count : 0;
}

const wz_constant_info *wz_library_constant(const wz_library *library, size_t index)
{
    return index < wz_library_constant_count(library) ? &library->constants[index] : NULL;
}

wz_status library_find_kernel(const wz_library *library, const char *name, kernel **result)
{
    HASH_FIND_STR(library->kernels_by_name, name, *result);
    if (*result)
        return WZ_OK;
    suggestion s = {.wanted = name};
    for (size_t i = 0; i < library->kernel_count; i++)
        consider_name(&s, library->kernels[i].name);
    if (!s.nearest)
        return fail(WZ_ERROR_NOT_FOUND,
                    "%s has no kernel \"%s\", nor any other; a template needs an instantiation "
                    "with [[host_name]]",
                    library->name, name);
    return fail(WZ_ERROR_NOT_FOUND, "%s has no kernel \"%s\"; did you mean \"%s\"?", library->name,
                name, s.nearest);
}

// With the kernel's lock held.
static wz_status set_info(wz_library *library, kernel *k, const json_t *described)
{
    if (k->info)
        return WZ_OK;
    size_t limit = json_size(described, "max_threads");
    k->max_threads = limit && limit < MAX_GROUP_THREADS ? (uint32_t)limit : MAX_GROUP_THREADS;
    return (k->info = reflect_kernel(library, described)) ? WZ_OK : out_of_memory();
}

static wz_status extract(wz_library *library, kernel *k, bool needs_code,
                         const wz_kernel_info **info)
{
    TRY(check_process());
    wz_status status = WZ_OK;
    pthread_mutex_lock(&k->building);
    if (!k->extracted.head && (needs_code || !k->info)) {
        message request = {.head = new_request(library, "extract", k->name)};
        request.parts[k->is_plain] =
            library->opened.parts[k->is_plain ? PLAIN_KERNELS_PART : SOURCE_PART];
        status = compiler_request(request, &k->extracted);
    }
    status = status ? status : set_info(library, k, k->extracted.head);
    *info = status ? *info : k->info;
    pthread_mutex_unlock(&k->building);
    return status;
}

wz_status library_extract_kernel(wz_library *library, kernel *k)
{
    return extract(library, k, true, &(const wz_kernel_info *){NULL});
}

wz_status wz_library_kernel(wz_library *library, const char *name, const wz_kernel_info **info)
{
    REQUIRE(library);
    REQUIRE(name);
    REQUIRE(info);
    kernel *k;
    TRY(library_find_kernel(library, name, &k));
    return extract(library, k, false, info);
}

wz_status wz_library_reflect(wz_library *library)
{
    REQUIRE(library);
    TRY(check_process());
    message reply;
    TRY(compiler_request((message){.head = new_request(library, "reflect", NULL),
                                   .parts = {library->opened.parts[SOURCE_PART]}},
                         &reply));
    wz_status status = WZ_OK;
    for (kernel *k = library->kernels; !status && k < library->kernels + library->kernel_count;
         k++) {
        // A function that is instantiated under several names is described under one.
        const json_t *described = json_object_get(reply.head, k->name);
        pthread_mutex_lock(&k->building);
        status = described ? set_info(library, k, described) : WZ_OK;
        pthread_mutex_unlock(&k->building);
    }
    message_free(&reply);
    return status;
}
