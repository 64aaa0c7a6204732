#include "cli/cli.h"

void command_build(const options *o)
{
    if (!o->output)
        die_of_usage("build needs -o OUT.wzlib");
    if (!has_suffix(o->output, ".wzlib"))
        die_of_usage("the output's name must end in .wzlib, unlike \"%s\"", o->output);
    wz_device *device;
    check(wz_device_open("null", &device));
    wz_library *library = open_library(device, o->operands.items[0], o);
    wz_pipeline_desc constants = parse_constants(o);
    size_t count = o->kernels.count ? o->kernels.count : wz_library_kernel_count(library);
    wz_pipeline_request *requests = allocate(count, sizeof *requests);
    for (size_t i = 0; i < count; i++)
        requests[i] = (wz_pipeline_request){o->kernels.count ? o->kernels.items[i]
                                                             : wz_library_kernel_name(library, i),
                                            &constants};
    check(wz_library_build(library, &(wz_build_desc){.path = o->output,
                                                     .targets = o->targets.items,
                                                     .pipelines = requests,
                                                     .pipeline_count = count}));
    wz_library_release(library);
}
