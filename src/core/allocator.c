#include "core/allocator.h"

#include <stdlib.h>

// ggml's products read up to seven rows past their last one, which this covers for any model.
enum { SLACK = 256 << 10, SMALLEST_BLOCK = 256, SLAB_SIZE = (8 << 20) - 2 * SLACK };

void allocator_init(allocator *a, const backend *backend, void *device)
{
    *a = (allocator){.backend = backend, .device = device, .lock = PTHREAD_MUTEX_INITIALIZER};
}

// SIZE_CLASSES for a large block.
static unsigned class_of(size_t size)
{
    unsigned class = 0;
    while (class < SIZE_CLASSES && size > (size_t)SMALLEST_BLOCK << class)
        class++;
    return class;
}

static wz_status allocate_with_slack(const allocator *a, size_t size, uint64_t *address)
{
    TRY(a->backend->allocate(a->device, size + 2 * (size_t)SLACK, address));
    *address += SLACK;
    return WZ_OK;
}

static wz_status cut_from_slab(allocator *a, block *b)
{
    pthread_mutex_lock(&a->lock);
    wz_status status = WZ_OK;
    uint64_t slab;
    if (a->slab_end - a->slab_next < b->size &&
        !(status = allocate_with_slack(a, SLAB_SIZE, &slab))) {
        a->slab_next = slab;
        a->slab_end = slab + SLAB_SIZE;
    }
    b->address = a->slab_next;
    a->slab_next += status ? 0 : b->size;
    pthread_mutex_unlock(&a->lock);
    return status;
}

wz_status allocator_take(allocator *a, size_t size, block **result)
{
    unsigned class = class_of(size);
    block *b = NULL;
    if (class < SIZE_CLASSES) {
        pthread_mutex_lock(&a->lock);
        if ((b = a->free_blocks[class]))
            a->free_blocks[class] = b->next;
        pthread_mutex_unlock(&a->lock);
    }
    if (!b) {
        if (!(b = malloc(sizeof *b)))
            return out_of_memory();
        *b = (block){.size = class < SIZE_CLASSES ? (size_t)SMALLEST_BLOCK << class : size,
                     .is_zero = true};
        wz_status status =
            class < SIZE_CLASSES ? cut_from_slab(a, b) : allocate_with_slack(a, size, &b->address);
        if (status) {
            free(b);
            return status;
        }
    }
    *result = b;
    return WZ_OK;
}

void allocator_give_back(allocator *a, block *given)
{
    unsigned class = class_of(given->size);
    if (class == SIZE_CLASSES) {
        a->backend->free(a->device, given->address - SLACK, given->size + 2 * (size_t)SLACK);
        free(given);
        return;
    }
    given->is_zero = false;
    pthread_mutex_lock(&a->lock);
    given->next = a->free_blocks[class];
    a->free_blocks[class] = given;
    pthread_mutex_unlock(&a->lock);
}
