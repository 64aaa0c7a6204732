// Loops of small dispatches on a GPU, each timed from the first encode to completion.
#include "steps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wootz/wootz.h>

enum { LONGEST_STEP = 1000, LENGTH = 4096, WARM_UP = 8, RUNS = 41 };
enum { LAYERS = 12, WIDTH = 768, POSITIONS = 1024, WEIGHTS_PER_LAYER = 7 };

typedef struct workload {
    const char *name;
    double target;
    // Fills in the step of this number, and returns its length.
    size_t (*plan)(step_launch *step, uint32_t number);
    size_t (*length_of)(size_t buffer);
    size_t buffer_count,
        kept_count; // the rest are temporaries, each written once and read soon after
    double replay_target;
} workload;

static size_t plan_repeated(step_launch *step, uint32_t number)
{
    for (uint32_t i = 0; i < LONGEST_STEP; i++)
        step[i] = (step_launch){increment_kernel, LENGTH, .n = i % 7};
    return LONGEST_STEP;
}

static size_t plan_changing(step_launch *step, uint32_t number)
{
    for (uint32_t i = 0; i < LONGEST_STEP; i++)
        step[i] =
            (step_launch){increment_kernel, LENGTH, .out = number % 61, .n = (i + number) % 67};
    return LONGEST_STEP;
}

static size_t plan_independent(step_launch *step, uint32_t number)
{
    for (uint32_t i = 0; i < LONGEST_STEP; i++)
        step[i] = (step_launch){increment_kernel, LENGTH, .out = i, .n = i % 7};
    return LONGEST_STEP;
}

static size_t plan_lingering(step_launch *step, uint32_t number)
{
    for (uint32_t i = 0; i < LONGEST_STEP; i++)
        step[i] = (step_launch){linger_kernel, LENGTH, .out = i, .n = 8000};
    return LONGEST_STEP;
}

static size_t plan_random(step_launch *step, uint32_t number)
{
    for (uint32_t i = 0; i < LONGEST_STEP; i++)
        step[i] =
            (step_launch){lrand48() % 2 ? increment_kernel : activate_kernel, LENGTH,
                          .a = (uint32_t)lrand48() % 8, .out = (uint32_t)lrand48() % 8, .n = 1};
    return LONGEST_STEP;
}

static size_t plan_single(step_launch *step, uint32_t number)
{
    *step = (step_launch){increment_kernel, LENGTH, .n = 1};
    return 1;
}

static size_t small_length(size_t buffer)
{
    return LENGTH;
}

// A decoder of GPT-2's sizes. Buffer 0 is its input and 1 its output; weights and temporaries
// follow.
enum { DECODER_KEPT = 2 + LAYERS * WEIGHTS_PER_LAYER, LAYER_KERNELS = 12 };

static size_t decoder_length(size_t buffer)
{
    static const size_t rows[WEIGHTS_PER_LAYER] = {
        1, WIDTH, WIDTH, POSITIONS, WIDTH, 4 * (size_t)WIDTH, 4 * (size_t)WIDTH};
    return WIDTH *
           (buffer < 2 || buffer >= DECODER_KEPT ? 4 : rows[(buffer - 2) % WEIGHTS_PER_LAYER]);
}

