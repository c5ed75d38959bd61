"""The settings of the bricks and the circuits. Only a learned brick has any."""

import math
from dataclasses import dataclass
from typing import ClassVar

from arith_zoo.core.errors import require
from arith_zoo.training.recipe import Recipe


@dataclass(frozen=True)
class BrickRecipe(Recipe):
    family: ClassVar[str] = "brick"


@dataclass(frozen=True)
class LearnedBrickRecipe(Recipe):
    family: ClassVar[str] = "learned_brick"

    epochs: int
    """Of 1,000 updates each."""
    learning_rate: float = 0.03
    seed: int = 0

    def __post_init__(self) -> None:
        require(1 <= self.epochs <= 100_000, "epochs", "between 1 and 100,000")
        require(0 < self.learning_rate < math.inf, "learning_rate", "positive and finite")
        require(self.seed >= 0, "seed", "0 or more")


@dataclass(frozen=True)
class CircuitRecipe(Recipe):
    family: ClassVar[str] = "circuit"


@dataclass(frozen=True)
class LongRecipe(Recipe):
    family: ClassVar[str] = "long"
