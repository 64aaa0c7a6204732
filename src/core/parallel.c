#include "core/parallel.h"

#include "base/thread.h"
#include "core/compiler.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct tasks {
    wz_status (*task)(void *, size_t);
    void *context;
    pthread_mutex_t lock;
    size_t next, end; // a failure moves the end to itself
    wz_status status;
    char *error;
} tasks;

static void *work(void *argument)
{
    tasks *t = argument;
    pthread_mutex_lock(&t->lock);
    while (t->next < t->end) {
        size_t index = t->next++;
        pthread_mutex_unlock(&t->lock);
        wz_status status = t->task(t->context, index);
        pthread_mutex_lock(&t->lock);
        if (status && index < t->end) {
            free(t->error);
            t->end = index;
            t->status = status;
            t->error = strdup(wz_last_error());
        }
    }
    pthread_mutex_unlock(&t->lock);
    return NULL;
}

wz_status run_in_parallel(wz_status (*task)(void *context, size_t index), void *context,
                          size_t count)
{
    tasks t = {.task = task, .context = context, .lock = PTHREAD_MUTEX_INITIALIZER, .end = count};
    pthread_t threads[MOST_COMPILERS];
    size_t started = 0;
    while (started + 1 < count && started + 1 < compiler_limit() &&
           start_thread(&threads[started], work, &t))
        started++;
    work(&t);
    while (started)
        pthread_join(threads[--started], NULL);
    if (t.status)
        set_error("%s", t.error ? t.error : "the host is out of memory");
    free(t.error);
    return t.status;
}
