// A library's life, and its index of names.
#include "core/library.h"

#include "core/function.h"
#include "core/pipeline.h"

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

char *library_copy_text(wz_library *library, const char *text)
{
    char *copy = library_allocate(library, strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

wz_status library_new(wz_device *device, const char *name, wz_library **result)
{
    wz_library *library = malloc(sizeof *library);
    if (!library)
        return out_of_memory();
    *library = (wz_library){.references = 1,
                            .device = device,
                            .opening = PTHREAD_MUTEX_INITIALIZER,
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    library->name = library_copy_text(library, name);
    return library_finish(library, library->name ? WZ_OK : out_of_memory(), result);
}

wz_status library_finish(wz_library *library, wz_status status, wz_library **result)
{
    if (status)
        wz_library_release(library);
    else
        *result = library;
    return status;
}

// Each is listed as [name, is_plain].
static wz_status read_entries(wz_library *library, const json_t *listed, entries *into)
{
    if (!(into->all = library_allocate(library, json_array_size(listed) * sizeof *into->all)))
        return out_of_memory();
    while (into->count < json_array_size(listed)) {
        const json_t *pair = json_array_get(listed, into->count);
        entry *e = &into->all[into->count++];
        *e = (entry){.name = json_string_value(json_array_get(pair, 0)),
                     .is_plain = json_is_true(json_array_get(pair, 1)),
                     .building = PTHREAD_MUTEX_INITIALIZER};
        HASH_ADD_KEYPTR(hh, into->by_name, e->name, strlen(e->name), e);
        if (!e->hh.tbl)
            return out_of_memory();
    }
    return WZ_OK;
}

wz_status library_set_index(wz_library *library, json_t *index)
{
    library->index = json_incref(index);
    TRY(read_entries(library, json_object_get(index, "kernels"), &library->kernels));
    TRY(read_entries(library, json_object_get(index, "functions"), &library->functions));
    const json_t *constants = json_object_get(index, "constants");
    if (!(library->constants =
              library_allocate(library, json_array_size(constants) * sizeof *library->constants)))
        return out_of_memory();
    while (library->constant_count < json_array_size(constants)) {
        const json_t *described = json_array_get(constants, library->constant_count);
        wz_constant_info *constant = &library->constants[library->constant_count++];
        *constant = (wz_constant_info){json_text(described, "name"),
                                       (uint32_t)json_size(described, "index"),
                                       reflect_type(library, json_object_get(described, "type"))};
        if (!constant->type)
            return out_of_memory();
    }
    return WZ_OK;
}

void wz_library_retain(wz_library *library)
{
    if (library)
        add_reference(&library->references);
}

static void destroy_entries(entries *list)
{
    HASH_CLEAR(hh, list->by_name);
    for (size_t i = 0; i < list->count; i++)
        message_free(&list->all[i].extracted);
}

void wz_library_release(wz_library *library)
{
    if (!library || !drop_reference(&library->references))
        return;
    destroy_pipelines(library);
    destroy_functions(library);
    destroy_entries(&library->kernels);
    destroy_entries(&library->functions);
    for (owned_memory *memory = library->owned, *next; memory; memory = next) {
        next = memory->next;
        free(memory);
    }
    json_decref(library->index);
    message_free(&library->opened);
    message_free(&library->stored);
    free(library);
}

size_t wz_library_kernel_count(const wz_library *library)
{
    return library ? library->kernels.count : 0;
}

const char *wz_library_kernel_name(const wz_library *library, size_t index)
{
    return index < wz_library_kernel_count(library) ? library->kernels.all[index].name : NULL;
}

size_t wz_library_function_count(const wz_library *library)
{
    return library ? library->functions.count : 0;
}

const char *wz_library_function_name(const wz_library *library, size_t index)
{
    return index < wz_library_function_count(library) ? library->functions.all[index].name : NULL;
}

size_t wz_library_constant_count(const wz_library *library)
{
    return library ? library->constant_count : 0;
}

const wz_constant_info *wz_library_constant(const wz_library *library, size_t index)
{
    return index < wz_library_constant_count(library) ? &library->constants[index] : NULL;
}

wz_status library_find(const wz_library *library, const entries *among, const char *name,
                       entry **result)
{
    HASH_FIND_STR(among->by_name, name, *result);
    if (*result)
        return WZ_OK;
    const char *kind = among == &library->kernels ? "kernel" : "[[visible]] function";
    suggestion s = {.wanted = name};
    for (size_t i = 0; i < among->count; i++)
        consider_name(&s, among->all[i].name);
    if (!s.nearest)
        return fail(WZ_ERROR_NOT_FOUND,
                    "%s has no %s \"%s\", nor any other; a template needs an instantiation with "
                    "[[host_name]]",
                    library->name, kind, name);
    return fail(WZ_ERROR_NOT_FOUND, "%s has no %s \"%s\"; did you mean \"%s\"?", library->name,
                kind, name, s.nearest);
}
