// A queue is a stream, with an event after each batch in flight.
#include "backends/cuda/cuda.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct cuda_queue {
    cuda_device *device;
    CUstream stream;
    CUevent events[BATCHES_IN_FLIGHT]; // each made on first use
    known_run *runs;
    _Atomic uint64_t submitted, drained; // the last that was waited for with none after it
} cuda_queue;

wz_status cuda_create_queue(void *device, void *stream, void **queue)
{
    cuda_queue *q = calloc(1, sizeof *q);
    if (!q)
        return out_of_memory();
    q->device = device;
    q->stream = stream;
    CUresult result =
        stream != OWN_STREAM
            ? 0
            : IN_CONTEXT(device, cuda.stream_create(&q->stream, DRIVER_STREAM_NON_BLOCKING));
    if (result)
        free(q);
    else
        *queue = q;
    return cuda_status(result, "making a stream");
}

static CUresult issue(const cuda_queue *q, const command *c)
{
    const cuda_queue *other = c->wait.queue;
    switch (c->kind) {
    case DISPATCH_COMMAND:
        return cuda_launch_grid(c, q->stream);
    case WRITE_COMMAND:
        return cuda.upload(c->transfer.to, c->data, c->size, q->stream);
    case COPY_COMMAND:
        return cuda.copy(c->transfer.to, c->transfer.from, c->size, q->stream);
    case FILL_COMMAND:
        return has_equal_bytes(c->transfer.word)
                   ? cuda.fill(c->transfer.to, (uint8_t)c->transfer.word, c->size, q->stream)
                   : cuda.fill_words(c->transfer.to, c->transfer.word, c->size / sizeof(uint32_t),
                                     q->stream);
    case NATIVE_COMMAND:
        c->native.work(q->stream, c->native.context);
        break;
    case STAMP_COMMAND:
        return cuda.event_record(((CUevent *)c->stamp.pair)[c->stamp.is_end], q->stream);
    case WAIT_COMMAND:
        // An event is used again only after its batch is complete.
        if (other->submitted - c->wait.serial < BATCHES_IN_FLIGHT)
            return cuda.stream_follow(q->stream, other->events[c->wait.serial % BATCHES_IN_FLIGHT],
                                      0);
    }
    return 0;
}

static CUresult issue_batch(cuda_queue *q, uint64_t serial, const command *first)
{
    CUevent *event = &q->events[serial % BATCHES_IN_FLIGHT];
    CUresult result = *event ? 0 : cuda.event_create(event, DRIVER_EVENT_WITHOUT_TIMING);
    for (const command *c = first; c && !result;) {
        dispatch_run run = {c, 0, (unsigned)(c - first),
                            (unsigned)((serial - q->drained) % BATCHES_IN_FLIGHT)};
        for (; c && c->kind == DISPATCH_COMMAND && cuda_first_piece(c); c = c->next)
            run.count++;
        result = cuda_launch_run(&q->runs, &run, q->stream);
        if (c && !result) {
            result = issue(q, c);
            c = c->next;
        }
    }
    q->submitted = serial;
    return result ? result : cuda.event_record(*event, q->stream);
}

wz_status cuda_submit(void *queue, uint64_t serial, const command *first, bool will_wait)
{
    cuda_queue *q = queue;
    return cuda_status(IN_CONTEXT(q->device, issue_batch(q, serial, first)), "submitting work");
}

wz_status cuda_wait(void *queue, uint64_t serial)
{
    cuda_queue *q = queue;
    if (serial == q->submitted)
        q->drained = serial;
    return cuda_status(
        IN_CONTEXT(q->device, cuda.event_wait(q->events[serial % BATCHES_IN_FLIGHT])),
        "queued work failed");
}

progress cuda_query(void *queue, uint64_t serial)
{
    const cuda_queue *q = queue;
    CUresult result =
        IN_CONTEXT(q->device, cuda.event_query(q->events[serial % BATCHES_IN_FLIGHT]));
    return !result ? IS_COMPLETE : result == DRIVER_NOT_READY ? IS_RUNNING : HAS_FAILED;
}
