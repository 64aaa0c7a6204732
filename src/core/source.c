// From a descriptor to an open library, and from that to each kernel's bitcode.
#include "core/compiler.h"
#include "core/library.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum opened_part { DEPENDENCIES_PART, SOURCE_PART, PLAIN_KERNELS_PART };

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
    return WZ_OK;
}

static void put_option(FILE *out, char letter, const char *value)
{
    fprintf(out, "%c%s%c", letter, value, '\0');
}

// The path or the name comes first, and the text of a source second. The compiler passes over M.
wz_status library_options(const wz_library_desc *desc, bytes *options)
{
    TRY(check_desc(desc));
    FILE *out = open_memstream(&options->data, &options->size);
    if (!out)
        return out_of_memory();
    bool is_relative = desc->path && desc->path[0] != '/';
    put_option(out, desc->path ? 'P' : 'S',
               desc->path                  ? desc->path
               : desc->name && *desc->name ? desc->name
                                           : "source.metal");
    if (desc->source)
        put_option(out, 'T', desc->source);
    if (desc->math)
        put_option(out, 'M', desc->math == WZ_MATH_FAST ? "fast" : "relaxed");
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
    bool is_whole = !ferror(out);
    if (!fclose(out) && is_whole && is_placed)
        return WZ_OK;
    free(options->data);
    return is_placed
               ? out_of_memory()
               : fail(WZ_ERROR_NOT_FOUND, "a path is relative, but the current folder is gone");
}

static const char *find_option(bytes options, char letter)
{
    for (const char *at = options.data; at < options.data + options.size; at += strlen(at) + 1)
        if (*at == letter)
            return at + 1;
    return NULL;
}

static json_t *new_request(const wz_library *library, const char *name, const char *kernel)
{
    return json_pack("{s:s, s:b, s:s*}", "request", name, "relaxed_math",
                     library->math != WZ_MATH_SAFE, "kernel", kernel);
}

wz_status library_open(wz_library *library, bytes options)
{
    wz_status status = WZ_OK;
    pthread_mutex_lock(&library->opening);
    if (!library->opened.head)
        status = compiler_request((message){.head = new_request(library, "open", NULL),
                                            .parts = {options, library->source}},
                                  &library->opened);
    pthread_mutex_unlock(&library->opening);
    if (status || library->index)
        return status;
    library->source = library->opened.parts[SOURCE_PART];
    return library_set_index(library, json_object_get(library->opened.head, "index"));
}

static wz_status check_source(const char *path, bytes contents)
{
    const char *extension = strrchr(path, '.');
    if (extension && strcmp(extension, ".cl") == 0)
        return fail(WZ_ERROR_INVALID, "%s is OpenCL C, and only Metal is supported", path);
    if (extension && strcmp(extension, ".wzlib") == 0)
        return fail(WZ_ERROR_INVALID, "%s is not a .wzlib; make one with `wootz build`", path);
    if (strncmp(path, "/dev/fd/", 8) == 0 || strncmp(path, "/proc/self/", 11) == 0 ||
        strcmp(path, "/dev/stdin") == 0)
        return fail(WZ_ERROR_INVALID,
                    "%s would be another file in the compiler's process; give the file's own path, "
                    "or its text as source",
                    path);
    if (strncmp(contents.data, "MTLB", 4) == 0)
        return fail(WZ_ERROR_INVALID,
                    "%s is a .metallib, which holds code for Apple's GPUs; make a .wzlib from its "
                    "source with `wootz build`",
                    path);
    if (strlen(contents.data) != contents.size)
        return fail(
            WZ_ERROR_INVALID,
            "%s has zero bytes, so it is not source in UTF-8; if it is UTF-16, save it as UTF-8",
            path);
    return WZ_OK;
}

