// A device that executes nothing and stores nothing, so that only the core's checks are left.
#include "backends/backend.h"

#include <string.h>

// The core wants handles that are not NULL.
static char handle;

static const uint64_t memory = (uint64_t)1 << 40;
static _Atomic uint64_t allocated;

// It needs only what the compiler said about the code.
static const char *const any_target[] = {"cpu", "sm_70", "sm_75", "sm_80", "sm_90", NULL};

static size_t enumerate(device_description descriptions[MOST_DEVICES])
{
    descriptions[0] = (device_description){.model = "validates every call and executes nothing",
                                           .target = "null",
                                           .portable_targets = any_target,
                                           .memory = memory,
                                           .compute_units = 1,
                                           .threadgroup_memory = 32 << 10};
    return 1;
}

static wz_status open_device(unsigned ordinal, const device_description *description, void **device)
{
    *device = &handle;
    return WZ_OK;
}

static wz_status allocate(void *device, size_t size, bool is_shared, uint64_t *address)
{
    *address = 0;
    if ((allocated += size) <= memory)
        return WZ_OK;
    allocated -= size;
    return fail(WZ_ERROR_MEMORY, "it has no more memory");
}

static void free_memory(void *device, uint64_t address, size_t size, bool is_shared)
{
    allocated -= size;
}

static wz_status move(void *device, const host_rows *rows)
{
    for (size_t i = 0; i < rows->count && !rows->is_upload; i++)
        memset(rows->host + i * rows->host_pitch, 0, rows->width);
    return WZ_OK;
}

static wz_status load(void *device, const json_t *facts, bytes code, void **program)
{
    *program = &handle;
    return WZ_OK;
}

static void unload(void *device, void *program) {}

static void plan(const void *program, kernel_grid *grid, unsigned variants[2]) {}

static wz_status create_queue(void *device, void *stream, void **queue)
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

static progress query(void *queue, uint64_t serial)
{
    return IS_COMPLETE;
}

const backend null_backend = {
    .name = "null",
    .reads_host_memory = true,
    .enumerate = enumerate,
    .open = open_device,
    .allocate = allocate,
    .free = free_memory,
    .move = move,
    .create_stamps = create_host_stamps,
    .destroy_stamps = destroy_host_stamps,
    .read_stamps = read_host_stamps,
    .load = load,
    .unload = unload,
    .plan = plan,
    .create_queue = create_queue,
    .submit = submit,
    .wait = wait_for,
    .query = query,
};
