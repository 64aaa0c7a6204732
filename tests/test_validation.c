// Each misuse has its own message. These run on the null device.
#include "support.h"

#define INVALID(call, words) FAILS(call, WZ_ERROR_INVALID, words)

TEST(the_null_device_accepts_a_right_dispatch_and_does_nothing)
{
    wz_buffer *x = buffer_of(&(float){1}, sizeof(float));
    OK(wz_launch(queue, pipeline_of("dispatch", "saxpy"), wz_threads(1000000), x, x, 2.0f));
    OK(wz_device_wait(device));
    assert_true(*(float *)contents_of(x) == 0);
}

TEST(wrong_arguments_name_the_kernel_and_the_parameter)
{
    wz_pipeline *saxpy = pipeline_of("dispatch", "saxpy");
    wz_buffer *x = buffer_of(NULL, 64), *absent = NULL;
    wz_grid grid = wz_threads(16);
    static const char large[4097];
    INVALID(wz_launch(queue, saxpy, grid, x), "saxpy: buffer \"y\" (index 1) is not bound");
    INVALID(wz_launch(queue, saxpy, grid, absent, x, 1),
            "saxpy: buffer \"x\" (index 0) is not bound");
    INVALID(wz_launch(queue, saxpy, grid, x, x, 1, 2), "saxpy takes 3 arguments, but was given 4");
    INVALID(wz_launch(queue, saxpy, grid, 2.0f, x, x),
            "\"x\" (index 0) is a device float *, but was given a number");
    INVALID(wz_launch(queue, saxpy, grid, x, wz_bytes(large, 64), 1),
            "\"y\" (index 1) is written by the kernel");
    INVALID(wz_launch(queue, saxpy, grid, x, x, wz_bytes(large, 2)),
            "\"a\" (index 2) is bound to 2 bytes, but a float takes 4");
    INVALID(wz_launch(queue, saxpy, grid, x, x, wz_buffer_at(x, 64)),
            "is bound to 0 bytes, but a float takes 4");
    INVALID(wz_launch(queue, saxpy, grid, x, x, wz_value(large)),
            "4097 inline bytes, past the limit of 4096");
    INVALID(wz_launch(queue, saxpy, grid, x, x, wz_bytes(NULL, 4)), "bytes at NULL");
    INVALID(wz_launch(queue, saxpy, grid, x, x, wz_bytes(&(double){2}, 8)),
            "is a float, but was given 8 bytes");
    INVALID(wz_launch(queue, saxpy, grid, x, x, 1e60),
            "\"a\" (index 2) cannot take its argument: 1e+60 is out of range for float");
    INVALID(wz_launch(queue, saxpy, grid, wz_buffer_at(x, 2), x, 1),
            "offset 2, but a float needs a multiple of 4");
    INVALID(wz_launch(queue, saxpy, grid, wz_buffer_at(x, 68), x, 1),
            "offset 68, past the end of its 64 bytes");
    INVALID(wz_launch(queue, saxpy, grid, x, wz_threadgroup_memory(4), 1),
            "needs a buffer, a number or bytes");
    INVALID(wz_launch(queue, pipeline_of("dispatch", "read_parameters"), grid, x, 1),
            "is a Parameters, but was given a number");
    INVALID(wz_launch(queue, pipeline_of("dispatch", "many_registers"), grid, x, x, 0.5),
            "0.5 is not a whole number");
}

TEST(threadgroup_memory_is_checked)
{
    wz_pipeline *pipeline = pipeline_of("dispatch", "dynamic_threadgroup");
    wz_buffer *x = buffer_of(NULL, 64);
    wz_grid grid = wz_threads(16);
    INVALID(wz_launch(queue, pipeline, grid, x, x, wz_threadgroup_memory(4)),
            "threadgroup memory \"second\" (index 3) has no length set");
    INVALID(wz_launch(queue, pipeline, grid, x, x, x),
            "\"first\" (index 0) needs wz_threadgroup_memory");
    INVALID(wz_launch(queue, pipeline, grid, x, x, wz_threadgroup_memory(32000),
                      wz_threadgroup_memory(600)),
            "is 600 bytes, and 32256 are in use besides, but null allows 32768");
    INVALID(wz_launch(queue, pipeline, grid, x, x, wz_threadgroup_memory(SIZE_MAX)),
            "but null allows 32768");
    INVALID(
        wz_library_pipeline(library_of(&(wz_library_desc){.path = "tests/kernels/dispatch.metal"}),
                            "large_threadgroup", NULL, &pipeline),
        "large_threadgroup: its threadgroup variables take 53248 bytes, and null allows 32768");
}

