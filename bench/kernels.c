// The kernels of bench/kernels, against the same ones in OpenCL C on PoCL and in CUDA C under nvcc
// -O3.
#include "bench.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 11, CHECKED_ELEMENTS = 2000 };
static const double SAMPLE_MICROSECONDS = 20000;

// The last buffer is the output. Each starts as random numbers from 0 to 1.
typedef struct problem {
    launch launch;
    size_t counts[MOST_BUFFERS];
    double (*expected)(float *const *inputs, size_t n, size_t index);
    double tolerance;   // relative
    double wrong_share; // of elements that may lie outside it
} problem;

static double saxpy(float *const *in, size_t n, size_t i)
{
    return 0.5 * in[0][i] + in[1][i];
}

static double reduction(float *const *in, size_t n, size_t group)
{
    double sum = 0;
    for (size_t i = 0; i < 256; i++)
        sum += in[0][256 * group + i];
    return sum;
}

static double matmul(float *const *in, size_t n, size_t i)
{
    double sum = 0;
    for (size_t k = 0; k < n; k++)
        sum += (double)in[0][i - i % n + k] * in[1][k * n + i % n];
    return sum;
}

static double mandelbrot(float *const *in, size_t n, size_t i)
{
    size_t row = i / n;
    double re = 3.0 * (double)(i % n) / (double)n - 2, im = 3.0 * (double)row / (double)n - 1.5,
           x = 0, y = 0;
    int count = 0;
    for (; count < 256 && x * x + y * y <= 4; count++) {
        double next = x * x - y * y + re;
        y = 2 * x * y + im;
        x = next;
    }
    return count;
}

static void check_results(const problem *p, const runner *r, const launch *l, float *const *inputs,
                          const char *who)
{
    size_t count = p->counts[l->buffer_count - 1], wrong = 0;
    float *found = malloc(count * sizeof *found);
    if (!found)
        die("out of memory");
    r->read(l->buffers[l->buffer_count - 1], found, count * sizeof *found);
    for (size_t sample = 0; sample < CHECKED_ELEMENTS; sample++) {
        size_t i = sample ? (size_t)(drand48() * (double)count) : count - 1;
        double expected = p->expected(inputs, l->n, i);
        wrong += !(fabs(found[i] - expected) <= p->tolerance * expected);
    }
    free(found);
    if ((double)wrong > p->wrong_share * (double)CHECKED_ELEMENTS)
        die("%s: %zu of %d results of %s are wrong", who, wrong, CHECKED_ELEMENTS, l->kernel);
}

static double time_runs(const runner *r, const launch *l, int times)
{
    double start = microseconds_now();
    r->run(l, times);
    return (microseconds_now() - start) / times;
}

// The two take turns, so that both meet the same state of the machine.
static void measure(const problem *p, const runner *runners[2], const char *names[2],
                    double medians[2])
{
    float *inputs[MOST_BUFFERS] = {0};
    launch launches[2] = {p->launch, p->launch};
    for (size_t b = 0; b < p->launch.buffer_count; b++) {
        if (!(inputs[b] = malloc(p->counts[b] * sizeof(float))))
            die("out of memory");
        for (size_t i = 0; i < p->counts[b]; i++)
            inputs[b][i] = (float)drand48();
        for (int who = 0; who < 2; who++)
            launches[who].buffers[b] =
                runners[who]->create(inputs[b], p->counts[b] * sizeof(float));
    }
    int times[2];
    for (int who = 0; who < 2; who++) {
        runners[who]->run(&launches[who], 1);
        check_results(p, runners[who], &launches[who], inputs, names[who]);
        times[who] = 1 + (int)(SAMPLE_MICROSECONDS / time_runs(runners[who], &launches[who], 2));
    }
    double samples[2][SAMPLES];
    for (int i = 0; i < 2 * SAMPLES; i++)
        samples[i % 2][i / 2] = time_runs(runners[i % 2], &launches[i % 2], times[i % 2]);
    for (int who = 0; who < 2; who++) {
        medians[who] = median(samples[who], SAMPLES);
        for (size_t b = 0; b < p->launch.buffer_count; b++)
            runners[who]->release(launches[who].buffers[b]);
    }
    for (size_t b = 0; b < p->launch.buffer_count; b++)
        free(inputs[b]);
}

// One small group, so that the time is that of dispatching.
static void bench_dispatch(const char *device, const runner *runners[2], const char *peer,
                           int batch, const char *work, double target)
{
    enum { LENGTH = 256, RUNS = 101 };
    float ones[LENGTH], found[LENGTH];
    double medians[2], times[RUNS];
    for (int i = 0; i < LENGTH; i++)
        ones[i] = 1;
    for (int who = 0; who < 2; who++) {
        const runner *r = runners[who];
        launch l = {"saxpy",    {r->create(ones, sizeof ones), r->create(ones, sizeof ones)},
                    2,          1,
                    LENGTH,     {LENGTH, 1},
                    {LENGTH, 1}};
        for (int run = 0; run < RUNS; run++)
            times[run] = time_runs(r, &l, batch);
        medians[who] = median(times, RUNS);
        r->read(l.buffers[1], found, sizeof found);
        if (found[LENGTH - 1] != (float)(1 + RUNS * batch))
            die("%s: the result is wrong", work);
        r->release(l.buffers[0]);
        r->release(l.buffers[1]);
    }
    report((figure){device, work, peer, medians[0], medians[1], target});
}

void bench_kernels(const char *device)
{
    bool on_cpu = strcmp(device, "cpu") == 0;
    const runner *runners[] = {&wootz_runner, on_cpu ? &pocl_runner : &cuda_runner};
    const char *names[] = {runners[0]->open(device), runners[1]->open(device)};
    if (!names[1]) {
        printf("  kernels skipped: %s\n",
               on_cpu ? "PoCL is not installed" : "the benchmark was built without nvcc");
        return;
    }
    const uint32_t length = on_cpu ? 1 << 22 : 1 << 26, side = on_cpu ? 512 : 4096,
                   picture = on_cpu ? 1024 : 8192;
    const size_t square = (size_t)side * side;
    const problem problems[] = {
        {{"saxpy", {0}, 2, 0.5f, length, {length, 1}, {256, 1}}, {length, length}, saxpy, 1e-6},
        {{"reduction", {0}, 2, 0, length, {length, 1}, {256, 1}},
         {length, length / 256},
         reduction,
         1e-5},
        {{"matmul", {0}, 3, 0, side, {side, side}, {16, 16}},
         {square, square, square},
         matmul,
         1e-4},
        // At the edge of the set, float and double part ways.
        {{"mandelbrot", {0}, 1, 0, picture, {picture, picture}, {16, 16}},
         {(size_t)picture * picture},
         mandelbrot,
         0,
         0.01},
    };
    const size_t count = sizeof problems / sizeof *problems;
    double means[2] = {1, 1};
    for (const problem *p = problems; p < problems + count; p++) {
        double medians[2];
        char work[64];
        measure(p, runners, names, medians);
        snprintf(work, sizeof work, "%s, n = %u", p->launch.kernel, p->launch.n);
        report((figure){device, work, names[1], medians[0], medians[1], on_cpu ? 0 : 0.9});
        for (int who = 0; who < 2; who++)
            means[who] *= pow(medians[who], 1.0 / (double)count);
    }
    report(
        (figure){device, "geometric mean of these", names[1], means[0], means[1], on_cpu ? 4 : 0});
    if (on_cpu) {
        bench_dispatch(device, runners, names[1], 1, "one dispatch and a wait", 10);
        bench_dispatch(device, runners, names[1], 1000, "each of 1,000 dependent", 2);
    }
}
