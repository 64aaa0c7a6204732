// Calls between functions that were compiled apart, whose struct types agree in layout only.
#pragma once

#include "compiler/ir/ir.h"

// The type that a parameter of a function or an argument of a call is a copy of, or NULL.
LLVMTypeRef copied_type(LLVMValueRef function_or_call, unsigned index);
void mark_as_copy(unit *u, LLVMValueRef function_or_call, unsigned index, LLVMTypeRef type);

// What a parameter holds: its own type, or the one that it points to a copy of.
LLVMTypeRef parameter_value_type(LLVMValueRef function, unsigned index);

bool have_same_layout(const unit *u, LLVMTypeRef a, LLVMTypeRef b);
bool can_call(const unit *u, LLVMValueRef call, LLVMValueRef function);

// Calls the function, and gives its result as a value of `type`.
LLVMValueRef build_adapted_call(unit *u, LLVMValueRef function, LLVMValueRef *arguments,
                                LLVMTypeRef type);

// Adds the module of an extracted function to the unit, and returns that function.
LLVMValueRef link_function(unit *u, bytes bitcode);

// The functions of a request: "linked" is [{"name", "number", "size"}], and part 1 their bitcode.
// Each is linked, in order.
list link_requested_functions(unit *u);
