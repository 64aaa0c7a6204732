// The text of the command line.
#include "cli/cli.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const struct option long_options[] = {
    {"help", no_argument, NULL, 'h'},         {"json", no_argument, NULL, 'j'},
    {"math", required_argument, NULL, 'm'},   {"threads", required_argument, NULL, 't'},
    {"groups", required_argument, NULL, 'g'}, {"group-size", required_argument, NULL, 'G'},
    {"out", required_argument, NULL, 'O'},    {"target", required_argument, NULL, 'a'},
    {"kernel", required_argument, NULL, 'k'}, {"constant", required_argument, NULL, 'c'},
    {"shared", required_argument, NULL, 's'}, {"device", required_argument, NULL, 'd'},
    {"time", no_argument, NULL, 'T'},         {0},
};

static wz_math parse_math(const char *name)
{
    static const char *const names[] = {
        [WZ_MATH_SAFE] = "safe", [WZ_MATH_RELAXED] = "relaxed", [WZ_MATH_FAST] = "fast"};
    for (wz_math math = WZ_MATH_SAFE; math <= WZ_MATH_FAST; math++)
        if (strcmp(name, names[math]) == 0)
            return math;
    die_of_usage("--math takes safe, relaxed or fast, not \"%s\"", name);
}

static void add(strings *to, const char *text, int most)
{
    to->items = to->items ? to->items : allocate((size_t)most + 1, sizeof *to->items);
    to->items[to->count++] = text;
}

options parse_options(int argc, char **argv, const char *accepted, const char *help)
{
    options o = {0};
    strings *const lists[128] = {[1] = &o.operands,    ['I'] = &o.include_dirs, ['D'] = &o.defines,
                                 ['c'] = &o.constants, ['O'] = &o.outputs,      ['a'] = &o.targets,
                                 ['k'] = &o.kernels,   ['s'] = &o.shared};
    const char **const values[128] = {['t'] = &o.threads,
                                      ['g'] = &o.groups,
                                      ['G'] = &o.group_size,
                                      ['d'] = &o.device,
                                      ['o'] = &o.output};
    for (int letter, at = 1;
         (letter = getopt_long(argc, argv, "-:hI:D:o:", long_options, NULL)) != -1; at = optind) {
        if (letter == 'h') {
            fputs(help, stdout);
            exit(EXIT_SUCCESS);
        }
        if (letter == ':')
            die_of_usage("%s needs a value", argv[at]);
        if (letter != 1 && !strchr(accepted, letter))
            die_of_usage("%s has no option %s", argv[0], argv[at]);
        if (lists[letter])
            add(lists[letter], optarg, argc);
        if (values[letter])
            *values[letter] = optarg;
        o.math = letter == 'm' ? parse_math(optarg) : o.math;
        o.json |= letter == 'j';
        o.time |= letter == 'T';
    }
    while (optind < argc)
        add(&o.operands, argv[optind++], argc);
    return o;
}

const char *split_assignment(const char *assignment, const char **value)
{
    size_t length = strcspn(assignment, "=");
    if (!length || !assignment[length] || !assignment[length + 1])
        die_of_usage("\"%s\" is not of the form NAME=VALUE", assignment);
    *value = assignment + length + 1;
    return memcpy(allocate(length + 1, 1), assignment, length);
}

size_t parse_extents(const char *text, char separator, uint64_t *extents, size_t most)
{
    for (size_t count = 0; count < most && isdigit((unsigned char)*text);) {
        char *end;
        errno = 0;
        extents[count++] = strtoull(text, &end, 10);
        if (errno || *end != separator)
            return errno || *end ? 0 : count;
        text = end + 1;
    }
    return 0;
}

// Integers stay integers, so that all 64 bits of one survive.
static bool parse_number(const char *text, wz_number *number)
{
    char *end;
    bool is_true = strcasecmp(text, "true") == 0;
    if (is_true || strcasecmp(text, "false") == 0) {
        *number = wz_integer(is_true);
        return true;
    }
    int base = strpbrk(text, "xX") ? 16 : 10;
    errno = 0;
    *number = *text == '-' ? wz_integer(strtoll(text, &end, base))
                           : wz_natural(strtoull(text, &end, base));
    // Only a real number can be minus zero.
    if (!errno && !*end && (*text != '-' || number->as.integer))
        return end != text;
    errno = 0;
    *number = wz_real(strtod(text, &end));
    return end != text && !*end && !(errno && isinf(number->as.real));
}

wz_number *parse_numbers(const char *text, const char *what, size_t *count)
{
    wz_number *numbers = allocate(strlen(text) / 2 + 1, sizeof *numbers);
    char *rest = memcpy(allocate(strlen(text) + 1, 1), text, strlen(text) + 1);
    *count = 0;
    for (char *item; (item = strsep(&rest, ",")); ++*count) {
        wz_number number;
        if (!parse_number(item + strspn(item, " \t"), &number))
            die("%s: \"%s\" is not a number%s", what, item,
                *count || rest ? "" : ", a comma list, or a file ending in .npy or .png");
        numbers[*count] = number;
    }
    return numbers;
}

wz_pipeline_desc parse_constants(const options *o)
{
    wz_constant *constants = allocate(o->constants.count, sizeof *constants);
    for (size_t i = 0; i < o->constants.count; i++) {
        const char *text, *name = split_assignment(o->constants.items[i], &text);
        uint64_t index;
        size_t count;
        const wz_number *numbers = parse_numbers(text, name, &count);
        if (count > sizeof constants->value / sizeof *numbers)
            die("%s: a function constant has at most four components", name);
        bool by_index = parse_extents(name, ',', &index, 1) && index <= UINT32_MAX;
        constants[i] =
            (wz_constant){.name = by_index ? NULL : name, .index = by_index ? (uint32_t)index : 0};
        memcpy(constants[i].value, numbers, count * sizeof *numbers);
    }
    return (wz_pipeline_desc){.constants = constants, .constant_count = o->constants.count};
}

wz_library *open_library(wz_device *device, const char *path, const options *o)
{
    wz_library *library;
    wz_library_desc desc = {.path = path,
                            .defines = o->defines.items,
                            .include_dirs = o->include_dirs.items,
                            .math = o->math};
    check(wz_library_create(device, &desc, &library));
    return library;
}
