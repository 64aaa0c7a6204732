"""Rotary position embeddings."""

import numpy as np

import ggml
from harness import GGML, Context, cases
from tensors import FLOAT, INT, Comparison, Output, compare, sum_slack, tensor

BASE = 10000
ROTATED = 64  # The elements of a head after these are copied.
PAIRS = ROTATED // 2
SECTIONS = (12, 10, 6, 4)  # In the `multi` form, how many pairs follow each of four positions.
STRETCH, TRAINED_LENGTH, FAST_TURNS, SLOW_TURNS = 4, 2048, 32, 1


def yarn() -> tuple[np.ndarray, float]:
    """YaRN's factor for each pair's frequency, and its gain."""
    turns = np.array([FAST_TURNS, SLOW_TURNS])
    first, last = PAIRS * np.log(TRAINED_LENGTH / (2 * np.pi * turns)) / np.log(BASE)
    factors = np.interp(np.arange(PAIRS), [np.floor(first), np.ceil(last)], [1, 1 / STRETCH])
    return factors, 1 + 0.1 * np.log(STRETCH)


@cases(
    ("norm", "f32", "plain"),
    ("norm", "f16", "yarn"),
    ("neox", "f32", "yarn"),
    ("neox", "f16", "plain"),
    ("multi", "f32", "plain"),
)
def ggml_rope(context: Context, form: str, type: str, scaling: str) -> Comparison:
    _, tokens, _, size = shape = 2, 7, 3, 80
    x, out = ggml.random_tensor(context, type, *shape), Output(ggml.PLAIN_TYPES[type], *shape)
    positions = tensor(INT, context.random.integers(0, 200, (len(SECTIONS), tokens)))
    divisors = tensor(FLOAT, context.random.uniform(1, 2, PAIRS))
    stretched = scaling == "yarn"
    fields = ggml.describe("0", x) | ggml.describe("", out)
    fields |= {"n_past": 0, "n_dims": ROTATED, "n_ctx_orig": TRAINED_LENGTH, "freq_base": BASE}
    fields |= {"freq_scale": 1 / STRETCH if stretched else 1, "ext_factor": int(stretched)}
    fields |= {"attn_factor": 1, "beta_fast": FAST_TURNS, "beta_slow": SLOW_TURNS, "src2": True}
    fields |= {f"sect_{index}": pairs for index, pairs in enumerate(SECTIONS)}
    context.launch(
        GGML,
        f"kernel_rope_{form}_{type}",
        {"args": fields, "src0": x, "src1": positions, "src2": divisors, "dst": out},
        ggml.row_groups(x),
        (size,),
        ggml.constants("rope", is_imrope=False, is_back=False),
    )

    pair = np.arange(PAIRS)
    section = np.repeat(range(len(SECTIONS)), SECTIONS) * (form == "multi")
    factors, gain = yarn() if stretched else (1, 1)
    frequencies = BASE ** (-pair / PAIRS) * factors / divisors.values
    angles = (positions.values[section].T * frequencies)[:, None]
    real, imaginary = (2 * pair, 2 * pair + 1) if form == "norm" else (pair, pair + PAIRS)
    turned = (x.values[..., real] + 1j * x.values[..., imaginary]) * gain * np.exp(1j * angles)
    expected, slack = x.values.copy(), np.zeros(shape)
    expected[..., real], expected[..., imaginary] = turned.real, turned.imag
    # An angle's rounding error grows with the angle.
    slack[..., real] = slack[..., imaginary] = sum_slack(abs(turned) * (1 + angles))
    return compare(out, expected, slack)
