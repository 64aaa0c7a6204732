// Turns Metal into C++ that clang accepts, by editing tokens. A rewrite never guesses: what tokens
// cannot show is left for clang to point out (repair.h), or is checked in the IR.
#pragma once

#include "compiler/frontend/tokens.h"

// An explicit instantiation with a [[host_name]]. These are compiled one at a time, on demand.
typedef struct instantiation {
    const char *name;
    token *first, *last;
    bool is_function; // [[visible]], and no kernel
} instantiation;

typedef struct declared_kernel {
    token *start, *qualifier; // `kernel`, as a keyword or an attribute
} declared_kernel;

typedef struct rewritten {
    tokens tokens;
    bool relaxed_math;
    list instantiations;
    list kernels;
} rewritten;

rewritten rewrite(bytes preprocessed_source, bool relaxed_math);

// One line that must come before the tokens: the swizzles that they use, and the maths mode.
const char *prologue(const rewritten *source);

// The steps of rewrite(), one per file.
void rewrite_attributes(rewritten *source);
void rewrite_address_spaces(tokens *all);
void rewrite_methods(tokens *all);

bool is_address_space(const token *t);
bool is_attribute(const token *t);

// Whether an address space keyword qualifies a method, as in `int size() const device;`.
bool qualifies_method(token *keyword);

// Makes the declaration that starts here one of a variable in threadgroup memory.
void declare_in_threadgroup(token *start, token *name);

// Whether the word can name components of a vector; fills their indices.
size_t parse_swizzle(const char *word, int components[4]);
