#include "instance.h"

#include "mlx/backend/metal/kernels/steel/gemm/gemm.h"
#include "mlx/backend/metal/kernels/steel/gemm/kernels/steel_gemm_fused.h"
#include "mlx/backend/metal/kernels/steel/gemm/kernels/steel_gemm_splitk.h"

// Tiles of 32 x 32 x 16 on 2 x 2 SIMD-groups, then whether each operand is transposed.
INSTANCE(gemm_nn_float, gemm<float, 32, 32, 16, 2, 2, false, false>);
INSTANCE(gemm_nt_half, gemm<half, 32, 32, 16, 2, 2, false, true>);
INSTANCE(gemm_tn_bfloat, gemm<bfloat, 32, 32, 16, 2, 2, true, false>);
INSTANCE(split_k_nt_half, gemm_splitk<half, float, 32, 32, 16, 2, 2, false, true, false, false>);
INSTANCE(split_k_sum_half, gemm_splitk_accum<float, half>);
