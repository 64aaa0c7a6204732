// The files that a preprocessed source depends on. The compiler lists them; the library checks the
// list before it trusts a cached result. An entry is a fingerprint, a path and a zero byte.
#pragma once

#include "base/bytes.h"

#include <stdio.h>

// Appends an entry for the file as it is now. A file that is absent is a dependency too: it could
// appear, and hide a header later on the search path.
void dependency_record(FILE *list, const char *path, const bytes *contents_or_null);

bool dependencies_unchanged(bytes list);
