// The frame around each kernel of random_kernel.c.
#include <metal_stdlib>
using namespace metal;

#define SAVE out[id] = uint4(v0, v1, v2, v3);
#define BEGIN(name)                                                                                \
    kernel void name(device uint4 *out, constant uint *zeros, uint id [[thread_position_in_grid]], \
                     uint lane [[thread_index_in_simdgroup]],                                      \
                     uint simd [[simdgroup_index_in_threadgroup]])                                 \
    {                                                                                              \
        threadgroup uint all_slots[2][64] = {};                                                    \
        threadgroup uint *slots = all_slots[simd];                                                 \
        uint own[8] = {}, v0 = id, v1 = id * 2654435761u >> 7, v2 = simd + 3, v3 = 5;
#define END                                                                                        \
    SAVE                                                                                           \
    }

// Each use is a different value to the compiler.
#define zero zeros[__COUNTER__ % 1024]
