// How compiled kernels are called. The compiler's targets and the library's back ends share it.
#pragma once

#include <stdint.h>

// A .wzlib's compiled code is used only if it was made for this version. It changes with anything
// here, and with the meaning of any field of the compiler's replies.
enum { ABI_VERSION = 1 };

#define KERNEL_SYMBOL "wootz_kernel"

enum {
    SIMD_WIDTH = 32,
    MAX_GROUP_THREADS = 1024,
    MAX_BINDINGS = 31,       // of buffers, and again of threadgroup memory
    MAX_INLINE_BYTES = 4096, // for one parameter
    THREADGROUP_SLACK = 256, // after each piece of dynamic threadgroup memory
    THREADGROUP_ALIGNMENT = 32,
};

// Groups at the far edge of an axis are smaller where `threads` is no multiple of `group_size`.
typedef struct kernel_grid {
    uint32_t threads[3], groups[3], group_size[3];
} kernel_grid;

// A kernel's arguments start with one 64-bit slot for each parameter that is not a built-in, in
// the order of their declaration. A slot holds an address, or an offset into the dynamic
// threadgroup memory.

// ---- CUDA

// The kernel's one parameter: this, the slots, then the inline bytes at the offsets that the
// compiler reports. A slot of zero says that the parameter's bytes are inline.
typedef struct cuda_launch {
    kernel_grid grid;
    // A dispatch may take several launches, each a box of groups of one size.
    uint32_t first[3], block[3];
    uint32_t
        starts_early; // so it must wait for earlier kernels itself, and may let later ones start
} cuda_launch;

_Static_assert(sizeof(cuda_launch) % sizeof(uint64_t) == 0, "the slots must be aligned");

// A variant's number is the group size that its registers must allow for, or zero for no cap. With
// this bit, a block is one row of threads, for groups that are deeper than CUDA allows.
enum { CUDA_FLAT_BLOCK = 1 };

// ---- CPU

typedef struct cpu_group {
    kernel_grid grid;
    uint32_t position[3]; // of this group
    uint32_t origin[3];   // of its first thread in the grid
    uint32_t size[3];     // smaller than grid.group_size at an edge
    uint32_t
        reciprocal[2]; // of size[0] and size[1]: n / size = n * reciprocal >> CPU_RECIPROCAL_BITS
    uint32_t thread_count;
} cpu_group;

enum {
    CPU_RECIPROCAL_BITS = 20, // exact for n and size up to 1,024
    CPU_READABLE_AFTER_GROUP = 4096,
};

// Runs one threadgroup. `threadgroup` is its static memory followed by its dynamic memory; `frames`
// has the reported frame size for each SIMD-group. Both are 64-aligned. Rows of lanes that are
// inactive read from `group`, which must be followed by CPU_READABLE_AFTER_GROUP bytes.
typedef void cpu_kernel(const uint64_t *slots, const cpu_group *group, void *threadgroup,
                        void *frames);

// A variant's number is how many consecutive lanes are sure to lie in one row of the group: 32, 16,
// 8 or 1. Zero means 32.

// The functions that CPU code may import.
#define CPU_IMPORTS(X) X(memcpy) X(memmove) X(memset)
