// Libraries by name: registered, found on the search path, or bundled.
#include "core/compiler.h"
#include "core/library.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>
#include <wootz/registry.h>

#define BUNDLED_PREFIX "wootz/"

// The key is the name and then each value, with a zero byte after each. A registration has none.
typedef struct named_library {
    UT_hash_handle hh;
    pthread_mutex_t building; // guards the next two
    bytes options;            // if it was registered
    wz_library *library;
    char key[];
} named_library;

static wz_status find_or_add(wz_device *device, const char *name, const char *const *values,
                             named_library **result)
{
    size_t size = strlen(name) + 1;
    for (size_t i = 0; values && values[i]; i++)
        size += strlen(values[i]) + 1;
    named_library *added = calloc(1, sizeof *added + size);
    if (!added)
        return out_of_memory();
    char *end = stpcpy(added->key, name);
    for (size_t i = 0; values && values[i]; i++)
        end = stpcpy(end + 1, values[i]);
    pthread_mutex_init(&added->building, NULL);

    pthread_mutex_lock(&device->names_lock);
    HASH_FIND(hh, device->named_libraries, added->key, size, *result);
    if (!*result) {
        HASH_ADD(hh, device->named_libraries, key, size, added);
        *result = added->hh.tbl ? added : NULL;
    }
    pthread_mutex_unlock(&device->names_lock);
    if (*result != added)
        free(added);
    return *result ? WZ_OK : out_of_memory();
}

static bool is_bundled(const char *name)
{
    return strncmp(name, BUNDLED_PREFIX, strlen(BUNDLED_PREFIX)) == 0;
}

wz_status wz_device_register_library(wz_device *device, const char *name,
                                     const wz_library_desc *desc)
{
    REQUIRE(device);
    REQUIRE(name);
    REQUIRE(desc);
    TRY(device_check(device));
    if (is_bundled(name))
        return fail(WZ_ERROR_INVALID,
                    "cannot register \"%s\": names that start with " BUNDLED_PREFIX
                    " are Wootz's own",
                    name);
    wz_library_desc named = *desc;
    named.name = desc->name ? desc->name : name;
    named_library *entry;
    bytes options;
    TRY(find_or_add(device, name, NULL, &entry));
    TRY(library_options(&named, &options));
    pthread_mutex_lock(&entry->building);
    bool is_new = !entry->options.data && !entry->library;
    bool is_same = entry->options.data && entry->options.size == options.size &&
                   memcmp(entry->options.data, options.data, options.size) == 0;
    if (is_new)
        entry->options = options;
    else
        free(options.data);
    pthread_mutex_unlock(&entry->building);
    return is_new || is_same ? WZ_OK
                             : fail(WZ_ERROR_INVALID, "%s already has another library named \"%s\"",
                                    device->name, name);
}

// The values are copied as they are, and never searched for braces themselves.
static wz_status substitute(const char *name, const char *text, const char *const *values,
                            FILE *out)
{
    size_t count = 0, next = 0;
    while (values[count])
        count++;
    for (unsigned line = 1; *text; line += *text++ == '\n') {
        size_t digits = *text == '{' ? strspn(text + 1, "0123456789") : 0;
        if (*text != '{' && *text != '}') {
            fputc(*text, out);
        } else if (text[1] == *text) {
            fputc(*text++, out);
        } else if (*text == '{' && text[digits + 1] == '}') {
            size_t index = digits ? strtoul(text + 1, NULL, 10) : next++;
            if (index >= count)
                return fail(WZ_ERROR_INVALID,
                            "%s:%u: the template needs value %zu, but only %zu were given", name,
                            line, index, count);
            fputs(values[index], out);
            text += digits + 1;
        } else {
            return fail(WZ_ERROR_INVALID,
                        "%s:%u: in a template, a brace of the source is written twice", name, line);
        }
    }
    return WZ_OK;
}