static size_t plan_decode(step_launch *step, uint32_t number)
{
    uint32_t count = 0, x = 0;
#define EMIT(kernel, threads, a, b, n)                                                             \
    (step[count] = (step_launch){kernel##_kernel, threads, a, b, DECODER_KEPT + count, n},         \
     step[count++].out)
    for (uint32_t w = 2; w < DECODER_KEPT; w += WEIGHTS_PER_LAYER) {
        uint32_t normal = EMIT(normalise, WIDTH, x, w, WIDTH);
        uint32_t query = EMIT(project, 32 * WIDTH, normal, w + 1, WIDTH);
        uint32_t value = EMIT(project, 32 * WIDTH, normal, w + 2, WIDTH);
        uint32_t t = EMIT(attend, 32 * WIDTH, query, w + 3, 100 + number);
        t = EMIT(add, WIDTH, t, value, 0);
        t = EMIT(project, 32 * WIDTH, t, w + 4, WIDTH);
        x = EMIT(add, WIDTH, x, t, 0);
        t = EMIT(normalise, WIDTH, x, w, WIDTH);
        t = EMIT(project, 32 * 4 * WIDTH, t, w + 5, WIDTH);
        t = EMIT(activate, 4 * WIDTH, t, t, 0);
        t = EMIT(project, 32 * WIDTH, t, w + 6, 4 * WIDTH);
        x = EMIT(add, WIDTH, x, t, 0);
    }
    step[count - 1].out = 1;
    return count;
}

static wz_device *device;
static wz_pipeline *pipelines[STEP_KERNEL_COUNT];

// Temporaries are made when they are written, and released a layer later.
static void run_with_wootz(const workload *w, const step_launch *step, size_t count,
                           wz_buffer **buffers)
{
    wz_queue *queue = wz_device_queue(device);
    size_t live = w->kept_count;
    for (const step_launch *l = step; l < step + count; l++) {
        if (l->out >= w->kept_count)
            must(wz_buffer_create(device,
                                  &(wz_buffer_desc){.size = w->length_of(l->out) * sizeof(float),
                                                    .uninitialised = true},
                                  &buffers[l->out]));
        must(wz_launch(queue, pipelines[l->kernel],
                       wz_group_size(wz_threads(l->threads), STEP_GROUP_THREADS), buffers[l->a],
                       buffers[l->b], buffers[l->out], l->n));
        if (l->out >= live + LAYER_KERNELS)
            wz_buffer_release(buffers[live++]);
    }
    while (live < w->buffer_count)
        wz_buffer_release(buffers[live++]);
    must(wz_queue_wait(queue));
}

static void compare(const workload *w, wz_buffer *ours, void *theirs, size_t length)
{
    float found[LENGTH], expected[LENGTH];
    length = length < LENGTH ? length : LENGTH;
    must(wz_buffer_read(ours, 0, length * sizeof *found, found));
    cuda_runner.read(theirs, expected, length * sizeof *found);
    for (size_t i = 0; i < length; i++)
        if (!(fabsf(found[i] - expected[i]) <= 1e-3f * (1 + fabsf(expected[i]))))
            die("%s: we have %g where CUDA has %g", w->name, (double)found[i], (double)expected[i]);
}

static uint64_t slow_events(void)
{
    wz_memory_info memory;
    must(wz_device_get_memory(device, &memory));
    return memory.driver_allocations + wz_cache_get_counters().compiles;
}

static void measure(const char *device_name, const workload *w)
{
    static wz_buffer *ours[LONGEST_STEP];
    static void *theirs[LONGEST_STEP];
    static step_launch step[LONGEST_STEP];
    static float values[4 * WIDTH * WIDTH];
    for (size_t b = 0; b < w->buffer_count; b++) {
        for (size_t i = 0; i < w->length_of(b); i++)
            values[i] = (float)(drand48() - 0.5) / 4;
        theirs[b] = cuda_runner.create(values, w->length_of(b) * sizeof *values);
        if (b < w->kept_count)
            ours[b] = wootz_runner.create(values, w->length_of(b) * sizeof *values);
    }
    double times[3][RUNS];
    uint64_t events = 0;
    for (int run = -WARM_UP; run < RUNS; run++) {
        size_t count = w->plan(step, (uint32_t)(run + WARM_UP));
        events = run ? events : slow_events();
        for (int who = 0; who < 2 + (w->replay_target > 0); who++) {
            double start = microseconds_now();
            if (who)
                (who == 1 ? cuda_launch_step : cuda_replay_step)(step, count, theirs);
            else
                run_with_wootz(w, step, count, ours);
            times[who][run < 0 ? 0 : run] = microseconds_now() - start;
        }
    }
    if (events != slow_events())
        die("%s: a steady loop compiled, or asked the driver for memory", w->name);
    for (size_t b = 0; b < w->buffer_count; b++) {
        if (b < w->kept_count) {
            compare(w, ours[b], theirs[b], w->length_of(b));
            wz_buffer_release(ours[b]);
        }
        cuda_runner.release(theirs[b]);
    }
    report((figure){device_name, w->name, "cuLaunchKernel", median(times[0], RUNS),
                    median(times[1], RUNS), w->target});
    if (w->replay_target > 0)
        report((figure){device_name, w->name, "patched graph", median(times[0], RUNS),
                        median(times[2], RUNS), w->replay_target});
}

void bench_steps(const char *device_name)
{
    static const workload workloads[] = {
        {"1,000 dependent, repeated", 3, plan_repeated, small_length, 1, 1},
        {"1,000 dependent, changing", 2, plan_changing, small_length, 61, 61},
        {"1,000 independent, tiny", 8, plan_independent, small_length, LONGEST_STEP, LONGEST_STEP},
        {"1,000 independent, 17 us each", 8, plan_lingering, small_length, LONGEST_STEP,
         LONGEST_STEP},
        {"a decode step of 144 kernels", 1, plan_decode, decoder_length,
         DECODER_KEPT + LAYERS * LAYER_KERNELS - 1, DECODER_KEPT, 0.9},
        {"1,000 that never repeat", 0.9, plan_random, small_length, 8, 8},
        {"one dispatch and a wait", 0.9, plan_single, small_length, 1, 1},
    };
#define KERNEL_NAME(name) #name,
    static const char *const names[] = {STEP_KERNELS(KERNEL_NAME)};
    wz_library *library;
    must(wz_device_open(device_name, &device));
    must(wz_library_create(device, &(wz_library_desc){.path = "bench/kernels/steps.metal"},
                           &library));
    for (size_t i = 0; i < STEP_KERNEL_COUNT; i++)
        must(wz_library_pipeline(library, names[i], NULL, &pipelines[i]));
    for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++)
        measure(device_name, &workloads[i]);
    wz_library_release(library);
}
