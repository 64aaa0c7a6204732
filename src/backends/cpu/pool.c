#include "backends/cpu/pool.h"

#include "base/bytes.h"

#include <immintrin.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    SPIN_NANOSECONDS = 100000, // longer than a wake-up, and than the gap between most dispatches
    PIECES_PER_SHARE = 16,
    CACHE_LINE = 64,
};

// Each thread starts on its own share, so that it meets the same data in every dispatch, and then
// helps with the others'.
typedef struct member {
    _Alignas(CACHE_LINE) atomic_uint_fast64_t next;
    uint64_t end;
    scratch scratch;
    pool *pool;
} member;

struct pool {
    pthread_mutex_t running; // held by the thread whose job it is
    unsigned size, started;
    const job *job;
    uint64_t piece;

    // Odd while a job is open. A worker counts itself inside before it looks at the job, so that
    // the job's owner waits only for those that came in time.
    _Alignas(CACHE_LINE) atomic_uint_fast64_t generation;
    _Alignas(CACHE_LINE) atomic_uint inside;
    atomic_uint sleepers;
    pthread_mutex_t sleep_lock;
    pthread_cond_t wake;
    member members[];
};

wz_status scratch_reserve(scratch *s, size_t size)
{
    if (size <= s->size)
        return WZ_OK;
    size = align_up(size, 64 << 10);
    char *memory = aligned_alloc(CACHE_LINE, size);
    if (!memory)
        return fail(WZ_ERROR_MEMORY, "the host has no %zu bytes for a threadgroup's variables",
                    size);
    free(s->memory);
    *s = (scratch){memset(memory, 0, size), size};
    return WZ_OK;
}

static void work(pool *p, size_t own, char *memory)
{
    for (size_t i = 0; i < p->started; i++) {
        member *m = &p->members[(own + i) % p->started];
        while (atomic_load_explicit(&m->next, memory_order_relaxed) < m->end) {
            uint64_t first = atomic_fetch_add_explicit(&m->next, p->piece, memory_order_relaxed);
            if (first < m->end)
                p->job->run(p->job, first, m->end - first < p->piece ? m->end : first + p->piece,
                            memory);
        }
    }
}

static uint64_t await_job(pool *p, uint64_t last)
{
    uint64_t generation, deadline = nanoseconds_now() + SPIN_NANOSECONDS;
    for (unsigned spins = 1; (generation = p->generation) == last || generation % 2 == 0; spins++) {
        _mm_pause();
        if (spins % 64 || nanoseconds_now() < deadline)
            continue;
        pthread_mutex_lock(&p->sleep_lock);
        p->sleepers++;
        if (p->generation == generation)
            pthread_cond_wait(&p->wake, &p->sleep_lock);
        p->sleepers--;
        pthread_mutex_unlock(&p->sleep_lock);
        deadline = nanoseconds_now() + SPIN_NANOSECONDS;
    }
    return generation;
}

static void *run_worker(void *argument)
{
    member *self = argument;
    pool *p = self->pool;
    for (uint64_t generation = 0;;) {
        generation = await_job(p, generation);
        p->inside++;
        // One that cannot get the memory leaves its share to the others.
        if (p->generation == generation && !scratch_reserve(&self->scratch, p->job->scratch_size))
            work(p, (size_t)(self - p->members), self->scratch.memory);
        p->inside--;
    }
    return NULL;
}

wz_status pool_create(unsigned size, pool **result)
{
    size_t bytes = sizeof(pool) + size * sizeof(member);
    pool *p = aligned_alloc(CACHE_LINE, bytes);
    if (!p)
        return out_of_memory();
    memset(p, 0, bytes);
    p->size = size;
    pthread_mutex_init(&p->running, NULL);
    pthread_mutex_init(&p->sleep_lock, NULL);
    pthread_cond_init(&p->wake, NULL);
    *result = p;
    return WZ_OK;
}

unsigned pool_size(const pool *p)
{
    return p->size;
}

static void start_workers(pool *p)
{
    for (p->started = 1; p->started < p->size; p->started++) {
        p->members[p->started].pool = p;
        if (!start_thread(NULL, run_worker, &p->members[p->started])) {
            warn("only %u of %u threads could be started", p->started, p->size);
            return;
        }
    }
}

wz_status pool_run(pool *p, const job *work_to_do, scratch *own)
{
    TRY(scratch_reserve(own, work_to_do->scratch_size));
    pthread_mutex_lock(&p->running);
    if (!p->started)
        start_workers(p);
    uint64_t count = work_to_do->end - work_to_do->first, first = work_to_do->first;
    for (unsigned i = 0; i < p->started; i++) {
        atomic_store_explicit(&p->members[i].next, first, memory_order_relaxed);
        p->members[i].end = first += count / p->started + (i < count % p->started);
    }
    p->job = work_to_do;
    p->piece = count / p->started / PIECES_PER_SHARE + 1;
    p->generation++;
    if (p->sleepers) {
        pthread_mutex_lock(&p->sleep_lock);
        pthread_cond_broadcast(&p->wake);
        pthread_mutex_unlock(&p->sleep_lock);
    }
    work(p, 0, own->memory);
    p->generation++;
    for (unsigned spins = 1; p->inside; spins++)
        spins < 4096 ? _mm_pause() : (void)sched_yield();
    pthread_mutex_unlock(&p->running);
    return WZ_OK;
}
