// Programs that the tests start as processes of their own. Each returns its exit status.
#include "support.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xmmintrin.h>

static void must(wz_status status)
{
    if (status) {
        fprintf(stderr, "%s\n", wz_last_error());
        _exit(EXIT_FAILURE);
    }
}

// These stay reachable, as some scenarios end without releasing them.
static wz_library *library;
static wz_pipeline *pipeline;
static wz_buffer *out;

static void prepare(const char *path, const char *kernel)
{
    must(wz_device_default(&device));
    queue = wz_device_queue(device);
    must(wz_library_create(device, &(wz_library_desc){.path = path}, &library));
    must(wz_library_pipeline(library, kernel, NULL, &pipeline));
    must(wz_buffer_create(device, &(wz_buffer_desc){.size = 1 << 20}, &out));
}

// Runs the file's kernel `k`, and prints its result and what it took to get there.
static int run_and_count(const char *path)
{
    int result;
    prepare(path, "k");
    must(wz_launch(queue, pipeline, wz_threads(1), out));
    must(wz_buffer_read(out, 0, sizeof result, &result));
    wz_cache_counters counters = wz_cache_get_counters();
    printf("result %d, %s\n", result,
           counters.compiles || counters.compiler_starts ? "compiled" : "cached");
    return EXIT_SUCCESS;
}

static int run_on_a_full_disk(const char *path)
{
    // A first library starts the compiler, which would inherit the limit.
    prepare("tests/kernels/library.metal", "blas::nothing");
    wz_library_release(library);
    wz_buffer_release(out);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){512, 512});
    return run_and_count(path);
}

static int exit_with_work_queued(const char *unused)
{
    prepare("tests/kernels/dispatch.metal", "slow_copy");
    for (int i = 0; i < 200; i++)
        must(wz_launch(queue, pipeline, wz_threads(1 << 14), out, out, 2000));
    return EXIT_SUCCESS;
}

static int use_after_fork(const char *unused)
{
    prepare("tests/kernels/dispatch.metal", "slow_copy");
    for (int i = 0; i < 70; i++)
        must(wz_launch(queue, pipeline, wz_threads(1 << 12), out, out, 200));
    pid_t forked = fork();
    if (!forked) {
        alarm(10);
        int word;
        bool refused = wz_launch(queue, pipeline, wz_threads(1), out, out, 1) &&
                       wz_buffer_read(out, 0, sizeof word, &word) && wz_queue_wait(queue) &&
                       wz_device_default(&device);
        fputs(wz_last_error(), stderr);
        wz_buffer_release(out);
        wz_library_release(library);
        _exit(!refused);
    }
    int status;
    must(wz_device_wait(device));
    return waitpid(forked, &status, 0) != forked || status;
}

static int fault(const char *path)
{
    prepare(path, "wild");
    must(wz_launch(queue, pipeline, wz_threads(1), out));
    must(wz_queue_wait(queue));
    return EXIT_SUCCESS;
}

static int run_with_denormals_flushed(const char *path)
{
    _mm_setcsr(_mm_getcsr() | 0x8040);
    return run_and_count(path) || (_mm_getcsr() & 0x8040) != 0x8040;
}

int run_scenario(const char *name, const char *argument)
{
    static const struct {
        const char *name;
        int (*run)(const char *);
    } scenarios[] = {
        {"run", run_and_count},
        {"full-disk", run_on_a_full_disk},
        {"exit", exit_with_work_queued},
        {"fork", use_after_fork},
        {"fault", fault},
        {"flush", run_with_denormals_flushed},
    };
    for (size_t i = 0; i < COUNT_OF(scenarios); i++)
        if (strcmp(name, scenarios[i].name) == 0)
            return scenarios[i].run(argument);
    return 2;
}
