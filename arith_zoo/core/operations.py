"""The operations and their oracles: Python's own integers, used to score answers and never to give one."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Operation:
    name: str
    symbol: str
    oracle: Callable[[Any, Any], Any]


ADD = Operation("add", "+", operator.add)
MULTIPLY = Operation("multiply", "*", operator.mul)
