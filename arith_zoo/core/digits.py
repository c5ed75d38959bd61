"""Numbers as rows of decimal digits, most significant first."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Tensor = Any
"""A tensor of whichever back end Keras runs on."""

BLANK = -1
"""An empty cell. Its one-hot vector is all zeros."""

MAX_DIGITS = 10_000
"""The longest operand that any model takes."""

_INT64_DIGITS = 18
_DIGITS = np.arange(10, dtype=np.int8)


def place_values(width: int) -> Array:
    return 10 ** np.arange(width - 1, -1, -1, dtype=np.int64)


def to_digits(numbers: Array, width: int) -> Array:
    """Non-negative int64 `numbers` as `width` digits each, on a new last axis."""
    return (numbers[..., None] // place_values(width) % 10).astype(np.int8)


def from_digits(digits: Array) -> Array:
    return digits @ place_values(digits.shape[-1])


def one_hot(digits: Array, symbols: Array = _DIGITS) -> Array:
    return (digits[..., None] == symbols).astype(np.float32)


def to_text(number: int) -> str:
    """`str(number)` without Python's limit of 4,300 digits, which is the host program's to set."""
    return str(number) if number.bit_length() < 2000 else str(Decimal(number))


def from_text(text: str) -> int:
    return int(text) if len(text) < 600 else int(Decimal(text))


def digit_counts(numbers: Sequence[int]) -> Array:
    return np.array([len(to_text(abs(number))) for number in numbers], np.int64)


def signed_digits(numbers: Sequence[int], width: int) -> Array:
    """Integers of any size as rows of `width` digits, each of which carries its number's sign."""
    if width <= _INT64_DIGITS:
        values = np.array(numbers, np.int64)
        return to_digits(np.abs(values), width) * np.sign(values).astype(np.int8)[..., None]
    text = "".join(to_text(abs(number)).zfill(width) for number in numbers)
    digits = np.frombuffer(text.encode(), np.int8).reshape(-1, width) - np.int8(ord("0"))
    return np.where(np.array([number < 0 for number in numbers])[:, None], -digits, digits)


def read_signed_digits(rows: Array) -> list[int | None]:
    """The number in each row, or None unless the row is whole digits that agree in sign."""
    negative = np.any(rows < 0, axis=1)
    readable = np.all(np.isin(rows, range(-9, 10)), axis=1) & ~(negative & np.any(rows > 0, axis=1))
    digits = np.where(readable[:, None], np.abs(rows), 0).astype(np.uint8)
    if rows.shape[1] <= _INT64_DIGITS:
        magnitudes = from_digits(digits).tolist()
    else:
        magnitudes = [from_text(row.tobytes().decode()) for row in digits + np.uint8(ord("0"))]
    return [
        (-magnitude if minus else magnitude) if ok else None
        for magnitude, minus, ok in zip(magnitudes, negative.tolist(), readable.tolist(), strict=True)
    ]
