// Requests to wootz-compiler, behind the disk cache. Processes are started only on a miss, one for
// each request in flight, and kept for later misses.
#pragma once

#include "base/error.h"
#include "base/message.h"

// Takes over the request's head, which is NULL if making it ran out of memory. The reply is the
// caller's to free. A reply with "cacheable" has its dependencies as part 0.
wz_status compiler_request(message request, message *reply);

// In the child of a fork.
void compiler_forget_processes(void);
