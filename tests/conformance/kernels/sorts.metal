#include "instance.h"

#include "mlx/backend/metal/kernels/sort.h"

// The last arguments: whether to give indices, threads, and elements for each thread.
INSTANCE(block_sort_float, block_sort<float, float, false, 64, 4>);
INSTANCE(block_sort_half, block_sort<half, half, false, 64, 4>);
INSTANCE(block_argsort_bfloat, block_sort<bfloat, uint, true, 64, 4>);
INSTANCE(sort_blocks_half, mb_block_sort<half, uint, true, 64, 4>);
INSTANCE(partition_half, mb_block_partition<half, uint, true, 64, 4>);
INSTANCE(merge_half, mb_block_merge<half, uint, true, 64, 4>);
