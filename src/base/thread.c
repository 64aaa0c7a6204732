#include "base/thread.h"

#include <signal.h>
#include <time.h>

// Whatever the program's own default is, kernels on the CPU need this much.
enum { STACK_SIZE = 8 << 20 };

bool start_thread(pthread_t *joinable, void *(*function)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_t detached;
    sigset_t all, before;
    sigfillset(&all);
    // A fault must still reach the program's handler.
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_attr_setdetachstate(&attributes,
                                joinable ? PTHREAD_CREATE_JOINABLE : PTHREAD_CREATE_DETACHED);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started =
        pthread_create(joinable ? joinable : &detached, &attributes, function, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

uint64_t nanoseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
