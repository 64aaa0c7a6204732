// Grids, bindings and the promises of docs/kernels.md that need the host's help.
#include "support.h"

DEVICE_TEST(saxpy_works_at_every_small_size)
{
    wz_pipeline *saxpy = pipeline_of("dispatch", "saxpy");
    static const size_t sizes[] = {0, 1, 31, 32, 33, 255, 257, 1025, 100003};
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        size_t n = sizes[s];
        float *x = zeroed(n * sizeof *x);
        for (size_t i = 0; i < n; i++)
            x[i] = (float)i;
        wz_buffer *y = guarded_buffer(n * sizeof *x);
        OK(wz_buffer_write(y, GUARD_SIZE, n * sizeof *x, x));
        OK(wz_launch(queue, saxpy, wz_threads(n), buffer_of(x, n * sizeof *x), GUARDED(y), 2.0f));
        const float *found = GUARDED_CONTENTS(y);
        for (size_t i = 0; i < n; i++)
            assert_true(found[i] == 3 * x[i]);
    }
}

static uint32_t least(uint64_t a, uint64_t b)
{
    return (uint32_t)(a < b ? a : b);
}

static void expect_builtins(const wz_grid *grid, const uint32_t at[3], uint32_t expected[32])
{
    for (int axis = 0; axis < 3; axis++) {
        uint32_t full = (uint32_t)grid->group_size[axis], threads = (uint32_t)grid->extent[axis];
        uint32_t values[] = {at[axis],
                             at[axis] % full,
                             at[axis] / full,
                             least(full, threads - at[axis] / full * full),
                             threads,
                             (threads + full - 1) / full,
                             full};
        for (size_t i = 0; i < COUNT_OF(values); i++)
            expected[3 * i + axis] = values[i];
    }
    const uint32_t *local = expected + 3, *size = expected + 9, *full = expected + 18;
    uint32_t index = (local[2] * size[1] + local[1]) * size[0] + local[0],
             count = size[0] * size[1] * size[2];
    uint32_t values[] = {index,
                         index % 32,
                         index / 32,
                         (count + 31) / 32,
                         (full[0] * full[1] * full[2] + 31) / 32,
                         index % 4,
                         index / 4,
                         (count + 3) / 4,
                         32,
                         least(32, count - index / 32 * 32),
                         index / 32 * 32};
    memcpy(expected + 21, values, sizeof values);
}

DEVICE_TEST(every_builtin_is_right_in_whole_and_partial_groups)
{
    const wz_grid grids[] = {
        wz_group_size(wz_threads(1000), 96),
        wz_group_size(wz_threads(5), 1024),
        wz_group_size(wz_threads(64, 32), 16, 16),
        wz_group_size(wz_threads(70, 19), 16, 16),
        wz_group_size(wz_threads(40, 9), 8, 8),
        wz_group_size(wz_threads(96, 7), 64, 3),
        wz_group_size(wz_threads(48, 6), 48, 4),
        wz_group_size(wz_threads(9, 10, 11), 3, 7, 5),
        wz_group_size(wz_threads(8, 6, 5), 4, 4, 2),
        wz_group_size(wz_threads(2, 1, 1500), 1, 1, 1024),
        wz_group_size(wz_threads(3, 70000), 1),
        wz_group_size(wz_threads(1, 2, 66000), 1),
    };
    wz_pipeline *positions = pipeline_of("dispatch", "positions"),
                *lanes = pipeline_of("dispatch", "lanes");
    for (const wz_grid *grid = grids; grid < grids + COUNT_OF(grids); grid++) {
        const uint64_t *threads = grid->extent;
        wz_buffer *out =
            guarded_buffer(threads[0] * threads[1] * threads[2] * sizeof(uint32_t[32]));
        OK(wz_launch(queue, positions, *grid, GUARDED(out)));
        OK(wz_launch(queue, lanes, *grid, GUARDED(out)));
        const uint32_t *found = GUARDED_CONTENTS(out);
        for (size_t i = 0; i < threads[0] * threads[1] * threads[2]; i++, found += 32) {
            uint32_t at[] = {(uint32_t)(i % threads[0]), (uint32_t)(i / threads[0] % threads[1]),
                             (uint32_t)(i / threads[0] / threads[1])},
                     expected[32];
            expect_builtins(grid, at, expected);
            for (size_t j = 0; j < 32; j++)
                if (found[j] != expected[j])
                    fail_msg("grid %td, thread %zu, number %zu: %u, not %u", grid - grids, i, j,
                             found[j], expected[j]);
        }
    }
}

