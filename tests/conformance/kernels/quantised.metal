#include "instance.h"

#include "mlx/backend/metal/kernels/steel/gemm/gemm.h"
#include "mlx/backend/metal/kernels/quantized_utils.h"
#include "mlx/backend/metal/kernels/quantized.h"

// Groups of 64 weights, then the bits in a weight. All are batched, with no global scale.
INSTANCE(qmv_fast_4_bit_half, affine_qmv_fast<half, 64, 4, false, true>);
INSTANCE(qmv_fast_6_bit_float, affine_qmv_fast<float, 64, 6, false, true>);
INSTANCE(qmv_4_bit_bfloat, affine_qmv<bfloat, 64, 4, false, true>);
INSTANCE(qmv_3_bit_float, affine_qmv<float, 64, 3, false, true>);
INSTANCE(qvm_8_bit_half, affine_qvm<half, 64, 8, false, true>);
INSTANCE(qmm_t_8_bit_half, affine_qmm_t<half, 64, 8, false, false, true>);
INSTANCE(qmm_t_4_bit_bfloat, affine_qmm_t<bfloat, 64, 4, false, false, true>);
INSTANCE(qmm_n_4_bit_float, affine_qmm_n<float, 64, 4, false, false, true>);
