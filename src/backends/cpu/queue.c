// A queue's batches are run by whichever thread is free to: one that waits for them, or else the
// queue's own. So a dispatch and a wait involve no other thread unless the grid is worth sharing.
#include "backends/cpu/cpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

typedef struct cpu_queue {
    pool *pool;
    scratch scratch; // of the thread that is running a batch

    pthread_mutex_t lock;
    pthread_cond_t progress, work_waiting;
    const command *batches[BATCHES_IN_FLIGHT];
    uint64_t submitted;
    atomic_uint_fast64_t completed;
    bool is_running, has_thread;
    _Atomic wz_status status; // of the first command that failed; none runs after it
    char error[256];
} cpu_queue;

static wz_status run_command(cpu_queue *q, const command *c)
{
    switch (c->kind) {
    case DISPATCH_COMMAND:
        return cpu_dispatch(q->pool, c, &q->scratch);
    case WRITE_COMMAND:
        memcpy(host_pointer(c->transfer.to), c->data, c->size);
        break;
    case COPY_COMMAND:
        memcpy(host_pointer(c->transfer.to), host_pointer(c->transfer.from), c->size);
        break;
    case FILL_COMMAND:
        if (has_equal_bytes(c->transfer.word))
            memset(host_pointer(c->transfer.to), (uint8_t)c->transfer.word, c->size);
        else
            wmemset(host_pointer(c->transfer.to), (wchar_t)c->transfer.word,
                    c->size / sizeof(wchar_t));
        break;
    case NATIVE_COMMAND:
        c->native.work(NULL, c->native.context);
        break;
    case STAMP_COMMAND:
        ((uint64_t *)c->stamp.pair)[c->stamp.is_end] = nanoseconds_now();
        break;
    case WAIT_COMMAND:
        return cpu_wait(c->wait.queue, c->wait.serial);
    }
    return WZ_OK;
}

// With the lock held, which it drops meanwhile.
static void run_next_batch(cpu_queue *q)
{
    const command *c = q->batches[(q->completed + 1) % BATCHES_IN_FLIGHT];
    wz_status status = q->status;
    q->is_running = true;
    pthread_mutex_unlock(&q->lock);
    for (unsigned place = 0, count; c && !status; place += count, c = c[count - 1].next) {
        count = cpu_count_independent(q->pool, c, place);
        status =
            count > 1 ? cpu_dispatch_together(q->pool, c, count, &q->scratch) : run_command(q, c);
    }
    pthread_mutex_lock(&q->lock);
    if (status && !q->status) {
        snprintf(q->error, sizeof q->error, "%s", wz_last_error());
        q->status = status;
    }
    q->is_running = false;
    q->completed++;
    pthread_cond_broadcast(&q->progress);
}

static void *run_own_thread(void *queue)
{
    cpu_queue *q = queue;
    pthread_mutex_lock(&q->lock);
    for (;;) {
        if (q->is_running || q->completed == q->submitted)
            pthread_cond_wait(&q->work_waiting, &q->lock);
        else
            run_next_batch(q);
    }
    return NULL;
}

wz_status cpu_create_queue(void *device, void *stream, void **queue)
{
    cpu_queue *q = malloc(sizeof *q);
    if (!q)
        return out_of_memory();
    *q = (cpu_queue){.pool = device,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .progress = PTHREAD_COND_INITIALIZER,
                     .work_waiting = PTHREAD_COND_INITIALIZER};
    *queue = q;
    return WZ_OK;
}

wz_status cpu_submit(void *queue, uint64_t serial, const command *first, bool will_wait)
{
    cpu_queue *q = queue;
    pthread_mutex_lock(&q->lock);
    q->batches[serial % BATCHES_IN_FLIGHT] = first;
    q->submitted = serial;
    if (!will_wait) {
        // Without the thread, the work is done at the next wait.
        q->has_thread = q->has_thread || start_thread(NULL, run_own_thread, q);
        pthread_cond_signal(&q->work_waiting);
    }
    pthread_mutex_unlock(&q->lock);
    return WZ_OK;
}

wz_status cpu_wait(void *queue, uint64_t serial)
{
    cpu_queue *q = queue;
    pthread_mutex_lock(&q->lock);
    while (q->completed < serial) {
        if (q->is_running)
            pthread_cond_wait(&q->progress, &q->lock);
        else
            run_next_batch(q);
    }
    if (q->completed < q->submitted)
        pthread_cond_signal(&q->work_waiting);
    pthread_mutex_unlock(&q->lock);
    return q->status ? fail(q->status, "%s", q->error) : WZ_OK;
}

progress cpu_query(void *queue, uint64_t serial)
{
    cpu_queue *q = queue;
    bool is_over = q->completed >= serial;
    return !is_over ? IS_RUNNING : q->status ? HAS_FAILED : IS_COMPLETE;
}
