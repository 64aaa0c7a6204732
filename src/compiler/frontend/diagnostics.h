// Reads clang's messages about the rewritten text, and says them in terms of the user's source.
#pragma once

#include "compiler/frontend/tokens.h"

typedef struct diagnostic {
    bool is_error;       // otherwise a note on the error before it
    const char *message; // with its severity, in Metal's words
    token *at;           // NULL inside the standard library
    struct {
        token *first, *last;
    } ranges[2];
} diagnostic;

list parse_diagnostics(const tokens *all, bytes text);

_Noreturn void report_diagnostics(const list *diagnostics);
