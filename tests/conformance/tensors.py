"""Element types, tensors, and their comparison with a float64 reference."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Type:
    name: str  # As in Metal.
    storage: type
    roundoff: float = 0  # The largest relative error of one rounding.
    smallest: float = 0  # The smallest denormal.

    def __str__(self) -> str:
        return self.name

    def encode(self, values: ArrayLike) -> np.ndarray:
        if self is BFLOAT:
            bits = np.ascontiguousarray(values, np.float32).view(np.uint32)
            return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16)
        return np.ascontiguousarray(values, self.storage)

    def decode(self, data: np.ndarray) -> np.ndarray:
        if self is BFLOAT:
            data = (data.astype(np.uint32) << 16).view(np.float32)
        return data.astype(np.float64)

    def round(self, values: ArrayLike) -> np.ndarray:
        return self.decode(self.encode(values))


FLOAT = Type("float", np.float32, 2.0**-24, 2.0**-149)
HALF = Type("half", np.float16, 2.0**-11, 2.0**-24)
BFLOAT = Type("bfloat", np.uint16, 2.0**-8, 2.0**-133)
INT = Type("int", np.int32)
UINT = Type("uint", np.uint32)
BYTE = Type("uchar", np.uint8)


@dataclass
class Tensor:
    """`data` is what a buffer holds, and `values` is exactly what that stands for."""

    data: np.ndarray
    values: np.ndarray


class Output(Tensor):
    """Starts as poison, and is read back after each launch that it is passed to."""

    def __init__(self, type: Type, *shape: int) -> None:
        poison = np.nan if type.roundoff else np.iinfo(type.storage).max
        self.type = type
        self.store(type.encode(np.full(shape, poison)))

    def store(self, data: np.ndarray) -> None:
        self.data, self.values = data, self.type.decode(data)


def tensor(type: Type, values: ArrayLike) -> Tensor:
    data = type.encode(values)
    return Tensor(data, type.decode(data))


def element_strides(array: Tensor) -> list[int]:
    return [stride // array.data.itemsize for stride in array.data.strides]


@dataclass(frozen=True)
class Comparison:
    error: float  # The largest absolute error.
    share: float  # The largest share of its own tolerance that an element's error takes.
    failure: str | None


def compare(output: Output, expected: np.ndarray, slack: ArrayLike = 0) -> Comparison:
    """Allow each element `slack` for its arithmetic, then one rounding to the output's type.

    Without slack the output must be exact. NaN always fails.
    """
    actual = output.values
    if actual.shape != expected.shape:
        raise ValueError(f"the output is {actual.shape} and the reference is {expected.shape}")
    rounding = output.type.roundoff * (abs(expected) + slack) + output.type.smallest
    tolerance = slack + rounding if np.any(slack) else np.zeros(expected.shape)
    error = abs(actual - expected)
    with np.errstate(divide="ignore", invalid="ignore"):
        share = np.where(error == 0, 0, error / tolerance)
    failure = None
    if wrong := np.count_nonzero(~(share <= 1)):
        worst = tuple(map(int, np.unravel_index(share.argmax(), share.shape)))
        failure = (
            f"{wrong} of {actual.size} are wrong; "
            f"{list(worst)} is {actual[worst]:.9g}, not {expected[worst]:.9g}"
        )
    return Comparison(float(error.max()), float(share.max()), failure)


def sum_slack(magnitude: ArrayLike) -> np.ndarray:
    """For a float sum, in any order, of terms whose absolute values add up to `magnitude`."""
    return 16 * FLOAT.roundoff * np.asarray(magnitude)


def exp_slack(magnitude: ArrayLike) -> np.ndarray:
    """As `sum_slack`, where the terms are `fast::exp` of rounded arguments down to about -20."""
    return 128 * FLOAT.roundoff * np.asarray(magnitude)
