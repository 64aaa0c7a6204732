// Copies between the GPU and pageable memory. The driver stages these through one thread, which
// reaches a fraction of the bus's speed, so large ones are staged here by several.
#include "backends/cuda/cuda.h"

#include "base/thread.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK_SIZE = 2 << 20, SMALLEST_STAGED = 8 * BLOCK_SIZE };

typedef struct transfer {
    cuda_device *device;
    char *host;
    CUdeviceptr address;
    size_t size;
    bool is_upload;
    atomic_size_t next_offset, next_lane;
    _Atomic CUresult result;
} transfer;

static size_t size_at(const transfer *t, size_t offset)
{
    return t->size - offset < BLOCK_SIZE ? t->size - offset : BLOCK_SIZE;
}

// While the bus moves one of a thread's two blocks, the thread copies the other.
static CUresult move_blocks(transfer *t, staging_block blocks[2])
{
    size_t offsets[2] = {t->size, t->size};
    CUresult result = 0;
    for (int side = 0, finished = 0; finished < 2 && !result; side ^= 1) {
        staging_block *b = &blocks[side];
        size_t at = offsets[side];
        result = b->stream ? cuda.stream_wait(b->stream)
                           : cuda.stream_create(&b->stream, DRIVER_STREAM_NON_BLOCKING);
        result = result || b->memory ? result : cuda.allocate_pinned(&b->memory, BLOCK_SIZE, 0);
        if (!result && at < t->size && !t->is_upload)
            memcpy(t->host + at, b->memory, size_at(t, at));
        at = offsets[side] = atomic_fetch_add(&t->next_offset, BLOCK_SIZE);
        finished += at >= t->size;
        if (result || at >= t->size)
            continue;
        result = t->is_upload
                     ? cuda.upload(t->address + at, memcpy(b->memory, t->host + at, size_at(t, at)),
                                   size_at(t, at), b->stream)
                     : cuda.download(b->memory, t->address + at, size_at(t, at), b->stream);
    }
    return result;
}

static void *run_lane(void *argument)
{
    transfer *t = argument;
    CUresult result = IN_CONTEXT(t->device, move_blocks(t, t->device->staging[t->next_lane++]));
    if (result)
        t->result = result;
    return NULL;
}

static CUresult move_directly(const transfer *t)
{
    CUstream stream = t->device->transfers;
    CUresult result = t->is_upload ? cuda.upload(t->address, t->host, t->size, stream)
                                   : cuda.download(t->host, t->address, t->size, stream);
    return result ? result : cuda.stream_wait(stream);
}

static CUresult move(transfer *t)
{
    if (t->size < SMALLEST_STAGED)
        return IN_CONTEXT(t->device, move_directly(t));
    pthread_t threads[STAGING_THREADS];
    size_t started = 0, wanted = t->size / BLOCK_SIZE / 2,
           processors = (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    pthread_mutex_lock(&t->device->staging_lock);
    while (started + 1 < STAGING_THREADS && started + 1 < wanted && started + 1 < processors &&
           start_thread(&threads[started], run_lane, t))
        started++;
    run_lane(t);
    while (started)
        pthread_join(threads[--started], NULL);
    pthread_mutex_unlock(&t->device->staging_lock);
    return t->result;
}

wz_status cuda_read(void *device, void *to, uint64_t from, size_t size)
{
    return cuda_status(move(&(transfer){device, to, from, size, false}), "reading a buffer");
}

wz_status cuda_write(void *device, uint64_t to, const void *from, size_t size)
{
    return cuda_status(move(&(transfer){device, (char *)from, to, size, true}), "writing a buffer");
}
