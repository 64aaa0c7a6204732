// Lifetime and order: results are as if commands ran one by one, in the order they were encoded.
#include "support.h"

#include <pthread.h>

enum { WORDS = 4096, SLOW_ROUNDS = 20000 };

static uint32_t *counting_from(uint32_t first)
{
    uint32_t *words = zeroed(sizeof(uint32_t[WORDS]));
    for (uint32_t i = 0; i < WORDS; i++)
        words[i] = first + i;
    return words;
}

DEVICE_TEST(a_new_buffer_reads_as_zeros_even_where_memory_is_reused)
{
    for (size_t size = 0; size < 10 << 20; size = 7 * size + 3) {
        for (int dirty = 1; dirty >= 0; dirty--) {
            char *data = memset(zeroed(size), dirty, size), *found = zeroed(size);
            wz_buffer *buffer;
            OK(wz_buffer_create(
                device, &(wz_buffer_desc){.size = size, .data = dirty ? data : NULL}, &buffer));
            assert_int_equal(wz_buffer_size(buffer), size);
            OK(wz_buffer_read(buffer, 0, size, found));
            assert_memory_equal(found, data, size);
            wz_buffer_release(buffer);
        }
    }
}

DEVICE_TEST(queued_work_keeps_alive_what_it_uses)
{
    wz_library *library;
    wz_queue *own;
    wz_buffer *from, *to = buffer_of(NULL, sizeof(uint32_t[WORDS]));
    OK(wz_queue_create(device, &own));
    OK(wz_library_create(device, &(wz_library_desc){.path = "tests/kernels/dispatch.metal"},
                         &library));
    OK(wz_buffer_create(
        device, &(wz_buffer_desc){.size = sizeof(uint32_t[WORDS]), .data = counting_from(1)},
        &from));
    OK(wz_launch(own, pipeline_in(library, "slow_copy"), wz_threads(WORDS), from, to, SLOW_ROUNDS));
    wz_buffer_release(from);
    wz_library_release(library);
    wz_queue_release(own);
    buffer_of(counting_from(99), sizeof(uint32_t[WORDS]));
    assert_memory_equal(contents_of(to), counting_from(1), sizeof(uint32_t[WORDS]));
}

DEVICE_TEST(a_write_waits_for_earlier_reads)
{
    wz_pipeline *copy = pipeline_of("dispatch", "slow_copy");
    wz_queue *other;
    OK(wz_queue_create(device, &other));
    for (int by_host = 0; by_host < 2; by_host++) {
        size_t size = sizeof(uint32_t[WORDS]);
        wz_buffer *shared = buffer_of(counting_from(1), size), *seen = buffer_of(NULL, size);
        OK(wz_launch(queue, copy, wz_threads(WORDS), shared, seen, SLOW_ROUNDS));
        if (by_host)
            OK(wz_buffer_write(shared, 0, size, counting_from(50)));
        else
            OK(wz_launch(other, copy, wz_threads(WORDS), buffer_of(counting_from(50), size), shared,
                         0));
        assert_memory_equal(contents_of(shared), counting_from(50), size);
        assert_memory_equal(contents_of(seen), counting_from(1), size);
    }
    wz_queue_release(other);
}

DEVICE_TEST(random_programs_on_several_queues_match_a_sequential_model)
{
    enum { BUFFERS = 5, QUEUES = 3, STEPS = 6000, LENGTH = 300 };
    wz_pipeline *mix_in = pipeline_of("dispatch", "mix_in");
    wz_queue *queues[QUEUES];
    wz_buffer *buffers[BUFFERS];
    uint32_t model[BUFFERS][LENGTH] = {0}, found[LENGTH];
    for (int i = 0; i < QUEUES; i++)
        OK(wz_queue_create(device, &queues[i]));
    for (int i = 0; i < BUFFERS; i++)
        OK(wz_buffer_create(device, &(wz_buffer_desc){.size = sizeof *model}, &buffers[i]));

    uint64_t seed = 7;
    for (uint32_t step = 0; step < STEPS; step++) {
        // The second half never waits, so that queues fill up.
        uint32_t action = next_random(&seed) % (step < STEPS / 2 ? 40 : 37),
                 to = next_random(&seed) % BUFFERS, from = next_random(&seed) % BUFFERS;
        wz_queue *chosen = queues[next_random(&seed) % QUEUES];
        if (action < 35) {
            OK(wz_launch(chosen, mix_in, wz_threads(LENGTH), buffers[from], buffers[to], step));
            for (int i = 0; i < LENGTH; i++)
                model[to][i] = model[to][i] * 31 + model[from][i] + step;
        } else if (action == 35) {
            OK(wz_queue_commit(chosen));
        } else if (action == 36) {
            wz_buffer_release(buffers[to]);
            OK(wz_buffer_create(device, &(wz_buffer_desc){.size = sizeof *model}, &buffers[to]));
            memset(model[to], 0, sizeof *model);
        } else if (action == 37) {
            model[to][step % LENGTH] = step;
            OK(wz_buffer_write(buffers[to], sizeof step * (step % LENGTH), sizeof step, &step));
        } else {
            OK(wz_buffer_read(buffers[to], 0, sizeof found, found));
            assert_memory_equal(found, model[to], sizeof found);
        }
    }
    for (int i = 0; i < QUEUES; i++)
        wz_queue_release(queues[i]);
    for (int i = 0; i < BUFFERS; i++) {
        assert_memory_equal(contents_of(buffers[i]), model[i], sizeof *model);
        wz_buffer_release(buffers[i]);
    }
    OK(wz_device_wait(device));
}

typedef struct worker {
    pthread_t thread;
    wz_pipeline *pipeline;
    wz_buffer *shared;
    wz_status status;
} worker;

enum { LAUNCHES = 700 };

static void *launch_many(void *argument)
{
    worker *w = argument;
    uint32_t first;
    for (int i = 0; i < LAUNCHES && !w->status; i++)
        w->status = i % 100 == 99 ? wz_buffer_read(w->shared, 0, sizeof first, &first)
                                  : wz_launch(queue, w->pipeline, wz_threads(WORDS), w->shared);
    return NULL;
}

DEVICE_TEST(threads_may_share_a_queue)
{
    worker workers[6];
    wz_pipeline *pipeline = pipeline_of("dispatch", "count_visits");
    wz_buffer *shared = buffer_of(NULL, sizeof(uint32_t[WORDS]));
    for (worker *w = workers; w < workers + COUNT_OF(workers); w++) {
        *w = (worker){.pipeline = pipeline, .shared = shared};
        assert_int_equal(pthread_create(&w->thread, NULL, launch_many, w), 0);
    }
    for (worker *w = workers; w < workers + COUNT_OF(workers); w++) {
        pthread_join(w->thread, NULL);
        assert_int_equal(w->status, WZ_OK);
    }
    const uint32_t *found = contents_of(shared);
    for (size_t i = 0; i < WORDS; i++)
        assert_int_equal(found[i], COUNT_OF(workers) * (LAUNCHES - LAUNCHES / 100));
}
