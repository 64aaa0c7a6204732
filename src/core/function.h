#pragma once

#include "core/cache.h"
#include "core/library.h"

#include <wootz/function.h>

struct wz_function {
    cache_key key; // in its library
    UT_hash_handle hh;
    const char *name;
    message specialised; // its bitcode is part 0
    cache_key identity;  // of its name and code
};

// A set of functions as the compiler takes them. It stands apart from the functions themselves.
typedef struct linkage {
    json_t *listed;
    bytes code;
} linkage;

wz_status linkage_create(wz_function *const *functions, size_t count, linkage *result);
void linkage_free(linkage *l);

// Checks that the functions can be linked together, and gives a key that stands for them.
wz_status check_linked(wz_function *const *functions, size_t count, cache_key *key);

void destroy_functions(wz_library *library);
