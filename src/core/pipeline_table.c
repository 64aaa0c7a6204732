// A library's pipelines. Each is stored under its kernel and the values of the function constants.
// Working those out takes time, so each way in which one was asked for is stored too, as an alias.
#include "core/parallel.h"
#include "core/pipeline.h"

#include <wootz/build.h>

enum { LONGEST_ALIAS = 1024, MOST_ALIASES = 16 /* of one pipeline */ };

typedef struct pipeline_alias {
    wz_pipeline *pipeline;
    UT_hash_handle hh;
    char key[];
} pipeline_alias;

typedef struct alias_key {
    size_t size; // past LONGEST_ALIAS if it did not fit
    char bytes[LONGEST_ALIAS];
} alias_key;

static inline void append(alias_key *key, const void *bytes, size_t size)
{
    if (key->size + size <= LONGEST_ALIAS)
        memcpy(key->bytes + key->size, bytes, size);
    key->size += size;
}

static void make_alias_key(const char *name, const wz_pipeline_desc *desc, alias_key *key)
{
    key->size = 0;
    append(key, name, strlen(name) + 1);
    if (desc->name) {
        append(key, "s", 1);
        append(key, desc->name, strlen(desc->name) + 1);
    }
    for (size_t i = 0; i < desc->linked_function_count; i++) {
        append(key, "f", 1);
        append(key, &desc->linked_functions[i]->identity, sizeof(cache_key));
    }
    for (size_t i = 0; i < desc->constant_count; i++) {
        const wz_constant *c = &desc->constants[i];
        append(key, c->name ? "n" : "i", 1);
        if (c->name)
            append(key, c->name, strlen(c->name) + 1);
        else
            append(key, &c->index, sizeof c->index);
        for (size_t j = 0; j < COUNT_OF(c->value) && c->value[j].type; j++) {
            append(key, &c->value[j].type, sizeof c->value[j].type);
            append(key, &c->value[j].as, sizeof c->value[j].as);
        }
        append(key, &(wz_scalar){WZ_NO_SCALAR}, sizeof(wz_scalar));
    }
}

static wz_pipeline *find_alias(wz_library *library, const alias_key *key)
{
    pipeline_alias *alias = NULL;
    pthread_mutex_lock(&library->lock);
    if (key->size <= LONGEST_ALIAS)
        HASH_FIND(hh, library->aliases, key->bytes, key->size, alias);
    pthread_mutex_unlock(&library->lock);
    return alias ? alias->pipeline : NULL;
}

// Without one, the next lookup is only slower. Threads that race may add twins, which is harmless.
static void add_alias(wz_library *library, const alias_key *key, wz_pipeline *pipeline)
{
    pipeline_alias *alias = key->size <= LONGEST_ALIAS && pipeline->alias_count++ < MOST_ALIASES
                                ? library_allocate(library, sizeof *alias + key->size)
                                : NULL;
    if (!alias)
        return;
    alias->pipeline = pipeline;
    memcpy(alias->key, key->bytes, key->size);
    pthread_mutex_lock(&library->lock);
    HASH_ADD(hh, library->aliases, key, key->size, alias);
    pthread_mutex_unlock(&library->lock);
}

// Returns the library's pipeline that equals the candidate, which is the candidate if it is new.
static wz_pipeline *intern(wz_library *library, wz_pipeline *candidate)
{
    size_t key_size = offsetof(wz_pipeline, values) - offsetof(wz_pipeline, extras) +
                      library->constant_count * sizeof(constant_value);
    wz_pipeline *found;
    pthread_mutex_lock(&library->lock);
    HASH_FIND(hh, library->pipelines, &candidate->extras, key_size, found);
    if (!found) {
        HASH_ADD(hh, library->pipelines, extras, key_size, candidate);
        found = candidate->hh.tbl ? candidate : NULL;
    }
    pthread_mutex_unlock(&library->lock);
    return found;
}

