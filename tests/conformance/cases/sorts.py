"""Sorts, and the indices that sort."""

import numpy as np

import ggml
from harness import GGML, Context, cases, ceil_div
from tensors import BFLOAT, FLOAT, HALF, INT, UINT, Comparison, Output, Type, compare, tensor

MLX_THREADS = 64
MLX_BLOCK = 4 * MLX_THREADS


@cases(("sort", FLOAT, 251), ("sort", HALF, 33), ("argsort", BFLOAT, 201))
def mlx_block_sort(context: Context, kind: str, type: Type, size: int) -> Comparison:
    """MLX's sorts are stable, and narrow types give them ties."""
    rows = 3
    x = context.normal(type, rows, size)
    out = Output(type if kind == "sort" else UINT, rows, size)
    arguments = {"inp": x, "out": out, "size_sorted_axis": size}
    arguments |= {"in_stride_sorted_axis": 1, "out_stride_sorted_axis": 1}
    arguments |= {"in_stride_segment_axis": size, "out_stride_segment_axis": size}
    context.launch("sorts", f"block_{kind}_{type}", arguments, (1, rows), (MLX_THREADS,))
    return compare(out, (np.sort if kind == "sort" else np.argsort)(x.values, kind="stable"))


@cases((HALF, 1100))
def mlx_merge_sort(context: Context, type: Type, size: int) -> Comparison:
    rows, blocks = 2, ceil_div(size, MLX_BLOCK)
    x = context.normal(type, rows, size)
    values, indices = Output(type, rows, size), Output(UINT, rows, size)
    arguments = {"inp": x, "out_vals": values, "out_idxs": indices, "size_sorted_axis": size}
    arguments |= {"stride_sorted_axis": 1, "nc_dim": 1, "nc_shape": rows, "nc_strides": size}
    context.launch("sorts", f"sort_blocks_{type}", arguments, (blocks, rows), (MLX_THREADS,))
    for level in range((blocks - 1).bit_length()):
        common = {"block_partitions": Output(UINT, rows, blocks + 1), "size_sorted_axis": size}
        common |= {"merge_tiles": 2 << level}
        arguments = common | {"dev_vals": values, "dev_idxs": indices, "n_blocks": blocks}
        context.launch("sorts", f"partition_{type}", arguments, (1, rows), (blocks + 1,))
        arguments = common | {"dev_vals_in": values, "dev_idxs_in": indices, "num_tiles": blocks}
        values, indices = Output(type, rows, size), Output(UINT, rows, size)
        arguments |= {"dev_vals_out": values, "dev_idxs_out": indices}
        context.launch("sorts", f"merge_{type}", arguments, (blocks, rows), (MLX_THREADS,))
    return compare(indices, np.argsort(x.values, kind="stable"))


@cases(("asc", 777, 1024), ("desc", 45, 64), ("asc", 1100, 256), ("desc", 700, 512))
def ggml_argsort(context: Context, order: str, size: int, block: int) -> Comparison:
    """A bitonic sort of each block, then merges. It is not stable, so the keys are distinct."""
    rows = 3
    x = tensor(FLOAT, [context.random.permutation(size) / 7 - 20 for _ in range(rows)])
    out = Output(INT, rows, size)
    fields = ggml.describe("0", x) | ggml.describe("", out)
    arguments = {"args": fields | {"top_k": block}, "src0": x, "dst": out}
    kernel, groups = f"kernel_argsort_f32_i32_{order}", (rows * ceil_div(size, block),)
    context.launch(GGML, kernel, arguments, groups, (block,), shared=4 * block)
    while block < size:
        runs, out = out, Output(INT, rows, size)
        arguments = {"args": fields | {"top_k": size, "len": block}, "src0": x}
        block *= 2
        kernel, groups = f"kernel_argsort_merge_f32_i32_{order}", (rows * ceil_div(size, block),)
        context.launch(GGML, kernel, arguments | {"tmp": runs, "dst": out}, groups, (512,))
    return compare(out, np.argsort(x.values if order == "asc" else -x.values))
