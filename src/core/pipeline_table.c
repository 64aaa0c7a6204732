// A library's pipelines. Each is stored under its kernel and the values of the function constants.
// Working those out takes time, so each way in which one was asked for is stored too, as an alias.
#include "core/cache.h"
#include "core/pipeline.h"

enum { LONGEST_ALIAS = 1024 };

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
    pipeline_alias *alias =
        key->size <= LONGEST_ALIAS ? library_allocate(library, sizeof *alias + key->size) : NULL;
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
    size_t key_size = sizeof(kernel *) + library->constant_count * sizeof(constant_value);
    wz_pipeline *found;
    pthread_mutex_lock(&library->lock);
    HASH_FIND(hh, library->pipelines, &candidate->key_kernel, key_size, found);
    if (!found) {
        HASH_ADD(hh, library->pipelines, key_kernel, key_size, candidate);
        found = candidate->hh.tbl ? candidate : NULL;
    }
    pthread_mutex_unlock(&library->lock);
    return found;
}

static wz_status find_or_add(wz_library *library, const char *name, const wz_pipeline_desc *desc,
                             wz_pipeline **result)
{
    kernel *k;
    TRY(library_find_kernel(library, name, &k));
    wz_pipeline *candidate =
        calloc(1, sizeof *candidate + library->constant_count * sizeof(constant_value));
    if (!candidate)
        return out_of_memory();
    candidate->library = library;
    candidate->key_kernel = candidate->kernel = k;
    pthread_mutex_init(&candidate->building, NULL);
    wz_status status = resolve_constants(library, desc, candidate->values);
    *result = status ? NULL : intern(library, candidate);
    if (*result != candidate)
        free(candidate);
    return status ? status : *result ? WZ_OK : out_of_memory();
}

wz_status wz_library_pipeline(wz_library *library, const char *kernel, const wz_pipeline_desc *desc,
                              wz_pipeline **pipeline)
{
    static const wz_pipeline_desc no_constants = {0};
    REQUIRE(library);
    REQUIRE(kernel);
    REQUIRE(pipeline);
    TRY(check_process());
    desc = desc ? desc : &no_constants;
    TRY(check_reserved(desc->reserved, sizeof desc->reserved, "wz_pipeline_desc"));
    if (desc->constant_count)
        REQUIRE(desc->constants);

    alias_key key;
    make_alias_key(kernel, desc, &key);
    wz_pipeline *found = find_alias(library, &key);
    if (found) {
        atomic_fetch_add_explicit(&cache_counters.memory_hits, 1, memory_order_relaxed);
    } else {
        TRY(find_or_add(library, kernel, desc, &found));
        TRY(pipeline_program(found, 0, &(void *){NULL}));
        add_alias(library, &key, found);
    }
    *pipeline = found;
    return WZ_OK;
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
        free(pipeline);
    }
}
