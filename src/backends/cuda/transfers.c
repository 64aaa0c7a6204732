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

static CUresult move_pitched(const cuda_device *device, const host_rows *r)
{
    const CUDA_MEMCPY2D copy = {
        .srcMemoryType = r->is_upload ? DRIVER_HOST_MEMORY : DRIVER_DEVICE_MEMORY,
        .srcHost = r->host,
        .srcDevice = r->address,
        .srcPitch = r->is_upload ? r->host_pitch : r->pitch,
        .dstMemoryType = r->is_upload ? DRIVER_DEVICE_MEMORY : DRIVER_HOST_MEMORY,
        .dstHost = r->host,
        .dstDevice = r->address,
        .dstPitch = r->is_upload ? r->pitch : r->host_pitch,
        .WidthInBytes = r->width,
        .Height = r->count};
    CUresult result = cuda.copy_rows(&copy, device->transfers);
    return result ? result : cuda.stream_wait(device->transfers);
}

wz_status cuda_move(void *device, const host_rows *r)
{
    bool is_pitched = r->count > 1 && r->pitch < INT32_MAX && r->host_pitch < INT32_MAX;
    CUresult result = is_pitched ? IN_CONTEXT(device, move_pitched(device, r)) : 0;
    for (size_t i = 0; !is_pitched && !result && i < r->count; i++)
        result = move(&(transfer){device, r->host + i * r->host_pitch, r->address + i * r->pitch,
                                  r->width, r->is_upload});
    return cuda_status(result, r->is_upload ? "writing a buffer" : "reading a buffer");
}
