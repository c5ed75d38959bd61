"""The settings that make and measure one grid rule."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from arith_zoo.board.recipe import StepRecipe
from arith_zoo.core.certificate import Certificate
from arith_zoo.core.domain import Domain
from arith_zoo.core.errors import require
from arith_zoo.core.selection import Selection
from arith_zoo.core.solver import Solver
from arith_zoo.grid.tasks import GRID_TASKS, TRAINING_DIGITS, GridTask

if TYPE_CHECKING:
    import keras

    from arith_zoo.training.course import Course

_PRUNINGS = 5

_ONE_ROW = {"1,000 digits": Selection(1000, digits=(1000,)), "hard cases at 1,000 digits": Selection(hard=1000)}

_LONG_TESTS = {
    "add": _ONE_ROW,
    "subtract": _ONE_ROW,
    "multiply": {
        "5 x 5 digits": Selection(10_000, "test", digits=(5,)),
        "20 x 20 digits": Selection(1000, digits=(20,)),
        "100 x 100 digits": Selection(100, digits=(100,)),
        "1 x 100 digits": Selection(1000, digits=(1, 100)),
        "100 x 1 digits": Selection(1000, digits=(100, 1)),
        "1,000 x 1,000 digits": Selection(1, digits=(1000,)),
        "hard cases at 100 digits": Selection(hard=100),
    },
    "divide": {
        "20 by 10 digits": Selection(1000, digits=(20, 10)),
        "100 by 50 digits": Selection(10, digits=(100, 50)),
        "hard cases at 20 digits": Selection(hard=20),
    },
}


@dataclass(frozen=True, kw_only=True)
class GridRecipe(StepRecipe):
    family: ClassVar[str] = "grid"

    hidden_layers: int = 2
    hidden_units: int = 192
    batch_size: int = 512
    learning_rate: float = 0.003
    decay_share: float = 0.4
    short_share: float = 0.5
    curiosity: float = 0.5
    validation_pairs: int = 2048
    test_pairs: int = 2000
    weight_decay: float = 0.05
    penalty: float = 0.02
    """On each input's weights, until pruning."""
    pruning_share: float = 0.5
    """The part of the run that has the penalty. Its last five epochs each end with pruning."""
    keep_share: float = 0.06
    """Pruning keeps each input whose weights have at least this share of the largest norm."""
    long_tests: int = 1
    """0 leaves operands of more than 10 digits out of the card. Compare settings and seeds that way."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for share in ("weight_decay", "penalty", "pruning_share", "keep_share"):
            require(0 <= getattr(self, share) <= 1, share, "between 0 and 1")
        require(self.long_tests in (0, 1), "long_tests", "0 or 1")

    @property
    def task(self) -> GridTask:
        return GRID_TASKS[f"grid_{self.key}"]

    @property
    def pruning_epochs(self) -> range:
        last = max(1, round(self.pruning_share * self.epochs))
        return range(max(1, last - _PRUNINGS + 1), last + 1)

    @property
    def domain(self) -> Domain:
        return self.task.domain

    @property
    def parts(self) -> dict[str, str]:
        return {
            "the rule, and which inputs it reads": "learned",
            "laying out the board, the loop, reading the answer": "wiring",
        }

    @property
    def measures(self) -> dict[str, Selection]:
        return {
            "test, 1 to 5 digits": Selection(self.test_pairs, "test", max_digits=TRAINING_DIGITS),
            "validation, 1 to 10 digits": Selection(-(-self.test_pairs // 10), "validation", max_digits=10, seed=1),
            **(_LONG_TESTS[self.key] if self.long_tests else {}),
        }

    def begin(self, bricks: Mapping[str, "keras.Model"]) -> "Course":
        from arith_zoo.grid.course import GridCourse

        return GridCourse(self)

    def solver(self, model: "keras.Model") -> Solver:
        from arith_zoo.grid.solver import GridSolver

        return GridSolver(self.name, self.task, model)

    def certify(self, model: "keras.Model") -> Certificate:
        from arith_zoo.grid.certificate import certify_rule

        return certify_rule(self.task.layout, model)
