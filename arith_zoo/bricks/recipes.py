"""The settings that make and measure the bricks and the circuits."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from arith_zoo.bricks.table import BRICKS, CIRCUIT_DIGITS, Brick
from arith_zoo.core.certificate import Certificate
from arith_zoo.core.digits import MAX_DIGITS
from arith_zoo.core.domain import Domain, Span
from arith_zoo.core.errors import require
from arith_zoo.core.operations import ADD, DIVIDE, MULTIPLY, SUBTRACT, Operation
from arith_zoo.core.recipe import Recipe
from arith_zoo.core.selection import Selection
from arith_zoo.core.solver import Solver

if TYPE_CHECKING:
    import keras

Models = Mapping[str, "keras.Model"]

_ENUMERABLE = 100_000


@dataclass(frozen=True)
class BrickRecipe(Recipe):
    family: ClassVar[str] = "brick"
    float64: ClassVar[bool] = True

    @property
    def brick(self) -> Brick:
        return BRICKS[self.key]

    @property
    def domain(self) -> Domain:
        return self.brick.domain

    @property
    def parts(self) -> dict[str, str]:
        return {"the network": self.brick.kind}

    @property
    def _enumerable(self) -> bool:
        return math.prod(span.high - span.low + 1 for span in self.brick.spans) <= _ENUMERABLE

    @property
    def measures(self) -> dict[str, Selection]:
        if self._enumerable:
            return {"every input": Selection(exhaustive=True)}
        return {"uniform": Selection(100_000), "small inputs": Selection(100_000, max_operand=99)}

    def begin(self, bricks: Models) -> Any:
        from arith_zoo.bricks.networks import construct

        return construct(self.key)

    def solver(self, model: "keras.Model") -> Solver:
        from arith_zoo.bricks.solvers import BrickSolver

        return BrickSolver(self.name, self.brick, model)

    def certify(self, model: "keras.Model") -> Certificate | None:
        from arith_zoo.bricks.certificate import check_brick

        return Certificate((check_brick(self.key, model, self.brick.every_input()),)) if self._enumerable else None


@dataclass(frozen=True)
class LearnedBrickRecipe(BrickRecipe):
    family: ClassVar[str] = "learned_brick"

    epochs: int
    """Of 1,000 updates each."""
    learning_rate: float = 0.03
    seed: int = 0

    def __post_init__(self) -> None:
        require(1 <= self.epochs <= 100_000, "epochs", "between 1 and 100,000")
        require(0 < self.learning_rate < math.inf, "learning_rate", "positive and finite")
        require(self.seed >= 0, "seed", "0 or more")

    def begin(self, bricks: Models) -> Any:
        from arith_zoo.bricks.course import BrickCourse

        return BrickCourse(self)


def _cross(a: Sequence[int], b: Sequence[int]) -> tuple[int, ...]:
    return tuple(a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3))


def _plane_normal(p: Sequence[int], q: Sequence[int], r: Sequence[int]) -> tuple[int, ...]:
    return _cross([q[i] - p[i] for i in range(3)], [r[i] - p[i] for i in range(3)])


@dataclass(frozen=True)
class Wiring:
    operation: Operation
    bricks: tuple[str, ...]
    operands: str = "ab"
    size: int | None = None
    """The number of components, if the operands are vectors."""


_SIGNED_PRODUCT = ("add", "digit_multiply", "separator", "absolute", "input_sign", "output_sign", "sign_multiply")
_SIGNED_SUM = ("add", "separator", "input_sign", "sign_multiply")

WIRINGS = {
    "circuit.add": Wiring(ADD, ("add", "place_value")),
    "circuit.subtract": Wiring(SUBTRACT, ("subtract", "place_value")),
    "circuit.multiply": Wiring(MULTIPLY, (*_SIGNED_PRODUCT, "place_value")),
    "circuit.divide": Wiring(DIVIDE, (*_SIGNED_PRODUCT, "place_value", "subtract", "smallest_remainder")),
    "circuit.cross": Wiring(
        Operation("cross product", "", _cross), (*_SIGNED_PRODUCT, "place_value", "subtract"), size=3
    ),
    "circuit.plane_normal": Wiring(
        Operation("plane normal", "", _plane_normal), (*_SIGNED_PRODUCT, "place_value", "subtract"), "pqr", size=3
    ),
    "long.add": Wiring(ADD, _SIGNED_SUM),
    "long.subtract": Wiring(SUBTRACT, (*_SIGNED_SUM, "subtract")),
    "long.multiply": Wiring(MULTIPLY, _SIGNED_PRODUCT),
    "long.divide": Wiring(DIVIDE, (*_SIGNED_PRODUCT, "subtract", "quotient_selector")),
}


@dataclass(frozen=True)
class CircuitRecipe(Recipe):
    family: ClassVar[str] = "circuit"
    float64: ClassVar[bool] = True
    digits: ClassVar[int] = CIRCUIT_DIGITS

    @property
    def wiring(self) -> Wiring:
        return WIRINGS[self.name]

    @property
    def domain(self) -> Domain:
        span = Span.of_digits(self.digits, size=self.wiring.size)
        return Domain(self.wiring.operation, (span,) * len(self.wiring.operands))

    @property
    def bricks(self) -> tuple[str, ...]:
        return tuple(f"brick.{key}" for key in self.wiring.bricks)

    @property
    def parts(self) -> dict[str, str]:
        return {**{f"brick.{key}": BRICKS[key].kind for key in self.wiring.bricks}, "all between the bricks": "wiring"}

    @property
    def measures(self) -> dict[str, Selection]:
        if self.wiring.size:
            return {"uniform": Selection(100_000), "mixed lengths": Selection(100_000, max_digits=CIRCUIT_DIGITS)}
        return {
            **{f"{n} digits": Selection(100_000, digits=(n,)) for n in range(CIRCUIT_DIGITS, 1, -1)},
            "every pair in -999..999": Selection(exhaustive=True, max_operand=999),
            "hard cases": Selection(hard=CIRCUIT_DIGITS),
        }

    def _frozen(self, bricks: Models) -> Models:
        for brick in bricks.values():
            brick.trainable = False
        return {key: bricks[f"brick.{key}"] for key in self.wiring.bricks}

    def begin(self, bricks: Models) -> "keras.Model":
        from arith_zoo.bricks.circuits import build_circuit

        return build_circuit(self.key, self.wiring.operands, self.wiring.size, self._frozen(bricks))

    def solver(self, model: "keras.Model") -> Solver:
        from arith_zoo.bricks.solvers import CircuitSolver

        return CircuitSolver(self.name, self.domain, model)


@dataclass(frozen=True)
class LongRecipe(CircuitRecipe):
    family: ClassVar[str] = "long"
    digits: ClassVar[int] = MAX_DIGITS

    @property
    def measures(self) -> dict[str, Selection]:
        return {
            "1 to 30 digits": Selection(20_000, max_digits=30),
            "1 to 1,000 digits": Selection(100, max_digits=1000),
            "hard cases at 100 digits": Selection(hard=100),
            "10,000 and 5,000 digits": Selection(2, digits=(MAX_DIGITS, MAX_DIGITS // 2)),
        }

    def begin(self, bricks: Models) -> "keras.Model":
        from arith_zoo.bricks.layer import build_long

        return build_long(self.key, self._frozen(bricks))

    def solver(self, model: "keras.Model") -> Solver:
        from arith_zoo.bricks.solvers import LongSolver

        return LongSolver(self.name, self.domain, model)

    def certify(self, model: "keras.Model") -> Certificate:
        from arith_zoo.bricks.certificate import certify_wiring

        return certify_wiring(self.key, {brick.name: brick for brick in model.get_layer("wiring").bricks})

    def register_layers(self) -> None:
        import arith_zoo.bricks.layer  # noqa: F401
