// Sequences that recur, which a GPU replays as graphs. Whatever changes between them must show.
#include "support.h"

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
