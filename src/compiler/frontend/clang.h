// Runs stock clang. No text passes through a shell or the disk.
#pragma once

#include "compiler/support.h"

typedef struct clang_result {
    bool succeeded;
    bytes output, diagnostics;
} clang_result;

// `arguments` follow the flags that every run shares; `input` is its standard input.
clang_result run_clang(const list *arguments, bytes input);

// A path at which the next run_clang can read these bytes.
const char *memory_file(bytes contents);

void add_arguments(list *to, const char *const *arguments);
#define ADD_ARGUMENTS(to, ...) add_arguments(to, (const char *const[]){__VA_ARGS__, NULL})
