// What a pointer points into, and what is done through it.
#pragma once

#include "compiler/ir/ir.h"

// The address operand of a load, a store or an atomic; NULL for anything else.
LLVMValueRef accessed_pointer(LLVMValueRef instruction);
LLVMTypeRef accessed_type(LLVMValueRef instruction);
bool is_atomic(LLVMValueRef access);

// Of a pointer argument of a memory intrinsic.
size_t claimed_alignment(LLVMValueRef call, unsigned argument);

// The parameter, global or alloca that the pointer comes from; NULL if that is not just one.
LLVMValueRef root_of(LLVMValueRef pointer);

typedef struct pointer_uses {
    list accesses; // loads, stores, atomics and memory intrinsics
    bool read, written;
    bool compared;
    bool merged;  // with other pointers, by a phi or a select
    bool escapes; // to where it cannot be followed; implies read and written
} pointer_uses;

pointer_uses uses_of_pointer(LLVMValueRef root);

// A byte offset that an index of a getelementptr adds: index * scale + constant.
typedef struct gep_step {
    LLVMValueRef index; // NULL if the step is constant
    int64_t scale, constant;
} gep_step;

// Returns one step for each index.
gep_step *gep_steps(const unit *u, LLVMValueRef gep, unsigned *count);
