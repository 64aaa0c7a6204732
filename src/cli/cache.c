#include "cli/cli.h"

#include <stdio.h>

void command_cache(const options *o)
{
    if (o->operands.count && strcmp(o->operands.items[0], "clear") != 0)
        die_of_usage("cache takes \"clear\", not \"%s\"", o->operands.items[0]);
    if (o->operands.count)
        check(wz_cache_clear());
    wz_cache_info info;
    check(wz_cache_get_info(&info));
    if (o->json)
        print_json(json_pack("{s:s, s:I, s:I, s:I}", "path", info.path, "entries",
                             (json_int_t)info.entries, "size", (json_int_t)info.size, "size_limit",
                             (json_int_t)info.size_limit));
    else
        printf("%s: %llu entries, %.1f of %.0f MiB\n", info.path, (unsigned long long)info.entries,
               (double)info.size / (1 << 20), (double)info.size_limit / (1 << 20));
}
