#include "cli/values.h"

#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { FEWEST_RUNS = 5, MOST_RUNS = 1001, WARM_UP_RUNS = 3 };
static const double TIMING_BUDGET_MICROSECONDS = 3e5;

typedef struct argument {
    const wz_binding_info *binding;
    bool is_given;
    array value;
    size_t length; // of threadgroup memory
    wz_buffer *buffer;
} argument;

typedef struct run {
    const wz_kernel_info *kernel;
    argument *arguments;
    size_t count;
} run;

static void parse_axes(const char *option, const char *text, uint64_t axes[3])
{
    axes[1] = axes[2] = 1;
    if (!parse_extents(text, ',', axes, 3))
        die_of_usage("%s takes X[,Y[,Z]] in whole numbers, not \"%s\"", option, text);
}

static wz_grid parse_grid(const options *o)
{
    if (!o->threads == !o->groups)
        die_of_usage("run needs either --threads or --groups");
    if (o->groups && !o->group_size)
        die_of_usage("--groups needs --group-size");
    wz_grid grid = {.unit = o->threads ? WZ_THREADS : WZ_GROUPS};
    parse_axes(o->threads ? "--threads" : "--groups", o->threads ? o->threads : o->groups,
               grid.extent);
    if (o->group_size)
        parse_axes("--group-size", o->group_size, grid.group_size);
    return grid;
}

static argument *find_argument(const run *r, const char *name, bool threadgroup)
{
    size_t length = 0;
    for (argument *a = r->arguments; a < r->arguments + r->count; a++) {
        const wz_parameter *p = a->binding->parameter;
        length += strlen(p->name) + 2;
        if (strcmp(p->name, name) != 0)
            continue;
        if ((p->kind == WZ_PARAMETER_THREADGROUP) == threadgroup)
            return a;
        die(threadgroup ? "%s: \"%s\" is not threadgroup memory"
                        : "%s: \"%s\" is threadgroup memory, which takes a length from --shared",
            r->kernel->name, name);
    }
    for (size_t i = 0; i < r->kernel->parameter_count; i++)
        if (strcmp(r->kernel->parameters[i]->name, name) == 0)
            die("%s: \"%s\" %s", r->kernel->name, name,
                r->kernel->parameters[i]->builtin ? "is a built-in, which the grid sets"
                                                  : "does not exist with these function constants");
    char *names = allocate(length + 1, 1);
    for (size_t i = 0, at = 0; i < r->count; i++)
        at += (size_t)sprintf(names + at, "%s%s", i ? ", " : "",
                              r->arguments[i].binding->parameter->name);
    die("%s has no parameter \"%s\"; it has %s", r->kernel->name, name, r->count ? names : "none");
}

static argument *give(const run *r, const char *assignment, bool threadgroup, const char **text)
{
    argument *a = find_argument(r, split_assignment(assignment, text), threadgroup);
    if (a->is_given)
        die_of_usage("\"%s\" is given twice", a->binding->parameter->name);
    a->is_given = true;
    return a;
}

static void gather_arguments(const run *r, const options *o, output *outputs)
{
    const char *text;
    for (size_t i = 2; i < o->operands.count; i++) {
        argument *a = give(r, o->operands.items[i], false, &text);
        a->value = value_for(a->binding->parameter, text);
    }
    for (size_t i = 0; i < o->shared.count; i++) {
        argument *a = give(r, o->shared.items[i], true, &text);
        if (!parse_extents(text, ',', &a->length, 1))
            die_of_usage("--shared takes NAME=BYTES, not \"%s\"", o->shared.items[i]);
    }
    for (output *out = outputs; out < outputs + o->outputs.count; out++) {
        argument *a = find_argument(r, out->name, false);
        if (!a->is_given && !out->shape.dimensions)
            die("%s: \"%s\" has no input, so its output needs a shape, as in --out %s=%s:1024",
                r->kernel->name, out->name, out->name, out->path);
        if (!a->is_given)
            a->value = zeros_for(a->binding->parameter, &out->shape);
        a->is_given = true;
        prepare_output(out, &a->value);
    }
    for (const argument *a = r->arguments; a < r->arguments + r->count; a++) {
        const wz_parameter *p = a->binding->parameter;
        if (!a->is_given && (a->binding->is_read || a->binding->is_written))
            die("%s: \"%s\" (%s) is missing; give %s%s=%s", r->kernel->name, p->name, p->type->name,
                p->kind == WZ_PARAMETER_THREADGROUP ? "--shared "
                : a->binding->is_read               ? ""
                                                    : "--out ",
                p->name,
                p->kind == WZ_PARAMETER_THREADGROUP ? "BYTES"
                : a->binding->is_read               ? "VALUE"
                                                    : "PATH:SHAPE");
    }
}

