// The caches in memory and on disk.
#include "support.h"

#include <glob.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

// A new cache, as a variable for RUN.
static char *new_cache(void)
{
    static unsigned count;
    return text_of("WOOTZ_CACHE_DIR=%s", scratch_path(text_of("cache-%u/deep", count++)));
}

static char *result_of(const char *cache, const char *path)
{
    outcome ended = RUN(cache, SCENARIO("run", path));
    assert_string_equal(ended.errors, "");
    return ended.output;
}

static char *kernel_giving(const char *name, const char *text)
{
    return write_text(name, text_of("%s\nkernel void k(device int *out) { *out = VALUE; }", text));
}

static glob_t entries_in(const char *cache)
{
    glob_t found = {0};
    glob(text_of("%s/kernels-*/*/*", strchr(cache, '=') + 1), 0, NULL, &found);
    return found;
}

DEVICE_TEST(eight_processes_share_a_cache_and_a_ninth_compiles_nothing)
{
    const char *cache = new_cache(), *path = kernel_giving("shared.metal", "#define VALUE 7");
    child *children[8];
    for (size_t i = 0; i < COUNT_OF(children); i++)
        children[i] = START(cache, SCENARIO("run", path));
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        outcome ended = finish_program(children[i]);
        assert_string_equal(ended.errors, "");
        CONTAINS(ended.output, "result 7");
    }
    assert_string_equal(result_of(cache, path), "result 7, cached\n");
}

DEVICE_TEST(an_edited_header_takes_effect)
{
    const char *cache = new_cache(),
               *path = kernel_giving("includer.metal", "#include \"outer.h\"");
    write_text("outer.h", "#include \"inner.h\"");
    write_text("inner.h", "#define VALUE 1");
    assert_string_equal(result_of(cache, path), "result 1, compiled\n");
    write_text("inner.h", "#define VALUE 2");
    assert_string_equal(result_of(cache, path), "result 2, compiled\n");
    assert_string_equal(result_of(cache, path), "result 2, cached\n");
}

static size_t kernel_count(const wz_library_desc *desc)
{
    return wz_library_kernel_count(library_of(desc));
}

TEST(a_header_that_appears_earlier_on_the_path_takes_effect)
{
    const char *folders[] = {scratch_path("early"), scratch_path("late"), NULL};
    mkdir(folders[0], 0700);
    mkdir(folders[1], 0700);
    write_text("late/choice.h", "");
    const wz_library_desc searches = {.source = "#include <choice.h>", .include_dirs = folders};
    const wz_library_desc probes = {.source =
                                        "#if __has_include(<extra.h>)\nkernel void k() {}\n#endif",
                                    .include_dirs = folders};
    assert_int_equal(kernel_count(&searches) + kernel_count(&probes), 0);
    write_text("early/choice.h", "kernel void k() {}");
    write_text("late/extra.h", "");
    assert_int_equal(kernel_count(&searches) + kernel_count(&probes), 2);
}

TEST(keys_have_boundaries_between_their_fields)
{
    const char *source = "#ifdef a\nkernel void k() {}\n#endif";
    assert_int_equal(kernel_count(&(wz_library_desc){.source = source,
                                                     .defines = (const char *[]){"a", "bc", NULL}}),
                     1);
    assert_int_equal(kernel_count(&(wz_library_desc){.source = source,
                                                     .defines = (const char *[]){"ab", "c", NULL}}),
                     0);
}

DEVICE_TEST(a_corrupt_entry_is_rebuilt)
{
    const char *cache = new_cache(), *path = kernel_giving("corrupt.metal", "#define VALUE 3");
    result_of(cache, path);
    glob_t entries = entries_in(cache);
    assert_true(entries.gl_pathc >= 3);
    for (size_t i = 0; i < entries.gl_pathc; i++) {
        size_t size;
        char *contents = read_file(entries.gl_pathv[i], &size);
        contents[size / 2] ^= 1;
        write_file(entries.gl_pathv[i] + strlen(scratch_path("")), contents, i % 3 ? size : i);
    }
    globfree(&entries);
    assert_string_equal(result_of(cache, path), "result 3, compiled\n");
    assert_string_equal(result_of(cache, path), "result 3, cached\n");
}

DEVICE_TEST(a_cache_that_cannot_be_written_costs_only_time)
{
    const char *cache = new_cache(), *path = kernel_giving("unwritable.metal", "#define VALUE 4");
    const outcome outcomes[] = {
        RUN(text_of("WOOTZ_CACHE_DIR=%s/below", path), SCENARIO("run", path)),
        RUN(cache, SCENARIO("full-disk", path))};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        assert_string_equal(outcomes[i].output, "result 4, compiled\n");
        CONTAINS(outcomes[i].errors, "wootz: warning: compiled kernels are not being kept");
    }
    glob_t entries = entries_in(cache);
    for (size_t i = 0; i < entries.gl_pathc; i++)
        assert_null(strchr(strrchr(entries.gl_pathv[i], '/'), '.'));
    globfree(&entries);
}

