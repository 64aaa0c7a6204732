#include "random_kernel.h"
#include "support.h"

// WOOTZ_TEST_KERNELS sets how many there are, and WOOTZ_TEST_SEED the first seed.
DEVICE_TEST(random_kernels_match_lanes_in_lockstep)
{
    const char *count_text = getenv("WOOTZ_TEST_KERNELS"), *seed_text = getenv("WOOTZ_TEST_SEED");
    uint64_t count = count_text ? strtoull(count_text, NULL, 10) : 24,
             first = seed_text ? strtoull(seed_text, NULL, 10) : 1;
    for (uint64_t seed = first; seed < first + count; seed++) {
        uint32_t expected[RANDOM_KERNEL_THREADS][RANDOM_KERNEL_OUTPUTS];
        char *source = zeroed(1 << 18);
        FILE *file = fmemopen(source, 1 << 18, "w");
        fputs("#include \"random.h\"\n", file);
        make_random_kernel(seed, "random_kernel", file, expected);
        fclose(file);

        wz_library *library = library_of(&(wz_library_desc){
            .source = source, .include_dirs = (const char *[]){"tests/kernels", NULL}});
        wz_buffer *out = guarded_buffer(sizeof expected);
        OK(wz_launch(queue, pipeline_in(library, "random_kernel"),
                     wz_threads(RANDOM_KERNEL_THREADS), GUARDED(out), buffer_of(NULL, 4096)));
        if (memcmp(GUARDED_CONTENTS(out), expected, sizeof expected) != 0) {
            fputs(source, stderr);
            fail_msg("seed %llu gives wrong results", (unsigned long long)seed);
        }
        assert_int_equal(release_test_objects(NULL), 0);
    }
}
