// Encoders: a pipeline and its bindings, which persist from one dispatch to the next. An encoder
// belongs to one thread at a time; a queue may have many. Dispatches need no barriers between them.
#ifndef WOOTZ_ENCODER_H
#define WOOTZ_ENCODER_H

#include <wootz/grid.h>

WZ_CHECKED wz_status wz_encoder_create(wz_queue *queue, wz_encoder **encoder);

// Its dispatches are checked at once, but reach the queue only at wz_encoder_enqueue, which leaves
// it empty. So several threads can each encode a part, and the parts run in the order they are
// enqueued.
WZ_CHECKED wz_status wz_encoder_create_deferred(wz_queue *queue, wz_encoder **encoder);

// If a dispatch fails here, as an indirect one can, it and those after it stay in the encoder.
WZ_CHECKED wz_status wz_encoder_enqueue(wz_encoder *encoder);

WZ_API void wz_encoder_retain(wz_encoder *encoder);
WZ_API void wz_encoder_release(wz_encoder *encoder);

WZ_CHECKED wz_status wz_encoder_set_pipeline(wz_encoder *encoder, wz_pipeline *pipeline);

// The offset need only be a multiple of the parameter's widest scalar. A NULL buffer unbinds.
WZ_CHECKED wz_status wz_encoder_set_buffer(wz_encoder *encoder, uint32_t index, wz_buffer *buffer,
                                           size_t offset);

// Also promises that the kernel uses only these bytes, so dispatches on other ranges may overlap
// it.
WZ_CHECKED wz_status wz_encoder_set_range(wz_encoder *encoder, uint32_t index, wz_buffer *buffer,
                                          size_t offset, size_t size);

// Copies up to 4,096 bytes, for any parameter that the kernel does not write.
WZ_CHECKED wz_status wz_encoder_set_bytes(wz_encoder *encoder, uint32_t index, const void *bytes,
                                          size_t size);

// The length of a [[threadgroup(index)]] parameter, in bytes.
WZ_CHECKED wz_status wz_encoder_set_threadgroup_memory(wz_encoder *encoder, uint32_t index,
                                                       size_t size);

// Checks the bindings and the grid against the pipeline, and adds the dispatch to the queue.
WZ_CHECKED wz_status wz_encoder_dispatch(wz_encoder *encoder, wz_grid grid);

// Takes the number of groups on each axis from three uint32_t in a buffer. The host reads them, so
// it waits for the work that writes them: here, or in wz_encoder_enqueue for a deferred encoder.
WZ_CHECKED wz_status wz_encoder_dispatch_indirect(wz_encoder *encoder, wz_buffer *groups,
                                                  size_t offset, const uint32_t group_size[3]);

// Between these, the user promises that this encoder's dispatches do not conflict with each other,
// as when they write different parts of one buffer, and so they may overlap. They are still ordered
// against all other work. A barrier is as ending the scope and beginning another; outside one it
// does nothing.
WZ_CHECKED wz_status wz_encoder_begin_concurrent(wz_encoder *encoder);
WZ_CHECKED wz_status wz_encoder_barrier(wz_encoder *encoder);
WZ_CHECKED wz_status wz_encoder_end_concurrent(wz_encoder *encoder);

#endif
