"""How the bricks and the circuits are made and measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from arith_zoo.core.digits import MAX_DIGITS
from arith_zoo.core.domain import Domain, Span
from arith_zoo.core.operations import ADD, DIVIDE, MULTIPLY, SUBTRACT, Operation
from arith_zoo.core.selection import Selection
from arith_zoo.engine.entry import Entry, Models
from arith_zoo.engine.solving.solver import Solver
from arith_zoo.engine.training.recipe import Recipe
from arith_zoo.models.bricks.recipes import LearnedBrickRecipe
from arith_zoo.models.bricks.table import BRICKS, CIRCUIT_DIGITS, Brick

if TYPE_CHECKING:
    import keras

    from arith_zoo.engine.training.trainer import Trainer


@dataclass(frozen=True)
class BrickEntry(Entry[Recipe]):
    float64: ClassVar[bool] = True

    @property
    def brick(self) -> Brick:
        return BRICKS[self.recipe.key]

    @property
    def domain(self) -> Domain:
        return self.brick.domain

    @property
    def parts(self) -> dict[str, str]:
        return {"the network": self.brick.kind}

    @property
    def measures(self) -> dict[str, Selection]:
        if self.brick.enumerable:
            return {"every input": Selection(exhaustive=True)}
        return {"uniform": Selection(100_000), "small inputs": Selection(100_000, max_operand=99)}

    def begin(self, bricks: Models) -> "keras.Model":
        from arith_zoo.models.bricks.networks import construct, guarded

        return guarded(construct(self.recipe.key))

    def rebuilt(self, model: "keras.Model") -> "keras.Model":
        from arith_zoo.models.bricks.networks import guarded

        return guarded(model)

    def solver(self, model: "keras.Model") -> Solver:
        from arith_zoo.models.bricks.solvers import BrickSolver

        return BrickSolver(self.name, self.recipe.key, model)


@dataclass(frozen=True)
class LearnedBrickEntry(BrickEntry):
    recipe: LearnedBrickRecipe

    def begin(self, bricks: Models) -> "Trainer":
        from arith_zoo.models.bricks.trainer import BrickTrainer

        return BrickTrainer(self.recipe, self.brick)


def _cross(a: Sequence[int], b: Sequence[int]) -> tuple[int, ...]:
    return tuple(a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3))


def _plane_normal(p: Sequence[int], q: Sequence[int], r: Sequence[int]) -> tuple[int, ...]:
    return _cross([q[i] - p[i] for i in range(3)], [r[i] - p[i] for i in range(3)])


@dataclass(frozen=True)
class CircuitDesign:
    """What a circuit computes, and the bricks that it is built from."""

    operation: Operation
    bricks: tuple[str, ...]
    operands: str = "ab"
    size: int | None = None
    """The number of components, if the operands are vectors."""


_SIGNED_PRODUCT = ("add", "digit_multiply", "separator", "absolute", "input_sign", "output_sign", "sign_multiply")
_SIGNED_SUM = ("add", "separator", "input_sign", "sign_multiply")

WIRINGS = {
    "circuit.add": CircuitDesign(ADD, ("add", "place_value")),
    "circuit.subtract": CircuitDesign(SUBTRACT, ("subtract", "place_value")),
    "circuit.multiply": CircuitDesign(MULTIPLY, (*_SIGNED_PRODUCT, "place_value")),
    "circuit.divide": CircuitDesign(DIVIDE, (*_SIGNED_PRODUCT, "place_value", "subtract", "smallest_remainder")),
    "circuit.cross": CircuitDesign(
        Operation("cross product", "", _cross), (*_SIGNED_PRODUCT, "place_value", "subtract"), size=3
    ),
    "circuit.plane_normal": CircuitDesign(
        Operation("plane normal", "", _plane_normal), (*_SIGNED_PRODUCT, "place_value", "subtract"), "pqr", size=3
    ),
    "long.add": CircuitDesign(ADD, _SIGNED_SUM),
    "long.subtract": CircuitDesign(SUBTRACT, (*_SIGNED_SUM, "subtract")),
    "long.multiply": CircuitDesign(MULTIPLY, _SIGNED_PRODUCT),
    "long.divide": CircuitDesign(DIVIDE, (*_SIGNED_PRODUCT, "subtract", "quotient_selector")),
}


@dataclass(frozen=True)
class CircuitEntry(Entry[Recipe]):
    float64: ClassVar[bool] = True
    digits: ClassVar[int] = CIRCUIT_DIGITS

    @property
    def wiring(self) -> CircuitDesign:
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
        from arith_zoo.models.bricks.networks import unguarded

        frozen = {key: unguarded(bricks[f"brick.{key}"]) for key in self.wiring.bricks}
        for brick in frozen.values():
            brick.trainable = False
        return frozen

    def begin(self, bricks: Models) -> "keras.Model":
        from arith_zoo.models.bricks.circuits import build_circuit

        return build_circuit(self.recipe.key, self.wiring.operands, self.wiring.size, self._frozen(bricks))

    def solver(self, model: "keras.Model") -> Solver:
        from arith_zoo.models.bricks.solvers import CircuitSolver

        return CircuitSolver(self.name, self.domain, model)


@dataclass(frozen=True)
class LongEntry(CircuitEntry):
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
        from arith_zoo.models.bricks.layer import build_long

        return build_long(self.recipe.key, self._frozen(bricks))

    def solver(self, model: "keras.Model") -> Solver:
        from arith_zoo.models.bricks.solvers import LongSolver

        return LongSolver(self.name, self.domain, model)

    def register_layers(self) -> None:
        import arith_zoo.models.bricks.layer  # noqa: F401
