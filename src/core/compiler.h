// Requests to wootz-compiler, behind the disk cache. Processes are started only on a miss, one for
// each request in flight, and kept for later misses.
#pragma once

#include "base/error.h"
#include "base/message.h"

// Takes over the request's head, which is NULL if making it ran out of memory. The reply is the
// caller's to free. A reply with "cacheable" has its dependencies as part 0.
wz_status compiler_request(message request, message *reply);

// How many requests can be in flight at once.
enum { MOST_COMPILERS = 32 };
size_t compiler_limit(void);

// The folder of libwootz itself, from which its other files are found.
const char *own_folder(void);

// In the child of a fork.
void compiler_forget_processes(void);