TEST(the_cache_is_private_and_is_not_used_if_others_can_write_to_it)
{
    const char *cache = new_cache(), *path = kernel_giving("private.metal", "#define VALUE 0");
    const char *folder = text_of("%s/kernels-%u", strchr(cache, '=') + 1, geteuid());
    struct stat status;
    result_of(cache, path);
    assert_int_equal(stat(folder, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);
    chmod(folder, 0777);
    outcome ended = RUN(cache, SCENARIO("run", path));
    CONTAINS(ended.output, "compiled");
    CONTAINS(ended.errors, "other users can write to the folder");
}

TEST(the_cache_drops_its_oldest_entries_to_stay_in_its_limit)
{
    const char *cache = new_cache(), *path = kernel_giving("bounded.metal", "#define VALUE 0");
    result_of(cache, kernel_giving("other.metal", "#define VALUE 1"));
    for (unsigned folder = 0; folder < 16; folder++) {
        const char *name = text_of("%s/kernels-%u/%x", strchr(cache, '=') + 1, geteuid(), folder);
        mkdir(name, 0700);
        write_file(text_of("%s/old", name + strlen(scratch_path(""))), zeroed(1 << 16),
                   (1 << 16) - 1);
    }
    assert_int_equal(RUN(cache, "WOOTZ_CACHE_LIMIT=1", SCENARIO("run", path)).status, 0);
    CONTAINS(result_of(cache, path), "cached");
    glob_t entries = entries_in(cache);
    size_t old = 0;
    for (size_t i = 0; i < entries.gl_pathc; i++)
        old += strcmp(strrchr(entries.gl_pathv[i], '/'), "/old") == 0;
    globfree(&entries);
    assert_in_range(old, 13, 15);
}

TEST(the_command_shows_and_clears_the_cache)
{
    const char *cache = new_cache(), *path = kernel_giving("cleared.metal", "#define VALUE 0");
    result_of(cache, path);
    CONTAINS(RUN(cache, program_path("wootz"), "cache").output, ": 3 entries, 0.0 of 1024 MiB");
    CONTAINS(RUN(cache, program_path("wootz"), "cache", "clear", "--json").output,
             "\"entries\": 0,");
    CONTAINS(result_of(cache, path), "compiled");
}

TEST(a_deleted_cache_is_made_again)
{
    const wz_library_desc desc = {.source = "kernel void after_deletion() {}"};
    wz_cache_info info;
    OK(wz_cache_get_info(&info));
    assert_int_equal(rename(info.path, scratch_path("old-cache")), 0);
    library_of(&desc);
    uint64_t compiles = wz_cache_get_counters().compiles;
    library_of(&desc);
    assert_int_equal(wz_cache_get_counters().compiles, compiles);
}

TEST(a_replaced_compiler_takes_over_at_once)
{
    const char *script = write_text("failing-compiler", "#!/bin/sh\nexit 3\n");
    wz_library *library;
    chmod(script, 0700);
    library_of(&(wz_library_desc){.source = "kernel void before_the_change() {}"});
    setenv("WOOTZ_COMPILER", script, true);
    wz_status status =
        wz_library_create(device, &(wz_library_desc){.source = "kernel void after() {}"}, &library);
    unsetenv("WOOTZ_COMPILER");
    FAILS(status, WZ_ERROR_COMPILE, "status 3");
}

typedef struct asker {
    pthread_t thread;
    wz_library *library;
    wz_constant constant;
    wz_pipeline *pipeline;
} asker;

static void *ask(void *argument)
{
    asker *a = argument;
    return wz_library_pipeline(a->library, "k",
                               &(wz_pipeline_desc){.constants = &a->constant, .constant_count = 1},
                               &a->pipeline)
               ? a
               : NULL;
}

DEVICE_TEST(each_pipeline_compiles_once_however_many_threads_ask)
{
    enum { PIPELINES = 15, THREADS = 2 * PIPELINES };
    wz_library *library =
        library_of(&(wz_library_desc){.source = "constant int n [[function_constant(0)]]; kernel "
                                                "void k(device int *out) { *out = n; }"});
    asker askers[THREADS + 2];
    uint64_t compiles[2];
    // Two in turn show what one pipeline takes; then half ask for new ones, and half for one more.
    for (int i = 0; i < 2; i++) {
        askers[THREADS + i] =
            (asker){.library = library, .constant = {.value = {wz_integer(-1 - i)}}};
        assert_null(ask(&askers[THREADS + i]));
        compiles[i] = wz_cache_get_counters().compiles;
    }
    for (int i = 0; i < THREADS; i++) {
        askers[i] = (asker){.library = library,
                            .constant = {.value = {wz_integer(i < PIPELINES ? i : PIPELINES)}}};
        assert_int_equal(pthread_create(&askers[i].thread, NULL, ask, &askers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        void *failed;
        pthread_join(askers[i].thread, &failed);
        assert_null(failed);
        wz_buffer *out = buffer_of(NULL, sizeof(int));
        OK(wz_launch(queue, askers[i].pipeline, wz_threads(1), out));
        assert_int_equal(*(int *)contents_of(out), i < PIPELINES ? i : PIPELINES);
    }
    wz_cache_counters before = wz_cache_get_counters();
    assert_int_equal(before.compiles - compiles[1], (PIPELINES + 1) * (compiles[1] - compiles[0]));
    assert_null(ask(&askers[0]));
    assert_int_equal(wz_cache_get_counters().memory_hits, before.memory_hits + 1);
}
