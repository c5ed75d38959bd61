"""How the rivals are made and measured."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from arith_zoo.core.domain import Domain
from arith_zoo.core.selection import Selection
from arith_zoo.families.entry import Entry, Models
from arith_zoo.families.sequence.problems import domain_of
from arith_zoo.families.sequence.recipes import DecoderRecipe, NeuralGpuRecipe, RivalRecipe
from arith_zoo.solving.solver import Solver

if TYPE_CHECKING:
    import keras

    from arith_zoo.families.sequence.method import Method

R = TypeVar("R", bound=RivalRecipe)


@dataclass(frozen=True)
class _RivalEntry(Entry[R]):
    @property
    def domain(self) -> Domain:
        return domain_of(self.recipe)

    @property
    def measures(self) -> dict[str, Selection]:
        recipe, digits = self.recipe, self.recipe.digits
        measures = {
            f"test, 1 to {digits} digits": Selection(recipe.test_pairs, "test", max_digits=digits),
            f"test, {digits} digits": Selection(recipe.test_pairs, "test", digits=(digits,)),
        }
        if recipe.long_tests:
            for length in sorted({digits + 1, 2 * digits, 3 * digits, recipe.longest}):
                if length <= recipe.longest:
                    measures[f"{length} digits"] = Selection(recipe.test_pairs, digits=(length,))
            measures[f"hard cases at {digits} digits"] = Selection(hard=digits)
        return measures

    @abstractmethod
    def _method(self, model: "keras.Model | None") -> "Method": ...

    def begin(self, bricks: Models) -> Any:
        from arith_zoo.families.sequence.trainer import RivalTrainer

        method = self._method(None)
        return RivalTrainer(self.recipe, method, self.solver(method.model))

    def solver(self, model: "keras.Model") -> Solver:
        from arith_zoo.families.sequence.solver import RivalSolver

        return RivalSolver(self.name, self.domain, self._method(model), self.recipe.longest)


@dataclass(frozen=True)
class DecoderEntry(_RivalEntry[DecoderRecipe]):
    @property
    def parts(self) -> dict[str, str]:
        return {"the decoder": "learned", "the text's format and positions, decoding, reading the answer": "wiring"}

    def _method(self, model: "keras.Model | None") -> "Method":
        from arith_zoo.families.sequence.decoder import Decoder

        return Decoder(self.recipe, model)


@dataclass(frozen=True)
class NeuralGpuEntry(_RivalEntry[NeuralGpuRecipe]):
    @property
    def parts(self) -> dict[str, str]:
        return {"the network": "learned", "laying out the tape, the step loop, reading the answer": "wiring"}

    def _method(self, model: "keras.Model | None") -> "Method":
        from arith_zoo.families.sequence.neural_gpu import NeuralGpu

        return NeuralGpu(self.recipe, model)
