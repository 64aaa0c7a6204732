// Libraries: Metal source, whose kernels are compiled when first asked for.
#ifndef WOOTZ_LIBRARY_H
#define WOOTZ_LIBRARY_H

#include <wootz/reflection.h>

typedef enum wz_math {
    WZ_MATH_SAFE = 0, // IEEE results: NaN, infinity and signed zero hold
    WZ_MATH_RELAXED,  // arithmetic may be reassociated, and division done by reciprocals
    WZ_MATH_FAST,     // relaxed, and maths functions are those of metal::fast
} wz_math;

typedef struct wz_header {
    const char *name; // as #include spells it
    const char *text;
} wz_header;

// Give either `path` or `source`. Nothing here need outlive the call. Lists end with a NULL.
typedef struct wz_library_desc {
    const char *path; // of Metal source, or of a .wzlib
    const char *source;
    const char *name;                // what messages call a `source`
    const char *const *defines;      // "NAME" or "NAME=VALUE"
    const char *const *include_dirs; // searched after `headers`
    const wz_header *headers;        // up to one whose name is NULL
    wz_math math;
    void *reserved[9];
} wz_library_desc;

// Reports errors in the source, bar those in the body of a template kernel, which come when that is
// asked for.
WZ_CHECKED wz_status wz_library_create(wz_device *device, const wz_library_desc *desc,
                                       wz_library **library);
WZ_API void wz_library_retain(wz_library *library);
WZ_API void wz_library_release(wz_library *library);

// An index past the end gives NULL.
WZ_API size_t wz_library_kernel_count(const wz_library *library);
WZ_API const char *wz_library_kernel_name(const wz_library *library, size_t index);
WZ_API size_t wz_library_constant_count(const wz_library *library);
WZ_API const wz_constant_info *wz_library_constant(const wz_library *library, size_t index);

// Compiles that kernel far enough to know its parameters.
WZ_CHECKED wz_status wz_library_kernel(wz_library *library, const char *name,
                                       const wz_kernel_info **info);

// Does so for every kernel in one step, which is much faster where there are many.
WZ_CHECKED wz_status wz_library_reflect(wz_library *library);

#endif
