// A queue's command buffers: adding to the current one, committing it, and retiring those that are
// done.
#include "base/thread.h"
#include "core/event.h"
#include "core/pipeline.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    DATA_CAPACITY = 192 << 10, // more than the largest dispatch
    DATA_SLACK = 4096,         // a kernel may read a little outside its inline bytes
    DATA_ALIGNMENT = 32,
};

struct command_buffer {
    size_t command_count, pipeline_count, event_count, data_size;
    command commands[COMMANDS_PER_BATCH];
    wz_pipeline *pipelines[COMMANDS_PER_BATCH];
    wz_event *events[COMMANDS_PER_BATCH]; // for each stamp
    _Alignas(DATA_ALIGNMENT) char data[DATA_CAPACITY + DATA_SLACK];
};

static command_buffer **slot_of(wz_queue *queue, uint64_t serial)
{
    return &queue->ring[serial % BATCHES_IN_FLIGHT];
}

// NULL if nothing has been encoded since the last commit.
static command_buffer *being_encoded(wz_queue *queue)
{
    command_buffer *current = *slot_of(queue, queue->committed + 1);
    return queue->committed - queue->retired < BATCHES_IN_FLIGHT && current &&
                   current->command_count
               ? current
               : NULL;
}

static void retire_through(wz_queue *queue, uint64_t serial)
{
    while (queue->retired < serial) {
        command_buffer **slot = slot_of(queue, ++queue->retired), *done = *slot;
        for (size_t i = 0; i < done->pipeline_count; i++)
            wz_pipeline_release(done->pipelines[i]);
        for (size_t i = 0, stamp = 0; stamp < done->event_count; i++) {
            if (done->commands[i].kind != STAMP_COMMAND)
                continue;
            if (done->commands[i].stamp.is_end)
                trace_event(done->events[stamp]);
            wz_event_release(done->events[stamp++]);
        }
        done->command_count = done->event_count = done->pipeline_count = done->data_size = 0;
        // A queue that is waited for often then reuses one command buffer, which stays in cache.
        command_buffer **next = slot_of(queue, queue->committed + 1);
        if (!*next) {
            *next = done;
            *slot = NULL;
        }
    }
    allocator_trim(queue->device, queue->device->allocator.info.cache_limit);
}

bool queue_is_busy(const wz_queue *queue)
{
    return queue->retired < queue->committed || being_encoded((wz_queue *)queue);
}

// A fault spoils the whole device, and does not say whose it was.
static wz_status lose_device(wz_device *device, wz_status status)
{
    char names[256] = "";
    size_t length = 0;
    for (wz_queue *queue = device->queues; queue; queue = queue->next) {
        for (uint64_t serial = queue->retired + 1; serial <= queue->committed; serial++) {
            const command_buffer *suspect = *slot_of(queue, serial);
            for (size_t i = 0; i < suspect->pipeline_count && length < sizeof names; i++) {
                char quoted[sizeof names];
                snprintf(quoted, sizeof quoted, " \"%s\"", suspect->pipelines[i]->name);
                if (!strstr(names, quoted))
                    length += (size_t)snprintf(names + length, sizeof names - length, "%s", quoted);
            }
        }
    }
    if (length)
        set_error("%s. The kernels in flight were%s%s", wz_last_error(), names,
                  length < sizeof names ? "" : "...");
    return device_lose(device, status);
}

static void retire_finished(wz_device *device)
{
    for (wz_queue *queue = device->queues; queue; queue = queue->next)
        while (queue->retired < queue->committed &&
               device->backend->query(queue->native, queue->retired + 1) == IS_COMPLETE)
            retire_through(queue, queue->retired + 1);
}

wz_status queue_commit_through(wz_queue *queue, uint64_t serial, bool will_wait)
{
    command_buffer *current = being_encoded(queue);
    if (!current || serial <= queue->committed)
        return WZ_OK;
    TRY(device_check(queue->device));
    for (size_t i = 0; i < current->event_count; i++)
        if (!current->events[i]->times.submitted)
            current->events[i]->times.submitted = nanoseconds_now();
    wz_status status = queue->device->backend->submit(queue->native, ++queue->committed,
                                                      current->commands, will_wait);
    if (!will_wait)
        retire_finished(queue->device);
    return status ? lose_device(queue->device, status) : WZ_OK;
}

wz_status queue_wait_for(wz_queue *queue, uint64_t serial)
{
    wz_device *device = queue->device;
    TRY(queue_commit_through(queue, serial, true));
    TRY(device_check(device));
    serial = serial < queue->committed ? serial : queue->committed;
    if (serial <= queue->retired)
        return WZ_OK;
    pthread_mutex_unlock(&device->lock);
    wz_status status = device->backend->wait(queue->native, serial);
    pthread_mutex_lock(&device->lock);
    if (status)
        return lose_device(device, status);
    retire_through(queue, serial);
    return WZ_OK;
}

