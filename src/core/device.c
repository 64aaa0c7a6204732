// Finding and opening devices. A back end is asked only when one of its devices may be wanted, so a
// program on the CPU never loads a GPU driver.
#include "core/device.h"

#include "core/compiler.h"
#include "core/queue.h"

#include <stdio.h>
#include <stdlib.h>

bool process_was_forked;

// Best first.
static struct family {
    const backend *backend;
    bool is_enumerated;
    wz_device *devices;
    size_t count;
    char absence[512]; // why there are none
} families[] = {{.backend = &cuda_backend}, {.backend = &cpu_backend}, {.backend = &null_backend}};

static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;

static void after_fork(void)
{
    process_was_forked = true;
    compiler_forget_processes();
}

static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, after_fork);
}

static void describe(wz_device *device, const backend *backend, unsigned ordinal,
                     const device_description *description)
{
    *device = (wz_device){.description = *description,
                          .backend = backend,
                          .ordinal = ordinal,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .names_lock = PTHREAD_MUTEX_INITIALIZER};
    snprintf(device->name, sizeof device->name, backend->is_numbered ? "%s:%u" : "%s",
             backend->name, ordinal);
    device->info = (wz_device_info){
        .name = device->name,
        .description = device->description.model,
        .target = device->description.target,
        .memory = description->memory,
        .unified_memory = backend->reads_host_memory,
        .compute_units = description->compute_units,
        .simd_width = SIMD_WIDTH,
        .max_group_threads = MAX_GROUP_THREADS,
        .max_grid_threads = UINT32_MAX,
        .max_bindings = MAX_BINDINGS,
        .max_threadgroup_memory = description->threadgroup_memory,
        .max_inline_bytes = MAX_INLINE_BYTES,
    };
}

static const struct family *enumerated(struct family *family)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static device_description found[MOST_DEVICES];
    if (process_was_forked)
        return family;
    pthread_once(&once, watch_for_forks);
    pthread_mutex_lock(&registry_lock);
    if (!family->is_enumerated) {
        size_t count = family->backend->enumerate(found);
        family->devices = count ? calloc(count, sizeof *family->devices) : NULL;
        family->count = family->devices ? count : 0;
        family->is_enumerated = family->count == count;
        snprintf(family->absence, sizeof family->absence, "%s",
                 count ? "the host is out of memory" : wz_last_error());
        for (unsigned i = 0; i < family->count; i++)
            describe(&family->devices[i], family->backend, i, &found[i]);
    }
    pthread_mutex_unlock(&registry_lock);
    return family;
}

static wz_device *device_at(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const struct family *family = enumerated(&families[i]);
        if (index < family->count)
            return &family->devices[index];
        index -= family->count;
    }
    return NULL;
}

size_t wz_device_count(void)
{
    size_t count = 0;
    while (device_at(count))
        count++;
    return count;
}

const wz_device_info *wz_device_at(size_t index)
{
    return wz_device_get_info(device_at(index));
}

wz_status find_target(const char *name, const backend **owner)
{
    const backend *const backends[] = {&cpu_backend, &cuda_backend};
    for (size_t i = 0; i < COUNT_OF(backends); i++)
        for (const char *const *target = (*owner = backends[i])->targets; *target; target++)
            if (strcmp(*target, name) == 0)
                return WZ_OK;
    return fail(WZ_ERROR_NOT_FOUND,
                "there is no target \"%s\"; there are cpu, sm_70, sm_75, sm_80 and sm_90", name);
}

static wz_status open_device(wz_device *device, wz_device **result)
{
    const char *target = getenv("WOOTZ_TARGET");
    const backend *owner;
    if (target && *target && find_target(target, &owner))
        return fail(WZ_ERROR_NOT_FOUND, "WOOTZ_TARGET: %s", wz_last_error());
    wz_status status = WZ_OK;
    pthread_mutex_lock(&registry_lock);
    if (!device->native) {
        status = device->backend->open(device->ordinal, &device->description, &device->native);
        device->allocator.info.cache_limit = device->info.memory / 4;
    }
    wz_queue *queue = device->own_queue;
    if (!status && !queue && !(status = wz_queue_create(device, &queue)))
        device->own_queue = queue;
    pthread_mutex_unlock(&registry_lock);
    if (status)
        return fail(status, "cannot open %s: %s", device->name, wz_last_error());
    *result = device;
    return WZ_OK;
}

static wz_status no_such_device(const char *name, const char *reason)
{
    char names[MOST_DEVICES * 16] = "";
    for (size_t i = 0, length = 0; device_at(i) && length < sizeof names; i++)
        length += (size_t)snprintf(names + length, sizeof names - length, "%s%s", i ? ", " : "",
                                   device_at(i)->name);
    return fail(WZ_ERROR_NOT_FOUND, "there is no device \"%s\"%s%s. The devices here are: %s", name,
                reason ? ": " : "", reason ? reason : "", names);
}

wz_status wz_device_open(const char *name, wz_device **device)
{
    REQUIRE(name);
    REQUIRE(device);
    TRY(check_process());
    size_t length = strcspn(name, ":");
    const char *number = name[length] ? name + length + 1 : "0";
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (strlen(families[i].backend->name) != length ||
            strncmp(name, families[i].backend->name, length) != 0)
            continue;
        const struct family *family = enumerated(&families[i]);
        bool is_number = *number && !number[strspn(number, "0123456789")];
        size_t ordinal = is_number ? strtoul(number, NULL, 10) : SIZE_MAX;
        if (family->devices && ordinal < family->count)
            return open_device(&family->devices[ordinal], device);
        return no_such_device(name, family->count ? NULL : family->absence);
    }
    return no_such_device(name, NULL);
}

wz_status wz_device_default(wz_device **device)
{
    REQUIRE(device);
    TRY(check_process());
    const char *name = getenv("WOOTZ_DEVICE");
    if (name && *name) {
        wz_status status = wz_device_open(name, device);
        return status ? fail(status, "WOOTZ_DEVICE: %s", wz_last_error()) : WZ_OK;
    }
    wz_device *best = device_at(0);
    return best && best->backend != &null_backend ? open_device(best, device)
                                                  : wz_device_open("cpu", device);
}

const wz_device_info *wz_device_get_info(const wz_device *device)
{
    return device ? &device->info : NULL;
}

wz_queue *wz_device_queue(wz_device *device)
{
    return device ? device->own_queue : NULL;
}

wz_status device_check(const wz_device *device)
{
    TRY(check_process());
    return device->is_lost ? fail(WZ_ERROR_DEVICE, "%s is lost until the program restarts: %s",
                                  device->name, device->loss)
                           : WZ_OK;
}

wz_status device_lose(wz_device *device, wz_status status)
{
    if (!device->is_lost)
        snprintf(device->loss, sizeof device->loss, "%s", wz_last_error());
    device->is_lost = true;
    return fail(status, "%s: %s", device->name, wz_last_error());
}
