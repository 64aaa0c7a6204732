// What a library says about its kernels. All of it belongs to the library, and is valid as long as
// that is. Only the library makes these structs, and it may add fields at the end of each.
#ifndef WOOTZ_REFLECTION_H
#define WOOTZ_REFLECTION_H

#include <wootz/number.h>

typedef struct wz_type wz_type;

typedef struct wz_member {
    const char *name;
    size_t offset;
    const wz_type *type;
    bool has_id; // from [[id(n)]]
    uint32_t id;
} wz_member;

struct wz_type {
    const char *name; // such as "float4" or "Params"
    size_t size;      // zero for void
    size_t alignment; // that a binding needs: of the widest scalar in it
    // What a number, vector, matrix, atomic or array of these is made of. A float3 is four floats.
    wz_scalar scalar;
    const wz_type *element; // of any other array, and of an array of arrays
    size_t member_count;    // of a struct
    const wz_member *const *members;
    size_t length;          // of any array
    const wz_type *pointee; // of a pointer in a struct; void beyond two pointers deep
    bool is_read_only;      // through that pointer
};

typedef enum wz_parameter_kind {
    WZ_PARAMETER_DEVICE,
    WZ_PARAMETER_CONSTANT,
    WZ_PARAMETER_THREADGROUP,
    WZ_PARAMETER_BUILTIN,
} wz_parameter_kind;

typedef struct wz_parameter {
    const char *name;
    wz_parameter_kind kind;
    const wz_type *type; // that it points or refers to
    uint32_t index;      // device and constant parameters share theirs; threadgroup ones are apart
    bool is_reference;   // to one value, so that its size is known
    bool is_optional;    // exists only for some function constants
    const char *builtin; // such as "thread_position_in_grid"
} wz_parameter;

typedef struct wz_kernel_info {
    const char *name;
    size_t parameter_count;
    const wz_parameter *const *parameters; // in the order of their declaration
} wz_kernel_info;

typedef struct wz_constant_info {
    const char *name;
    uint32_t index;
    const wz_type *type;
} wz_constant_info;

#endif
