// The position built-ins, such as [[thread_position_in_grid]], in terms of the primitives.
#pragma once

#include "compiler/ir/ir.h"

// 3 or 1; zero if there is no such built-in.
unsigned builtin_axes(const char *name);

// NULL if a parameter of this reflected type can take the built-in.
const char *builtin_type_problem(const char *name, const json_t *type);

// An i32.
LLVMValueRef build_builtin(unit *u, const char *name, unsigned axis);
