// Runs clang's preprocessor over a source, and works out which files the result depends on.
#include "compiler/frontend/preprocess.h"

#include "base/dependency.h"
#include "compiler/frontend/clang.h"
#include "compiler/frontend/tokens.h"

#include <jansson.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// Folders that exist only for clang: the user's in-memory files, and the standard headers.
#define MEMORY_FOLDER "/<memory>/"
#define STANDARD_FOLDER "/<metal>/"

// Their contents are precompiled, so the preprocessor finds them empty.
static const char *const standard_headers[] = {
    "metal_array",       "metal_atomic",
    "metal_common",      "metal_compute",
    "metal_config",      "metal_geometric",
    "metal_graphics",    "metal_integer",
    "metal_limits",      "metal_math",
    "metal_matrix",      "metal_numeric",
    "metal_pack",        "metal_packed_vector",
    "metal_quadgroup",   "metal_relational",
    "metal_simdgroup",   "metal_simdgroup_matrix",
    "metal_stdlib",      "metal_texture",
    "metal_type_traits", "metal_types",
    "metal_utility",     "metal_assert",
    "metal_uniform",     "metal_visible_function_table",
    "stdbool.h",         "stddef.h",
    "stdint.h",
};

typedef struct scan {
    const char *directory;
    list folders, recorded;
    writer *dependencies;
    struct timespec started;
    bool cacheable;
} scan;

static void add_virtual_file(json_t *files, const char *folder, const char *name, const char *path)
{
    json_t *file = json_pack("{s:s, s:s, s:s}", "type", "file", "name",
                             format("%s%s", folder, name), "external-contents", path);
    if (json_array_append_new(files, file))
        fail("the name \"%s\" is not UTF-8", name);
}

static const char *overlay_file(list *descriptors, json_t *files)
{
    json_t *overlay =
        json_pack("{s:i, s:b, s:o}", "version", 0, "use-external-names", false, "roots", files);
    char *text = json_dumps(overlay, 0);
    if (!text)
        fail("the compiler ran out of memory");
    const char *path = memory_file(descriptors, (bytes){text, strlen(text)});
    free(text);
    json_decref(overlay);
    return path;
}

// Returns whether the file exists.
static bool depend_on(scan *s, const char *path)
{
    if (starts_with(path, MEMORY_FOLDER) || starts_with(path, STANDARD_FOLDER))
        return false;
    path = path[0] == '/' ? path : format("%s/%s", s->directory, path);
    struct stat status;
    bool exists = stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
    FOR_LIST (const char *, recorded, s->recorded)
        if (equal(recorded, path))
            return exists;
    list_add(&s->recorded, path);

    bytes contents = {0};
    bool readable = bytes_read_file(path, &contents);
    dependency_record(s->dependencies->file, path, readable ? &contents : NULL);
    // What changed while clang ran may not be what it read, and __has_include leaves no trace.
    if (readable &&
        (stat(path, &status) || memmem(contents.data, contents.size, "__has_include", 13) ||
         status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec >
             s->started.tv_sec * 1000000000 + s->started.tv_nsec))
        s->cacheable = false;
    free(contents.data);
    return exists;
}

// Depends on each place where `#include "name"` or `#include <name>` looked.
static void depend_on_search(scan *s, const char *includer, const char *directive)
{
    const char *open = strpbrk(directive, "\"<");
    const char *name = copy_text(open + 1, strcspn(open + 1, *open == '"' ? "\"\n" : ">\n"));
    const char *slash = strrchr(includer, '/');
    int length = slash ? (int)(slash - includer) + 1 : 0;
    if (*open == '"' && depend_on(s, format("%.*s%s", length, includer, name)))
        return;
    FOR_LIST (const char *, folder, s->folders)
        if (depend_on(s, format("%s/%s", folder, name)))
            return;
}