static wz_status instantiate(wz_device *device, const char *name, const char *const *values,
                             wz_library **library)
{
    named_library *registered;
    TRY(find_or_add(device, name, NULL, &registered));
    pthread_mutex_lock(&registered->building);
    bytes options = registered->options, filled = {0};
    pthread_mutex_unlock(&registered->building);
    if (!options.data || *options.data != 'S')
        return fail(WZ_ERROR_NOT_FOUND,
                    "\"%s\" was given values, but no source is registered under that name", name);

    const char *text = options.data + strlen(options.data) + 2, *rest = text + strlen(text);
    FILE *out = open_memstream(&filled.data, &filled.size);
    if (!out)
        return out_of_memory();
    fwrite(options.data, 1, (size_t)(text - options.data), out);
    wz_status status = substitute(options.data + 1, text, values, out);
    fwrite(rest, 1, options.size - (size_t)(rest - options.data), out);
    bool is_whole = !ferror(out);
    if ((fclose(out) || !is_whole) && !status)
        status = out_of_memory();
    status = status ? status : library_from_options(device, filled, library);
    free(filled.data);
    return status;
}

// A .metallib is found only to be refused, with the reason.
static bool find_in_folder(const char *folder, size_t length, const char *name, char path[PATH_MAX])
{
    static const char *const extensions[] = {"wzlib", "metal", "metallib"};
    for (size_t i = 0; length && i < COUNT_OF(extensions); i++)
        if (snprintf(path, PATH_MAX, "%.*s/%s.%s", (int)length, folder, name, extensions[i]) <
                PATH_MAX &&
            access(path, F_OK) == 0)
            return true;
    return false;
}

static wz_status search(const char *name, char path[PATH_MAX])
{
    char folder[PATH_MAX + 32];
    if (is_bundled(name)) {
        snprintf(folder, sizeof folder, "%s/wootz/libraries", own_folder());
        return find_in_folder(folder, strlen(folder), name + strlen(BUNDLED_PREFIX), path)
                   ? WZ_OK
                   : fail(WZ_ERROR_NOT_FOUND,
                          "no library \"%s\" ships with Wootz; those that do are in %s", name,
                          folder);
    }
    for (const char *at = getenv("WOOTZ_LIBRARY_PATH"); at && *at;
         at += strcspn(at, ":") + (strchr(at, ':') != NULL))
        if (find_in_folder(at, strcspn(at, ":"), name, path))
            return WZ_OK;
    size_t length =
        realpath("/proc/self/exe", folder) ? (size_t)(strrchr(folder, '/') - folder) : 0;
    if (find_in_folder(folder, length, name, path) || find_in_folder(".", 1, name, path))
        return WZ_OK;
    return fail(WZ_ERROR_NOT_FOUND,
                "no library \"%s\" is registered, and there is no %s.wzlib or %s.metal in "
                "WOOTZ_LIBRARY_PATH, in %.*s or in the current folder",
                name, name, name, (int)length, folder);
}

static wz_status make_library(wz_device *device, const char *name, const char *const *values,
                              named_library *entry)
{
    if (values && *values)
        return instantiate(device, name, values, &entry->library);
    if (entry->options.data)
        return library_from_options(device, entry->options, &entry->library);
    char path[PATH_MAX];
    TRY(search(name, path));
    return wz_library_create(device, &(wz_library_desc){.path = path}, &entry->library);
}

wz_status wz_device_library(wz_device *device, const char *name, const char *const *values,
                            wz_library **library)
{
    REQUIRE(device);
    REQUIRE(name);
    REQUIRE(library);
    TRY(device_check(device));
    named_library *entry;
    TRY(find_or_add(device, name, values, &entry));
    pthread_mutex_lock(&entry->building);
    wz_status status = entry->library ? WZ_OK : make_library(device, name, values, entry);
    if (!status)
        *library = entry->library;
    pthread_mutex_unlock(&entry->building);
    return status;
}
