// Sequences that recur, which a GPU replays as graphs. Whatever changes between them must show.
#include "support.h"

#include <malloc.h>

enum { BUFFERS = 40, LENGTH = 3000 };

typedef struct world {
    wz_pipeline *mix_in, *slow_copy;
    wz_buffer *buffers[BUFFERS];
    uint32_t model[BUFFERS][LENGTH];
} world;

static world *new_world(void)
{
    world *w = zeroed(sizeof *w);
    w->mix_in = pipeline_of("dispatch", "mix_in");
    w->slow_copy = pipeline_of("dispatch", "slow_copy");
    for (int i = 0; i < BUFFERS; i++)
        w->buffers[i] = buffer_of(NULL, sizeof *w->model);
    return w;
}

// The seed fixes the kernels and the edges. The turn moves the buffers, the scalars and the grids.
static void run_sequence(world *w, uint64_t seed, uint32_t length, uint32_t turn)
{
    uint32_t spread = 2 + next_random(&seed) % (BUFFERS - 1);
    for (uint32_t step = 0; step < length; step++) {
        uint32_t to = (next_random(&seed) % spread + turn) % BUFFERS,
                 from = (next_random(&seed) % spread + turn) % BUFFERS;
        uint32_t threads = 1 + (next_random(&seed) + turn * (step % 2) * 701) % LENGTH,
                 salt = step + turn;
        bool copies = next_random(&seed) % 8 == 0;
        OK(wz_launch(queue, copies ? w->slow_copy : w->mix_in, wz_threads(threads),
                     w->buffers[from], w->buffers[to], copies ? 300 : salt));
        for (uint32_t i = 0; i < threads; i++)
            w->model[to][i] = w->model[from][i] + (copies ? 0 : w->model[to][i] * 31 + salt);
    }
}

static void expect_model(const world *w)
{
    for (int i = 0; i < BUFFERS; i++)
        assert_memory_equal(contents_of(w->buffers[i]), w->model[i], sizeof *w->model);
}

DEVICE_TEST(repeats_with_changes_match_a_sequential_model)
{
    world *w = new_world();
    for (uint32_t seed = 1; seed <= 12; seed++) {
        for (uint32_t repeat = 0; repeat < 8; repeat++) {
            run_sequence(w, seed, 3 + 4 * seed * seed, repeat / 2);
            OK(wz_queue_wait(queue));
        }
        expect_model(w);
    }
}

DEVICE_TEST(a_graph_is_patched_while_it_is_in_flight)
{
    world *w = new_world();
    for (uint32_t repeat = 0; repeat < 200; repeat++) {
        run_sequence(w, 5, 20, repeat);
        OK(wz_queue_commit(queue));
    }
    expect_model(w);
}

DEVICE_TEST(more_sequences_than_the_cache_holds_still_run)
{
    world *w = new_world();
    for (uint32_t seed = 0; seed < 400; seed++) {
        for (uint32_t repeat = 0; repeat < 4; repeat++) {
            run_sequence(w, seed, 8, repeat);
            OK(wz_queue_wait(queue));
        }
    }
    expect_model(w);
}

DEVICE_TEST(a_hundred_thousand_sequences_take_bounded_memory)
{
    enum { SEQUENCES = 100000, SHORT = 8 };
    world *w = new_world();
    size_t settled = 0;
    for (uint32_t sequence = 0; sequence < SEQUENCES; sequence++) {
        // Some recur often enough to become graphs.
        for (int repeat = sequence % 64 ? 1 : 3; repeat--;) {
            uint64_t seed = sequence;
            for (int i = 0; i < SHORT; i++)
                OK(wz_launch(queue, w->mix_in, wz_threads(1 + sequence % 37),
                             w->buffers[next_random(&seed) % SHORT],
                             w->buffers[next_random(&seed) % SHORT], 1));
            OK(wz_queue_wait(queue));
        }
        settled = sequence == SEQUENCES / 10 ? mallinfo2().uordblks : settled;
    }
    assert_true(mallinfo2().uordblks < settled + (2 << 20));
}

DEVICE_TEST(a_graph_does_not_outlive_its_kernel)
{
    wz_buffer *sum = buffer_of(NULL, sizeof(int));
    for (int amount = 1; amount <= 3; amount++) {
        wz_library *library;
        OK(wz_library_create(
            device,
            &(wz_library_desc){.source =
                                   text_of("kernel void k(device int *x) { *x += %d; }", amount)},
            &library));
        for (int i = 0; i < 50; i++) {
            OK(wz_launch(queue, pipeline_in(library, "k"), wz_threads(1), sum));
            OK(i % 10 == 9 ? wz_queue_wait(queue) : WZ_OK);
        }
        wz_library_release(library);
    }
    assert_int_equal(*(int *)contents_of(sum), 300);
}

// Each part of an arena is copied to the next half, as ggml would, and the first is the slowest.
DEVICE_TEST(concurrent_dispatches_are_ordered_by_barriers_and_against_the_rest)
{
    enum { PARTS = 6, HALF = PARTS * sizeof(uint32_t), ROUNDS = 3 };
    wz_pipeline *copy = pipeline_of("dispatch", "slow_copy"),
                *increment = pipeline_of("dispatch", "count_visits");
    wz_buffer *arena = buffer_of(NULL, 2 * HALF);
    wz_encoder *e;
    OK(wz_encoder_create(queue, &e));
    OK(wz_encoder_set_pipeline(e, copy));
    FAILS(wz_encoder_end_concurrent(e), WZ_ERROR_INVALID, "no concurrent scope");
    for (uint32_t repeat = 1; repeat <= 6; repeat++) {
        OK(wz_launch(queue, increment, wz_threads(PARTS), arena));
        OK(wz_encoder_begin_concurrent(e));
        for (size_t round = 0; round < 2 * ROUNDS; round++) {
            for (size_t part = 0; part < PARTS; part++) {
                OK(wz_encoder_set_buffer(e, 0, arena, round % 2 * HALF + part * sizeof(uint32_t)));
                OK(wz_encoder_set_buffer(
                    e, 1, arena, !(round % 2) * HALF + (part + 1) % PARTS * sizeof(uint32_t)));
                OK(wz_encoder_set_bytes(e, 2, &(uint32_t){part ? 0 : 20000}, sizeof(uint32_t)));
                OK(wz_encoder_dispatch(e, wz_threads(1)));
            }
            OK(round + 1 < 2 * ROUNDS ? wz_encoder_barrier(e) : wz_encoder_end_concurrent(e));
        }
        OK(wz_launch(queue, increment, wz_threads(PARTS), arena));
        const uint32_t *found = contents_of(arena);
        for (int part = 0; part < PARTS; part++)
            assert_true(found[part] == 2 * repeat && found[PARTS + part] == 2 * repeat - 1);
    }
    wz_encoder_release(e);
}
