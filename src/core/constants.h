// The values of a library's function constants, in one form however they were given.
#pragma once

#include "core/library.h"

#include <wootz/pipeline.h>

typedef struct constant_value {
    bool is_set;
    unsigned char bytes[4 * sizeof(uint64_t)];
} constant_value;

// Fills a zeroed array, with a value for each of the library's constants. Those that the entry does
// not need stay unset, so that they make no difference to it.
wz_status resolve_constants(const wz_library *library, const entry *e, const wz_constant *constants,
                            size_t count, constant_value *values);

// For the compiler: from each symbol that the entry needs to its bytes, or to its name if it is
// unset.
json_t *constants_to_json(const wz_library *library, const entry *e, const constant_value *values);
