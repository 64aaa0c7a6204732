// Running another library's work, such as cuBLAS's, in order between dispatches.
#ifndef WOOTZ_NATIVE_H
#define WOOTZ_NATIVE_H

#include <wootz/status.h>

// A CUdeviceptr on CUDA, and a pointer on the CPU. Use it only in work that lists the buffer.
WZ_API uint64_t wz_buffer_address(const wz_buffer *buffer);

typedef struct wz_access {
    wz_buffer *buffer;
    bool writes;
    size_t offset, size; // of what is used; a size of zero is the whole buffer
} wz_access;

// On CUDA it gets the queue's CUstream, with the device's primary context current, and adds its
// work to that. On the CPU it gets NULL, perhaps on another thread, and does the work. It must not
// call Wootz.
typedef void wz_native_work(void *stream, void *context);

// Orders the work like a dispatch of these buffers. It has been called when this returns, except on
// the null device.
WZ_CHECKED wz_status wz_queue_run_native(wz_queue *queue, const wz_access *accesses, size_t count,
                                         wz_native_work *work, void *context);

// Makes a queue that puts its work in the user's CUstream, of the device's primary context, as it
// is committed. The stream must outlast the queue and its events. NULL is the legacy default
// stream. Other devices take only NULL, which makes a plain queue.
WZ_CHECKED wz_status wz_queue_wrap(wz_device *device, void *stream, wz_queue **queue);

#endif
