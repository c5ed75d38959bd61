"""The whole numbers in what a user's rows hold, and in what a user's function returns."""

import numbers
from decimal import Decimal, getcontext

import numpy as np

from arith_zoo.core.digits import MAX_DIGITS
from arith_zoo.core.domain import is_integer
from arith_zoo.core.errors import InputError

TOO_LARGE = 10**MAX_DIGITS


def parts_of(answer: object) -> list[object]:
    is_sequence = isinstance(answer, (tuple, list)) or getattr(answer, "ndim", 0) == 1
    return list(answer) if is_sequence else [answer]  # type: ignore[call-overload]


def whole_number(value: object) -> int | None:
    """`value` as a Python integer, or None if it is no number, as None and NaN are not. True and False are 1 and 0.

    Raises:
        InputError: it is a fraction, or so large that its type may have rounded it. The message is a noun phrase.
    """
    if is_integer(value) or isinstance(value, (bool, np.bool_)):
        return int(value)
    if getattr(value, "ndim", None) == 0 and not (isinstance(value, np.generic) or np.ma.is_masked(value)):
        # An array or a tensor with no axis holds one number.
        return whole_number(np.asarray(value)[()])
    if isinstance(value, np.timedelta64) or not isinstance(value, (numbers.Real, Decimal)) or value != value:
        return None
    if abs(value) >= _exact_below(value):  # type: ignore[operator]
        raise InputError(f"{value}, a {type(value).__name__} that is too large to be exact")
    if value % 1:
        raise InputError(f"{value}, which is not a whole number")
    return int(value)  # type: ignore[arg-type]


def _exact_below(value: numbers.Real | Decimal) -> float:
    """The size up to which the value's type holds every whole number."""
    if isinstance(value, numbers.Rational):
        return np.inf
    if isinstance(value, Decimal):
        return int(10 ** getcontext().prec)
    return int(2 ** (np.finfo(value.dtype if isinstance(value, np.floating) else float).nmant + 1))
