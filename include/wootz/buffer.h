// Buffers: memory of one device. A buffer starts at a multiple of 256 bytes, and a kernel may read
// up to 256 KiB outside it without a fault, provided that it discards the value.
#ifndef WOOTZ_BUFFER_H
#define WOOTZ_BUFFER_H

#include <wootz/status.h>

typedef struct wz_buffer_desc {
    size_t size;        // in bytes; may be zero
    const void *data;   // copied before the call returns; NULL for zeros
    bool uninitialised; // in place of zeros, whatever an earlier buffer left
    void *reserved[5];
} wz_buffer_desc;

WZ_CHECKED wz_status wz_buffer_create(wz_device *device, const wz_buffer_desc *desc,
                                      wz_buffer **buffer);
WZ_API void wz_buffer_retain(wz_buffer *buffer);
WZ_API void wz_buffer_release(wz_buffer *buffer);

WZ_API size_t wz_buffer_size(const wz_buffer *buffer);

// Waits for the work that writes the buffer, and only that. The null device reads zeros.
WZ_CHECKED wz_status wz_buffer_read(wz_buffer *buffer, size_t offset, size_t size, void *to);

// Waits for the work that reads or writes the buffer, and only that.
WZ_CHECKED wz_status wz_buffer_write(wz_buffer *buffer, size_t offset, size_t size,
                                     const void *from);

#endif
