// Compiling ahead of time, and .wzlib files.
#include "support.h"

#include <unistd.h>

#define NO_COMPILER "WOOTZ_COMPILER=/absent", "WOOTZ_CACHE_DIR=/dev/null/absent"

// tests/stored has what each version of the format made of this.
#define SOURCE "tests/stored/counter.metal"

static outcome run_stored(const char *path, const char *step, const char *compiler)
{
    return RUN(compiler, text_of("WOOTZ_CACHE_DIR=%s", scratch_path("stored-cache")),
               program_path("wootz"), "run", path, "count", "--device",
               wz_device_get_info(device)->name, "--threads", "50", "--constant",
               text_of("step=%s", step), "--out", text_of("out=%s:50", scratch_path("count.npy")));
}

static int last_counted(outcome ended)
{
    size_t size;
    assert_string_equal(ended.errors, "");
    const char *array = read_file(scratch_path("count.npy"), &size);
    unlink(scratch_path("count.npy"));
    return *(const int *)(array + size - sizeof(int));
}

static const char *built_file(void)
{
    const char *path = scratch_path("counter.wzlib");
    outcome ended = RUN(program_path("wootz"), "build", SOURCE, "--constant", "step=3", "-o", path);
    assert_string_equal(ended.errors, "");
    return path;
}

DEVICE_TEST(a_built_file_runs_without_a_compiler_and_compiles_the_rest_with_one)
{
    const char *path = built_file();
    assert_int_equal(last_counted(run_stored(path, "3", "WOOTZ_COMPILER=/absent")), 1147);
    CONTAINS(RUN(NO_COMPILER, program_path("wootz"), "list", path).output, "count");
    CONTAINS(run_stored(path, "-1000", "WOOTZ_COMPILER=/absent").errors, "/absent");
    assert_int_equal(last_counted(run_stored(path, "4", "WOOTZ_COMPILER=")), 1196);
}

DEVICE_TEST(files_of_every_format_still_run)
{
    const char *const paths[] = {"tests/stored/format-1.wzlib",
                                 "tests/stored/format-1-of-another-abi.wzlib"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_int_equal(last_counted(run_stored(paths[i], "3", "WOOTZ_COMPILER=")), 1147);
}

TEST(code_for_a_gpu_is_built_without_one)
{
    const char *path = scratch_path("gpu.wzlib");
    size_t size;
    outcome ended =
        RUN(program_path("wootz"), "build", "tests/kernels/callers.metal", "--kernel=own_pointers",
            "--kernel=through_table", "--target=sm_80", "-o", path);
    assert_string_equal(ended.errors, "");
    const char *contents = read_file(path, &size);
    assert_non_null(memmem(contents, size, ".target sm_80", strlen(".target sm_80")));
}

TEST(a_damaged_or_later_file_is_refused)
{
    size_t size;
    wz_library *library;
    char *contents = read_file(built_file(), &size);
    const wz_library_desc changed = {.path = write_file("changed.wzlib", contents, size - 1)};
    FAILS(wz_library_create(device, &changed, &library), WZ_ERROR_INVALID, "damaged or cut short");
    write_file("changed.wzlib", contents, 20);
    FAILS(wz_library_create(device, &changed, &library), WZ_ERROR_INVALID, "is not a .wzlib");
    contents[size / 2] ^= 1;
    write_file("changed.wzlib", contents, size);
    FAILS(wz_library_create(device, &changed, &library), WZ_ERROR_INVALID, "damaged or cut short");
    contents[8] = 99;
    write_file("changed.wzlib", contents, size);
    FAILS(wz_library_create(device, &changed, &library), WZ_ERROR_INVALID, "a later Wootz");
}

TEST(a_build_that_fails_leaves_the_old_file)
{
    const char *path = write_text("kept.wzlib", "old");
    size_t size;
    CONTAINS(RUN(program_path("wootz"), "build", SOURCE, "-o", path).errors, "step");
    CONTAINS(RUN(program_path("wootz"), "build", SOURCE, "--target", "sm_1", "-o", path).errors,
             "there is no target \"sm_1\"");
    assert_string_equal(read_file(path, &size), "old");
}

DEVICE_TEST(prepared_pipelines_are_only_looked_up)
{
    enum { PIPELINES = 6 };
    wz_library *library = library_of(&(wz_library_desc){.path = SOURCE});
    wz_constant steps[PIPELINES];
    wz_pipeline_desc descs[PIPELINES];
    wz_pipeline_request requests[PIPELINES];
    for (int i = 0; i < PIPELINES; i++) {
        steps[i] = (wz_constant){.name = "step", .value = {wz_integer(i)}};
        descs[i] = (wz_pipeline_desc){.constants = &steps[i], .constant_count = 1};
        requests[i] = (wz_pipeline_request){"count", &descs[i]};
    }
    OK(wz_library_prepare(library, requests, PIPELINES));
    uint64_t hits = wz_cache_get_counters().memory_hits;
    wz_pipeline *pipeline;
    for (int i = 0; i < PIPELINES; i++)
        OK(wz_library_pipeline(library, "count", &descs[i], &pipeline));
    assert_int_equal(wz_cache_get_counters().memory_hits, hits + PIPELINES);
    requests[3].kernel = "cuont";
    FAILS(wz_library_prepare(library, requests, PIPELINES), WZ_ERROR_NOT_FOUND, "\"count\"");
}
