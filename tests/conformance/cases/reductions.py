"""Sums, maxima, softmax and norms."""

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
    exp_slack,
    sum_slack,
    tensor,
)

EPSILON = 1e-3


def compare_reduction(out: Output, operation: str, x: Tensor, axis: int) -> Comparison:
    if operation == "max":
        return compare(out, x.values.max(axis))
    return compare(out, x.values.sum(axis), sum_slack(abs(x.values).sum(axis)))


def log_sum_exp(x: np.ndarray) -> np.ndarray:
    return np.logaddexp.reduce(x, axis=-1, keepdims=True)


def compare_softmax(out: Output, x: np.ndarray, sinks: np.ndarray | float = -np.inf) -> Comparison:
    expected = np.exp(x - np.logaddexp(log_sum_exp(x), sinks))
    return compare(out, expected, exp_slack(expected))


@cases(("sum", FLOAT), ("max", BFLOAT))
def mlx_all_reduce(context: Context, operation: str, type: Type) -> Comparison:
    size = 5003
    x, out = context.normal(type, 1, size, mean=-5), Output(type, 1)
    arguments = {"in": x, "out": out, "in_size": size, "row_size": size}
    context.launch("reductions", f"all_{operation}_{type}", arguments, (1,), (288,))
    return compare_reduction(out, operation, x, 1)


@cases(("sum", FLOAT), ("max", HALF))
def mlx_row_reduce(context: Context, operation: str, type: Type) -> Comparison:
    rows, size = 11, 1027
    x, out = context.normal(type, rows, size, mean=-5), Output(type, rows)
    arguments = {"in": x, "out": out, "reduction_size": size, "out_size": rows}
    groups = (1, ceil_div(rows, 4))
    context.launch("reductions", f"row_{operation}_{type}", arguments, groups, (96,))
    return compare_reduction(out, operation, x, 1)


@cases(("sum", FLOAT), ("max", BFLOAT))
def mlx_column_reduce(context: Context, operation: str, type: Type) -> Comparison:
    batch, rows, columns = 2, 77, 45
    x, out = context.normal(type, batch, rows, columns, mean=-5), Output(type, batch, columns)
    arguments = {"in": x, "out": out, "reduction_size": rows, "reduction_stride": columns}
    arguments |= {"shape": batch, "strides": rows * columns, "ndim": 1}
    arguments |= {"reduce_shape": rows, "reduce_strides": columns, "reduce_ndim": 1}
    arguments |= {"non_col_reductions": 1, "column_offset": 0}
    groups = (ceil_div(columns, 32), batch)
    context.launch("reductions", f"column_{operation}_{type}", arguments, groups, (256,))
    return compare_reduction(out, operation, x, 1)


def launch_mlx_rows(context: Context, name: str, x: Tensor, out: Output) -> None:
    """A row that one threadgroup cannot hold, at four elements a thread, needs the looped form."""
    rows, size = x.values.shape
    threads = 32 * ceil_div(size, 128)
    kernel = f"{name}_{'looped_' if threads > 1024 else ''}{out.type}"
    arguments = {"in": x, "out": out, "axis_size": size}
    context.launch("reductions", kernel, arguments, (rows,), (min(threads, 1024),))


@cases((FLOAT, 333), (HALF, 1001), (FLOAT, 4099), (BFLOAT, 5001))
def mlx_softmax(context: Context, type: Type, size: int) -> Comparison:
    x, out = context.normal(type, 3, size, mean=100, spread=2), Output(type, 3, size)
    launch_mlx_rows(context, "softmax", x, out)
    return compare_softmax(out, x.values)


@cases((FLOAT, 333), (BFLOAT, 77), (FLOAT, 4099), (HALF, 5001))
def mlx_logsumexp(context: Context, type: Type, size: int) -> Comparison:
    x, out = context.normal(type, 5, size, spread=2), Output(type, 5, 1)
    launch_mlx_rows(context, "logsumexp", x, out)
    expected = log_sum_exp(x.values)
    return compare(out, expected, sum_slack(abs(expected)))


