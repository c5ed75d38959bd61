"""Numbers as rows of digits in a base, most significant first."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from itertools import product
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from arith_zoo.core.errors import require

Array = NDArray[Any]

BLANK = -1
"""An empty cell."""

MAX_DIGITS = 10_000
"""The longest operand that any model takes."""

BASES = range(2, 17)


class Tensor(Protocol):
    """A tensor of whichever back end Keras runs on. They share no class, so this lists what we use of them.

    A NumPy array is one too. A value that is always NumPy's is an `Array`.
    """

    @property
    def shape(self) -> Any: ...
    @property
    def dtype(self) -> Any: ...
    def __array__(self) -> Array: ...
    def __getitem__(self, index: Any, /) -> "Tensor": ...
    def __abs__(self) -> "Tensor": ...
    def __neg__(self) -> "Tensor": ...
    def __invert__(self) -> "Tensor": ...
    def __add__(self, other: Any, /) -> "Tensor": ...
    def __radd__(self, other: Any, /) -> "Tensor": ...
    def __sub__(self, other: Any, /) -> "Tensor": ...
    def __rsub__(self, other: Any, /) -> "Tensor": ...
    def __mul__(self, other: Any, /) -> "Tensor": ...
    def __rmul__(self, other: Any, /) -> "Tensor": ...
    def __truediv__(self, other: Any, /) -> "Tensor": ...
    def __floordiv__(self, other: Any, /) -> "Tensor": ...
    def __mod__(self, other: Any, /) -> "Tensor": ...
    def __pow__(self, other: Any, /) -> "Tensor": ...
    def __matmul__(self, other: Any, /) -> "Tensor": ...
    def __and__(self, other: Any, /) -> "Tensor": ...
    def __or__(self, other: Any, /) -> "Tensor": ...
    def __lt__(self, other: Any, /) -> "Tensor": ...
    def __le__(self, other: Any, /) -> "Tensor": ...
    def __gt__(self, other: Any, /) -> "Tensor": ...
    def __ge__(self, other: Any, /) -> "Tensor": ...

    # These give a tensor too, but `object` promises a bool.
    def __eq__(self, other: object, /) -> Any: ...
    def __ne__(self, other: object, /) -> Any: ...


IntOrTensor = TypeVar("IntOrTensor", int, Tensor)
"""For a function of a length, which is an integer in Python and a tensor in a graph."""


_DECIMAL = np.arange(10, dtype=np.int8)
_CHARACTERS = b"0123456789ABCDEF"
_AS_DIGITS = bytes.maketrans(_CHARACTERS, bytes(range(16)))
_AS_CHARACTERS = bytes.maketrans(bytes(range(16)), _CHARACTERS)
_SAFE_LENGTH = 600
"""Python converts this many digits whatever limit the host program has set."""


def require_base(base: int) -> None:
    require(type(base) is int and base in BASES, "base", f"a whole number from {BASES[0]} to {BASES[-1]}")


def fits_int64(width: int, base: int = 10) -> bool:
    """Whether every number of `width` digits fits a signed 64-bit integer."""
    return width < 64 and bool(base**width < 2**63)


def place_values(width: int, base: int = 10) -> Array:
    return np.array([base**place for place in reversed(range(width))], np.int64)


def to_digits(numbers: Array, width: int, base: int = 10) -> Array:
    """Non-negative int64 `numbers` as `width` digits each, on a new last axis."""
    return (numbers[..., None] // place_values(width, base) % base).astype(np.int8)


def from_digits(digits: Array, base: int = 10) -> Array:
    """The numbers whose digits lie along the last axis. They must fit int64."""
    return digits @ place_values(digits.shape[-1], base)


def one_hot(digits: Array, alphabet: Array = _DECIMAL) -> Array:
    """The symbols as one-hot vectors on a new last axis. A symbol outside `alphabet` is all zeros."""
    return (digits[..., None] == alphabet).astype(np.float32)


def to_text(number: int, base: int = 10) -> str:
    """The digits of `number`, as `str` gives them, but in any base and without Python's limit of 4,300 digits."""
    if base != 10:
        return ("-" if number < 0 else "") + (_padded_text(abs(int(number)), base).lstrip("0") or "0")
    return str(number) if number.bit_length() < 2000 else str(Decimal(number))


@cache
def _digit_groups(base: int) -> list[str]:
    """The digits of every number below a power of `base` of at most 16 bits, padded to one width."""
    return list(map("".join, product(_CHARACTERS[:base].decode(), repeat=16 // base.bit_length())))


def _padded_text(number: int, base: int) -> str:
    """The digits of `number`, perhaps after zeros. A long number is halved, since each division goes over all of it."""
    if number.bit_length() > 1000:
        half = number.bit_length() // base.bit_length() // 2
        high, low = divmod(number, base**half)
        return _padded_text(high, base) + _padded_text(low, base).zfill(half)[-half:]
    groups, text = _digit_groups(base), ""
    size = len(groups)
    while number:
        number, lowest = divmod(number, size)
        text = groups[lowest] + text
    return text


def from_text(text: str, base: int = 10) -> int:
    """The number that these digits spell, however many they are."""
    if len(text) <= _SAFE_LENGTH:
        return int(text, base)
    half = len(text) // 2
    return int(from_text(text[:-half], base) * base**half + from_text(text[-half:], base))


def digit_text(digit: int) -> str:
    """One character for a cell: A to F past 9, and an underscore for a blank."""
    return "_" if digit == BLANK else np.base_repr(digit, 36)


def digit_counts(numbers: Sequence[int], base: int = 10) -> Array:
    """The length of each number in `base`, without its sign."""
    if max(map(abs, numbers), default=0) < 2**62:
        powers = [base**length for length in range(1, 63) if base**length < 2**63]
        return np.searchsorted(powers, np.abs(np.array(numbers, np.int64)), side="right").astype(np.int64) + 1
    return np.array([len(to_text(abs(number), base)) for number in numbers], np.int64)


def signed_digits(numbers: Sequence[int], width: int, base: int = 10) -> Array:
    """Integers of any size as rows of `width` digits, each of which carries its number's sign."""
    if fits_int64(width, base):
        values = np.array(numbers, np.int64)
        return to_digits(np.abs(values), width, base) * np.sign(values).astype(np.int8)[..., None]
    text = "".join(to_text(abs(number), base).zfill(width) for number in numbers)
    digits = np.frombuffer(text.encode().translate(_AS_DIGITS), np.int8).reshape(-1, width)
    return np.where(np.array([number < 0 for number in numbers])[:, None], -digits, digits)


def read_signed_digits(rows: Array, base: int = 10) -> list[int | None]:
    """The number in each row, or None unless the row is whole digits that agree in sign."""
    negative, positive = np.any(rows < 0, axis=1), np.any(rows > 0, axis=1)
    readable = np.all(np.isin(rows, range(1 - base, base)), axis=1) & ~(negative & positive)
    digits = np.where(readable[:, None], np.abs(rows), 0).astype(np.uint8)
    if fits_int64(rows.shape[1], base):
        magnitudes = from_digits(digits, base).tolist()
    else:
        magnitudes = [from_text(row.tobytes().translate(_AS_CHARACTERS).decode(), base) for row in digits]
    return [
        (-magnitude if minus else magnitude) if ok else None
        for magnitude, minus, ok in zip(magnitudes, negative.tolist(), readable.tolist(), strict=True)
    ]
