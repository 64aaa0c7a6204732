// Deferred encoders, indirect dispatch, and ranges.
#include "support.h"

#include <pthread.h>

enum { PARTS = 4, PER_PART = 300 };

typedef struct part {
    pthread_t thread;
    wz_encoder *encoder;
    uint32_t number;
} part;

static void *encode_part(void *argument)
{
    const part *p = argument;
    for (uint32_t salt = p->number * PER_PART; salt < (p->number + 1) * PER_PART; salt++)
        if (wz_encoder_set_bytes(p->encoder, 2, &salt, sizeof salt) ||
            wz_encoder_dispatch(p->encoder, wz_threads(1)))
            return argument;
    return NULL;
}

DEVICE_TEST(parts_encoded_on_several_threads_run_in_the_order_enqueued)
{
    wz_pipeline *mix_in = pipeline_of("dispatch", "mix_in");
    wz_buffer *zero = buffer_of(NULL, 4), *hash = buffer_of(NULL, 4);
    part parts[PARTS];
    for (uint32_t i = PARTS; i--;) {
        parts[i].number = i;
        OK(wz_encoder_create_deferred(queue, &parts[i].encoder));
        OK(wz_encoder_set_pipeline(parts[i].encoder, mix_in));
        FAILS(wz_encoder_dispatch(parts[i].encoder, wz_threads(1)), WZ_ERROR_INVALID,
              "is not bound");
        OK(wz_encoder_set_buffer(parts[i].encoder, 0, zero, 0));
        OK(wz_encoder_set_buffer(parts[i].encoder, 1, hash, 0));
        assert_int_equal(pthread_create(&parts[i].thread, NULL, encode_part, &parts[i]), 0);
    }
    for (part *p = parts; p < parts + PARTS; p++) {
        void *failed;
        pthread_join(p->thread, &failed);
        assert_null(failed);
        OK(wz_encoder_enqueue(p->encoder));
        OK(wz_encoder_dispatch(p->encoder, wz_threads(1)));
        wz_encoder_release(p->encoder);
    }
    uint32_t expected = 0;
    for (uint32_t salt = 0; salt < PARTS * PER_PART; salt++)
        expected = expected * 31 + salt;
    assert_int_equal(*(uint32_t *)contents_of(hash), expected);
}

DEVICE_TEST(an_indirect_grid_is_what_earlier_work_wrote)
{
    wz_buffer *groups = buffer_of(NULL, 16), *visits = buffer_of(NULL, sizeof(uint32_t[8]));
    wz_encoder *e;
    OK(wz_encoder_create_deferred(queue, &e));
    OK(wz_encoder_set_pipeline(e, pipeline_of("dispatch", "count_visits")));
    OK(wz_encoder_set_buffer(e, 0, visits, 0));
    FAILS(wz_encoder_dispatch_indirect(e, groups, 8, (uint32_t[]){2, 1, 1}), WZ_ERROR_INVALID,
          "do not fit");
    OK(wz_encoder_dispatch_indirect(e, groups, 4, (uint32_t[]){2, 1, 1}));
    OK(wz_queue_fill(queue, groups, 0, 16, "\xff", 1));
    FAILS(wz_encoder_enqueue(e), WZ_ERROR_INVALID, "an axis takes at most");
    OK(wz_launch(queue, pipeline_of("dispatch", "slow_copy"), wz_threads(4),
                 buffer_of((uint32_t[]){9, 3, 1, 1}, 16), groups, 10000));
    OK(wz_encoder_enqueue(e));
    wz_encoder_release(e);
    assert_memory_equal(contents_of(visits), ((uint32_t[]){1, 1, 1, 1, 1, 1, 0, 0}),
                        sizeof(uint32_t[8]));
}

DEVICE_TEST(random_ranges_of_one_buffer_match_a_sequential_model)
{
    enum { WORDS = 4000, LONGEST = 200, STEPS = 700 };
    wz_pipeline *mix_in = pipeline_of("dispatch", "mix_in"),
                *copy = pipeline_of("dispatch", "slow_copy");
    uint32_t *model = zeroed(sizeof(uint32_t[WORDS]));
    wz_buffer *arena = buffer_of(NULL, sizeof(uint32_t[WORDS]));
    FAILS(wz_launch(queue, mix_in, wz_threads(1), wz_range(arena, 4, sizeof(uint32_t[WORDS])),
                    arena, 0),
          WZ_ERROR_INVALID, "past the end");
    for (uint32_t repeat = 0; repeat < 6; repeat++) {
        uint64_t seed = 5;
        for (uint32_t step = 0; step < STEPS; step++) {
            size_t count = 1 + next_random(&seed) % LONGEST,
                   from = next_random(&seed) % (WORDS - LONGEST),
                   to = next_random(&seed) % (WORDS - LONGEST);
            to = to + count > from && from + count > to ? from : to;
            bool copies = next_random(&seed) % 4 == 0, is_whole = next_random(&seed) % 40 == 0;
            OK(wz_launch(queue, copies ? copy : mix_in, wz_threads(count),
                         wz_range(arena, 4 * from, 4 * count),
                         wz_range(arena, 4 * to, is_whole ? 0 : 4 * count),
                         copies ? 2000 : step + repeat));
            for (size_t i = 0; i < count; i++)
                model[to + i] = model[from + i] + (copies ? 0 : model[to + i] * 31 + step + repeat);
        }
        assert_memory_equal(contents_of(arena), model, sizeof(uint32_t[WORDS]));
    }
}
