#include "instance.h"

#include "mlx/backend/metal/kernels/atomic.h"
#include "mlx/backend/metal/kernels/reduction/ops.h"
#include "mlx/backend/metal/kernels/reduce.h"
#include "mlx/backend/metal/kernels/softmax.h"
#include "mlx/backend/metal/kernels/logsumexp.h"

INSTANCE(all_sum_float, all_reduce<float, float, Sum<float>>);
INSTANCE(all_max_bfloat, all_reduce<bfloat, bfloat, Max<bfloat>>);
INSTANCE(row_sum_float, row_reduce_simple<float, float, Sum<float>>);
INSTANCE(row_max_half, row_reduce_simple<half, half, Max<half>>);
INSTANCE(column_sum_float, col_reduce_looped<float, float, Sum<float>, int, 1, 32, 32>);
INSTANCE(column_max_bfloat, col_reduce_looped<bfloat, bfloat, Max<bfloat>, int, 1, 32, 32>);

INSTANCE(softmax_float, softmax_single_row<float>);
INSTANCE(softmax_half, softmax_single_row<half, float>);
INSTANCE(softmax_looped_float, softmax_looped<float>);
INSTANCE(softmax_looped_bfloat, softmax_looped<bfloat, float>);

INSTANCE(logsumexp_float, logsumexp<float>);
INSTANCE(logsumexp_bfloat, logsumexp<bfloat>);
INSTANCE(logsumexp_looped_float, logsumexp_looped<float>);
INSTANCE(logsumexp_looped_half, logsumexp_looped<half>);