DEVICE_TEST(each_thread_runs_once_in_random_grids)
{
    wz_pipeline *count_visits = pipeline_of("dispatch", "count_visits");
    uint64_t seed = 1;
    for (int round = 0; round < 60; round++) {
        static const uint32_t limits[] = {1, 3, 20, 70};
        wz_grid grid = {.unit = WZ_THREADS};
        for (int axis = 0; axis < 3; axis++) {
            grid.extent[axis] = 1 + next_random(&seed) % limits[next_random(&seed) % 4];
            grid.group_size[axis] = round % 2 ? 1 + next_random(&seed) % 10 : 0;
        }
        size_t count = grid.extent[0] * grid.extent[1] * grid.extent[2];
        wz_buffer *visits = guarded_buffer(count * sizeof(uint32_t));
        OK(wz_buffer_write(visits, GUARD_SIZE, count * sizeof(uint32_t),
                           zeroed(count * sizeof(uint32_t))));
        OK(wz_launch(queue, count_visits, grid, GUARDED(visits)));
        const uint32_t *found = GUARDED_CONTENTS(visits);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(found[i], 1);
    }
}

DEVICE_TEST(slow_each_axis_takes_four_billion_threads)
{
    wz_pipeline *mark_last = pipeline_of("dispatch", "mark_last");
    for (int axis = 0; axis < 3; axis++) {
        wz_grid grid = wz_group_size(wz_threads(1), 1);
        grid.extent[axis] = UINT32_MAX;
        grid.group_size[axis] = 1024;
        wz_buffer *out = buffer_of(NULL, sizeof(uint32_t[4]));
        OK(wz_launch(queue, mark_last, grid, out));
        uint32_t expected[4] = {[3] = 1};
        expected[axis] = UINT32_MAX / 1024;
        assert_memory_equal(contents_of(out), expected, sizeof expected);
    }
}

DEVICE_TEST(slow_elements_past_four_gibibytes_are_reached)
{
    const uint64_t first = ((uint64_t)1 << 32) - 20;
    wz_buffer *bytes = buffer_of(NULL, first + 100);
    OK(wz_launch(queue, pipeline_of("dispatch", "far_element"), wz_threads(50), bytes, first));
    unsigned char found[52];
    OK(wz_buffer_read(bytes, first - 1, sizeof found, found));
    for (size_t i = 0; i < sizeof found; i++)
        assert_int_equal(found[i], i % 51);
}

DEVICE_TEST(two_dimensional_groups_of_any_width_share_memory)
{
    enum { WIDTH = 76, HEIGHT = 21 };
    float from[HEIGHT][WIDTH];
    for (int i = 0; i < HEIGHT * WIDTH; i++)
        from[i / WIDTH][i % WIDTH] = (float)i;
    wz_pipeline *pipeline = pipeline_of("dispatch", "transpose_tiles");
    static const uint32_t sizes[][2] = {{32, 4}, {16, 3}, {8, 5}, {24, 2}, {5, 5}};
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        wz_buffer *to = guarded_buffer(sizeof from);
        uint32_t height = sizes[s][1];
        OK(wz_launch(queue, pipeline, wz_group_size(wz_threads(WIDTH, HEIGHT), sizes[s][0], height),
                     buffer_of(from, sizeof from), GUARDED(to),
                     wz_threadgroup_memory(sizeof(float) * sizes[s][0] * height)));
        const float (*found)[HEIGHT] = GUARDED_CONTENTS(to);
        for (uint32_t y = 0; y < HEIGHT; y++) {
            uint32_t mirrored = least(y / height * height + height, HEIGHT) - 1 - y % height;
            for (uint32_t x = 0; x < WIDTH; x++)
                assert_true(found[x][y] == from[mirrored][x] + from[mirrored][0]);
        }
    }
}

