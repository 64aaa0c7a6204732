// How the library, back ends included, reports errors and warnings.
#pragma once

#include <wootz/status.h>

// Sets what wz_last_error() says. The arguments may include that text itself.
__attribute__((format(printf, 1, 2))) void set_error(const char *pattern, ...);
#define fail(status, ...) (set_error(__VA_ARGS__), (wz_status)(status))

static inline wz_status out_of_memory(void)
{
    return fail(WZ_ERROR_MEMORY, "the host is out of memory");
}

__attribute__((format(printf, 1, 2))) void warn(const char *pattern, ...);

// Returns from the caller if the call fails.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        wz_status tried = (call);                                                                  \
        if (tried)                                                                                 \
            return tried;                                                                          \
    } while (0)

#define REQUIRE(argument)                                                                          \
    do {                                                                                           \
        if (!(argument))                                                                           \
            return fail(WZ_ERROR_INVALID, "%s: %s is NULL", __func__, #argument);                  \
    } while (0)
