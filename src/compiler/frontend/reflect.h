// What a module from clang offers: its kernels, their parameters, and its function constants.
#pragma once

#include "compiler/frontend/annotations.h"

typedef struct kernel {
    const char *name;
    LLVMValueRef function;
    bool is_function;     // [[visible]] or [[stitchable]], and no kernel at all
    unsigned max_threads; // zero unless declared
} kernel;

list find_kernels(const unit *u);

// [{"name", "symbol", "index", "type"}]
json_t *reflect_constants(const unit *u);

// {"name", "max_threads", "parameters": [{"name", "kind", "type", ...}]}. The kind is `device`,
// `constant` or `threadgroup`, with "index", "reference" and "optional"; or `builtin`, with
// "builtin".
json_t *reflect_kernel(const unit *u, const kernel *k);
