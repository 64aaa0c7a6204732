#include "core/constants.h"

#include <ctype.h>

// A vector's count ends its type's name.
static size_t component_count(const wz_type *type)
{
    char last = type->name[strlen(type->name) - 1];
    return isdigit((unsigned char)last) ? (size_t)(last - '0') : 1;
}

static wz_status set_value(const wz_constant_info *info, const wz_constant *given,
                           constant_value *value)
{
    size_t count = 0, wanted = component_count(info->type);
    while (count < COUNT_OF(given->value) && given->value[count].type)
        count++;
    if (value->is_set)
        return fail(WZ_ERROR_INVALID, "the function constant \"%s\" is given twice", info->name);
    if (count != wanted)
        return fail(WZ_ERROR_INVALID,
                    "the function constant \"%s\" is %s, which takes %zu number%s, not %zu",
                    info->name, info->type->name, wanted, wanted == 1 ? "" : "s", count);
    for (size_t i = 0; i < count; i++)
        if (wz_convert(info->type->scalar, value->bytes + i * wz_scalar_size(info->type->scalar),
                       given->value[i].type, &given->value[i].as, 1))
            return fail(WZ_ERROR_INVALID, "the function constant \"%s\": %s", info->name,
                        wz_last_error());
    value->is_set = true;
    return WZ_OK;
}

static wz_status no_such_constant(const wz_library *library, const wz_constant *given)
{
    if (!given->name)
        return fail(WZ_ERROR_NOT_FOUND, "%s has no function constant with index %u", library->name,
                    given->index);
    suggestion s = {.wanted = given->name};
    for (size_t i = 0; i < library->constant_count; i++)
        consider_name(&s, library->constants[i].name);
    if (!s.nearest)
        return fail(WZ_ERROR_NOT_FOUND, "%s has no function constant \"%s\", nor any other",
                    library->name, given->name);
    return fail(WZ_ERROR_NOT_FOUND, "%s has no function constant \"%s\"; did you mean \"%s\"?",
                library->name, given->name, s.nearest);
}

// NULL if the entry does not need the constant.
static const char *needed_symbol(const wz_library *library, const entry *e, size_t index)
{
    const char *symbol =
        json_text(json_array_get(json_object_get(library->index, "constants"), index), "symbol");
    return json_flag(json_object_get(e->described, "needs"), symbol) ? symbol : NULL;
}

wz_status resolve_constants(const wz_library *library, const entry *e, const wz_constant *constants,
                            size_t count, constant_value *values)
{
    for (size_t i = 0; i < count; i++) {
        REQUIRE(constants);
        const wz_constant *given = &constants[i];
        bool found = false;
        for (size_t j = 0; j < library->constant_count; j++) {
            const wz_constant_info *info = &library->constants[j];
            if (given->name ? strcmp(given->name, info->name) == 0 : given->index == info->index) {
                TRY(set_value(info, given, &values[j]));
                found = true;
            }
        }
        if (!found)
            return no_such_constant(library, given);
    }
    for (size_t i = 0; i < library->constant_count; i++)
        if (values[i].is_set && !needed_symbol(library, e, i))
            values[i] = (constant_value){0};
    return WZ_OK;
}

json_t *constants_to_json(const wz_library *library, const entry *e, const constant_value *values)
{
    json_t *all = json_object();
    bool failed = false;
    for (size_t i = 0; i < library->constant_count; i++) {
        if (!needed_symbol(library, e, i))
            continue;
        json_t *value = values[i].is_set ? json_array() : json_string(library->constants[i].name);
        for (size_t j = 0; values[i].is_set && j < library->constants[i].type->size; j++)
            failed |= json_array_append_new(value, json_integer(values[i].bytes[j])) != 0;
        failed |= json_object_set_new(all, needed_symbol(library, e, i), value) != 0;
    }
    if (failed)
        json_decref(all);
    return failed ? NULL : all;
}
