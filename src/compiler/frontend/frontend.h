// From preprocessed Metal to LLVM bitcode as clang leaves it.
#pragma once

#include "compiler/frontend/rewrite.h"

// These choose which kernels of a source are compiled; by default all are.
void keep_plain_kernels(rewritten *source);
void keep_instantiation(rewritten *source, const char *name);

bytes compile_to_bitcode(rewritten *source);

// Starts clang for the next compile_to_bitcode, so that its 25 ms of loading overlap other work.
void expect_compile(void);
