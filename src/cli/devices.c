#include "cli/cli.h"

#include <stdio.h>

static json_t *describe(const wz_device_info *d)
{
    return json_pack("{s:s, s:s, s:s, s:I, s:b, s:I, s:I, s:I, s:I, s:I, s:I, s:I}", "name",
                     d->name, "description", d->description, "target", d->target, "memory",
                     (json_int_t)d->memory, "unified_memory", d->unified_memory, "compute_units",
                     (json_int_t)d->compute_units, "simd_width", (json_int_t)d->simd_width,
                     "max_group_threads", (json_int_t)d->max_group_threads, "max_grid_threads",
                     (json_int_t)d->max_grid_threads, "max_bindings", (json_int_t)d->max_bindings,
                     "max_threadgroup_memory", (json_int_t)d->max_threadgroup_memory,
                     "max_inline_bytes", (json_int_t)d->max_inline_bytes);
}

void command_devices(const options *o)
{
    if (o->json) {
        json_t *all = json_array();
        for (size_t i = 0; i < wz_device_count(); i++)
            json_array_append_new(all, describe(wz_device_at(i)));
        print_json(all);
        return;
    }
    for (size_t i = 0; i < wz_device_count(); i++) {
        const wz_device_info *d = wz_device_at(i);
        printf("%-8s%s", d->name, d->description);
        if (strcmp(d->name, "null") != 0)
            printf(" (%u compute units, %.1f GiB)", d->compute_units,
                   (double)d->memory / (1 << 30));
        putchar('\n');
    }
}
