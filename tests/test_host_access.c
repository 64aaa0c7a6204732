// Boxes, mappings, shared memory, and memory that the user owns.
#include "support.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

DEVICE_TEST(a_box_moves_only_its_own_bytes)
{
    char found[32] = "", back[16] = "...............";
    wz_buffer *buffer = buffer_of("-------------------------------", 32);
    wz_box box = {.offset = 1, .extent = {2, 3, 2}, .pitches = {4, 16}};
    OK(wz_buffer_write_box(buffer, &box, "abcdefghijkl"));
    OK(wz_buffer_write_packed(buffer, 12, (wz_piece[]){{"X", 1}, {"YZ", 2}}, 2));
    OK(wz_buffer_read(buffer, 0, 32, found));
    assert_string_equal(found, "-ab--cd--ef-XYZ--gh--ij--kl----");
    OK(wz_buffer_read_box(buffer, &(wz_box){2, {1, 3, 2}, {4, 16}, {2, 8}}, back));
    assert_string_equal(back, "b.d.f...h.j.l..");
    box.offset = 7;
    FAILS(wz_buffer_read_box(buffer, &box, found), WZ_ERROR_INVALID, "26 bytes at offset 7");
    box.pitches[0] = 1;
    FAILS(wz_buffer_read_box(buffer, &box, found), WZ_ERROR_INVALID, "overlap");
}

DEVICE_TEST(a_mapping_sees_earlier_work_and_later_work_sees_it)
{
    wz_pipeline *copy = pipeline_of("dispatch", "slow_copy");
    for (int is_shared = 0; is_shared < 2; is_shared++) {
        wz_buffer *buffer, *out = buffer_of(NULL, 8);
        wz_mapping mapping;
        OK(wz_buffer_create(device, &(wz_buffer_desc){.size = 3 << 20, .is_shared = is_shared},
                            &buffer));
        OK(wz_launch(queue, copy, wz_threads(2), buffer_of((uint32_t[]){1, 2}, 8), buffer, 100000));
        OK(wz_buffer_map(buffer, 4, 8, true, &mapping));
        assert_memory_equal(mapping.data, ((uint32_t[]){2, 0}), 8);
        *(uint32_t *)mapping.data = 9;
        OK(wz_buffer_unmap(&mapping));
        OK(wz_launch(queue, copy, wz_threads(2), buffer, out, 0));
        wz_buffer_release(buffer);
        assert_memory_equal(contents_of(out), ((uint32_t[]){1, 9}), 8);
        OK(wz_device_trim(device));
    }
}

static void count_release(void *count)
{
    ++*(int *)count;
}

DEVICE_TEST(wrapped_memory_is_used_in_place_until_its_release)
{
    enum { PAGE = 4096 };
    wz_pipeline *copy = pipeline_of("dispatch", "slow_copy");
    uint32_t *words = memset(zeroed(PAGE), 3, PAGE), *own = aligned_alloc(PAGE, PAGE);
    int file = open(write_file("weights", words, PAGE), O_RDONLY), releases = 0;
    void *mapped = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, file, 0);
    wz_buffer *weights, *out, *on_device, *owner = buffer_of(NULL, PAGE);
    OK(wz_buffer_wrap(device, &(wz_wrap_desc){mapped, PAGE, .is_read_only = true}, &weights));
    OK(wz_buffer_wrap(device,
                      &(wz_wrap_desc){own, PAGE, .on_release = count_release, .context = &releases},
                      &out));
    OK(wz_device_wait(device));
    OK(wz_buffer_wrap(
        device,
        &(wz_wrap_desc){(void *)(uintptr_t)wz_buffer_address(owner), PAGE, .is_on_device = true},
        &on_device));
    FAILS(wz_launch(queue, copy, wz_threads(1), out, weights, 0), WZ_ERROR_INVALID, "read-only");
    FAILS(wz_buffer_write(weights, 0, 1, ""), WZ_ERROR_INVALID, "read-only");
    FAILS(wz_queue_fill(queue, weights, 0, 1, "", 1), WZ_ERROR_INVALID, "read-only");
    OK(wz_launch(queue, copy, wz_threads(PAGE / 4), weights, on_device, 10000));
    OK(wz_launch(queue, copy, wz_threads(PAGE / 4), on_device, out, 0));
    wz_buffer_release(out);
    assert_int_equal(releases, 1);
    assert_memory_equal(own, words, PAGE);
    wz_buffer_release(weights);
    wz_buffer_release(on_device);
    assert_memory_equal(contents_of(owner), words, PAGE);
    munmap(mapped, PAGE);
    close(file);
    free(own);
}
