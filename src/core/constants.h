// The values of a library's function constants, in one form however they were given.
#pragma once

#include "core/library.h"

#include <wootz/pipeline.h>

typedef struct constant_value {
    bool is_set;
    unsigned char bytes[4 * sizeof(uint64_t)];
} constant_value;

// Fills a zeroed array, with an entry for each of the library's constants.
wz_status resolve_constants(const wz_library *library, const wz_pipeline_desc *desc,
                            constant_value *values);

// For the compiler: from each symbol to its bytes, or to its name if it is unset.
json_t *constants_to_json(const wz_library *library, const constant_value *values);
