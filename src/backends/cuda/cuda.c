// NVIDIA GPUs as devices: what they are, and their memory.
#include "backends/cuda/cuda.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// PTX runs on every later GPU, and these are the generations with instructions that we can use.
static const char *const targets[] = {"sm_90", "sm_80", "sm_75", "sm_70", NULL};
enum { OLDEST_CAPABILITY = 70 };

// What all of a dispatch's dynamic threadgroup memory can add to the lengths that were asked for.
enum { MOST_SLACK = MAX_BINDINGS * (THREADGROUP_SLACK + THREADGROUP_ALIGNMENT) + 1024 };

static int attribute(CUdevice device, CUdevice_attribute which)
{
    int value = 0;
    cuda.device_attribute(&value, which, device);
    return value;
}

static int capability_of(CUdevice device)
{
    return 10 * attribute(device, DRIVER_MAJOR_VERSION) + attribute(device, DRIVER_MINOR_VERSION);
}

static void describe(CUdevice device, device_description *d)
{
    const char *chosen = getenv("WOOTZ_TARGET");
    int capability = capability_of(device), version = 0,
        shared = attribute(device, DRIVER_MOST_SHARED_MEMORY);
    size_t memory = 0;
    cuda.device_memory(&memory, device);
    cuda.version(&version);
    *d = (device_description){.memory = memory,
                              .compute_units = (uint32_t)attribute(device, DRIVER_MULTIPROCESSORS),
                              .threadgroup_memory =
                                  shared > MOST_SLACK ? (size_t)(shared - MOST_SLACK) / 1024 * 1024
                                                      : 0};
    cuda.device_name(d->model, sizeof d->model, device);
    snprintf(d->identity, sizeof d->identity, "sm_%d driver %d", capability, version);
    long most =
        chosen && strncmp(chosen, "sm_", 3) == 0 ? strtol(chosen + 3, NULL, 10) : capability;
    most = most < capability ? most : capability;
    for (d->portable_targets = targets;
         d->portable_targets[1] && strtol(*d->portable_targets + 3, NULL, 10) > most;)
        d->portable_targets++;
    snprintf(d->target, sizeof d->target, "%s", *d->portable_targets);
}

// GPUs that are too old are left out, so our ordinals may differ from the driver's.
static size_t usable_devices(CUdevice devices[MOST_DEVICES])
{
    int total = 0;
    size_t count = 0;
    cuda.device_count(&total);
    for (int i = 0; i < total && count < MOST_DEVICES; i++)
        count += !cuda.device_get(&devices[count], i) &&
                 capability_of(devices[count]) >= OLDEST_CAPABILITY;
    return count;
}

static size_t enumerate(device_description descriptions[MOST_DEVICES])
{
    CUdevice devices[MOST_DEVICES];
    if (cuda_open_driver())
        return 0;
    size_t count = usable_devices(devices);
    for (size_t i = 0; i < count; i++)
        describe(devices[i], &descriptions[i]);
    if (!count)
        set_error("no NVIDIA GPU here is sm_%d or later", OLDEST_CAPABILITY);
    return count;
}

static wz_status open_device(unsigned ordinal, const device_description *description, void **result)
{
    CUdevice devices[MOST_DEVICES];
    if (ordinal >= usable_devices(devices))
        return fail(WZ_ERROR_DEVICE, "the driver no longer has it");
    cuda_device *device = malloc(sizeof *device);
    if (!device)
        return out_of_memory();
    *device = (cuda_device){.shared_memory = attribute(devices[ordinal], DRIVER_MOST_SHARED_MEMORY),
                            .staging_lock = PTHREAD_MUTEX_INITIALIZER};
    CUresult outcome = cuda.context_retain(&device->context, devices[ordinal]);
    outcome = outcome ? outcome
                      : IN_CONTEXT(device, cuda.stream_create(&device->transfers,
                                                              DRIVER_STREAM_NON_BLOCKING));
    if (outcome)
        free(device);
    else
        *result = device;
    return cuda_status(outcome, "making a context");
}

static CUresult allocate_zeros(const cuda_device *device, size_t size, uint64_t *address)
{
    CUdeviceptr memory;
    CUresult result = cuda.allocate(&memory, size);
    if (result)
        return result;
    result = cuda.fill(memory, 0, size, device->transfers);
    if (result || (result = cuda.stream_wait(device->transfers)))
        cuda.free(memory);
    *address = memory;
    return result;
}

static CUresult allocate_shared(size_t size, uint64_t *address)
{
    void *memory;
    CUresult result = cuda.allocate_pinned(&memory, size, 0);
    *address = result ? 0 : (uintptr_t)memset(memory, 0, size);
    return result;
}

static wz_status allocate(void *device, size_t size, bool is_shared, uint64_t *address)
{
    return cuda_status(IN_CONTEXT(device, is_shared ? allocate_shared(size, address)
                                                    : allocate_zeros(device, size, address)),
                       "allocating");
}

static void free_memory(void *device, uint64_t address, size_t size, bool is_shared)
{
    (void)IN_CONTEXT(device,
                     is_shared ? cuda.free_pinned((void *)(uintptr_t)address) : cuda.free(address));
}

static CUresult register_memory(void *memory, size_t size, bool is_read_only, uint64_t *address)
{
    CUdeviceptr mapped = 0;
    CUresult result = cuda.host_register(
        memory, size, DRIVER_REGISTER_MAPPED | (is_read_only ? DRIVER_REGISTER_READ_ONLY : 0));
    if (!result && (result = cuda.host_address(&mapped, memory, 0)))
        cuda.host_unregister(memory);
    *address = mapped;
    return result;
}

static wz_status attach(void *device, void *memory, size_t size, bool is_read_only,
                        uint64_t *address)
{
    return cuda_status(IN_CONTEXT(device, register_memory(memory, size, is_read_only, address)),
                       "the GPU cannot use this memory");
}

static void detach(void *device, void *memory)
{
    (void)IN_CONTEXT(device, cuda.host_unregister(memory));
}

const backend cuda_backend = {
    .name = "cuda",
    .is_numbered = true,
    .targets = targets,
    .variants = {0, MAX_GROUP_THREADS / 2, MAX_GROUP_THREADS, MAX_GROUP_THREADS | CUDA_FLAT_BLOCK},
    .enumerate = enumerate,
    .open = open_device,
    .allocate = allocate,
    .free = free_memory,
    .move = cuda_move,
    .attach = attach,
    .detach = detach,
    .create_stamps = cuda_create_stamps,
    .destroy_stamps = cuda_destroy_stamps,
    .read_stamps = cuda_read_stamps,
    .assemble = cuda_assemble,
    .load = cuda_load,
    .unload = cuda_unload,
    .plan = cuda_plan,
    .create_queue = cuda_create_queue,
    .submit = cuda_submit,
    .wait = cuda_wait,
    .query = cuda_query,
};
