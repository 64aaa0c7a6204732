"""Matrix-vector and matrix-matrix products, plain and quantised."""

import numpy as np

import ggml
from harness import GGML, Context, cases, ceil_div
from tensors import (
    BFLOAT,
    FLOAT,
    HALF,
    UINT,
    Comparison,
    Output,
    Tensor,
    Type,
    compare,
    element_strides,
    sum_slack,
    tensor,
)

TILE, DEPTH_TILE = 32, 16  # Of the steel kernels, as instantiated.
GROUP = 64  # The weights that share a scale and a bias in MLX's affine format.
BATCH, SHARING = 4, 2  # ggml's inputs come in batches, and so many share a matrix of weights.


def compare_product(
    out: Output, a: np.ndarray, b: np.ndarray, addend: np.ndarray | float = 0
) -> Comparison:
    return compare(out, a @ b + addend, sum_slack(abs(a) @ abs(b) + abs(addend)))


def steel_operands(
    context: Context, type: Type, layout: str, batch: int, m: int, n: int, k: int
) -> tuple[dict[str, Tensor], dict[str, int], list[np.ndarray]]:
    """The buffers, the fields that describe them, and the matrices. A `t` is stored transposed."""
    a = context.normal(type, batch, *((k, m) if layout[0] == "t" else (m, k)))
    b = context.normal(type, batch, *((n, k) if layout[1] == "t" else (k, n)))
    fields = {"M": m, "N": n, "K": k, "lda": a.values.shape[2], "ldb": b.values.shape[2]}
    fields |= {"tiles_m": ceil_div(m, TILE), "tiles_n": ceil_div(n, TILE), "swizzle_log": 0}
    matrices = [
        x.values.swapaxes(-1, -2) if how == "t" else x.values for x, how in zip((a, b), layout)
    ]
    return {"A": a, "B": b}, fields, matrices


