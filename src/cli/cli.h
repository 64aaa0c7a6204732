// The wootz command. It uses only the public API, and exits at the first error.
#pragma once

#include <jansson.h>
#include <string.h>
#include <wootz/wootz.h>

enum { EXIT_USAGE = 2 };

// These print to standard error and exit, with status 1 and 2.
__attribute__((format(printf, 1, 2))) _Noreturn void die(const char *pattern, ...);
__attribute__((format(printf, 1, 2))) _Noreturn void die_of_usage(const char *pattern, ...);

// Dies with wz_last_error() unless the status is success.
void check(wz_status status);

// Zeroed, and never freed.
void *allocate(size_t count, size_t size);

// Prints it and frees it.
void print_json(json_t *value);

typedef struct strings {
    const char **items; // ends with NULL
    size_t count;
} strings;

typedef struct options {
    strings operands, defines, include_dirs, constants, outputs, shared, targets, kernels;
    const char *output, *device, *threads, *groups, *group_size;
    wz_math math;
    bool json, time;
} options;

// `accepted` has the letter of each option in options.c that the command takes.
options parse_options(int argc, char **argv, const char *accepted, const char *help);

// Splits NAME=VALUE, returning the name.
const char *split_assignment(const char *assignment, const char **value);

// Whole numbers with a separator between them. Returns their count, or zero if it is not that.
size_t parse_extents(const char *text, char separator, uint64_t *extents, size_t most);

// A comma list of numbers, `true` or `false`. `what` names it in errors.
wz_number *parse_numbers(const char *text, const char *what, size_t *count);

wz_pipeline_desc parse_constants(const options *o);

wz_library *open_library(wz_device *device, const char *path, const options *o);

void command_devices(const options *o);
void command_list(const options *o);
void command_build(const options *o);
void command_run(const options *o);
void command_cache(const options *o);

static inline bool has_suffix(const char *text, const char *suffix)
{
    return strlen(text) >= strlen(suffix) &&
           strcasecmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}
