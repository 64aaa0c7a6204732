// Some valid Metal is invalid C++ in ways that depend on types, which tokens do not show. clang's
// error names the place and the types, so the edit is made there and clang runs again.
#pragma once

#include "compiler/frontend/diagnostics.h"

// Returns whether anything was edited. No place is repaired twice in the same way.
bool repair(const list *diagnostics);