DEVICE_TEST(a_kernel_with_many_registers_runs_in_groups_of_1024)
{
    float in[100];
    for (int k = 0; k < 100; k++)
        in[k] = 1;
    wz_pipeline *pipeline = pipeline_of("dispatch", "many_registers");
    wz_buffer *input = buffer_of(in, sizeof in);
    for (uint32_t size = 256; size <= 1024; size *= 2) {
        wz_buffer *out = guarded_buffer(size * sizeof(float));
        OK(wz_launch(queue, pipeline, wz_group_size(wz_groups(1), size), GUARDED(out), input, 1));
        const float *found = GUARDED_CONTENTS(out);
        assert_true(found[size - 2] == 100 && found[size - 1] == 201);
        FAILS(wz_launch(queue, pipeline, wz_group_size(wz_groups(1), 2048), GUARDED(out), input, 1),
              WZ_ERROR_INVALID, "limit of 1024");
    }
}

DEVICE_TEST(buffers_may_alias_and_equal_bindings_are_equal_pointers)
{
    wz_pipeline *aliases = pipeline_of("dispatch", "aliases");
    wz_buffer *a = buffer_of(NULL, sizeof(int[40])), *b = buffer_of(NULL, sizeof(int[40]));
    OK(wz_launch(queue, aliases, wz_threads(40), a, a, a));
    assert_int_equal(((int *)contents_of(a))[39], 112);
    OK(wz_launch(queue, aliases, wz_threads(40), a, b, b));
    assert_int_equal(((int *)contents_of(a))[39], 1);
}

DEVICE_TEST(lanes_stay_in_lockstep_through_aliased_buffers)
{
    wz_buffer *shared = buffer_of(NULL, sizeof(int[2])), *out = buffer_of(NULL, sizeof(int[32]));
    OK(wz_launch(queue, pipeline_of("dispatch", "lockstep_through_aliases"), wz_threads(32), shared,
                 shared, out, 5000));
    const int *found = contents_of(out);
    for (int lane = 0; lane < 32; lane++)
        assert_int_equal(found[lane], 5);
}

DEVICE_TEST(reading_outside_a_buffer_does_not_fault)
{
    wz_pipeline *read_around = pipeline_of("dispatch", "read_around");
    const uint32_t values[4] = {1, 2, 3, 4};
    for (size_t size = sizeof values; size <= 4 << 20; size *= 512) {
        wz_buffer *x = buffer_of(NULL, size), *out = buffer_of(NULL, sizeof values);
        for (int at_end = 0; at_end < 2; at_end++) {
            size_t offset = at_end ? size - sizeof values : 0;
            OK(wz_buffer_write(x, offset, sizeof values, values));
            OK(wz_launch(queue, read_around, wz_threads(4), wz_buffer_at(x, offset), out,
                         (256 << 10) / 4, 0));
            assert_memory_equal(contents_of(out), values, sizeof values);
        }
    }
}

DEVICE_TEST(dynamic_threadgroup_memory_takes_any_length_and_has_slack)
{
    wz_pipeline *pipeline = pipeline_of("dispatch", "dynamic_threadgroup");
    uint32_t most = (uint32_t)wz_device_get_info(device)->max_threadgroup_memory - 256;
    assert_true(most + 256 >= 32 << 10);
    const uint32_t lengths[][2] = {{0, 4}, {13, 100}, {1000, most - 1000}};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        wz_buffer *out = guarded_buffer(sizeof(uint32_t[64]));
        OK(wz_launch(queue, pipeline, wz_threads(64), GUARDED(out), wz_value(lengths[i]),
                     wz_threadgroup_memory(lengths[i][0]), wz_threadgroup_memory(lengths[i][1])));
        assert_memory_equal(GUARDED_CONTENTS(out), zeroed(sizeof(uint32_t[64])),
                            sizeof(uint32_t[64]));
    }
}

DEVICE_TEST(static_threadgroup_memory_may_pass_48_kibibytes)
{
    wz_buffer *out = buffer_of(NULL, sizeof(uint32_t[64]));
    OK(wz_launch(queue, pipeline_of("dispatch", "large_threadgroup"), wz_threads(64), out,
                 wz_threadgroup_memory(256)));
    const uint32_t *found = contents_of(out);
    for (int i = 0; i < 64; i++)
        assert_int_equal(found[i], 13 * 1024);
}

