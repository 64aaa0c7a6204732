// Argument buffers: structs of pointers and values that the host fills and a kernel takes as one
// parameter. The buffer keeps alive what it points to, and a dispatch that binds it counts as using
// all of that. An argument encoder belongs to one thread at a time.
#ifndef WOOTZ_ARGUMENT_ENCODER_H
#define WOOTZ_ARGUMENT_ENCODER_H

#include <wootz/reflection.h>

typedef struct wz_argument_encoder wz_argument_encoder;

// Encodes one value of a reflected struct, at this offset of the buffer. The type is copied.
WZ_CHECKED wz_status wz_argument_encoder_create(const wz_type *type, wz_buffer *buffer,
                                                size_t offset, wz_argument_encoder **encoder);
WZ_API void wz_argument_encoder_retain(wz_argument_encoder *encoder);
WZ_API void wz_argument_encoder_release(wz_argument_encoder *encoder);

// Members go by Metal's ids: what [[id(n)]] says, or else one more than the last, with one for each
// element of an array and each member of a nested struct. This finds one by a path such as
// "layers[2].weights".
WZ_CHECKED wz_status wz_argument_encoder_find(const wz_argument_encoder *encoder, const char *path,
                                              uint32_t *id);

// These do not wait: dispatches encoded earlier see the old contents. A NULL buffer stores a null
// pointer. Argument buffers may point to each other, but not in a circle.
WZ_CHECKED wz_status wz_argument_encoder_set_buffer(wz_argument_encoder *encoder, uint32_t id,
                                                    wz_buffer *buffer, size_t offset);

// The bytes may run on through the rest of an array of values.
WZ_CHECKED wz_status wz_argument_encoder_set_bytes(wz_argument_encoder *encoder, uint32_t id,
                                                   const void *bytes, size_t size);

#endif
