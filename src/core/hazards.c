// The order between a buffer's uses: by command within a command buffer, and by command buffer
// between queues and against the host. A queue's command buffers run one after another.
#include "core/queue.h"

#include <stdlib.h>

// A read comes after earlier writes, and a write after everything.
static uint64_t serial_to_follow(const buffer_use *use, bool writes)
{
    uint64_t serial = writes ? use->last_use : use->last_write;
    return serial > use->queue->retired ? serial : 0;
}

bool find_hazard(const wz_queue *queue, const wz_access *access, size_t *position, wz_queue **other,
                 uint64_t *serial)
{
    while (*position < access->buffer->use_count) {
        const buffer_use *use = &access->buffer->uses[(*position)++];
        *other = use->queue;
        *serial = serial_to_follow(use, access->writes);
        if (*serial && use->queue != queue &&
            !(queue && queue->last_awaited.queue == use->queue &&
              queue->last_awaited.serial >= *serial))
            return true;
    }
    return false;
}

buffer_use *use_by_queue(wz_buffer *buffer, wz_queue *queue)
{
    for (size_t i = 0; i < buffer->use_count; i++)
        if (buffer->uses[i].queue == queue)
            return &buffer->uses[i];
    buffer_use *uses = realloc(buffer->uses, (buffer->use_count + 1) * sizeof *uses);
    if (!uses)
        return NULL;
    buffer->uses = uses;
    uses[buffer->use_count] = (buffer_use){.queue = queue};
    return &uses[buffer->use_count++];
}

void forget_uses(wz_buffer *buffer)
{
    for (size_t i = 0; i < buffer->use_count; i++)
        free(buffer->uses[i].ranges);
    free(buffer->uses);
}

static void clear_use(buffer_use *use)
{
    use->writers = use->readers = use->inherited = (command_set){0};
    use->range_count = 0;
}

void pass_on_uses(wz_buffer *buffer)
{
    for (buffer_use *use = buffer->uses; use && use < buffer->uses + buffer->use_count; use++) {
        command_set all = use->inherited;
        set_join(&all, &use->writers);
        set_join(&all, &use->readers);
        for (size_t i = 0; i < use->range_count; i++)
            set_add(&all, use->ranges[i].place);
        clear_use(use);
        use->inherited = all;
    }
}

// Where this fails, the access counts as one of the whole buffer.
static bool add_range(buffer_use *use, range_use range)
{
    if (use->range_count == use->range_capacity) {
        range_use *ranges = reallocarray(use->ranges, 2 * use->range_count + 8, sizeof *ranges);
        if (!ranges)
            return false;
        use->ranges = ranges;
        use->range_capacity = 2 * use->range_count + 8;
    }
    use->ranges[use->range_count++] = range;
    return true;
}

static void record_access(buffer_use *use, const wz_access *access, unsigned place, bool is_in_span,
                          command_set *after)
{
    const range_use range = {access->size ? access->offset : 0,
                             access->size ? access->offset + access->size : SIZE_MAX,
                             (uint16_t)place, access->writes};
    set_join(after, &use->writers);
    if (access->writes)
        set_join(after, &use->readers);
    for (size_t i = 0; i < use->range_count; i++) {
        const range_use *r = &use->ranges[i];
        if ((r->writes || range.writes) && r->start < range.end && range.start < r->end)
            set_add(after, r->place);
    }
    // A write stands for the earlier uses only if it follows all of them.
    if (access->writes && !access->size && !is_in_span)
        clear_use(use);
    if (!access->size || !add_range(use, range))
        set_add(access->writes ? &use->writers : &use->readers, place);
}

command_set record_accesses(wz_queue *queue, unsigned place, const command_needs *needs)
{
    uint64_t serial = queue->committed + 1;
    command_set after = {0}, inherited = {0};
    for (size_t i = 0; i < needs->access_count; i++) {
        const wz_access *access = &needs->accesses[i];
        buffer_use *use = use_by_queue(access->buffer, queue);
        if (use->last_use != serial)
            clear_use(use);
        use->last_use = serial;
        use->last_write = access->writes ? serial : use->last_write;
        set_join(&inherited, &use->inherited);
        record_access(use, access, place, needs->span, &after);
    }
    // Alone it is still a span, as a buffer that is bound twice would have it follow itself.
    concurrent_span alone = {0}, *span = needs->span ? needs->span : &alone;
    if (span->serial != serial)
        *span = (concurrent_span){serial};
    set_add(&span->members, place);
    set_remove_all(&after, &span->members);
    // The user's promise does not cover our reuse of memory.
    set_join(&after, &inherited);
    return after;
}

wz_status wait_for_buffer(wz_buffer *buffer, bool writes)
{
    wz_status status = WZ_OK;
    wz_queue *queue;
    uint64_t serial;
    pthread_mutex_lock(&buffer->device->lock);
    for (size_t at = 0;
         !status && find_hazard(NULL, &(wz_access){buffer, writes}, &at, &queue, &serial);)
        status = queue_wait_for(queue, serial);
    pthread_mutex_unlock(&buffer->device->lock);
    return status;
}
