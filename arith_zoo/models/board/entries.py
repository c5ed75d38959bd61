"""How a board or end-to-end network is made and measured."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from arith_zoo.core.errors import require
from arith_zoo.core.selection import MAX_PROBLEMS, Selection
from arith_zoo.core.splits import SPLITS
from arith_zoo.engine.entry import Models, StepEntry
from arith_zoo.engine.solving.solver import Solver
from arith_zoo.models.board.recipe import BoardRecipe, TunedRecipe
from arith_zoo.tasks.board import BoardTask

if TYPE_CHECKING:
    import keras

    from arith_zoo.engine.training.trainer import Trainer


_WIRING = {"laying out the operands, the step loop, reading the answer": "wiring"}


@dataclass(frozen=True)
class BoardEntry(StepEntry[BoardRecipe, BoardTask]):
    @property
    def parts(self) -> dict[str, str]:
        return {"the network": "learned", **_WIRING}

    @property
    def measures(self) -> dict[str, Selection]:
        count = self.recipe.test_pairs
        measures = {"test": Selection(count, "test")}
        if self.task.highest > 999 and self.domain.spans[1].low < 999:
            measures["test, operands 0..999"] = Selection(count, "test", max_operand=999)
        return {**measures, "validation": Selection(math.ceil(count / 10), "validation")}

    @property
    def _widths(self) -> list[int]:
        return self.recipe.widths

    def _usual_network(self) -> "keras.Model":
        from arith_zoo.models.board.networks import build_network

        return build_network(self.task, self._widths, self.recipe.output, self.recipe.seed)

    def begin(self, bricks: Models) -> "Trainer":
        from arith_zoo.models.board.trainer import BoardTrainer

        return BoardTrainer(self.recipe, self.task, self.network())

    def solver(self, model: "keras.Model") -> Solver:
        from arith_zoo.models.board.solver import BoardSolver

        return BoardSolver(self.name, self.task, model)


@dataclass(frozen=True)
class TunedEntry(BoardEntry):
    recipe: TunedRecipe

    def __post_init__(self) -> None:
        stepwise = not self.task.end_to_end and self.recipe.output == "sigmoid"
        require(stepwise, "a tuned network", "stepwise, with a sigmoid output")
        require(self.builder is None, "a tuned network", "the recipe's own MLP; mul7.active trains any network")
        pairs = math.prod(span.high - span.low + 1 for span in self.domain.spans)
        require(pairs <= MAX_PROBLEMS or not self.recipe.every_pair, "every_pair", f"off past {MAX_PROBLEMS:,} pairs")

    @property
    def parts(self) -> dict[str, str]:
        if not self.recipe.slots:
            return super().parts
        return {
            "which cells each step reads, and what it writes": "learned",
            "telling the step by the filled cells, and which cells it fills": "constructed",
            **_WIRING,
        }

    @property
    def _widths(self) -> list[int]:
        from arith_zoo.models.board.attention import AttentionLearner

        return AttentionLearner.plain_widths(self.task, self.recipe) if self.recipe.slots else self.recipe.widths

    @property
    def measures(self) -> dict[str, Selection]:
        base = self.task.base
        round_operands = (*range(13), base**2 - 1, base**2, base**3 - 1, base**3, 3 * base**3, self.task.highest)
        measures = {**super().measures, "small and round operands": Selection(operands=round_operands)}
        if self.recipe.every_pair:
            measures |= {f"every {split} pair": Selection(split=split, exhaustive=True) for split in SPLITS}
        return measures

    def begin(self, bricks: Models) -> "Trainer":
        from arith_zoo.models.board.tuned_trainer import TunedTrainer

        return TunedTrainer(self.recipe, self.task, self.network())