def vector_suffix(size: int) -> tuple[str, int]:
    """Rows that divide into fours have kernels of their own, which count in vectors."""
    return ("", size) if size % 4 else ("_4", size // 4)


@cases((45,), (1028,))
def ggml_sum_rows(context: Context, size: int) -> Comparison:
    x, out = context.normal(FLOAT, 2, 3, 5, size), Output(FLOAT, 2, 3, 5)
    suffix, count = vector_suffix(size)
    fields = ggml.describe("0", x) | {"ne00": count}
    fields |= ggml.describe("", tensor(FLOAT, out.values[..., None]))
    context.launch(
        GGML,
        f"kernel_sum_rows_f32_f32{suffix}",
        {"args": fields, "src0": x, "dst": out},
        ggml.row_groups(x),
        (count,),
        ggml.constants("sum_rows", op=10),
        shared=512,
    )
    return compare_reduction(out, "sum", x, -1)


@cases((19, 32), (1531, 256))
def ggml_argmax(context: Context, size: int, threads: int) -> Comparison:
    x, out = context.normal(FLOAT, 7, size, mean=-5), Output(INT, 7)
    arguments = {"args": ggml.describe("0", x), "src0": x, "dst": out}
    context.launch(GGML, "kernel_argmax_f32", arguments, (7,), (threads,), shared=256)
    return compare(out, x.values.argmax(-1))


@cases(("f32", 301), ("f16", 516))
def ggml_softmax(context: Context, mask_type: str, size: int) -> Comparison:
    """With a scale, a mask that hides some elements, ALiBi, and a sink for each head."""
    heads, rows, scale = 6, 3, 0.75
    x, out = context.normal(FLOAT, heads, rows, size, spread=2), Output(FLOAT, heads, rows, size)
    hidden = context.random.random((rows, size)) < 0.2
    bias = context.random.normal(size=hidden.shape)
    mask = tensor(ggml.PLAIN_TYPES[mask_type], np.where(hidden, -np.inf, bias))
    sinks = context.normal(FLOAT, heads, 1, 1, mean=4)
    fields, slopes = ggml.alibi(heads, 8)
    fields |= ggml.describe("0", x) | ggml.describe("1", mask) | ggml.describe("", out)
    arguments = {"args": fields | {"scale": scale}, "src0": x, "src1": mask, "src2": sinks}
    kernel = f"kernel_soft_max_{mask_type}{vector_suffix(size)[0]}"
    context.launch(GGML, kernel, arguments | {"dst": out}, ggml.row_groups(x), (64,), shared=128)
    return compare_softmax(out, scale * x.values + slopes * mask.values, sinks.values)


def normalise(x: np.ndarray, centred: bool) -> tuple[np.ndarray, np.ndarray]:
    """Rows with a mean square of one, and the magnitude of the terms behind each element."""
    deviation = x - centred * x.mean(-1, keepdims=True)
    root = np.sqrt((deviation**2).mean(-1, keepdims=True) + EPSILON)
    return deviation / root, (abs(x) + centred * abs(x).mean(-1, keepdims=True)) / root


@cases(("norm", 301), ("norm", 1028), ("rms_norm", 77), ("rms_norm", 4100))
def ggml_norm(context: Context, kind: str, size: int) -> Comparison:
    """The fused form, with a weight and a bias that all rows share."""
    x, out = context.normal(FLOAT, 2, 3, size, mean=1), Output(FLOAT, 2, 3, size)
    weight, bias = context.normal(FLOAT, size), context.normal(FLOAT, size)
    suffix, count = vector_suffix(size)
    fields = ggml.describe("", out) | {"ne00": size, "ne00_t": count, "eps": EPSILON}
    operands = [ggml.describe("f", operand) for operand in (x, weight, bias)]
    fields |= {name: [operand[name] for operand in operands] for name in operands[0]}
    context.launch(
        GGML,
        f"kernel_{kind}_mul_add_f32{suffix}",
        {"args": fields, "src0": x, "src1_0": weight, "src1_1": bias, "dst": out},
        ggml.row_groups(x),
        (min(32 * ceil_div(count, 32), 1024),),
        shared=128,
    )
    unit, magnitude = normalise(x.values, centred=kind == "norm")
    slack = sum_slack(magnitude * abs(weight.values) + abs(bias.values))
    return compare(out, unit * weight.values + bias.values, slack)


@cases((3,))
def ggml_group_norm(context: Context, groups: int) -> Comparison:
    x, out = context.normal(FLOAT, 2 * groups, 7, 13, mean=1), Output(FLOAT, groups, 2 * 7 * 13)
    fields = ggml.describe("0", x) | {"ngrp": groups, "eps": EPSILON}
    arguments = {"args": fields, "src0": x, "dst": out}
    context.launch(GGML, "kernel_group_norm_f32", arguments, (groups,), (32,), shared=128)
    expected, magnitude = normalise(x.values.reshape(groups, -1), centred=True)
    return compare(out, expected, sum_slack(magnitude))


@cases((301,))
def ggml_l2_norm(context: Context, size: int) -> Comparison:
    x, out = context.normal(FLOAT, 2, 3, size), Output(FLOAT, 2, 3, size)
    fields = ggml.describe("0", x) | ggml.describe("", out) | {"eps": EPSILON}
    arguments = {"args": fields, "src0": x, "dst": out}
    groups = ggml.row_groups(x)
    context.launch(GGML, "kernel_l2_norm_f32_f32", arguments, groups, (512,), shared=128)
    expected = x.values / np.linalg.norm(x.values, axis=-1, keepdims=True)
    return compare(out, expected, sum_slack(abs(expected)))
