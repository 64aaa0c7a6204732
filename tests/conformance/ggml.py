"""ggml's conventions: how kernels are told about tensors, and the quantised formats."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from harness import Context
from tensors import BFLOAT, FLOAT, HALF, Tensor, Type

PLAIN_TYPES = {"f32": FLOAT, "f16": HALF, "bf16": BFLOAT}


def describe(suffix: str, array: Tensor) -> dict[str, int]:
    """The sizes `ne<suffix><axis>` and byte strides `nb<suffix><axis>`, innermost axis first."""
    sizes = (*reversed(array.values.shape), 1, 1, 1)
    strides = (*reversed(array.data.strides), *[array.data.nbytes] * 3)
    fields = {f"ne{suffix}{axis}": sizes[axis] for axis in range(4)}
    return fields | {f"nb{suffix}{axis}": strides[axis] for axis in range(4)}


def row_groups(array: Tensor) -> tuple[int, ...]:
    """The grid that has one threadgroup for each row."""
    return array.values.shape[-2::-1]


def constants(family: str, **values: int) -> dict[str, int]:
    return {f"FC_{family}_{name}": value for name, value in values.items()}


def alibi(heads: int, max_bias: float) -> tuple[dict[str, float], np.ndarray]:
    """The fields that ask for ALiBi, and the slope by which each head's mask is multiplied."""
    power = 1 << (heads.bit_length() - 1)
    exponents = np.append(np.arange(power) + 1, np.arange(heads - power) + 0.5)
    ratio = 2 ** (-max_bias / power)
    fields = {"max_bias": max_bias, "m0": ratio, "m1": ratio**0.5, "n_head_log2": power}
    return fields, (ratio**exponents)[:, None, None]


def split_bits(packed: np.ndarray, bits: int, run: int) -> np.ndarray:
    """Each run of bytes gives the lowest field of all its bytes, then the next field, and so on."""
    runs = packed.astype(np.int64).reshape(len(packed), -1, 1, run)
    fields = runs >> np.arange(0, 8, bits)[:, None] & (1 << bits) - 1
    return fields.reshape(len(packed), -1)


def scale(blocks: np.ndarray, name: str) -> np.ndarray:
    return blocks[name].astype(np.float64)[:, None]


def decode_q4_0(blocks: np.ndarray) -> np.ndarray:
    return scale(blocks, "scale") * (split_bits(blocks["low"], 4, 16) - 8)


def decode_q4_1(blocks: np.ndarray) -> np.ndarray:
    return scale(blocks, "scale") * split_bits(blocks["low"], 4, 16) + scale(blocks, "offset")


def decode_q5_0(blocks: np.ndarray) -> np.ndarray:
    levels = split_bits(blocks["low"], 4, 16) + 16 * split_bits(blocks["high"], 1, 1)
    return scale(blocks, "scale") * (levels - 16)


def decode_q8_0(blocks: np.ndarray) -> np.ndarray:
    return scale(blocks, "scale") * blocks["levels"]


def decode_q4_k(blocks: np.ndarray) -> np.ndarray:
    """Each 32 weights have a 6-bit factor for the scale and another for the offset."""
    first, second, rest = np.split(blocks["factors"], 3, axis=1)
    scales = np.hstack([first & 63, rest & 15 | first >> 6 << 4]).repeat(32, axis=1)
    offsets = np.hstack([second & 63, rest >> 4 | second >> 6 << 4]).repeat(32, axis=1)
    levels = split_bits(blocks["low"], 4, 32)
    return scale(blocks, "scale") * scales * levels - scale(blocks, "offset") * offsets


def decode_q6_k(blocks: np.ndarray) -> np.ndarray:
    levels = split_bits(blocks["low"], 4, 64) + 16 * split_bits(blocks["high"], 2, 32)
    return scale(blocks, "scale") * blocks["factors"].repeat(16, axis=1) * (levels - 32)


@dataclass(frozen=True)
class Format:
    weights: int  # In one block.
    layout: list[tuple]
    decode: Callable[[np.ndarray], np.ndarray]


SCALE, OFFSET = ("scale", "<f2"), ("offset", "<f2")
FORMATS = {
    "q4_0": Format(32, [SCALE, ("low", "u1", 16)], decode_q4_0),
    "q4_1": Format(32, [SCALE, OFFSET, ("low", "u1", 16)], decode_q4_1),
    "q5_0": Format(32, [SCALE, ("high", "u1", 4), ("low", "u1", 16)], decode_q5_0),
    "q8_0": Format(32, [SCALE, ("levels", "i1", 32)], decode_q8_0),
    "q4_K": Format(256, [SCALE, OFFSET, ("factors", "u1", 12), ("low", "u1", 128)], decode_q4_k),
    "q6_K": Format(
        256, [("low", "u1", 128), ("high", "u1", 64), ("factors", "i1", 16), SCALE], decode_q6_k
    ),
}


def random_tensor(context: Context, name: str, *shape: int) -> Tensor:
    """A tensor of the plain type or quantised format that ggml calls `name`."""
    if name in PLAIN_TYPES:
        return context.normal(PLAIN_TYPES[name], *shape)
    format = FORMATS[name]
    layout = np.dtype(format.layout)
    count = int(np.prod(shape)) // format.weights
    blocks = np.frombuffer(context.random.bytes(count * layout.itemsize), layout).copy()
    # Scales of eight bits keep decoding exact in float, whatever the order of its operations.
    for field, _ in (SCALE, OFFSET):
        if field in layout.names:
            signs = context.random.choice([-1, 1], count)
            blocks[field] = signs * context.random.integers(128, 256, count) / 2**14
    return Tensor(blocks.reshape(*shape[:-1], -1), format.decode(blocks).reshape(shape))


def tile_type(name: str) -> Type:
    """What the matrix kernels round both operands to, given the type of the first."""
    return BFLOAT if name == "bf16" else HALF