static bytes without_memory_folder(bytes text)
{
    writer *out = writer_open();
    const char *at = text.data;
    for (const char *found; (found = strstr(at, MEMORY_FOLDER)); at = found + strlen(MEMORY_FOLDER))
        fwrite(at, 1, (size_t)(found - at), out->file);
    fputs(at, out->file);
    return writer_close(out);
}

// Gathers the dependencies, and drops the #include lines that were printed to show them.
static bytes scan_output(scan *s, bytes output)
{
    writer *text = writer_open();
    const char *file = "";
    for (const char *line = output.data; *line;) {
        size_t length = strcspn(line, "\n");
        unsigned number;
        if (starts_with(line, "#include") || starts_with(line, "#import")) {
            depend_on_search(s, file, line);
        } else {
            if (parse_line_marker(line, &file, &number) && memmem(line, length, "\" 1", 3) &&
                *file != '<')
                depend_on(s, file);
            fwrite(line, 1, length, text->file);
        }
        fputc('\n', text->file);
        line += length + (line[length] != '\0');
    }
    return without_memory_folder(writer_close(text));
}

preprocessed preprocess(bytes options)
{
    scan s = {.directory = "/", .dependencies = writer_open(), .cacheable = true};
    json_t *files = json_array();
    const char *main_file = NULL, *name = NULL;
    list arguments = {0}, descriptors = {0};
    // Microsoft's extensions are on for one effect: macros inside #pragma unroll are expanded.
    const char *predefined = STANDARD_FOLDER "predefined.h";
    ADD_ARGUMENTS(&arguments, "-E", "-dI", "-fms-extensions", "-x", "c++", "-I", MEMORY_FOLDER,
                  "-include", predefined, "-isystem", STANDARD_FOLDER);

    for (char *at = options.data; at < options.data + options.size; at += strlen(at) + 1) {
        char *value = at + 1;
        if (*at == 'C')
            s.directory = value;
        if (*at == 'D' || *at == 'I')
            ADD_ARGUMENTS(&arguments, *at == 'D' ? "-D" : "-I", value);
        if (*at == 'I')
            list_add(&s.folders, value);
        if (*at == 'P')
            main_file = format("%s%s", strchr("-@", *value) ? "./" : "", value);
        if (*at == 'S' || *at == 'H')
            name = value;
        if (*at == 'S')
            main_file = format(MEMORY_FOLDER "%s", value);
        if (*at == 'T')
            add_virtual_file(files, MEMORY_FOLDER, name,
                             memory_file(&descriptors, (bytes){value, strlen(value)}));
    }
    if (!main_file || chdir(s.directory))
        fail("cannot enter %s: %m", s.directory);
    const char *empty = memory_file(&descriptors, (bytes){0});
    for (size_t i = 0; i < COUNT_OF(standard_headers); i++)
        add_virtual_file(files, STANDARD_FOLDER, standard_headers[i], empty);
    add_virtual_file(files, STANDARD_FOLDER, "predefined.h", resource_path("predefined.h"));
    static const char shared_types[] = "using namespace __wz_shared_types;";
    add_virtual_file(
        files, STANDARD_FOLDER, "simd/simd.h",
        memory_file(&descriptors, (bytes){(char *)shared_types, strlen(shared_types)}));
    ADD_ARGUMENTS(&arguments, "-ivfsoverlay", overlay_file(&descriptors, files), main_file);

    clock_gettime(CLOCK_REALTIME, &s.started);
    clang_result result = finish_clang(start_clang(&arguments), (bytes){0});
    FOR_LIST (const int *, descriptor, descriptors)
        close(*descriptor);
    if (!result.succeeded)
        fail("%s", without_memory_folder(result.diagnostics).data);
    depend_on(&s, main_file);
    bytes text = scan_output(&s, result.output);
    bool probes = memmem(options.data, options.size, "__has_include", 13);
    return (preprocessed){text, writer_close(s.dependencies), s.cacheable && !probes};
}
