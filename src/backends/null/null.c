// A device that executes nothing and stores nothing, so that only the core's checks are left.
#include "backends/backend.h"

#include <string.h>

// The core wants handles that are not NULL.
static char handle;

// It needs only what the compiler said about the code.
static const char *const any_target[] = {"cpu", "sm_70", "sm_75", "sm_80", "sm_90", NULL};

static size_t enumerate(device_description descriptions[MOST_DEVICES])
{
    descriptions[0] = (device_description){.model = "validates every call and executes nothing",
                                           .target = "null",
                                           .portable_targets = any_target,
                                           .memory = (uint64_t)1 << 40,
                                           .compute_units = 1,
                                           .threadgroup_memory = 32 << 10};
    return 1;
}

static wz_status open_device(unsigned ordinal, const device_description *description, void **device)
{
    *device = &handle;
    return WZ_OK;
}

static wz_status allocate(void *device, size_t size, uint64_t *address)
{
    *address = 0;
    return WZ_OK;
}

static void free_memory(void *device, uint64_t address, size_t size) {}

static wz_status read_memory(void *device, void *to, uint64_t from, size_t size)
{
    memset(to, 0, size);
    return WZ_OK;
}

static wz_status write_memory(void *device, uint64_t to, const void *from, size_t size)
{
    return WZ_OK;
}

static wz_status load(void *device, const json_t *facts, bytes code, void **program)
{
    *program = &handle;
    return WZ_OK;
}

static void unload(void *device, void *program) {}

static void plan(const void *program, kernel_grid *grid, unsigned variants[2]) {}

static wz_status create_queue(void *device, void **queue)
{
    *queue = &handle;
    return WZ_OK;
}

static wz_status submit(void *queue, uint64_t serial, const command *first, bool will_wait)
{
    return WZ_OK;
}

static wz_status wait_for(void *queue, uint64_t serial)
{
    return WZ_OK;
}

static bool is_complete(void *queue, uint64_t serial)
{
    return true;
}

const backend null_backend = {
    .name = "null",
    .reads_host_memory = true,
    .enumerate = enumerate,
    .open = open_device,
    .allocate = allocate,
    .free = free_memory,
    .read = read_memory,
    .write = write_memory,
    .load = load,
    .unload = unload,
    .plan = plan,
    .create_queue = create_queue,
    .submit = submit,
    .wait = wait_for,
    .is_complete = is_complete,
};