static wz_status describe(wz_pipeline *candidate, const wz_pipeline_desc *desc)
{
    wz_library *library = candidate->library;
    TRY(resolve_constants(library, candidate->kernel, desc->constants, desc->constant_count,
                          candidate->values));
    candidate->name = candidate->kernel->name;
    if (desc->name && !(candidate->name = candidate->own_name = strdup(desc->name)))
        return out_of_memory();
    candidate->extras = cache_key_of(&(bytes){(char *)candidate->name, strlen(candidate->name)}, 1);
    TRY(check_linked(desc->linked_functions, desc->linked_function_count, &candidate->extras));
    return desc->linked_function_count
               ? linkage_create(desc->linked_functions, desc->linked_function_count,
                                &candidate->linked)
               : WZ_OK;
}

static inline wz_status check_request(const char *kernel, const wz_pipeline_desc **given)
{
    static const wz_pipeline_desc plain = {0};
    const wz_pipeline_desc *desc = *given = *given ? *given : &plain;
    TRY(check_process());
    TRY(check_reserved(desc->reserved, sizeof desc->reserved, "wz_pipeline_desc"));
    bool is_whole = kernel && (!desc->constant_count || desc->constants);
    for (size_t i = 0; is_whole && i < desc->linked_function_count; i++)
        is_whole = desc->linked_functions && desc->linked_functions[i];
    return is_whole ? WZ_OK
                    : fail(WZ_ERROR_INVALID,
                           "a pipeline's kernel name, constants or linked functions are NULL");
}

wz_status pipeline_find(wz_library *library, const char *kernel, const wz_pipeline_desc *desc,
                        wz_pipeline **result)
{
    entry *e;
    TRY(check_request(kernel, &desc));
    TRY(library_find(library, &library->kernels, kernel, &e));
    TRY(library_extract(library, e, HAS_DESCRIPTION));
    wz_pipeline *candidate =
        calloc(1, sizeof *candidate + library->constant_count * sizeof(constant_value));
    if (!candidate)
        return out_of_memory();
    candidate->library = library;
    candidate->kernel = e;
    pthread_mutex_init(&candidate->building, NULL);
    wz_status status = describe(candidate, desc);
    *result = status ? NULL : intern(library, candidate);
    if (*result != candidate) {
        linkage_free(&candidate->linked);
        free(candidate->own_name);
        free(candidate);
    }
    return status ? status : *result ? WZ_OK : out_of_memory();
}

wz_status wz_library_pipeline(wz_library *library, const char *kernel, const wz_pipeline_desc *desc,
                              wz_pipeline **pipeline)
{
    REQUIRE(library);
    REQUIRE(pipeline);
    TRY(check_request(kernel, &desc));
    alias_key key;
    make_alias_key(kernel, desc, &key);
    wz_pipeline *found = find_alias(library, &key);
    if (found) {
        atomic_fetch_add_explicit(&cache_counters.memory_hits, 1, memory_order_relaxed);
    } else {
        TRY(pipeline_find(library, kernel, desc, &found));
        TRY(pipeline_program(found, 0, &(void *){NULL}));
        add_alias(library, &key, found);
    }
    *pipeline = found;
    return WZ_OK;
}

typedef struct preparation {
    wz_library *library;
    const wz_pipeline_request *requests;
} preparation;

static wz_status prepare_one(void *context, size_t index)
{
    const preparation *p = context;
    return wz_library_pipeline(p->library, p->requests[index].kernel, p->requests[index].desc,
                               &(wz_pipeline *){NULL});
}

wz_status wz_library_prepare(wz_library *library, const wz_pipeline_request *requests, size_t count)
{
    REQUIRE(library);
    if (count)
        REQUIRE(requests);
    return run_in_parallel(prepare_one, &(preparation){library, requests}, count);
}

void destroy_pipelines(wz_library *library)
{
    wz_pipeline *pipeline = library->pipelines;
    HASH_CLEAR(hh, library->aliases);
    HASH_CLEAR(hh, library->pipelines);
    for (wz_pipeline *next; pipeline; pipeline = next) {
        next = pipeline->hh.next;
        for (size_t i = 0; i < MOST_VARIANTS && pipeline->variants[i].program; i++)
            library->device->backend->unload(library->device->native,
                                             pipeline->variants[i].program);
        linkage_free(&pipeline->linked);
        free(pipeline->own_name);
        free(pipeline);
    }
}
