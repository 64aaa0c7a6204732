// What a process can do to the runtime, and what the compiler's process can do to a program.
#include "support.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

DEVICE_TEST(a_program_may_end_with_work_queued)
{
    outcome ended = RUN(SCENARIO("exit", "-"));
    assert_string_equal(ended.errors, "");
    assert_int_equal(ended.status, 0);
}

DEVICE_TEST(the_child_of_a_fork_gets_a_prompt_error)
{
    outcome ended = RUN(SCENARIO("fork", "-"));
    CONTAINS(ended.errors, "before this process forked");
    assert_int_equal(ended.status, 0);
}

DEVICE_TEST(the_hosts_floating_point_mode_does_not_reach_kernels)
{
    const char *path = write_text(
        "denormal.metal",
        "kernel void k(device float *x) { x[0] = as_type<float>(as_type<int>(x[1]) + 3) * 2; }");
    outcome ended = RUN(SCENARIO("flush", path));
    CONTAINS(ended.output, "result 6,");
    assert_int_equal(ended.status, 0);
}

TEST(a_compiler_that_is_absent_or_crashes_is_an_error)
{
    const char *source = write_text("any.metal", "kernel void k(device int *x) {}");
    char *crasher = write_text("crasher", "#!/bin/sh\nkill -SEGV $$\n");
    chmod(crasher, 0700);
    CONTAINS(RUN("WOOTZ_COMPILER=/absent", SCENARIO("run", source)).errors,
             "cannot start the compiler, /absent: No such file");
    CONTAINS(RUN(text_of("WOOTZ_COMPILER=%s", crasher), SCENARIO("run", source)).errors,
             "the compiler crashed (Segmentation fault)");
    CONTAINS(RUN("WOOTZ_COMPILER=/bin/true", SCENARIO("run", source)).errors,
             "exited with status 0 and no reply");
}

TEST(a_compiler_that_is_killed_while_idle_is_replaced)
{
    const char *record = scratch_path("compiler-pid");
    char *wrapper = write_text("wrapper", text_of("#!/bin/sh\necho $$ > %s\nexec %s\n", record,
                                                  program_path("wootz-compiler")));
    chmod(wrapper, 0700);
    // A failed compile ends its process, so this leaves none that was started without the wrapper.
    wz_library *library;
    for (uint64_t starts = wz_cache_get_counters().compiler_starts;
         wz_cache_get_counters().compiler_starts == starts;)
        FAILS(wz_library_create(device, &(wz_library_desc){.source = "#error"}, &library),
              WZ_ERROR_COMPILE, "error");
    setenv("WOOTZ_COMPILER", wrapper, true);
    wz_status status = wz_library_create(
        device, &(wz_library_desc){.source = "kernel void before() {}"}, &library);
    unsetenv("WOOTZ_COMPILER");
    OK(status);
    wz_library_release(library);
    assert_int_equal(kill((pid_t)strtol(read_file(record, NULL), NULL, 10), SIGKILL), 0);
    assert_non_null(
        pipeline_in(library_of(&(wz_library_desc){.source = "kernel void after() {}"}), "after"));
}

// On the CPU the program gets a signal instead, as from any other native code.
DEVICE_TEST(a_fault_on_a_gpu_names_the_kernels_in_flight)
{
    outcome ended = RUN(SCENARIO(
        "fault", write_text("wild.metal", "kernel void wild(device int *x) { x[1l << 44] = 1; }")));
    assert_int_not_equal(ended.status, 0);
    if (strcmp(wz_device_get_info(device)->name, "cpu") != 0)
        CONTAINS(ended.errors, "The kernels in flight were \"wild\"");
}