DEVICE_TEST(a_constant_struct_takes_inline_bytes_or_a_buffer)
{
    struct {
        signed char small;
        uint16_t scale;
        int64_t big;
        _Alignas(16) float offset[4];
        int16_t table[6];
    } p = {-3, 0x4000, (int64_t)5 << 40, {0, 0, 0.5f}, {1, 2, 3, 4, 5, -6}};
    wz_pipeline *pipeline = pipeline_of("dispatch", "read_parameters");
    wz_buffer *stored = guarded_buffer(sizeof p);
    OK(wz_buffer_write(stored, GUARD_SIZE, sizeof p, &p));
    const wz_argument forms[] = {wz_value(p), GUARDED(stored)};
    for (size_t form = 0; form < COUNT_OF(forms); form++) {
        wz_buffer *out = buffer_of(NULL, sizeof(float[6]));
        OK(wz_launch(queue, pipeline, wz_threads(6), out, forms[form]));
        assert_memory_equal(contents_of(out), ((float[]){4.5f, 6.5f, 8.5f, 10.5f, 12.5f, -9.5f}),
                            sizeof(float[6]));
    }
}

DEVICE_TEST(inline_bytes_of_any_length_are_copied_at_the_call)
{
    wz_pipeline *pipeline = pipeline_of("dispatch", "sum_constants");
    wz_encoder *encoder;
    OK(wz_encoder_create(queue, &encoder));
    OK(wz_encoder_set_pipeline(encoder, pipeline));
    for (uint32_t count = 1; count <= 1024; count *= 4) {
        int values[1024];
        size_t size = count * sizeof *values;
        for (uint32_t i = 0; i < count; i++)
            values[i] = (int)i;
        wz_buffer *out[] = {buffer_of(NULL, size), buffer_of(NULL, size)},
                  *stored = buffer_of(values, size);
        for (uint32_t index = 1; index <= 3; index++)
            OK(wz_encoder_set_bytes(encoder, index, values, size));
        OK(wz_encoder_set_bytes(encoder, 4, &count, sizeof count));
        memset(values, -1, sizeof values);
        OK(wz_encoder_set_buffer(encoder, 0, out[0], 0));
        OK(wz_encoder_dispatch(encoder, wz_threads(count)));
        // The bindings that are not set again persist.
        OK(wz_encoder_set_buffer(encoder, 0, out[1], 0));
        OK(wz_encoder_set_buffer(encoder, 1, stored, 0));
        OK(wz_encoder_dispatch(encoder, wz_threads(count)));
        OK(wz_encoder_set_bytes(encoder, 2, values, size));
        for (int which = 0; which < 2; which++) {
            const int *found = contents_of(out[which]);
            for (uint32_t i = 0; i < count; i++)
                assert_int_equal(found[i], 2 * i + count * (count - 1) / 2);
        }
    }
    wz_encoder_release(encoder);
}

DEVICE_TEST(numbers_take_the_type_that_the_kernel_declares)
{
    wz_buffer *out = buffer_of(NULL, sizeof(float[7]));
    OK(wz_launch(queue, pipeline_of("dispatch", "scalars"), wz_threads(1), out, true, 200.0,
                 (short)-7, UINT64_MAX, 0.1, 257, 3));
    assert_memory_equal(contents_of(out), ((float[]){1, 200, -7, 15, 0x1.998p-4f, 256, 3}),
                        sizeof(float[7]));
}

DEVICE_TEST(the_default_group_size_keeps_to_the_kernels_limit)
{
    wz_buffer *out = buffer_of(NULL, sizeof(uint32_t));
    wz_pipeline *limited = pipeline_of("dispatch", "limited");
    OK(wz_launch(queue, limited, wz_threads(640), out));
    assert_int_equal(*(uint32_t *)contents_of(out), 64);
    FAILS(wz_launch(queue, limited, wz_group_size(wz_threads(640), 128), out), WZ_ERROR_INVALID,
          "max_total_threads_per_threadgroup");
}
