// Fields of JSON objects. One that is missing gives zero, false or NULL.
#pragma once

#include <jansson.h>
#include <stdbool.h>

static inline size_t json_size(const json_t *object, const char *key)
{
    return (size_t)json_integer_value(json_object_get(object, key));
}

static inline bool json_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static inline const char *json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}
