// Reads back the annotations that attributes.c put on functions, parameters and globals.
#pragma once

#include "compiler/ir/ir.h"

typedef struct annotation {
    LLVMValueRef target;
    const char *name;      // Metal's name for the attribute
    LLVMValueRef argument; // a constant, or NULL
} annotation;

list global_annotations(const unit *u);
list parameter_annotations(LLVMValueRef function);

const annotation *find_annotation(const list *all, LLVMValueRef target, const char *name);

// The text of a string constant.
const char *string_of(LLVMValueRef constant);
