#pragma once

#include "base/error.h"

// Runs task(context, i) for each i below `count`, on all processors. None starts after a failure,
// and the earliest failure's status and message become the caller's.
wz_status run_in_parallel(wz_status (*task)(void *context, size_t index), void *context,
                          size_t count);
