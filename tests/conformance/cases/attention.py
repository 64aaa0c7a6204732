"""Scaled dot-product attention, with query heads that share keys and values."""

import numpy as np

import ggml
from harness import GGML, Context, cases, ceil_div
from tensors import (
    BFLOAT,
    BYTE,
    FLOAT,
    HALF,
    Comparison,
    Output,
    Tensor,
    Type,
    compare,
    element_strides,
    exp_slack,
    tensor,
)

BATCH, HEADS, KEY_HEADS = 2, 6, 2
SHARING = HEADS // KEY_HEADS
SCALE = 0.11


def attend(
    q: np.ndarray,
    k: np.ndarray,
    v: np.ndarray,
    bias: np.ndarray | float = 0,
    sinks: np.ndarray | float = -np.inf,
    cap: float = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """The result and the magnitude of its terms. Axes are batch, head, position and feature."""
    k, v = k.repeat(SHARING, 1), v.repeat(SHARING, 1)
    scores = SCALE * q @ k.swapaxes(-1, -2)
    scores = (cap * np.tanh(scores / cap) if cap else scores) + bias
    total = np.logaddexp(np.logaddexp.reduce(scores, axis=-1, keepdims=True), sinks)
    weights = np.exp(scores - total)
    return weights @ v, weights @ abs(v)


def causal_bias(queries: int, keys: int) -> np.ndarray:
    """The queries are the last positions of the sequence."""
    return np.where(np.tri(queries, keys, keys - queries), 0, -np.inf)


class MlxAttention:
    """`masking` is `causal`, `additive` (which also has sinks) or `none`."""

    def __init__(
        self, context: Context, type: Type, size: int, queries: int, keys: int, masking: str
    ) -> None:
        self.q = context.normal(type, BATCH, HEADS, queries, size)
        self.k, self.v = (context.normal(type, BATCH, KEY_HEADS, keys, size) for _ in range(2))
        self.mask = context.normal(type, queries, keys)
        self.sinks = context.normal(type, HEADS, 1, 1, mean=3)
        self.out = Output(type, BATCH, HEADS, queries, size)
        self.additive, self.causal = masking == "additive", masking == "causal"
        self.constants = {"has_mask": self.additive, "has_sinks": self.additive}
        self.constants |= {"do_causal": self.causal, "window_size": 0}

    def vector_launch(self) -> tuple[dict, dict[str, int]]:
        """The arguments and constants that the vector kernels have in common."""
        keys, size = self.k.values.shape[2:]
        arguments = {"queries": self.q, "keys": self.k, "values": self.v, "N": keys, "scale": SCALE}
        arguments |= {"k_head_stride": keys * size, "k_seq_stride": size}
        arguments |= {"v_head_stride": keys * size, "v_seq_stride": size}
        if self.additive:
            arguments |= {"fmask": self.mask, "sinks": self.sinks, "mask_head_stride": 0}
            arguments |= {"mask_q_seq_stride": keys, "mask_kv_seq_stride": 1}
        constants = {"query_transposed": False, "bool_mask": False, "float_mask": self.additive}
        return arguments, self.constants | constants

    def compare(self, intermediate: Type = FLOAT) -> Comparison:
        options = {"bias": self.mask.values, "sinks": self.sinks.values} if self.additive else {}
        if self.causal:
            options = {"bias": causal_bias(*self.mask.values.shape)}
        expected, magnitude = attend(self.q.values, self.k.values, self.v.values, **options)
        return compare(self.out, expected, exp_slack(magnitude) + intermediate.roundoff * magnitude)


@cases((FLOAT, 64, 77, "additive"), (HALF, 128, 131, "causal"), (BFLOAT, 96, 19, "none"))
def mlx_vector(context: Context, type: Type, size: int, keys: int, masking: str) -> Comparison:
    queries = 3
    attention = MlxAttention(context, type, size, queries, keys, masking)
    arguments, constants = attention.vector_launch()
    arguments |= {"out": attention.out, "gqa_factor": SHARING}
    if attention.additive:
        arguments["num_q_heads"] = HEADS
    groups = (BATCH * HEADS, queries)
    context.launch("sdpa_vector", f"vector_{size}_{type}", arguments, groups, (1024,), constants)
    return attention.compare()


@cases((FLOAT, 64, 301, "causal"), (HALF, 64, 301, "additive"))
def mlx_two_pass(context: Context, type: Type, size: int, keys: int, masking: str) -> Comparison:
    queries, blocks = 2, 32
    attention = MlxAttention(context, type, size, queries, keys, masking)
    shape = (BATCH, HEADS, queries, blocks)
    partials = Output(type, *shape, size)
    statistics = {"sums": Output(FLOAT, *shape), "maxs": Output(FLOAT, *shape)}
    arguments, constants = attention.vector_launch()
    context.launch(
        "sdpa_vector",
        f"first_pass_{size}_{type}",
        arguments | statistics | {"out": partials},
        (KEY_HEADS, BATCH, blocks),
        (32, SHARING, queries),
        constants | {"blocks": blocks},
    )
    arguments = statistics | {"partials": partials, "out": attention.out, "blocks": blocks}
    groups = (BATCH * HEADS, queries)
    context.launch("sdpa_vector", f"second_pass_{size}_{type}", arguments, groups, (1024,))
    return attention.compare(intermediate=type)


@cases(
    (FLOAT, 64, 45, 77, "causal"),
    (HALF, 80, 37, 70, "additive"),
    (HALF, 80, 32, 64, "none"),
    (BFLOAT, 64, 33, 97, "causal"),
)
def mlx_steel(
    context: Context, type: Type, size: int, queries: int, keys: int, masking: str
) -> Comparison:
    tile = 32
    attention = MlxAttention(context, type, size, queries, keys, masking)
    arguments = {"Q": attention.q, "K": attention.k, "V": attention.v, "O": attention.out}
    fields = {f"{name}_strides": element_strides(x)[:3] for name, x in arguments.items()}
    fields |= {"B": BATCH, "H": HEADS, "D": size, "gqa_factor": SHARING, "scale": SCALE}
    fields |= {"qL_off": keys - queries}
    constants = attention.constants | {"save_lse": False}
    for axis, length in (("Q", queries), ("K", keys)):
        fields |= {f"N{axis}": ceil_div(length, tile), f"N{axis}_aligned": length // tile}
        fields |= {f"{axis.lower()}L": length, f"{axis.lower()}L_rem": length % tile}
        constants[f"align_{axis}"] = length % tile == 0
    arguments["params"] = fields
    if attention.additive:
        arguments |= {"mask_params": {"M_strides": (0, 0, keys)}, "mask": attention.mask}
        arguments["sinks"] = attention.sinks
    groups = (fields["NQ"], HEADS, BATCH)
    context.launch("steel_attention", f"steel_{size}_{type}", arguments, groups, (32, 4), constants)
    return attention.compare()


class GgmlAttention:
    """Always with a causal mask. `extras` is `all` for sinks, ALiBi and a cap on the scores."""

    def __init__(
        self, context: Context, type: str, size: int, queries: int, keys: int, extras: str
    ) -> None:
        self.context, self.extras = context, extras == "all"
        self.cap = 5 if self.extras else 0
        self.operand_type = ggml.tile_type(type)
        self.q = context.normal(FLOAT, BATCH, HEADS, queries, size)
        shape = (BATCH, KEY_HEADS, keys, size)
        self.k, self.v = (ggml.random_tensor(context, type, *shape) for _ in range(2))
        noise = context.random.normal(size=(queries, keys))
        self.mask = tensor(HALF, causal_bias(queries, keys) + noise)
        self.sinks = context.normal(FLOAT, HEADS, 1, 1, mean=3)
        self.out = Output(FLOAT, BATCH, queries, HEADS, size)

        fields, self.slopes = ggml.alibi(HEADS, 8 if self.extras else 0)
        for suffix, operand in enumerate((self.q, self.k, self.v, self.mask)):
            fields |= ggml.describe(str(suffix), operand)
        row = self.k.data.shape[-1]
        self.constants = {"ns10": row, "ns20": row, "has_mask": True}
        self.constants |= dict.fromkeys(("has_sinks", "has_bias", "has_scap"), self.extras)
        fields |= ggml.describe("", self.out) | {"ne_12_2": KEY_HEADS, "ne_12_3": BATCH}
        fields |= {"scale": SCALE / (self.cap or 1), "logit_softcap": self.cap}
        self.inputs = {"args": fields | self.constants, "k": self.k, "v": self.v, "mask": self.mask}

    def pad(self, tile: int) -> dict[str, Tensor]:
        """Copy a last, partial tile of keys. Return the main kernel's inputs."""
        queries, keys = self.mask.values.shape
        row_bytes = self.k.data.strides[2]
        padded = Output(BYTE, 2 * tile * (BATCH * KEY_HEADS * row_bytes + queries))
        self.constants["has_kvpad"] = keys % tile != 0
        if keys % tile:
            self.context.launch(
                GGML,
                "kernel_flash_attn_ext_pad",
                self.inputs | {"dst": padded},
                (tile, KEY_HEADS, BATCH),
                (32,),
                ggml.constants("flash_attn_ext_pad", has_mask=True, ncpsg=tile),
            )
        return self.inputs | {"q": self.q, "sinks": self.sinks, "pad": padded}

    def compare(self, key_type: Type, accumulator_error: float = 0) -> Comparison:
        expected, magnitude = attend(
            self.operand_type.round(self.q.values),
            key_type.round(self.k.values),
            key_type.round(self.v.values),
            bias=self.slopes * self.mask.values,
            sinks=self.sinks.values if self.extras else -np.inf,
            cap=self.cap,
        )
        slack = exp_slack(magnitude) + accumulator_error * magnitude
        return compare(self.out, expected.swapaxes(1, 2), slack.swapaxes(1, 2))


@cases(
    ("f16", 64, 21, 141, "all"),
    ("f16", 80, 72, 128, "none"),
    ("bf16", 64, 21, 77, "none"),
    ("q8_0", 128, 13, 77, "none"),
)
def ggml_flash(
    context: Context, type: str, size: int, queries: int, keys: int, extras: str
) -> Comparison:
    query_tile, key_tile, simd_groups = 8, 64, 4
    attention = GgmlAttention(context, type, size, queries, keys, extras)
    inputs = attention.pad(key_tile)
    query_tiles, key_tiles = ceil_div(queries, query_tile), ceil_div(keys, key_tile)
    visible = Output(BYTE, query_tiles, key_tiles)
    context.launch(
        GGML,
        "kernel_flash_attn_ext_blk",
        {"args": inputs["args"], "mask": attention.mask, "dst": visible},
        (key_tiles, query_tiles),
        (32,),
        ggml.constants("flash_attn_ext_blk", nqptg=query_tile, ncpsg=key_tile),
    )
    halves = query_tile * (size + 128 * ceil_div(size, 64) + 4 * key_tile)
    halves += 512 * simd_groups * (type in ggml.FORMATS)
    constants = attention.constants | {"bc_mask": queries % query_tile != 0, "nsg": simd_groups}
    context.launch(
        GGML,
        f"kernel_flash_attn_ext_{type}_dk{size}_dv{size}",
        inputs | {"blk": visible, "dst": attention.out},
        (query_tiles, HEADS, BATCH),
        (32, simd_groups),
        ggml.constants("flash_attn_ext", **constants),
        shared=2 * halves,
    )
    # The bfloat kernel keeps its running result in half.
    return attention.compare(attention.operand_type, 4 * HALF.roundoff if type == "bf16" else 0)


@cases(("f16", 128, 1100, 1, "all"), ("f16", 64, 2112, 2, "none"), ("q4_0", 128, 77, 1, "none"))
def ggml_flash_vec(
    context: Context, type: str, size: int, keys: int, simd_groups: int, extras: str
) -> Comparison:
    """Several threadgroups share each query's keys, and a second kernel joins their results."""
    queries, key_tile, parts = 2, 32, 32
    rows = BATCH * HEADS * queries
    attention = GgmlAttention(context, type, size, queries, keys, extras)
    partials = Output(FLOAT, rows * parts * (size + 2))
    inputs = attention.pad(key_tile)
    context.launch(
        GGML,
        f"kernel_flash_attn_ext_vec_{type}_dk{size}_dv{size}",
        inputs | {"dst": partials},
        (queries, HEADS, BATCH * parts),
        (32, simd_groups),
        ggml.constants("flash_attn_ext_vec", nsg=simd_groups, nwg=parts, **attention.constants),
        shared=2 * simd_groups * (3 * 128 * ceil_div(size, 128) + 4 * key_tile),
    )
    context.launch(
        GGML,
        "kernel_flash_attn_ext_vec_reduce",
        {"args": {"nrows": rows}, "htmp": partials, "dst": attention.out},
        (rows,),
        (32 * parts,),
        ggml.constants("flash_attn_ext_vec_reduce", DV=size, NWG=parts),
    )
    return attention.compare(HALF)
