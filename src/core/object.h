// What all handles have in common.
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <string.h>

typedef atomic_size_t references;

static inline void add_reference(references *count)
{
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
}

// In the child of a fork, locks may be held by threads that are gone, so nothing is destroyed there
// and every other call is refused.
extern bool process_was_forked;

// Returns whether the object is now to be destroyed.
static inline bool drop_reference(references *count)
{
    return atomic_fetch_sub_explicit(count, 1, memory_order_acq_rel) == 1 && !process_was_forked;
}

static inline wz_status check_process(void)
{
    return process_was_forked
               ? fail(WZ_ERROR_DEVICE,
                      "Wootz was in use before this process forked, and cannot be used in "
                      "the child; start the child with exec, or fork first")
               : WZ_OK;
}

// A program built with later headers may have set a field that this library would ignore.
static inline wz_status check_reserved(void *const *reserved, size_t size, const char *descriptor)
{
    for (size_t i = 0; i < size / sizeof *reserved; i++)
        if (reserved[i])
            return fail(WZ_ERROR_INVALID,
                        "the reserved fields of %s must be zero; initialise all of it", descriptor);
    return WZ_OK;
}
