"""Numbers as rows of decimal digits, most significant first."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BLANK = -1
"""An empty cell. Its one-hot vector is all zeros."""


def place_values(width: int) -> Array:
    return 10 ** np.arange(width - 1, -1, -1, dtype=np.int64)


def to_digits(numbers: Array, width: int) -> Array:
    """Non-negative int64 `numbers` as `width` digits each, on a new last axis."""
    return (numbers[..., None] // place_values(width) % 10).astype(np.int8)


def from_digits(digits: Array) -> Array:
    return digits @ place_values(digits.shape[-1])


def one_hot(digits: Array) -> Array:
    return (digits[..., None] == np.arange(10, dtype=np.int8)).astype(np.float32)
