#include "core/queue.h"

#include <stdlib.h>
#include <utlist.h>

// ggml's products read up to seven rows past their last one, which this covers for any model.
enum { SLACK = 256 << 10, SLAB_SIZE = (8 << 20) - 2 * SLACK };
enum { SMALLEST_BITS = 8, LARGEST_SMALL_BITS = 20, STEP_BITS = 3 };

static unsigned class_of(size_t size, size_t *capacity)
{
    unsigned bits =
        size <= 1 << SMALLEST_BITS ? SMALLEST_BITS : 64 - (unsigned)__builtin_clzl(size - 1);
    if (bits <= LARGEST_SMALL_BITS) {
        *capacity = (size_t)1 << bits;
        return bits - SMALLEST_BITS;
    }
    size_t step = (size_t)1 << (bits - 1 - STEP_BITS);
    *capacity = align_up(size, step);
    return SMALL_CLASSES + ((bits - LARGEST_SMALL_BITS - 2) << STEP_BITS) +
           (unsigned)(*capacity / step) - 1;
}

static bool is_idle(wz_buffer *buffer)
{
    return !find_hazard(NULL, &(wz_access){buffer, true}, &(size_t){0}, &(wz_queue *){NULL},
                        &(uint64_t){0});
}

// Where several queues are at work, passing memory between them would make one wait for another.
static wz_buffer *choose_released(const wz_device *device, wz_buffer *latest, bool for_host)
{
    if (!latest || is_idle(latest))
        return latest;
    unsigned busy_queues = 0;
    for (const wz_queue *queue = device->queues; queue; queue = queue->next)
        busy_queues += queue_is_busy(queue);
    if (!for_host && busy_queues < 2)
        return latest;
    for (wz_buffer *older = latest->prev; older != latest; older = older->prev)
        if (is_idle(older))
            return older;
    return NULL;
}

// It unlocks the device meanwhile.
static wz_status ask_driver(wz_device *device, size_t size, bool is_shared, uint64_t *address)
{
    device->allocator.info.driver_allocations++;
    pthread_mutex_unlock(&device->lock);
    wz_status status =
        device->backend->allocate(device->native, size + 2 * (size_t)SLACK, is_shared, address);
    pthread_mutex_lock(&device->lock);
    *address += SLACK;
    return status;
}

static wz_status cut_from_slab(wz_device *device, size_t size, bool is_shared, uint64_t *address)
{
    heap *h = &device->allocator.heaps[is_shared];
    if (h->slab_end - h->slab_next < size) {
        TRY(ask_driver(device, SLAB_SIZE, is_shared, address));
        h->slab_next = *address;
        h->slab_end = *address + SLAB_SIZE;
    }
    *address = h->slab_next;
    h->slab_next += size;
    return WZ_OK;
}

static wz_status take_locked(wz_device *device, const wz_buffer_desc *desc, wz_buffer **result)
{
    allocator *a = &device->allocator;
    size_t capacity;
    unsigned class = class_of(desc->size, &capacity);
    bool is_shared = desc->is_shared && !device->info.unified_memory;
    wz_buffer **released = &a->heaps[is_shared].released[class];
    wz_buffer *buffer = choose_released(device, *released, desc->data);
    if (buffer) {
        DL_DELETE(*released, buffer);
        a->info.cached -= class < SMALL_CLASSES ? 0 : capacity;
    } else {
        if (!(buffer = malloc(sizeof *buffer)))
            return out_of_memory();
        *buffer = (wz_buffer){.device = device, .is_shared = is_shared, .is_new = true};
        wz_status status = (class < SMALL_CLASSES ? cut_from_slab : ask_driver)(
            device, capacity, is_shared, &buffer->address);
        buffer->host =
            is_shared || !device->backend->move ? (char *)(uintptr_t)buffer->address : NULL;
        if (status) {
            free(buffer);
            return status;
        }
    }
    atomic_store_explicit(&buffer->references, 1, memory_order_relaxed);
    buffer->size = desc->size;
    if ((a->info.in_use += capacity) > a->info.peak_in_use)
        a->info.peak_in_use = a->info.in_use;
    *result = buffer;
    return WZ_OK;
}

