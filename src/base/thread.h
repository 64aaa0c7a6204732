#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

// The thread takes none of the program's signals. It is detached if `joinable` is NULL.
bool start_thread(pthread_t *joinable, void *(*function)(void *), void *argument);

// Of CLOCK_MONOTONIC.
uint64_t nanoseconds_now(void);
