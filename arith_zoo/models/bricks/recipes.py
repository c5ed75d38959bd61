"""The settings of the bricks and the circuits. Only a learned brick has any."""

from dataclasses import dataclass
from typing import ClassVar

from arith_zoo.engine.training.recipe import Recipe
from arith_zoo.engine.training.settings import Epochs, LearningRate, Seed


@dataclass(frozen=True)
class BrickRecipe(Recipe):
    family: ClassVar[str] = "brick"


@dataclass(frozen=True)
class LearnedBrickRecipe(Recipe):
    family: ClassVar[str] = "learned_brick"

    epochs: Epochs
    """An epoch is 1,000 updates."""
    learning_rate: LearningRate = 0.03
    seed: Seed = 0


@dataclass(frozen=True)
class CircuitRecipe(Recipe):
    family: ClassVar[str] = "circuit"


@dataclass(frozen=True)
class LongRecipe(Recipe):
    family: ClassVar[str] = "long"