// Sets `waited` if the device was unlocked, so that other threads may have encoded meanwhile.
static wz_status make_room(wz_queue *queue, size_t data_size, bool *waited)
{
    const command_buffer *current = being_encoded(queue);
    if (current && (current->command_count == COMMANDS_PER_BATCH ||
                    current->data_size + data_size > DATA_CAPACITY))
        TRY(queue_commit_through(queue, UINT64_MAX, false));
    *waited = queue->committed - queue->retired == BATCHES_IN_FLIGHT;
    if (*waited)
        return queue_wait_for(queue, queue->retired + 1);
    command_buffer **slot = slot_of(queue, queue->committed + 1);
    if (!*slot) {
        if (!(*slot = aligned_alloc(DATA_ALIGNMENT, sizeof **slot)))
            return out_of_memory();
        memset(*slot, 0, offsetof(command_buffer, commands));
    }
    return WZ_OK;
}

static command *append(wz_queue *queue, size_t data_size)
{
    command_buffer *current = *slot_of(queue, queue->committed + 1);
    command *added = &current->commands[current->command_count++];
    *added = (command){.data = current->data + current->data_size, .size = data_size};
    current->data_size += align_up(data_size, DATA_ALIGNMENT);
    if (added != current->commands)
        added[-1].next = added;
    return added;
}

// If it sets `waited`, it has added nothing.
static wz_status add_wait(wz_queue *queue, wz_queue *other, uint64_t serial, bool *waited)
{
    TRY(queue_commit_through(other, serial, false));
    TRY(make_room(queue, 0, waited));
    if (*waited || serial <= other->retired)
        return WZ_OK;
    *append(queue, 0) = (command){.kind = WAIT_COMMAND, .wait = {other->native, serial}};
    queue->last_awaited.queue = other;
    queue->last_awaited.serial = serial;
    return WZ_OK;
}

wz_status queue_follow(wz_queue *queue, wz_queue *other, uint64_t serial)
{
    wz_status status = WZ_OK;
    pthread_mutex_lock(&queue->device->lock);
    for (bool waited = other != queue; waited && !status;)
        status = add_wait(queue, other, serial, &waited);
    pthread_mutex_unlock(&queue->device->lock);
    return status;
}

// Makes the queue wait for the other queues' work that one access depends on.
static wz_status follow_hazards(wz_queue *queue, const wz_access *access, bool *waited)
{
    TRY(check_writable(access));
    if (!use_by_queue(access->buffer, queue))
        return out_of_memory();
    wz_queue *other;
    uint64_t serial;
    for (size_t at = 0; !*waited && find_hazard(queue, access, &at, &other, &serial);)
        TRY(add_wait(queue, other, serial, waited));
    return WZ_OK;
}

// Does all that can fail. `all` becomes the needs with what argument buffers add to them.
static wz_status prepare(wz_queue *queue, const command_needs *needs, command_needs *all)
{
    for (bool waited = true; waited;) {
        bool has_pointers = waited = false;
        for (size_t i = 0; needs->pipeline && i < needs->access_count; i++)
            has_pointers |= needs->accesses[i].buffer->pointer_count > 0;
        *all = *needs;
        if (has_pointers) {
            TRY(reach_pointees(queue->device, needs->accesses, needs->access_count,
                               &queue->reached));
            all->accesses = queue->reached.items;
            all->access_count = queue->reached.count;
        }
        for (size_t i = 0; !waited && i < all->access_count; i++)
            TRY(follow_hazards(queue, &all->accesses[i], &waited));
        if (!waited)
            TRY(make_room(queue, needs->data_size, &waited));
    }
    return WZ_OK;
}

wz_status queue_begin_command(wz_queue *queue, const command_needs *given, command **result)
{
    pthread_mutex_lock(&queue->device->lock);
    command_needs all, *needs = &all;
    wz_status status = prepare(queue, given, needs);
    if (status) {
        pthread_mutex_unlock(&queue->device->lock);
        return status;
    }
    command_buffer *current = *slot_of(queue, queue->committed + 1);
    unsigned place = (unsigned)current->command_count;
    if (needs->pipeline && (!current->pipeline_count ||
                            current->pipelines[current->pipeline_count - 1] != needs->pipeline))
        wz_pipeline_retain(current->pipelines[current->pipeline_count++] = needs->pipeline);
    if (needs->event)
        wz_event_retain(current->events[current->event_count++] = needs->event);
    *result = append(queue, needs->data_size);
    (*result)->after = record_accesses(queue, place, needs);
    return WZ_OK;
}

wz_status queue_end_command(wz_queue *queue)
{
    bool is_full = being_encoded(queue)->command_count == COMMANDS_PER_BATCH;
    wz_status status = is_full ? queue_commit_through(queue, UINT64_MAX, false) : WZ_OK;
    pthread_mutex_unlock(&queue->device->lock);
    return status;
}

size_t wz_queue_command_count(wz_queue *queue)
{
    if (!queue || process_was_forked)
        return 0;
    pthread_mutex_lock(&queue->device->lock);
    size_t count = being_encoded(queue) ? being_encoded(queue)->command_count : 0;
    pthread_mutex_unlock(&queue->device->lock);
    return count;
}
