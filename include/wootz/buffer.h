// Buffers: memory of one device. A buffer starts at a multiple of 256 bytes, and a kernel may read
// up to 256 KiB outside it without a fault, provided that it discards the value.
#ifndef WOOTZ_BUFFER_H
#define WOOTZ_BUFFER_H

#include <wootz/status.h>

typedef struct wz_buffer_desc {
    size_t size;        // in bytes; may be zero
    const void *data;   // copied before the call returns; NULL for zeros
    bool uninitialised; // in place of zeros, whatever an earlier buffer left
    bool is_shared; // in host memory that the device reaches: quick to map, but slow for a GPU to
                    // read
    void *reserved[5];
} wz_buffer_desc;

WZ_CHECKED wz_status wz_buffer_create(wz_device *device, const wz_buffer_desc *desc,
                                      wz_buffer **buffer);
WZ_API void wz_buffer_retain(wz_buffer *buffer);
WZ_API void wz_buffer_release(wz_buffer *buffer);

WZ_API size_t wz_buffer_size(const wz_buffer *buffer);

// Waits for the command buffers that write it, and for no later ones. The null device reads zeros.
WZ_CHECKED wz_status wz_buffer_read(wz_buffer *buffer, size_t offset, size_t size, void *to);

// Waits for the command buffers that read or write it.
WZ_CHECKED wz_status wz_buffer_write(wz_buffer *buffer, size_t offset, size_t size,
                                     const void *from);

// Bytes, rows and slices. A pitch is the distance between rows, and then between slices; zero means
// that they are packed.
typedef struct wz_box {
    size_t offset, extent[3];
    size_t pitches[2], host_pitches[2];
} wz_box;

WZ_CHECKED wz_status wz_buffer_read_box(wz_buffer *buffer, const wz_box *box, void *to);
WZ_CHECKED wz_status wz_buffer_write_box(wz_buffer *buffer, const wz_box *box, const void *from);

typedef struct wz_piece {
    const void *data;
    size_t size;
} wz_piece;

// Writes the pieces one after another, with no padding.
WZ_CHECKED wz_status wz_buffer_write_packed(wz_buffer *buffer, size_t offset,
                                            const wz_piece *pieces, size_t count);

typedef struct wz_mapping {
    void *data;
    wz_buffer *buffer;
    size_t offset, size;
    bool writes;
} wz_mapping;

// Waits as a read or a write does. Host memory is given as it is; a GPU's own is copied, and copied
// back by unmapping. Encode nothing that uses the buffer until then.
WZ_CHECKED wz_status wz_buffer_map(wz_buffer *buffer, size_t offset, size_t size, bool writes,
                                   wz_mapping *mapping);
WZ_CHECKED wz_status wz_buffer_unmap(wz_mapping *mapping);

// The memory starts at a multiple of 32 bytes, and overlaps no other buffer's. Kernels that read
// outside it may fault.
typedef struct wz_wrap_desc {
    void *memory;
    size_t size;
    bool is_on_device; // it is a CUdeviceptr of the primary context, and not the host's
    bool is_read_only; // so whatever would write it is refused
    void (*on_release)(void *context); // called once Wootz is done with the memory; may be NULL
    void *context;
    void *reserved[4];
} wz_wrap_desc;

// Makes a buffer of the user's memory, with no copy. Its last release waits for the work that uses
// it.
WZ_CHECKED wz_status wz_buffer_wrap(wz_device *device, const wz_wrap_desc *desc,
                                    wz_buffer **buffer);

#endif
