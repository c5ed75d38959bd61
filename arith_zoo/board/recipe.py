"""The settings that make and measure one board or end-to-end network."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from arith_zoo.board.tasks import get_task
from arith_zoo.core.domain import Domain
from arith_zoo.core.errors import require
from arith_zoo.core.recipe import Recipe
from arith_zoo.core.selection import Selection
from arith_zoo.core.solver import Solver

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

        return BoardSolver(self.name, get_task(self.task), model)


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
