#include "cli/cli.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define COMPILE_OPTIONS                                                                            \
    "  -I DIR                    search DIR for headers\n"                                         \
    "  -D NAME[=VALUE]           define a macro\n"                                                 \
    "  --math safe|relaxed|fast  how freely arithmetic may be changed (default: safe)\n"

static const struct command {
    const char *name, *summary, *options, *help;
    size_t fewest_operands, most_operands;
    void (*run)(const options *);
} commands[] = {
    {"devices", "show the devices of this machine", "j",
     "usage: wootz devices [--json]\n\n"
     "Shows the devices of this machine. The default is the best, or the one that WOOTZ_DEVICE "
     "names.\n",
     0, 0, command_devices},
    {"list", "show a file's kernels, parameters and function constants", "jIDm",
     "usage: wootz list FILE [KERNEL] [options]\n\n"
     "Shows the kernels of a .metal file, their parameters, and its function constants.\n\n"
     "  --json                    print JSON, with the layout of every struct\n" COMPILE_OPTIONS,
     1, 2, command_list},
    {"build", "compile a file into a .wzlib, which runs without the compiler", "IDmoakc",
     "usage: wootz build FILE -o OUT.wzlib [options]\n\n"
     "Compiles kernels ahead of time. The output has the source too, for whatever was not "
     "built.\n\n"
     "  --target NAME             cpu, sm_70, sm_75, sm_80 or sm_90; may be repeated\n"
     "                            (default: cpu and sm_70, which runs on every later GPU)\n"
     "  --kernel NAME             build this kernel; may be repeated (default: all)\n"
     "  --constant NAME=VALUE     set a function constant, by name or index\n" COMPILE_OPTIONS,
     1, 1, command_build},
    {"run", "run a kernel on numbers, .npy arrays and .png pictures", "IDmtgGOcsdT",
     "usage: wootz run FILE KERNEL [NAME=VALUE ...] (--threads X[,Y[,Z]] | --groups X[,Y[,Z]]) "
     "[options]\n\n"
     "Runs a kernel. NAME is one of its parameters. VALUE is a number, a comma list, a .npy file "
     "or a\n"
     ".png file, and is converted to the parameter's type.\n\n"
     "  --threads X[,Y[,Z]]       the whole grid, in threads\n"
     "  --groups X[,Y[,Z]]        the grid in threadgroups; needs --group-size\n"
     "  --group-size X[,Y[,Z]]    the threads of one group\n"
     "  --out NAME=PATH[:SHAPE]   save a parameter as .npy or .png; without an input it starts\n"
     "                            as zeros of SHAPE, such as 1024 or 480x640x4\n"
     "  --constant NAME=VALUE     set a function constant, by name or index\n"
     "  --shared NAME=BYTES       set the length of a threadgroup parameter\n"
     "  --device NAME             cpu, cuda:N or null\n"
     "  --time                    repeat the kernel and print its median time\n" COMPILE_OPTIONS
     "\nexample: wootz run saxpy.metal saxpy x=x.npy y=y.npy a=2 --threads 1024 --out "
     "y=result.npy\n",
     2, SIZE_MAX, command_run},
    {"cache", "show or clear the cache of compiled kernels", "j",
     "usage: wootz cache [clear] [--json]\n\n"
     "Shows the cache of compiled kernels, or empties it. WOOTZ_CACHE_DIR moves it.\n",
     0, 1, command_cache},
};

static const struct command *current;

void die(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    fputs("wootz: ", stderr);
    vfprintf(stderr, pattern, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void die_of_usage(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    fputs("wootz: ", stderr);
    vfprintf(stderr, pattern, arguments);
    fprintf(stderr, "\nSee `wootz %s%s--help`.\n", current ? current->name : "",
            current ? " " : "");
    va_end(arguments);
    exit(EXIT_USAGE);
}

void check(wz_status status)
{
    if (status)
        die("%s", wz_last_error());
}

void *allocate(size_t count, size_t size)
{
    // The chain keeps every block reachable, for leak checkers.
    static struct block {
        struct block *previous;
        max_align_t data[];
    } *last;
    size_t bytes;
    struct block *block = __builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2
                              ? NULL
                              : calloc(1, sizeof *block + bytes);
    if (!block)
        die("there is not enough memory for %.0f bytes", (double)count * (double)size);
    block->previous = last;
    return (last = block)->data;
}

void print_json(json_t *value)
{
    if (json_dumpf(value, stdout, JSON_INDENT(2)))
        die("cannot print JSON");
    putchar('\n');
    json_decref(value);
}

static void print_help(FILE *out)
{
    fputs("usage: wootz COMMAND [arguments]\n\nRuns Metal kernels on NVIDIA GPUs and CPUs.\n\n",
          out);
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        fprintf(out, "  %-9s%s\n", commands[i].name, commands[i].summary);
    fputs("\n`wootz COMMAND --help` says more. `wootz --version` prints the version.\n", out);
}

static void run_command(int argc, char **argv)
{
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (strcmp(argv[0], commands[i].name) == 0)
            current = &commands[i];
    if (!current)
        die_of_usage("there is no command \"%s\"", argv[0]);
    options o = parse_options(argc, argv, current->options, current->help);
    if (o.operands.count < current->fewest_operands)
        die_of_usage("%s needs a %s", current->name, o.operands.count ? "KERNEL" : "FILE");
    if (o.operands.count > current->most_operands)
        die_of_usage("%s does not take \"%s\"", current->name,
                     o.operands.items[current->most_operands]);
    current->run(&o);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0)
        print_help(stdout);
    else if (strcmp(argv[1], "--version") == 0)
        printf("wootz %s\n", wz_version());
    else
        run_command(argc - 1, argv + 1);
    if (fflush(stdout) || ferror(stdout))
        die("cannot write to standard output: %s", strerror(errno));
    return EXIT_SUCCESS;
}
