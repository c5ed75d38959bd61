"""How the baselines are made and measured."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from arith_zoo.core.domain import Domain, Span
from arith_zoo.core.operations import Operation
from arith_zoo.core.selection import Selection
from arith_zoo.families.baselines.recipes import SequenceRecipe, UnitRecipe
from arith_zoo.families.entry import Entry, Models
from arith_zoo.solving.solver import Solver

if TYPE_CHECKING:
    import keras

_PARTS = {"the network": "learned", "laying out the operands, reading the answer": "wiring"}
_ROUNDED_DIVISION = Operation("rounded division", "", lambda a, b: (2 * a + b) // (2 * b))


@dataclass(frozen=True)
class SequenceEntry(Entry[SequenceRecipe]):
    @property
    def domain(self) -> Domain:
        highest = self.recipe.highest
        return Domain(self.recipe.operation, (Span(0, highest),) * 2, trained_to=highest)

    @property
    def parts(self) -> dict[str, str]:
        return _PARTS

    @property
    def measures(self) -> dict[str, Selection]:
        return {"test": Selection(2000, "test"), "validation": Selection(2000, "validation")}

    def begin(self, bricks: Models) -> Any:
        from arith_zoo.families.baselines.sequences import SequenceTrainer

        return SequenceTrainer(self.recipe, self.domain)

    def solver(self, model: "keras.Model") -> Solver:
        from arith_zoo.families.baselines.sequences import SequenceSolver

        return SequenceSolver(self.name, self.domain, model)


@dataclass(frozen=True)
class UnitEntry(Entry[UnitRecipe]):
    @property
    def domain(self) -> Domain:
        operation = self.recipe.operation
        spans = Span(0, 30), Span(int(operation.divides), 30)
        return Domain(_ROUNDED_DIVISION if operation.divides else operation, spans)

    @property
    def parts(self) -> dict[str, str]:
        return _PARTS

    @property
    def measures(self) -> dict[str, Selection]:
        return {"every pair, rounded": Selection(exhaustive=True)}

    def begin(self, bricks: Models) -> Any:
        from arith_zoo.families.baselines.units import UnitTrainer

        return UnitTrainer(self.recipe)

    def solver(self, model: "keras.Model") -> Solver:
        from arith_zoo.families.baselines.units import UnitSolver

        return UnitSolver(self.name, self.domain, model)

    def register_layers(self) -> None:
        import arith_zoo.families.baselines.units  # noqa: F401
