"""How the rivals are made and measured."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, TypeVar

from arith_zoo.core.domain import Domain, Span
from arith_zoo.core.operations import Operation
from arith_zoo.core.selection import Selection
from arith_zoo.engine.entry import Builder, Entry, Models
from arith_zoo.engine.solving.solver import Solver
from arith_zoo.models.rivals.problems import domain_of
from arith_zoo.models.rivals.recipes import (
    AlignedRecipe,
    AnyLengthRecipe,
    DecoderRecipe,
    NeuralGpuRecipe,
    RivalRecipe,
    RowGruRecipe,
    SequenceRecipe,
    UnitRecipe,
)

if TYPE_CHECKING:
    import keras

    from arith_zoo.engine.training.trainer import Trainer
    from arith_zoo.models.rivals.method import Method

R = TypeVar("R", bound=RivalRecipe)
L = TypeVar("L", bound=AnyLengthRecipe)

_ROUNDED_DIVISION = Operation("rounded division", "", lambda a, b: (2 * a + b) // (2 * b))


@dataclass(frozen=True)
class _RivalEntry(Entry[R]):
    learned: ClassVar[str] = "the network"
    wiring: ClassVar[str] = "laying out the operands, reading the answer"

    @property
    def parts(self) -> dict[str, str]:
        return {self.learned: "learned", self.wiring: "wiring"}


class UnitEntry(_RivalEntry[UnitRecipe]):
    @property
    def domain(self) -> Domain:
        operation = self.recipe.operation
        spans = Span(0, 30), Span(int(operation.divides), 30)
        return Domain(_ROUNDED_DIVISION if operation.divides else operation, spans)

    @property
    def measures(self) -> dict[str, Selection]:
        return {"every pair, rounded": Selection(exhaustive=True)}

    def begin(self, bricks: Models) -> "Trainer":
        from arith_zoo.models.rivals.units import UnitTrainer

        return UnitTrainer(self.recipe)

    def solver(self, model: "keras.Model") -> Solver:
        from arith_zoo.models.rivals.units import UnitSolver

        return UnitSolver(self.name, self.domain, model)

    def register_layers(self) -> None:
        import arith_zoo.models.rivals.units  # noqa: F401


class SequenceEntry(_RivalEntry[SequenceRecipe]):
    @property
    def domain(self) -> Domain:
        highest = self.recipe.highest
        return Domain(self.recipe.operation, (Span(0, highest),) * 2, trained_to=highest)

    @property
    def measures(self) -> dict[str, Selection]:
        return {"test": Selection(2000, "test"), "validation": Selection(2000, "validation")}

    def begin(self, bricks: Models) -> "Trainer":
        from arith_zoo.models.rivals.sequence import SequenceTrainer

        return SequenceTrainer(self.recipe, self.domain)

    def solver(self, model: "keras.Model") -> Solver:
        from arith_zoo.models.rivals.sequence import SequenceSolver

        return SequenceSolver(self.name, self.domain, model)


class _AnyLengthEntry(_RivalEntry[L]):
    @property
    def domain(self) -> Domain:
        return domain_of(self.recipe)

    @property
    def measures(self) -> dict[str, Selection]:
        count, digits, longest = self.recipe.test_pairs, self.recipe.digits, self.recipe.longest_tested
        measures = {
            f"test, 1 to {digits} digits": Selection(count, "test", max_digits=digits),
            f"test, {digits} digits": Selection(count, "test", digits=(digits,)),
        }
        if self.recipe.long_tests:
            for length in sorted({digits + 1, 2 * digits, 3 * digits, longest}):
                if length <= longest:
                    measures[f"{length} digits"] = Selection(count, digits=(length,))
            measures[f"hard cases at {digits} digits"] = Selection(hard=digits)
        return measures

    @abstractmethod
    def _method(self, model: "keras.Model | None") -> "Method":
        """The method that runs `model` or, without one, a fresh network."""

    def begin(self, bricks: Models) -> "Trainer":
        from arith_zoo.models.rivals.trainer import MethodTrainer

        method = self._method(None)
        return MethodTrainer(self.recipe, method, self.solver(method.model))

    def solver(self, model: "keras.Model") -> Solver:
        from arith_zoo.models.rivals.solver import MethodSolver

        return MethodSolver(self.name, self.domain, self._method(model), self.recipe.longest)


class DecoderEntry(_AnyLengthEntry[DecoderRecipe]):
    learned = "the decoder"
    wiring = "the text's format and positions, decoding, reading the answer"

    def _method(self, model: "keras.Model | None") -> "Method":
        from arith_zoo.models.rivals.decoder import Decoder

        return Decoder(self.recipe, model)


class NeuralGpuEntry(_AnyLengthEntry[NeuralGpuRecipe]):
    wiring = "laying out the tape, the step loop, reading the answer"

    def _method(self, model: "keras.Model | None") -> "Method":
        from arith_zoo.models.rivals.neural_gpu import NeuralGpu

        return NeuralGpu(self.recipe, model)


class RowGruEntry(_AnyLengthEntry[RowGruRecipe]):
    learned = "the cell, and what its state means"
    wiring = "the order of the passes, which cell of the row before is read, and where digits go in and come out"

    def _method(self, model: "keras.Model | None") -> "Method":
        from arith_zoo.models.rivals.row_gru import RowGru

        return RowGru(self.recipe, model)


@dataclass(frozen=True)
class AlignedEntry(_AnyLengthEntry[AlignedRecipe]):
    wiring = "aligning the operands' digits, reading the answer"

    builder: Builder | None = None
    """A user's function from an `AlignedTask` to a network, in place of our GRU."""

    def _method(self, model: "keras.Model | None") -> "Method":
        from arith_zoo.models.rivals.aligned import Aligned, fresh_network

        return Aligned(self.recipe, fresh_network(self.recipe, self.builder) if model is None else model)