static wz_status take(wz_device *device, const wz_buffer_desc *desc, wz_buffer **result)
{
    const wz_memory_info *info = &device->allocator.info;
    wz_status status = WZ_OK;
    pthread_mutex_lock(&device->lock);
    // Only queued work keeps the cache over its limit, and a loop must not outrun that for ever.
    if (desc->size > 1 << LARGEST_SMALL_BITS)
        for (wz_queue *q = device->queues; q && !status && info->cached > info->cache_limit;
             q = q->next)
            status = queue_wait_for(q, UINT64_MAX);
    status = status ? status : take_locked(device, desc, result);
    pthread_mutex_unlock(&device->lock);
    return status;
}

wz_status allocator_take(wz_device *device, const wz_buffer_desc *desc, wz_buffer **result)
{
    size_t size = desc->size;
    if (size > device->info.memory)
        return fail(WZ_ERROR_MEMORY, "a buffer of %zu bytes is more than the %llu that %s has",
                    size, (unsigned long long)device->info.memory, device->name);
    wz_status status = take(device, desc, result);
    if (status == WZ_ERROR_MEMORY && !(status = wz_device_trim(device)))
        status = take(device, desc, result);
    return status ? fail(status, "cannot make a buffer of %zu bytes on %s: %s", size, device->name,
                         wz_last_error())
                  : WZ_OK;
}

void allocator_give_back(wz_buffer *buffer)
{
    wz_device *device = buffer->device;
    allocator *a = &device->allocator;
    size_t capacity;
    unsigned class = class_of(buffer->size, &capacity);
    pthread_mutex_lock(&device->lock);
    buffer->is_new = false;
    pass_on_uses(buffer);
    DL_PREPEND(a->heaps[buffer->is_shared].released[class], buffer);
    a->info.in_use -= capacity;
    a->info.cached += class < SMALL_CLASSES ? 0 : capacity;
    allocator_trim(device, a->info.cache_limit);
    pthread_mutex_unlock(&device->lock);
}

static void trim_list(wz_device *device, wz_buffer **released, uint64_t limit)
{
    wz_buffer *unseen = *released, *buffer;
    for (*released = NULL; (buffer = unseen);) {
        unseen = buffer->next;
        size_t capacity;
        if (device->allocator.info.cached <= limit || !is_idle(buffer)) {
            DL_APPEND(*released, buffer);
            continue;
        }
        class_of(buffer->size, &capacity);
        device->allocator.info.cached -= capacity;
        device->backend->free(device->native, buffer->address - SLACK, capacity + 2 * (size_t)SLACK,
                              buffer->is_shared);
        forget_uses(buffer);
        free(buffer);
    }
}

void allocator_trim(wz_device *device, uint64_t limit)
{
    allocator *a = &device->allocator;
    for (unsigned class = SIZE_CLASSES; a->info.cached > limit && class-- > SMALL_CLASSES;)
        for (size_t i = 0; i < COUNT_OF(a->heaps); i++)
            trim_list(device, &a->heaps[i].released[class], limit);
}

wz_status wz_device_get_memory(wz_device *device, wz_memory_info *info)
{
    REQUIRE(device);
    REQUIRE(info);
    TRY(check_process());
    pthread_mutex_lock(&device->lock);
    *info = device->allocator.info;
    pthread_mutex_unlock(&device->lock);
    return WZ_OK;
}

wz_status wz_device_set_cache_limit(wz_device *device, uint64_t size)
{
    REQUIRE(device);
    TRY(device_check(device));
    pthread_mutex_lock(&device->lock);
    allocator_trim(device, device->allocator.info.cache_limit = size);
    pthread_mutex_unlock(&device->lock);
    return WZ_OK;
}

wz_status wz_device_trim(wz_device *device)
{
    REQUIRE(device);
    TRY(wz_device_wait(device));
    pthread_mutex_lock(&device->lock);
    allocator_trim(device, 0);
    pthread_mutex_unlock(&device->lock);
    return WZ_OK;
}
