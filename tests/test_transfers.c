// Writes, copies, fills and native work, as commands.
#include "support.h"

#include <dlfcn.h>

DEVICE_TEST(random_transfers_on_two_queues_match_a_sequential_model)
{
    enum { BUFFERS = 3, SIZE = 150000, STEPS = 400 };
    uint8_t (*model)[SIZE] = zeroed(BUFFERS * sizeof *model), *noise = zeroed(SIZE);
    wz_pipeline *mix_in = pipeline_of("dispatch", "mix_in");
    wz_buffer *buffers[BUFFERS];
    wz_queue *queues[2] = {queue};
    uint64_t seed = 11;
    OK(wz_queue_create(device, &queues[1]));
    for (int i = 0; i < BUFFERS; i++)
        buffers[i] = buffer_of(NULL, SIZE);
    // Patterns are taken from the start, where some repeat within themselves.
    for (int i = 0; i < SIZE; i++)
        noise[i] = (uint8_t)(i < 6 ? 7u : i < 16 ? (unsigned)i % 2 : next_random(&seed));
    for (int step = 0; step < STEPS; step++) {
        wz_queue *q = queues[next_random(&seed) % 2];
        size_t to = next_random(&seed) % BUFFERS, from = (to + 1) % BUFFERS,
               unit = step % 3 ? 4 : 1;
        size_t offset = next_random(&seed) % SIZE / unit * unit,
               size = next_random(&seed) % (SIZE - offset) / unit * unit;
        size_t start = next_random(&seed) % 20, length = 1 + next_random(&seed) % 8;
        if (step % 4 == 0) {
            OK(wz_queue_write(q, buffers[to], offset, size, noise));
            memcpy(model[to] + offset, noise, size);
        } else if (step % 4 == 1) {
            OK(wz_queue_copy(q, buffers[to], offset, buffers[from], SIZE - size, size));
            memcpy(model[to] + offset, model[from] + SIZE - size, size);
        } else if (step % 4 == 2) {
            size -= size % length;
            OK(wz_queue_fill(q, buffers[to], offset, size, noise + start, length));
            for (size_t i = 0; i < size; i++)
                model[to][offset + i] = noise[start + i % length];
        } else {
            OK(wz_launch(q, mix_in, wz_threads(SIZE / 4), buffers[from], buffers[to], 1));
            for (size_t i = 0; i < SIZE / 4; i++)
                ((uint32_t *)model[to])[i] =
                    ((uint32_t *)model[to])[i] * 31 + ((uint32_t *)model[from])[i] + 1;
        }
    }
    wz_queue_release(queues[1]);
    for (int i = 0; i < BUFFERS; i++)
        assert_memory_equal(contents_of(buffers[i]), model[i], SIZE);
}

TEST(a_transfer_that_does_not_fit_is_refused)
{
    wz_buffer *b = buffer_of(NULL, 16);
    FAILS(wz_queue_write(queue, b, 9, 8, "8 bytes"), WZ_ERROR_INVALID,
          "do not fit in a buffer of 16");
    FAILS(wz_queue_copy(queue, b, 0, b, 7, 8), WZ_ERROR_INVALID, "overlap");
    FAILS(wz_queue_copy(queue, b, 0, NULL, 0, 8), WZ_ERROR_INVALID, "NULL");
    FAILS(wz_queue_fill(queue, b, 0, 16, "abc", 3), WZ_ERROR_INVALID, "no multiple");
    OK(wz_queue_copy(queue, b, 0, b, 8, 8));
}

static void copy_natively(void *stream, void *context)
{
    const uint64_t *addresses = context;
    if (!stream) {
        *(uint32_t *)(uintptr_t)addresses[1] = *(const uint32_t *)(uintptr_t)addresses[0];
        return;
    }
    int (*copy)(uint64_t, uint64_t, size_t, void *);
    *(void **)&copy = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemcpyDtoDAsync_v2");
    copy(addresses[1], addresses[0], sizeof(uint32_t), stream);
}

DEVICE_TEST(native_work_runs_in_order_between_dispatches_of_other_queues)
{
    wz_pipeline *copy = pipeline_of("dispatch", "slow_copy");
    wz_buffer *first = buffer_of(&(uint32_t){42}, 4), *from = buffer_of(NULL, 4),
              *to = buffer_of(NULL, 4), *last = buffer_of(NULL, 4);
    wz_queue *other;
    OK(wz_queue_create(device, &other));
    OK(wz_launch(other, copy, wz_threads(1), first, from, 200000));
    OK(wz_queue_run_native(queue, (wz_access[]){{from, false}, {to, true}}, 2, copy_natively,
                           (uint64_t[]){wz_buffer_address(from), wz_buffer_address(to)}));
    OK(wz_launch(other, copy, wz_threads(1), to, last, 0));
    wz_queue_release(other);
    assert_int_equal(*(uint32_t *)contents_of(last), 42);
}

static void note_stream(void *stream, void *found)
{
    *(void **)found = stream;
}

DEVICE_TEST(a_wrapped_queue_uses_the_stream_that_it_was_given)
{
    void *given, *found;
    wz_queue *wrapped;
    wz_buffer *visits = buffer_of(NULL, 4);
    OK(wz_queue_run_native(queue, NULL, 0, note_stream, &given));
    OK(wz_queue_wrap(device, given, &wrapped));
    OK(wz_launch(wrapped, pipeline_of("dispatch", "count_visits"), wz_threads(1), visits));
    OK(wz_queue_run_native(wrapped, NULL, 0, note_stream, &found));
    wz_queue_release(wrapped);
    assert_ptr_equal(found, given);
    OK(wz_queue_wrap(device, NULL, &wrapped));
    OK(wz_launch(wrapped, pipeline_of("dispatch", "count_visits"), wz_threads(1), visits));
    OK(wz_queue_run_native(wrapped, NULL, 0, note_stream, &found));
    wz_queue_release(wrapped);
    assert_null(found);
    assert_int_equal(*(uint32_t *)contents_of(visits), 2);
}
