// Visible functions: specialising, linking, stitching, and tables of them.
#include "core/function.h"

#include "core/compiler.h"
#include "core/pipeline.h"

#include <wootz/buffer.h>

// What a function pointer holds. Numbers without the top bit are of a kernel's own functions.
static uint32_t number_of(const wz_function *function)
{
    return (uint32_t)function->identity.low64 | 1u << 31;
}

static wz_function *find_or_keep(wz_library *library, cache_key key, wz_function *made)
{
    wz_function *found;
    pthread_mutex_lock(&library->lock);
    HASH_FIND(hh, library->specialised, &key, sizeof key, found);
    if (!found && made) {
        HASH_ADD(hh, library->specialised, key, sizeof key, made);
        found = made->hh.tbl ? made : NULL;
    }
    pthread_mutex_unlock(&library->lock);
    return found;
}

static wz_status specialise(wz_library *library, entry *e, const char *name,
                            const constant_value *values, wz_function **result)
{
    bytes fields[] = {{(char *)e->name, strlen(e->name)},
                      {(char *)name, strlen(name)},
                      {(char *)values, library->constant_count * sizeof *values}};
    cache_key key = cache_key_of(fields, COUNT_OF(fields));
    if ((*result = find_or_keep(library, key, NULL)))
        return WZ_OK;
    wz_function *made = library_allocate(library, sizeof *made);
    if (!made || !(made->name = library_copy_text(library, name)))
        return out_of_memory();
    json_t *head = json_pack("{s:s, s:o}", "request", "specialise", "constants",
                             constants_to_json(library, e, values));
    TRY(compiler_request((message){.head = head, .parts = {e->extracted.parts[0]}},
                         &made->specialised));
    made->key = key;
    made->identity = cache_key_of((bytes[]){fields[1], made->specialised.parts[0]}, 2);
    if ((*result = find_or_keep(library, key, made)) != made)
        message_free(&made->specialised);
    return *result ? WZ_OK : out_of_memory();
}

wz_status wz_library_function(wz_library *library, const char *name, const wz_function_desc *desc,
                              wz_function **function)
{
    static const wz_function_desc plain = {0};
    REQUIRE(library);
    REQUIRE(name);
    REQUIRE(function);
    desc = desc ? desc : &plain;
    TRY(check_reserved(desc->reserved, sizeof desc->reserved, "wz_function_desc"));
    entry *e;
    TRY(library_find(library, &library->functions, name, &e));
    TRY(library_extract(library, e, HAS_BITCODE));
    constant_value *values = calloc(library->constant_count + 1, sizeof *values);
    wz_function *found;
    wz_status status =
        values ? resolve_constants(library, e, desc->constants, desc->constant_count, values)
               : out_of_memory();
    status =
        status ? status : specialise(library, e, desc->name ? desc->name : name, values, &found);
    free(values);
    if (!status)
        *function = found;
    return status;
}

void destroy_functions(wz_library *library)
{
    for (wz_function *function = library->specialised; function; function = function->hh.next)
        message_free(&function->specialised);
    HASH_CLEAR(hh, library->specialised);
}

wz_status check_linked(wz_function *const *functions, size_t count, cache_key *key)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++)
            if (strcmp(functions[i]->name, functions[j]->name) == 0 ||
                number_of(functions[i]) == number_of(functions[j]))
                return fail(WZ_ERROR_INVALID,
                            "the linked functions \"%s\" and \"%s\" cannot be told apart; give one "
                            "another name in its wz_function_desc",
                            functions[j]->name, functions[i]->name);
        *key = cache_key_of(
            (bytes[]){{(char *)key, sizeof *key}, {(char *)&functions[i]->identity, sizeof *key}},
            2);
    }
    return WZ_OK;
}

wz_status linkage_create(wz_function *const *functions, size_t count, linkage *result)
{
    *result = (linkage){.listed = json_array()};
    for (size_t i = 0; i < count; i++)
        result->code.size += functions[i]->specialised.parts[0].size;
    char *end = result->code.data = malloc(result->code.size + 1);
    for (size_t i = 0; end && i < count; i++) {
        bytes code = functions[i]->specialised.parts[0];
        json_t *listed =
            json_pack("{s:s, s:I, s:I}", "name", functions[i]->name, "number",
                      (json_int_t)number_of(functions[i]), "size", (json_int_t)code.size);
        end = json_array_append_new(result->listed, listed) ? NULL
                                                            : mempcpy(end, code.data, code.size);
    }
    if (end && result->listed)
        return WZ_OK;
    linkage_free(result);
    return fail(WZ_ERROR_MEMORY, "the host is out of memory, or a function's name is not UTF-8");
}

void linkage_free(linkage *l)
{
    json_decref(l->listed);
    free(l->code.data);
    *l = (linkage){0};
}

static bool is_linked(const wz_pipeline *pipeline, const wz_function *function)
{
    for (size_t i = 0; i < json_array_size(pipeline->linked.listed); i++)
        if (json_size(json_array_get(pipeline->linked.listed, i), "number") == number_of(function))
            return true;
    return false;
}

wz_status wz_function_table_create(wz_pipeline *pipeline, wz_function *const *functions,
                                   size_t count, wz_buffer **table)
{
    REQUIRE(pipeline);
    if (count)
        REQUIRE(functions);
    for (size_t i = 0; i < count; i++)
        if (functions[i] && !is_linked(pipeline, functions[i]))
            return fail(WZ_ERROR_INVALID, "%s: \"%s\" is not among the pipeline's linked functions",
                        pipeline->name, functions[i]->name);
    uint32_t *words = calloc(count + 1, sizeof *words);
    if (!words)
        return out_of_memory();
    words[0] = (uint32_t)count;
    for (size_t i = 0; i < count; i++)
        words[1 + i] = functions[i] ? number_of(functions[i]) : 0;
    wz_status status = wz_buffer_create(
        pipeline->library->device,
        &(wz_buffer_desc){.size = (count + 1) * sizeof *words, .data = words}, table);
    free(words);
    return status;
}
