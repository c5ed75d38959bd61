"""Every brick: what it must compute, on which inputs, and where its weights come from."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.core.domain import Domain, Span
from arith_zoo.core.operations import ADD, MULTIPLY, SUBTRACT, Operation

CIRCUIT_DIGITS = 7


@dataclass(frozen=True)
class Neurons:
    """One dense layer with set weights. `kernel` has a row for each input."""

    kernel: Sequence[Sequence[float]] | Array
    activation: str | None = None
    bias: Sequence[float] | None = None


@dataclass(frozen=True)
class Brick:
    """A network from (rows, inputs) to (rows, 1), or to (rows, *classes) scores whose highest is the answer."""

    domain: Domain
    constructed: Sequence[Neurons] = ()
    hidden_units: int = 0
    """The width of the hidden layer, if the brick is learned."""
    classes: tuple[int, ...] = ()

    @property
    def kind(self) -> str:
        return "constructed" if self.constructed else "learned"

    @property
    def spans(self) -> list[Span]:
        """The values of each input neuron."""
        return [Span(span.low, span.high) for span in self.domain.spans for _ in range(span.size or 1)]

    @property
    def enumerable(self) -> bool:
        return math.prod(span.high - span.low + 1 for span in self.spans) <= 100_000

    def every_input(self) -> list[tuple[int, ...]]:
        return list(product(*(range(span.low, span.high + 1) for span in self.spans)))

    def reference(self, rows: Array) -> Array:
        """The right answer to each row of integer inputs."""
        oracle, vector = self.domain.operation.oracle, self.domain.spans[0].size
        return np.array([oracle(row) if vector else oracle(*row) for row in rows.tolist()])

    def read(self, output: Array) -> Array:
        return output.argmax(axis=-1) if self.classes else output[:, 0]


def _domain(name: str, reference: Callable[..., Any], *spans: Span) -> Domain:
    return Domain(Operation(name, "", reference), spans)


_DIGIT, _SIGN = Span(0, 9), Span(-1, 1)
# Sums of a few such numbers stay under 2^53, where float64 is exact.
_WHOLE = Span.of_digits(15)
_GATE = 2.0**50
_OVERDRAFT = 10**CIRCUIT_DIGITS


def _smallest_remainder(differences: Sequence[int]) -> int:
    """Algorithm 2, corrected: a negative difference is scaled past every possible remainder."""
    return min(range(10), key=lambda index: max(differences[index], -_OVERDRAFT * differences[index]))


BRICKS = {
    "add": Brick(Domain(ADD, (_WHOLE, _WHOLE)), [Neurons([[1], [1]])]),
    "subtract": Brick(Domain(SUBTRACT, (_WHOLE, _WHOLE)), [Neurons([[1], [-1]])]),
    "place_value": Brick(
        _domain("place value", lambda high, low: 10 * high + low, Span.of_digits(14), _WHOLE), [Neurons([[10], [1]])]
    ),
    "digit_multiply": Brick(Domain(MULTIPLY, (_DIGIT, _DIGIT)), hidden_units=30, classes=(82,)),
    # |x| = relu(x) + relu(-x).
    "absolute": Brick(_domain("absolute value", abs, _WHOLE), [Neurons([[1, -1]], "relu"), Neurons([[1], [1]])]),
    # No integer but 0 lies strictly between -1 and 1, so clipping to that range gives the sign.
    "input_sign": Brick(_domain("sign", lambda x: (x > 0) - (x < 0), _WHOLE), [Neurons([[1]], "hard_tanh")]),
    # |a + b| - 1. Its one miss, at (0, 0), only ever signs a result of zero.
    "output_sign": Brick(
        _domain("sign of a product", lambda a, b: a * b if a or b else -1, _SIGN, _SIGN),
        [Neurons([[1, -1], [1, -1]], "relu"), Neurons([[1], [1]], bias=[-1])],
    ),
    # Layer 1 gives relu(x), relu(-x), 1 - s and 1 + s. Layer 2 passes the first two on if s is 1, and again if s is -1.
    # Otherwise a gate above any |x| shuts them off. An open gate adds exactly 0, so x loses no digit in any precision.
    "sign_multiply": Brick(
        _domain("sign times number", lambda sign, x: sign * x, _SIGN, _WHOLE),
        [
            Neurons([[0, 0, -1, 1], [1, -1, 0, 0]], "relu", bias=[0, 0, 1, 1]),
            Neurons([[1, 0, 1, 0], [0, 1, 0, 1], [-_GATE, -_GATE, 0, 0], [0, 0, -_GATE, -_GATE]], "relu"),
            Neurons([[1], [-1], [-1], [1]]),
        ],
    ),
    "separator": Brick(
        _domain("tens and ones", lambda x: divmod(x, 10), Span(0, 99)), hidden_units=48, classes=(2, 10)
    ),
    # Its inputs are the signs of remainder - k * divisor, for k = 1..9.
    "quotient_selector": Brick(
        _domain("count of signs that are not negative", lambda signs: sum(s >= 0 for s in signs), Span(-1, 1, 9)),
        hidden_units=32,
        classes=(10,),
    ),
    # Each score is -max(y, -10^7 y) = -relu(y) - 10^7 relu(-y).
    "smallest_remainder": Brick(
        _domain("index of the smallest remainder", _smallest_remainder, Span.of_digits(CIRCUIT_DIGITS + 1, size=10)),
        [
            Neurons(np.hstack([np.eye(10), -np.eye(10)]), "relu"),
            Neurons(np.vstack([-np.eye(10), -_OVERDRAFT * np.eye(10)])),
        ],
        classes=(10,),
    ),
}
