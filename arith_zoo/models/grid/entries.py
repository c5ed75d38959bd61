"""How a grid rule is made and measured."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from arith_zoo.core.selection import Selection
from arith_zoo.engine.entry import Models, StepEntry
from arith_zoo.engine.solving.solver import Solver
from arith_zoo.models.grid.recipe import GridRecipe
from arith_zoo.tasks.grid import TRAINING_DIGITS, GridTask

if TYPE_CHECKING:
    import keras

    from arith_zoo.engine.training.trainer import Trainer

_ONE_ROW = {"1,000 digits": Selection(1000, digits=(1000,)), "hard cases at 1,000 digits": Selection(hard=1000)}

_LONG_TESTS = {
    "grid_add": _ONE_ROW,
    "grid_subtract": _ONE_ROW,
    "grid_multiply": {
        "5 x 5 digits": Selection(10_000, "test", digits=(5,)),
        "20 x 20 digits": Selection(1000, digits=(20,)),
        "100 x 100 digits": Selection(100, digits=(100,)),
        "1 x 100 digits": Selection(1000, digits=(1, 100)),
        "100 x 1 digits": Selection(1000, digits=(100, 1)),
        "1,000 x 1,000 digits": Selection(1, digits=(1000,)),
        "hard cases at 100 digits": Selection(hard=100),
    },
    "grid_divide": {
        "20 by 10 digits": Selection(1000, digits=(20, 10)),
        "100 by 50 digits": Selection(10, digits=(100, 50)),
        "hard cases at 20 digits": Selection(hard=20),
    },
}

_CELLS_A_TEST = 20_000
"""The size of a long test of a user's task or network. It is small, since the network may not be local."""


@dataclass(frozen=True)
class GridEntry(StepEntry[GridRecipe, GridTask]):
    @property
    def parts(self) -> dict[str, str]:
        return {
            "the rule, and which inputs it reads": "learned",
            "laying out the board, the loop, reading the answer": "wiring",
        }

    @property
    def measures(self) -> dict[str, Selection]:
        count = self.recipe.test_pairs
        return {
            "test, 1 to 5 digits": Selection(count, "test", max_digits=TRAINING_DIGITS),
            "validation, 1 to 10 digits": Selection(math.ceil(count / 10), "validation", max_digits=10, seed=1),
            **(self._long_tests() if self.recipe.long_tests else {}),
        }

    def _long_tests(self) -> dict[str, Selection]:
        if not (self.own_task or self.builder):
            return _LONG_TESTS[self.task.name]
        tests = {}
        for digits in (20, 200):
            if digits <= self.task.longest and self.task.cells(digits) <= _CELLS_A_TEST:
                tests[f"{digits} digits"] = Selection(_CELLS_A_TEST // self.task.cells(digits), digits=(digits,))
        if tests and tests["20 digits"].count >= 20:
            tests["hard cases at 20 digits"] = Selection(hard=20)
        return tests

    def _usual_network(self) -> "keras.Model":
        from arith_zoo.models.grid.networks import build_rule

        return build_rule(self.task, self.recipe.hidden_layers, self.recipe.hidden_units, self.recipe.seed)

    def begin(self, bricks: Models) -> "Trainer":
        from arith_zoo.models.grid.trainer import grid_trainer

        return grid_trainer(self.recipe, self.task, self.network())

    def solver(self, model: "keras.Model") -> Solver:
        from arith_zoo.models.grid.solver import GridSolver

        return GridSolver(self.name, self.task, model)