TEST(grids_are_checked)
{
    wz_pipeline *nothing = pipeline_of("library", "blas::nothing");
    OK(wz_launch(queue, nothing, wz_threads(UINT32_MAX, UINT32_MAX, 0)));
    INVALID(wz_launch(queue, nothing, wz_threads(1, (uint64_t)1 << 32)),
            "blas::nothing: the grid has 4294967296 threads in y");
    INVALID(wz_launch(queue, nothing, wz_threads(-1)), "an axis takes at most 4294967295");
    INVALID(wz_launch(queue, nothing, wz_threads(UINT32_MAX, UINT32_MAX, 2)),
            "more than 2^64 threads");
    INVALID(wz_launch(queue, nothing, wz_group_size(wz_groups(1 << 24), 256)),
            "4294967296 threads in x");
    INVALID(wz_launch(queue, nothing, wz_groups(4)), "a grid of groups needs a group size");
    INVALID(wz_launch(queue, nothing, wz_group_size(wz_threads(4), 4, 0)),
            "a group of 4 x 0 x 1 has no threads");
    INVALID(wz_launch(queue, nothing, wz_group_size(wz_threads(4), 32, 33)),
            "32 x 33 x 1 threads is past the limit of 1024");
    INVALID(wz_launch(queue, nothing, (wz_grid){0}), "must come from wz_threads or wz_groups");
}

TEST(objects_of_another_device_are_refused)
{
    wz_device *cpu;
    wz_buffer *foreign;
    OK(wz_device_open("cpu", &cpu));
    OK(wz_buffer_create(cpu, &(wz_buffer_desc){.size = 4}, &foreign));
    wz_pipeline *saxpy = pipeline_of("dispatch", "saxpy");
    INVALID(wz_launch(queue, saxpy, wz_threads(1), foreign, foreign, 1),
            "\"x\" (index 0) belongs to cpu, but the queue to null");
    INVALID(wz_launch(wz_device_queue(cpu), saxpy, wz_threads(1), foreign, foreign, 1),
            "the pipeline belongs to null, but the queue to cpu");
    wz_buffer_release(foreign);
}

TEST(encoders_check_their_calls)
{
    wz_encoder *encoder;
    wz_buffer *x = buffer_of(NULL, 64);
    static const char large[4097];
    OK(wz_encoder_create(queue, &encoder));
    INVALID(wz_encoder_dispatch(encoder, wz_threads(1)), "no pipeline is set");
    INVALID(wz_encoder_set_buffer(encoder, 31, x, 0),
            "the index is 31, but indices run from 0 to 30");
    INVALID(wz_encoder_set_bytes(encoder, 31, large, 1), "the index is 31");
    INVALID(wz_encoder_set_threadgroup_memory(encoder, 31, 1), "the index is 31");
    OK(wz_encoder_set_pipeline(encoder, pipeline_of("dispatch", "saxpy")));
    for (uint32_t index = 0; index < 3; index++)
        OK(wz_encoder_set_buffer(encoder, index, x, 0));
    // A call that fails leaves the binding as it was.
    INVALID(wz_encoder_set_bytes(encoder, 2, large, sizeof large),
            "4097 bytes at index 2 are past the limit");
    INVALID(wz_encoder_set_bytes(encoder, 2, NULL, 4), "bytes is NULL");
    OK(wz_encoder_dispatch(encoder, wz_threads(1)));
    OK(wz_encoder_set_buffer(encoder, 1, NULL, 0));
    INVALID(wz_encoder_dispatch(encoder, wz_threads(1)), "\"y\" (index 1) is not bound");
    wz_encoder_release(encoder);
}

TEST(buffers_and_descriptors_are_checked)
{
    char bytes[8];
    wz_buffer *x = buffer_of(NULL, 8), *made = NULL;
    wz_library *library;
    INVALID(wz_buffer_read(x, 4, 5, bytes),
            "wz_buffer_read: 5 bytes at offset 4 do not fit in a buffer of 8");
    INVALID(wz_buffer_write(x, SIZE_MAX, 2, bytes), "do not fit");
    INVALID(wz_buffer_read(x, 0, 8, NULL), "pointer is NULL");
    INVALID(wz_buffer_create(device, NULL, &made), "wz_buffer_create: desc is NULL");
    INVALID(wz_buffer_create(device, &(wz_buffer_desc){.reserved = {bytes}}, &made),
            "reserved fields of wz_buffer_desc");
    FAILS(wz_buffer_create(device, &(wz_buffer_desc){.size = SIZE_MAX}, &made), WZ_ERROR_MEMORY,
          "is more than the");
    assert_null(made);
    INVALID(wz_library_create(device, &(wz_library_desc){0}, &library), "has neither");
    INVALID(wz_library_create(device, &(wz_library_desc){.path = "a", .source = ""}, &library),
            "has both");
    INVALID(wz_library_create(device, &(wz_library_desc){.source = "", .math = 9}, &library),
            "9 is not a wz_math");
    INVALID(wz_library_create(
                device,
                &(wz_library_desc){.source = "", .defines = (const char *[]){"A=1\n#error", NULL}},
                &library),
            "the definition of A has a line break");
    INVALID(wz_launch(NULL, NULL, wz_threads(1)), "queue is NULL");
}
