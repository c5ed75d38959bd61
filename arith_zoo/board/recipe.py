"""The settings that make and measure one board or end-to-end network."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from arith_zoo.board.tasks import get_task
from arith_zoo.core.domain import Domain
from arith_zoo.core.errors import require
from arith_zoo.core.recipe import Recipe
from arith_zoo.core.selection import MAX_PROBLEMS, Selection
from arith_zoo.core.solver import Solver
from arith_zoo.core.splits import SPLITS

if TYPE_CHECKING:
    import keras

    from arith_zoo.training.course import Course


@dataclass(frozen=True, kw_only=True)
class StepRecipe(Recipe):
    """Of any network that learns from worked steps."""

    hidden_layers: int
    epochs: int
    curiosity: float
    """The paper's lambda: 0 draws the steps uniformly."""
    hidden_units: int = 256
    epoch_examples: int = 102_400
    batch_size: int = 256
    learning_rate: float = 0.002
    decay_share: float = 0.6
    """The last part of the run, over which the rate falls linearly to 1%. 0 keeps it constant."""
    short_share: float = 0.2
    validation_pairs: int = 512
    test_pairs: int = 200_000
    seed: int = 0

    def __post_init__(self) -> None:
        require(0 < self.learning_rate < math.inf, "learning_rate", "positive and finite")
        require(self.seed >= 0, "seed", "0 or more")
        for share in ("curiosity", "decay_share", "short_share"):
            require(0 <= getattr(self, share) <= 1, share, "between 0 and 1")
        for count, most in _LIMITS.items():
            require(1 <= getattr(self, count) <= most, count, f"between 1 and {most:,}")


@dataclass(frozen=True, kw_only=True)
class BoardRecipe(StepRecipe):
    family: ClassVar[str] = "board"

    task: str
    output: str = "sigmoid"

    def __post_init__(self) -> None:
        super().__post_init__()
        get_task(self.task)
        require(self.output in ("sigmoid", "softmax"), "output", "sigmoid or softmax")

    @property
    def widths(self) -> list[int]:
        return [self.hidden_units] * self.hidden_layers

    @property
    def domain(self) -> Domain:
        return get_task(self.task).domain

    @property
    def parts(self) -> dict[str, str]:
        return {"the network": "learned", "laying out the operands, the step loop, reading the answer": "wiring"}

    @property
    def measures(self) -> dict[str, Selection]:
        return {
            "test": Selection(self.test_pairs, "test"),
            "test, operands 0..999": Selection(self.test_pairs, "test", max_operand=999),
            "validation": Selection(-(-self.test_pairs // 10), "validation"),
        }

    def begin(self, bricks: Mapping[str, "keras.Model"]) -> "Course":
        from arith_zoo.board.course import BoardCourse

        return BoardCourse(self)

    def solver(self, model: "keras.Model") -> Solver:
        from arith_zoo.board.solver import BoardSolver

        task = get_task(self.task)
        return BoardSolver(self.name, task, model, screened=self.output == "sigmoid" and not task.end_to_end)


@dataclass(frozen=True, kw_only=True)
class TunedRecipe(BoardRecipe):
    """Still an MLP that writes one step, but trained as well as we know how, and not as the paper does."""

    family: ClassVar[str] = "tuned_board"

    hidden_layers: int = 3
    curiosity: float = 0.5
    batch_size: int = 512
    learning_rate: float = 0.006
    decay_share: float = 0.9
    validation_pairs: int = 128
    last_units: int = 128
    """The layers narrow evenly, from `hidden_units` to this."""
    weight_decay: float = 0.1
    hard_share: float = 0.5
    """Of examples that are drawn one digit away from those that the network finds hardest."""
    every_pair: int = 0
    """1 also counts the failures on the whole domain, for the card."""

    def __post_init__(self) -> None:
        super().__post_init__()
        task = get_task(self.task)
        require(not task.end_to_end and self.output == "sigmoid", "a tuned network", "stepwise, with a sigmoid output")
        require(1 <= self.last_units <= _LIMITS["hidden_units"], "last_units", "between 1 and 4,096")
        require(0 <= self.weight_decay < math.inf, "weight_decay", "0 or more, and finite")
        require(0 <= self.hard_share <= 1, "hard_share", "between 0 and 1")
        pairs = math.prod(span.high - span.low + 1 for span in task.domain.spans)
        require(
            self.every_pair in (0, pairs <= MAX_PROBLEMS), "every_pair", f"0, or 1 for at most {MAX_PROBLEMS:,} pairs"
        )

    @property
    def widths(self) -> list[int]:
        return np.linspace(self.hidden_units, self.last_units, self.hidden_layers).round().astype(int).tolist()

    @property
    def measures(self) -> dict[str, Selection]:
        round_operands = (*range(13), 99, 100, 999, 1000, 3000, get_task(self.task).highest)
        return {
            **super().measures,
            "small and round operands": Selection(operands=round_operands),
            **{f"every {split} pair": Selection(split=split, exhaustive=True) for split in SPLITS if self.every_pair},
        }

    def begin(self, bricks: Mapping[str, "keras.Model"]) -> "Course":
        from arith_zoo.board.tuned_course import TunedCourse

        return TunedCourse(self)


# Each keeps a run within a few gigabytes of memory.
_LIMITS = {
    "hidden_layers": 16,
    "hidden_units": 4096,
    "epochs": 100_000,
    "epoch_examples": 5_000_000,
    "batch_size": 65_536,
    "validation_pairs": 100_000,
    "test_pairs": 5_000_000,
}