static wz_status open_path(wz_library *library, bytes options)
{
    const char *path = library->name,
               *directory = path[0] == '/' ? NULL : find_option(options, 'C');
    char whole[2 * PATH_MAX];
    bytes contents;
    snprintf(whole, sizeof whole, "%s%s%s", directory ? directory : "", directory ? "/" : "", path);
    if (!bytes_read_file(whole, &contents))
        return fail(WZ_ERROR_NOT_FOUND, "cannot read %s: %s", path,
                    errno == ESPIPE ? "it is not a regular file" : strerror(errno));
    bool is_built = is_wzlib(contents),
         has_options = find_option(options, 'D') || find_option(options, 'M');
    if (is_built && !has_options)
        return library_load(library, contents);
    wz_status status =
        is_built ? fail(WZ_ERROR_INVALID,
                        "%s is already built, so defines and the maths mode cannot change it", path)
                 : check_source(path, contents);
    free(contents.data);
    return status ? status : library_open(library, options);
}

wz_status library_from_options(wz_device *device, bytes options, wz_library **library)
{
    wz_library *made;
    const char *math = find_option(options, 'M');
    TRY(library_new(device, options.data + 1, &made));
    made->math = !math ? WZ_MATH_SAFE : *math == 'f' ? WZ_MATH_FAST : WZ_MATH_RELAXED;
    return library_finish(made, (*options.data == 'P' ? open_path : library_open)(made, options),
                          library);
}

wz_status wz_library_create(wz_device *device, const wz_library_desc *desc, wz_library **library)
{
    REQUIRE(device);
    REQUIRE(desc);
    REQUIRE(library);
    TRY(device_check(device));
    bytes options;
    TRY(library_options(desc, &options));
    wz_status status = library_from_options(device, options, library);
    free(options.data);
    return status;
}

// With the entry's lock held.
static wz_status set_info(wz_library *library, entry *e, const json_t *described)
{
    if (e->info || !json_object_get(described, "parameters"))
        return WZ_OK;
    size_t limit = json_size(described, "max_threads");
    e->max_threads = limit && limit < MAX_GROUP_THREADS ? (uint32_t)limit : MAX_GROUP_THREADS;
    return (e->info = reflect_kernel(library, described)) ? WZ_OK : out_of_memory();
}

static wz_status extract_locked(wz_library *library, entry *e, entry_stage stage)
{
    if (!e->described && stored_kernel(library, e->name))
        e->described = stored_kernel(library, e->name);
    if (!e->extracted.head &&
        (stage == HAS_BITCODE || (!e->described && (stage == HAS_DESCRIPTION || !e->info)))) {
        if (e->is_plain)
            TRY(library_open(library, (bytes){0}));
        message request = {.head = new_request(library, "extract", e->name)};
        request.parts[e->is_plain] =
            e->is_plain ? library->opened.parts[PLAIN_KERNELS_PART] : library->source;
        TRY(compiler_request(request, &e->extracted));
    }
    if (!e->described && e->extracted.head)
        e->described = e->extracted.head;
    return set_info(library, e, e->described);
}

wz_status library_extract(wz_library *library, entry *e, entry_stage stage)
{
    TRY(check_process());
    pthread_mutex_lock(&e->building);
    wz_status status = extract_locked(library, e, stage);
    pthread_mutex_unlock(&e->building);
    return status;
}

wz_status wz_library_kernel(wz_library *library, const char *name, const wz_kernel_info **info)
{
    REQUIRE(library);
    REQUIRE(name);
    REQUIRE(info);
    entry *kernel;
    TRY(library_find(library, &library->kernels, name, &kernel));
    TRY(library_extract(library, kernel, HAS_INFO));
    *info = kernel->info;
    return WZ_OK;
}

wz_status wz_library_reflect(wz_library *library)
{
    REQUIRE(library);
    TRY(check_process());
    message reply = {0};
    wz_status status = WZ_OK;
    for (size_t i = 0; !status && i < library->kernels.count; i++) {
        entry *kernel = &library->kernels.all[i];
        if (stored_kernel(library, kernel->name))
            continue;
        if (!reply.head)
            TRY(compiler_request((message){.head = new_request(library, "reflect", NULL),
                                           .parts = {library->source}},
                                 &reply));
        pthread_mutex_lock(&kernel->building);
        status = set_info(library, kernel, json_object_get(reply.head, kernel->name));
        pthread_mutex_unlock(&kernel->building);
    }
    message_free(&reply);
    return status;
}
