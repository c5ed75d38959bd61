"""The operations and their oracles: Python's own integers, used to score answers and never to give one."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Operation:
    name: str
    symbols: str
    """The signs that ask for it in an expression, if any do."""
    oracle: Callable[..., Any]
    parts: tuple[str, ...] = ("answer",)
    """The names of the numbers in an answer."""


def truncated_divmod(a: int, b: int) -> tuple[int, int]:
    """As in C and bc: the quotient is cut toward zero, and the remainder takes the dividend's sign."""
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    return quotient, a - quotient * b


ADD = Operation("add", "+", operator.add)
SUBTRACT = Operation("subtract", "-", operator.sub)
MULTIPLY = Operation("multiply", "*", operator.mul)
DIVIDE = Operation("divide", "/%", truncated_divmod, ("quotient", "remainder"))

ARITHMETIC = (ADD, SUBTRACT, MULTIPLY, DIVIDE)
BY_SYMBOL = {symbol: operation for operation in ARITHMETIC for symbol in operation.symbols}