static size_t size_of(const array *a)
{
    return item_count(a) * a->item_size;
}

static void bind_arguments(const run *r, wz_device *device, wz_encoder *encoder)
{
    for (argument *a = r->arguments; a < r->arguments + r->count; a++) {
        const wz_parameter *p = a->binding->parameter;
        if (!a->is_given)
            continue;
        if (p->kind == WZ_PARAMETER_THREADGROUP) {
            check(wz_encoder_set_threadgroup_memory(encoder, p->index, a->length));
            continue;
        }
        check(wz_buffer_create(device,
                               &(wz_buffer_desc){.size = size_of(&a->value), .data = a->value.data},
                               &a->buffer));
        check(wz_encoder_set_buffer(encoder, p->index, a->buffer, 0));
    }
}

static double microseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// What the kernel both reads and writes is put back before each run, so that all do the same work.
static double median_time(const run *r, wz_encoder *encoder, wz_queue *queue, wz_grid grid)
{
    double times[MOST_RUNS], began = microseconds_now();
    int count = -WARM_UP_RUNS;
    for (; count < FEWEST_RUNS ||
           (count < MOST_RUNS && microseconds_now() - began < TIMING_BUDGET_MICROSECONDS);
         count++) {
        for (const argument *a = r->arguments; a < r->arguments + r->count; a++)
            if (a->buffer && a->binding->is_read && a->binding->is_written)
                check(wz_buffer_write(a->buffer, 0, size_of(&a->value), a->value.data));
        double start = microseconds_now();
        check(wz_encoder_dispatch(encoder, grid));
        check(wz_queue_wait(queue));
        times[count < 0 ? 0 : count] = microseconds_now() - start;
    }
    qsort(times, (size_t)count, sizeof *times, ascending);
    return times[count / 2];
}

static void report_fault(int signal)
{
    static const char text[] =
        "wootz: the kernel went outside its memory; is the grid larger than a buffer?\n";
    _exit(write(STDERR_FILENO, text, sizeof text - 1) ? EXIT_FAILURE : 128 + signal);
}

void command_run(const options *o)
{
    wz_grid grid = parse_grid(o);
    output *outputs = allocate(o->outputs.count, sizeof *outputs);
    for (size_t i = 0; i < o->outputs.count; i++) {
        outputs[i] = parse_output(o->outputs.items[i]);
        for (size_t j = 0; j < i; j++)
            if (strcmp(outputs[i].path, outputs[j].path) == 0)
                die_of_usage("two outputs go to %s", outputs[i].path);
    }
    wz_device *device;
    check(o->device ? wz_device_open(o->device, &device) : wz_device_default(&device));
    wz_library *library = open_library(device, o->operands.items[0], o);
    wz_pipeline_desc constants = parse_constants(o);
    wz_pipeline *pipeline;
    check(wz_library_pipeline(library, o->operands.items[1], &constants, &pipeline));
    const wz_pipeline_info *info = wz_pipeline_get_info(pipeline);
    run r = {info->kernel, allocate(info->binding_count, sizeof(argument)), info->binding_count};
    for (size_t i = 0; i < r.count; i++)
        r.arguments[i].binding = info->bindings[i];
    gather_arguments(&r, o, outputs);

    wz_encoder *encoder;
    wz_queue *queue = wz_device_queue(device);
    check(wz_encoder_create(queue, &encoder));
    check(wz_encoder_set_pipeline(encoder, pipeline));
    bind_arguments(&r, device, encoder);
    signal(SIGSEGV, report_fault);
    check(wz_encoder_dispatch(encoder, grid));
    check(wz_queue_wait(queue));
    signal(SIGSEGV, SIG_DFL);
    for (output *out = outputs; out < outputs + o->outputs.count; out++)
        check(wz_buffer_read(find_argument(&r, out->name, false)->buffer, 0, size_of(&out->value),
                             out->value.data));
    if (o->time)
        printf("median %.1f us\n", median_time(&r, encoder, queue, grid));
    // The null device computed nothing, and its zeros must not replace anyone's file.
    if (strcmp(wz_device_get_info(device)->name, "null") != 0)
        save_outputs(outputs, o->outputs.count);

    wz_encoder_release(encoder);
    for (size_t i = 0; i < r.count; i++)
        wz_buffer_release(r.arguments[i].buffer);
    wz_library_release(library);
}
