// The allocator, and large transfers.
#include "support.h"

enum { MIB = 1 << 20 };

static wz_memory_info memory_now(void)
{
    wz_memory_info info;
    OK(wz_device_get_memory(device, &info));
    return info;
}

DEVICE_TEST(a_steady_loop_of_temporaries_reuses_memory_that_is_still_in_use)
{
    enum { WORDS = 3 * MIB / 4, STEPS = 600 };
    wz_pipeline *copy = pipeline_of("dispatch", "slow_copy"),
                *increment = pipeline_of("dispatch", "count_visits");
    wz_buffer *total = buffer_of(NULL, sizeof(uint32_t));
    OK(wz_device_trim(device));
    wz_memory_info before = memory_now();
    for (int step = 0; step < STEPS; step++) {
        wz_buffer *temporary;
        OK(wz_buffer_create(
            device, &(wz_buffer_desc){.size = sizeof(uint32_t[WORDS]), .uninitialised = true},
            &temporary));
        OK(wz_launch(queue, copy, wz_threads(1), total, temporary, 100));
        OK(wz_launch(queue, increment, wz_threads(1), temporary));
        OK(wz_launch(queue, copy, wz_threads(1), temporary, total, 0));
        wz_buffer_release(temporary);
    }
    assert_int_equal(*(uint32_t *)contents_of(total), STEPS);
    wz_memory_info after = memory_now();
    assert_int_equal(after.driver_allocations, before.driver_allocations + 1);
    assert_int_equal(after.in_use, before.in_use);
    assert_int_equal(after.cached, 3 * MIB);
}

TEST(the_cache_of_memory_keeps_to_its_limit)
{
    wz_buffer *buffers[8];
    OK(wz_device_trim(device));
    wz_memory_info before = memory_now();
    OK(wz_device_set_cache_limit(device, 10 * (uint64_t)MIB));
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        OK(wz_buffer_create(device, &(wz_buffer_desc){.size = 4 * MIB - 1}, &buffers[i]));
    assert_int_equal(memory_now().in_use - before.in_use, 32 * MIB);
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        wz_buffer_release(buffers[i]);
    assert_int_equal(memory_now().cached, 8 * MIB);
    assert_true(memory_now().peak_in_use >= before.in_use + 32 * (uint64_t)MIB);
    OK(wz_device_trim(device));
    assert_int_equal(memory_now().cached, 0);
    OK(wz_device_set_cache_limit(device, before.cache_limit));
}

TEST(sizes_are_rounded_up_by_little_and_never_down)
{
    for (size_t size = 1; size < (size_t)1 << 39; size += size / 11 + 1) {
        wz_buffer *buffer;
        uint64_t before = memory_now().in_use;
        OK(wz_buffer_create(device, &(wz_buffer_desc){.size = size, .uninitialised = true},
                            &buffer));
        assert_in_range(memory_now().in_use - before, size,
                        size > MIB ? size + size / 8 : 2 * size + 256);
        wz_buffer_release(buffer);
    }
    OK(wz_device_trim(device));
    assert_int_equal(memory_now().cached, 0);
}

TEST(running_out_of_memory_frees_the_cache_and_tries_again)
{
    uint64_t memory = wz_device_get_info(device)->memory, limit = memory_now().cache_limit;
    wz_buffer *first, *second, *third;
    OK(wz_device_set_cache_limit(device, memory));
    OK(wz_buffer_create(device, &(wz_buffer_desc){.size = memory / 2}, &first));
    OK(wz_queue_fill(queue, first, 0, 1, "", 1));
    wz_buffer_release(first);
    OK(wz_buffer_create(device, &(wz_buffer_desc){.size = memory / 4 * 3}, &second));
    FAILS(wz_buffer_create(device, &(wz_buffer_desc){.size = memory / 2}, &third), WZ_ERROR_MEMORY,
          "cannot make a buffer");
    wz_buffer_release(second);
    OK(wz_device_set_cache_limit(device, limit));
    assert_int_equal(memory_now().cached, 0);
}

