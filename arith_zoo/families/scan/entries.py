"""How a scan is made and measured."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from arith_zoo.core.domain import Domain
from arith_zoo.core.selection import Selection
from arith_zoo.families.entry import Entry, Models
from arith_zoo.families.scan.certificate import is_proved
from arith_zoo.families.scan.identities import IDENTITIES, Identity
from arith_zoo.families.scan.layouts import LAYOUTS, Layout
from arith_zoo.families.scan.problems import ProblemSource, domain_of
from arith_zoo.families.scan.recipe import TRAINING_DIGITS, ScanRecipe
from arith_zoo.solving.solver import Solver

if TYPE_CHECKING:
    import keras

_ONE_ROW = {
    "1,000 digits": Selection(1000, digits=(1000,)),
    "10,000 digits": Selection(100, digits=(10_000,)),
    "hard cases at 1,000 digits": Selection(hard=1000),
}

_LONG_TESTS = {
    "add": _ONE_ROW,
    "subtract": _ONE_ROW,
    "multiply": {
        "20 x 20 digits": Selection(1000, digits=(20,)),
        "100 x 100 digits": Selection(1000, digits=(100,)),
        "1,000 x 1,000 digits": Selection(100, digits=(1000,)),
        "10,000 x 10,000 digits": Selection(1, digits=(10_000,)),
        "hard cases at 100 digits": Selection(hard=100),
    },
    "short_divide": {
        "1,000 digits": Selection(1000, digits=(1000, 1)),
        "10,000 digits": Selection(100, digits=(10_000, 1)),
    },
    "divide": {
        "20 by 10 digits": Selection(1000, digits=(20, 10)),
        "100 by 50 digits": Selection(1000, digits=(100, 50)),
        "1,000 by 500 digits": Selection(20, digits=(1000, 500)),
        "hard cases at 100 digits": Selection(hard=100),
    },
}

_CHOICES = {"shift": "which cell of the row before it reads", "score": "the scores that choose the quotient's digit"}


@dataclass(frozen=True)
class ScanEntry(Entry[ScanRecipe]):
    @property
    def domain(self) -> Domain:
        return domain_of(self.recipe)

    @property
    def layout(self) -> Layout:
        return LAYOUTS[self.recipe.key](self.recipe.base)

    @property
    def identity(self) -> Identity:
        return IDENTITIES[self.recipe.key](self.recipe.base)

    @property
    def parts(self) -> dict[str, str]:
        choice = self.layout.choice
        return {
            "the cell, and what its messages mean": "learned",
            **({_CHOICES[choice]: "learned"} if choice else {}),
            "the order of the passes, and where digits go in and come out": "wiring",
        }

    @property
    def measures(self) -> dict[str, Selection]:
        return {
            "test, 1 to 5 digits": Selection(self.recipe.test_pairs, "test", max_digits=TRAINING_DIGITS),
            **(_LONG_TESTS[self.recipe.key] if self.recipe.long_tests else {}),
        }

    def begin(self, bricks: Models) -> Any:
        from arith_zoo.families.scan.trainer import ScanTrainer

        stop = partial(is_proved, layout=self.layout, identity=self.identity, margin=self.recipe.margin)
        return ScanTrainer(self.recipe, self.layout, ProblemSource(self.recipe), stop)

    def solver(self, model: "keras.Model") -> Solver:
        from arith_zoo.families.scan.solver import ScanSolver

        return ScanSolver(self.name, self.domain, model, self.layout, self.identity)