@cases(
    (FLOAT, "nn", 67, 45, 83, "plain"),
    (FLOAT, "nn", 64, 96, 48, "addmm"),
    (HALF, "nt", 33, 70, 129, "plain"),
    (HALF, "nt", 64, 64, 64, "plain"),
    (BFLOAT, "tn", 45, 64, 50, "addmm"),
)
def mlx_gemm(
    context: Context, type: Type, layout: str, m: int, n: int, k: int, form: str
) -> Comparison:
    batch, adds = 2, form == "addmm"
    arguments, fields, (a, b) = steel_operands(context, type, layout, batch, m, n, k)
    out = Output(type, batch, m, n)
    fields |= {"batch_stride_a": m * k, "batch_stride_b": k * n, "batch_stride_d": m * n}
    fields |= {"ldd": n, "gemm_k_iterations_aligned": k // DEPTH_TILE, "batch_ndim": 1}
    arguments |= {"D": out, "params": fields}
    alpha, addend = 1, 0
    if adds:
        c, alpha, beta = context.normal(type, batch, m, n), 0.75, -1.5
        scaling = {"ldc": n, "fdc": 1, "batch_stride_c": m * n, "alpha": alpha, "beta": beta}
        arguments |= {"C": c, "addmm_params": scaling}
        addend = beta * c.values
    constants = {"has_batch": False, "use_out_source": adds, "do_axpby": adds}
    constants |= {"align_M": m % TILE == 0, "align_N": n % TILE == 0}
    constants |= {"align_K": k % DEPTH_TILE == 0}
    groups = (fields["tiles_n"], fields["tiles_m"], batch)
    context.launch("gemm", f"gemm_{layout}_{type}", arguments, groups, (32, 2, 2), constants)
    return compare_product(out, alpha * a, b, addend)


@cases((HALF, 35, 41, 531))
def mlx_gemm_split_k(context: Context, type: Type, m: int, n: int, k: int) -> Comparison:
    parts = 4
    steps = k // DEPTH_TILE // parts
    arguments, fields, (a, b) = steel_operands(context, type, "nt", 1, m, n, k)
    partial, out = Output(FLOAT, parts, m, n), Output(type, 1, m, n)
    fields |= {"ldc": n, "split_k_partitions": parts, "split_k_partition_stride": m * n}
    fields |= {"split_k_partition_size": steps * DEPTH_TILE, "gemm_k_iterations_aligned": steps}
    arguments |= {"C": partial, "params": fields}
    groups = (fields["tiles_n"], fields["tiles_m"], parts)
    context.launch("gemm", f"split_k_nt_{type}", arguments, groups, (32, 2, 2))
    arguments = {"C_split": partial, "D": out, "k_partitions": parts}
    arguments |= {"partition_stride": m * n, "ldd": n}
    context.launch("gemm", f"split_k_sum_{type}", arguments, (1, m), (n,))
    return compare_product(out, a, b)


@cases(
    ("qmv_fast", HALF, 4, 1, 24, 1024),
    ("qmv_fast", FLOAT, 6, 2, 16, 512),
    ("qmv", BFLOAT, 4, 1, 21, 320),
    ("qmv", FLOAT, 3, 2, 5, 448),
    ("qvm", HALF, 8, 1, 128, 77),
    ("qmm_t", HALF, 8, 37, 45, 192),
    ("qmm_t", BFLOAT, 4, 33, 70, 128),
    ("qmm_n", FLOAT, 4, 37, 128, 96),
)
def mlx_affine(
    context: Context, kind: str, type: Type, bits: int, m: int, n: int, k: int
) -> Comparison:
    """The kernels decode weights and add up inputs in `type`; coarse numbers keep that exact."""
    batch, integers = 2, context.random.integers
    transposed = kind not in ("qvm", "qmm_n")
    rows, columns = (n, k) if transposed else (k, n)
    levels = integers(0, 1 << bits, (batch, rows, columns))
    stream = (levels[..., None] >> np.arange(bits) & 1).reshape(batch, rows, -1)
    words = tensor(UINT, np.packbits(stream, axis=-1, bitorder="little").view("<u4"))
    scales = tensor(type, integers(1, 8, (batch, rows, columns // GROUP)) / 64)
    biases = tensor(type, -integers(0, 4 << bits, scales.values.shape) / 64)
    x, out = tensor(type, integers(-32, 33, (batch, m, k)) / 16), Output(type, batch, m, n)

    arguments = {"w": words, "scales": scales, "biases": biases, "x": x, "y": out}
    arguments |= {"x_batch_ndims": 1, "x_shape": x.values.shape}
    arguments |= {"w_batch_ndims": 1, "w_shape": words.values.shape}
    for name, operand in zip("xwsb", (x, words, scales, biases)):
        arguments[f"{name}_strides"] = element_strides(operand)
    if kind.startswith("qmm"):
        arguments |= {"M": m, "N": n, "K": k}
        groups, group_size = (ceil_div(n, TILE), ceil_div(m, TILE), batch), (32, 2, 2)
    else:
        arguments |= {"in_vec_size": k, "out_vec_size": n}
        groups, group_size = (m, ceil_div(n, 8 if transposed else 64), batch), (32, 2)
    context.launch("quantised", f"{kind}_{bits}_bit_{type}", arguments, groups, group_size)
    weights = levels * scales.values.repeat(GROUP, -1) + biases.values.repeat(GROUP, -1)
    return compare_product(out, x.values, weights.swapaxes(-1, -2) if transposed else weights)


class GgmlProduct:
    """`m` inputs of length `k`, each multiplied by `n` rows of weights."""

    def __init__(self, context: Context, type: str, m: int, n: int, k: int, **fields: int) -> None:
        self.weights = ggml.random_tensor(context, type, BATCH // SHARING, n, k)
        self.x, self.out = context.normal(FLOAT, BATCH, m, k), Output(FLOAT, BATCH, m, n)
        self.batching = {"ne12": BATCH, "r2": SHARING, "r3": 1}
        fields |= ggml.describe("0", self.weights) | ggml.describe("1", self.x)
        fields |= ggml.describe("", self.out) | self.batching
        self.arguments = {"args": fields, "src0": self.weights, "src1": self.x, "dst": self.out}

    def compare(self, operand_type: Type = FLOAT) -> Comparison:
        weights = operand_type.round(self.weights.values).repeat(SHARING, 0)
        return compare_product(
            self.out, operand_type.round(self.x.values), weights.swapaxes(-1, -2)
        )


@cases(
    ("f32", 301),
    ("f16", 516),
    ("bf16", 301),
    ("q4_0", 608),
    ("q4_1", 96),
    ("q5_0", 608),
    ("q8_0", 1120),
    ("q4_K", 1280),
    ("q6_K", 768),
)
def ggml_mul_mv(context: Context, type: str, k: int) -> Comparison:
    m, n, plain = 2, 21, type in ggml.PLAIN_TYPES
    rows = 4 if type in ("q4_0", "q4_1", "q5_0") else 2
    # The SIMD-groups either divide the same rows between them, or take rows of their own.
    together = plain or type == "q8_0"
    simd_groups = 4 if together else 2
    product = GgmlProduct(context, type, m, n, k, nr0=rows)
    context.launch(
        GGML,
        f"kernel_mul_mv_{type}_f32{'_4' if plain and k % 4 == 0 else ''}",
        product.arguments,
        (ceil_div(n, rows if together else rows * simd_groups), m, BATCH),
        (32, simd_groups),
        ggml.constants("mul_mv", nsg=simd_groups, **product.batching),
        shared=128 * rows if together else 0,
    )
    return product.compare()


@cases(("q8_0", 3, 384), ("q4_K", 5, 512))
def ggml_mul_mv_ext(context: Context, type: str, m: int, k: int) -> Comparison:
    n, simd_groups, lanes_per_row = 21, 2, 8
    product = GgmlProduct(context, type, m, n, k)
    context.launch(
        GGML,
        f"kernel_mul_mv_ext_{type}_f32_r1_{m}",
        product.arguments,
        (ceil_div(n, simd_groups * 32 // lanes_per_row), 1, BATCH),
        (32, simd_groups),
        ggml.constants("mul_mv", nsg=simd_groups, nxpsg=lanes_per_row, **product.batching),
    )
    return product.compare()


@cases(
    ("f32", 37, 70, 77),
    ("f16", 32, 128, 96),
    ("bf16", 37, 70, 100),
    ("q4_0", 37, 70, 160),
    ("q5_0", 9, 65, 96),
    ("q8_0", 64, 64, 96),
    ("q4_K", 33, 70, 512),
    ("q6_K", 33, 21, 512),
)
def ggml_mul_mm(context: Context, type: str, m: int, n: int, k: int) -> Comparison:
    product = GgmlProduct(context, type, m, n, k)
    ragged = m % 32 != 0 or n % 64 != 0
    context.launch(
        GGML,
        f"kernel_mul_mm_{type}_f32",
        product.arguments,
        (ceil_div(m, 32), ceil_div(n, 64), BATCH),
        (32, 4),
        ggml.constants("mul_mm", bc_inp=k % 32 != 0, bc_out=ragged, ne13=1, **product.batching),
        shared=8192 if ragged else 6144,
    )
    return product.compare(ggml.tile_type(type))
