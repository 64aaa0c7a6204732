// Stamps for the back ends that run on the host's own clock.
#include "backends/backend.h"

#include <stdlib.h>
#include <string.h>

wz_status create_host_stamps(void *device, void **stamps)
{
    return (*stamps = calloc(2, sizeof(uint64_t))) ? WZ_OK : out_of_memory();
}

void destroy_host_stamps(void *device, void *stamps)
{
    free(stamps);
}

wz_status read_host_stamps(void *device, void *stamps, uint64_t times[2])
{
    memcpy(times, stamps, 2 * sizeof *times);
    return WZ_OK;
}