DEVICE_TEST(a_large_transfer_moves_exactly_its_bytes)
{
    enum { SIZE = 37 * MIB + 13 };
    uint64_t seed = 3;
    char *sent = zeroed(SIZE + 2), *received = memset(zeroed(SIZE + 2), 1, SIZE + 2);
    for (size_t i = 1; i <= SIZE; i++)
        sent[i] = (char)next_random(&seed);
    wz_buffer *buffer = buffer_of(NULL, SIZE + 2);
    OK(wz_buffer_write(buffer, 1, SIZE, sent + 1));
    OK(wz_buffer_read(buffer, 0, SIZE + 2, received));
    assert_memory_equal(received, sent, SIZE + 2);
}

DEVICE_TEST(memory_that_is_reused_in_a_concurrent_scope_is_still_ordered)
{
    enum { DISPATCHES = 32 };
    wz_pipeline *pipeline = pipeline_in(
        library_of(&(wz_library_desc){
            .source =
                "kernel void k(device volatile uint *scratch, device uint *out, constant uint &n) {"
                " *scratch = n; for (int i = 0; i < 20000; i++) *out |= *scratch != n; }"}),
        "k");
    wz_buffer *overwritten = buffer_of(NULL, sizeof(uint32_t[DISPATCHES]));
    wz_encoder *e;
    OK(wz_encoder_create(queue, &e));
    OK(wz_encoder_set_pipeline(e, pipeline));
    for (int repeat = 0; repeat < 5; repeat++) {
        OK(wz_encoder_begin_concurrent(e));
        for (uint32_t n = 0; n < DISPATCHES; n++) {
            wz_buffer *scratch;
            OK(wz_buffer_create(device, &(wz_buffer_desc){.size = 4, .uninitialised = true},
                                &scratch));
            OK(wz_encoder_set_buffer(e, 0, scratch, 0));
            OK(wz_encoder_set_buffer(e, 1, overwritten, n * sizeof n));
            OK(wz_encoder_set_bytes(e, 2, &n, sizeof n));
            OK(wz_encoder_dispatch(e, wz_threads(1)));
            wz_buffer_release(scratch);
        }
        OK(wz_encoder_end_concurrent(e));
        assert_memory_equal(contents_of(overwritten), zeroed(sizeof(uint32_t[DISPATCHES])),
                            sizeof(uint32_t[DISPATCHES]));
    }
    wz_encoder_release(e);
}

static void use_and_release(wz_queue *on, wz_buffer_desc desc)
{
    wz_buffer *buffer;
    OK(wz_buffer_create(device, &desc, &buffer));
    OK(wz_queue_fill(on, buffer, 0, 1, "", 1));
    wz_buffer_release(buffer);
}

TEST(a_buffer_that_a_quiet_queue_holds_does_not_stop_reuse)
{
    const wz_buffer_desc desc = {.size = MIB / 2, .uninitialised = true};
    wz_queue *busy;
    OK(wz_queue_create(device, &busy));
    use_and_release(queue, desc);
    uint64_t before = memory_now().driver_allocations;
    for (int round = 0; round < 4000; round++) {
        use_and_release(busy, desc);
        OK(round % 10 ? WZ_OK : wz_queue_wait(busy));
    }
    wz_queue_release(busy);
    assert_in_range(memory_now().driver_allocations - before, 0, 1);
}

TEST(a_loop_of_uploads_cannot_outrun_the_limit)
{
    const wz_buffer_desc desc = {.size = 2 * (size_t)MIB, .data = zeroed(2 * (size_t)MIB)};
    uint64_t limit = memory_now().cache_limit;
    OK(wz_device_set_cache_limit(device, 8 * (uint64_t)MIB));
    for (int round = 0; round < 200; round++) {
        use_and_release(queue, desc);
        assert_in_range(memory_now().cached, 0, 10 * MIB);
    }
    OK(wz_device_set_cache_limit(device, limit));
}
