#include "instance.h"

#include "mlx/backend/metal/kernels/steel/attn/kernels/steel_attention.h"

// Tiles of 32 queries and 32 keys, two head sizes, 4 x 1 SIMD-groups, and the mask's type.
INSTANCE(steel_64_float, attention<float, 32, 32, 64, 64, 4, 1, float>);
INSTANCE(steel_80_half, attention<half, 32, 32, 80, 80, 4, 1, half>);
INSTANCE(steel_64_bfloat, attention<bfloat, 32, 32, 64, 64, 4, 1, bfloat>);
