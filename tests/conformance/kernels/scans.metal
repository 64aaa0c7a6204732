#include "instance.h"

#include "mlx/backend/metal/kernels/scan.h"

// The last arguments: elements for each thread, whether inclusive, and whether reversed.
INSTANCE(contiguous_sum_float, contiguous_scan<float, float, CumSum<float>, 4, true, false>);
INSTANCE(contiguous_suffix_sum_int, contiguous_scan<int, int, CumSum<int>, 4, false, true>);
INSTANCE(contiguous_max_half, contiguous_scan<half, half, CumMax<half>, 4, true, false>);
INSTANCE(strided_sum_float, strided_scan<float, float, CumSum<float>, 4, true, false>);
INSTANCE(strided_suffix_sum_int, strided_scan<int, int, CumSum<int>, 4, false, true>);
INSTANCE(strided_max_bfloat, strided_scan<bfloat, bfloat, CumMax<bfloat>, 4, true, false>);
