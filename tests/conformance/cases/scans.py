"""Running sums and maxima."""

import numpy as np

import ggml
from harness import GGML, Context, cases, ceil_div
from tensors import (
    BFLOAT,
    FLOAT,
    HALF,
    INT,
    Comparison,
    Output,
    Tensor,
    Type,
    compare,
    sum_slack,
    tensor,
)


def rising(context: Context, type: Type, *shape: int) -> Tensor:
    """Noise on a slope along axis 1, so that a running maximum keeps changing."""
    return tensor(type, context.random.normal(np.indices(shape)[1] - shape[1] / 2, 20))


def compare_scan(out: Output, operation: str, x: Tensor) -> Comparison:
    """Scans run along axis 1. A `suffix_sum` is reversed and exclusive."""
    if operation == "max":
        return compare(out, np.maximum.accumulate(x.values, axis=1))

    def sums(terms: np.ndarray) -> np.ndarray:
        running = terms.cumsum(1)
        return running[:, -1:] - running if operation == "suffix_sum" else running

    slack = 0 if out.type is INT else sum_slack(sums(abs(x.values)))
    return compare(out, sums(x.values), slack)


@cases(("sum", FLOAT), ("suffix_sum", INT), ("max", HALF))
def mlx_contiguous_scan(context: Context, operation: str, type: Type) -> Comparison:
    rows, size = 3, 1531
    x, out = rising(context, type, rows, size), Output(type, rows, size)
    arguments = {"in": x, "out": out, "axis_size": size}
    context.launch("scans", f"contiguous_{operation}_{type}", arguments, (1, rows), (160,))
    return compare_scan(out, operation, x)


@cases(("sum", FLOAT), ("suffix_sum", INT), ("max", BFLOAT))
def mlx_strided_scan(context: Context, operation: str, type: Type) -> Comparison:
    batch, size, stride = shape = 2, 77, 45
    x, out = rising(context, type, *shape), Output(type, *shape)
    blocks = ceil_div(stride, 32)
    arguments = {"in": x, "out": out, "axis_size": size, "stride": stride}
    arguments |= {"stride_blocks": blocks, "data_size": x.values.size}
    context.launch("scans", f"strided_{operation}_{type}", arguments, (1, batch * blocks), (256,))
    return compare_scan(out, operation, x)


@cases((1531, 128))
def ggml_cumsum(context: Context, size: int, threads: int) -> Comparison:
    """Scan each block, scan the blocks' totals, and add those to the blocks."""
    rows, blocks = 3, ceil_div(size, threads)
    x, out = context.normal(FLOAT, rows, size), Output(FLOAT, rows, size)
    totals, offsets = Output(FLOAT, rows, blocks), Output(FLOAT, rows, blocks)

    def fields(source: Tensor) -> dict[str, int]:
        return ggml.describe("0", source) | ggml.describe("t", totals) | {"outb": source is x}

    for source, target, groups in ((x, out, blocks * rows), (totals, offsets, rows)):
        arguments = {"args": fields(source), "src0": source, "tmp": totals, "dst": target}
        context.launch(GGML, "kernel_cumsum_blk_f32", arguments, (groups,), (threads,), shared=128)
    arguments = {"args": fields(x), "tmp": offsets, "dst": out}
    context.launch(GGML, "kernel_cumsum_add_f32", arguments, (blocks * rows,), (threads,))
    return compare_scan(out, "sum", x)
