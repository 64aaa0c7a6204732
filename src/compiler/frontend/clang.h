// Runs stock clang. No text passes through a shell or the disk.
#pragma once

#include "compiler/support.h"

#include <sys/types.h>

typedef struct clang_result {
    bool succeeded;
    bytes output, diagnostics;
} clang_result;

typedef struct clang_process {
    pid_t pid;
    int input, output, diagnostics;
} clang_process;

clang_process start_clang(const list *arguments);

// Gives it its standard input, and waits for it.
clang_result finish_clang(clang_process process, bytes input);

// A path at which clang finds these contents. It adds an int to the list, for the caller to close.
const char *memory_file(list *descriptors, bytes contents);

void add_arguments(list *to, const char *const *arguments);
#define ADD_ARGUMENTS(to, ...) add_arguments(to, (const char *const[]){__VA_ARGS__, NULL})
