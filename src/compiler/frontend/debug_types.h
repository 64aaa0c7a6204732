// Names and types from clang's debug information, which the IR itself no longer has.
#pragma once

#include "compiler/ir/ir.h"

#define FUNCTION_TABLE "visible_function_table"

// With its namespaces, as in `blas::axpy`.
const char *function_name(const unit *u, LLVMValueRef function);
const char *variable_name(const unit *u, LLVMValueRef global);
const char *parameter_name(const unit *u, LLVMValueRef function, unsigned index);

// {"name", "size", "alignment"}, "length" for an array, and one of:
//   "scalar"                for numbers, and vectors, matrices, atomics and arrays of them
//   "element"               for other arrays
//   "pointee", "read_only"  for pointers
//   "members"               [{"name", "offset", "type"}], with "id" where [[id(n)]] gives one
json_t *variable_type(const unit *u, LLVMValueRef global);

// The same for what a pointer or a reference points to, or else for the parameter itself.
typedef enum indirection { BY_VALUE, BY_POINTER, BY_REFERENCE } indirection;
json_t *parameter_type(const unit *u, LLVMValueRef function, unsigned index, indirection *how);
