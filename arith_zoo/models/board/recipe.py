"""The settings of a board or end-to-end network."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from arith_zoo.engine.training.recipe import StepRecipe
from arith_zoo.engine.training.settings import (
    BatchSize,
    Layers,
    LearningRate,
    Share,
    Strength,
    Units,
    ValidationPairs,
    between,
    one_of,
)


@dataclass(frozen=True, kw_only=True)
class BoardRecipe(StepRecipe):
    family: ClassVar[str] = "board"

    output: Annotated[str, one_of("sigmoid", "softmax")] = "sigmoid"

    @property
    def widths(self) -> list[int]:
        return [self.hidden_units] * self.hidden_layers


@dataclass(frozen=True, kw_only=True)
class TunedRecipe(BoardRecipe):
    """Still an MLP that writes one step, but trained as well as we know how, and not as the paper does."""

    family: ClassVar[str] = "tuned_board"

    hidden_layers: Layers = 3
    curiosity: Share = 0.5
    batch_size: BatchSize = 512
    learning_rate: LearningRate = 0.006
    decay_share: Share = 0.9
    validation_pairs: ValidationPairs = 128
    last_units: Units = 128
    """The width of the last hidden layer. The layers narrow evenly, from `hidden_units` to this."""
    weight_decay: Strength = 0.1
    hard_share: Share = 0.5
    """The share of examples that are drawn one digit away from the examples that the network finds hardest."""
    every_pair: bool = False
    """Whether the card also counts the failures on the whole domain."""
    slots: Annotated[int, between(0, 64)] = 0
    """How many cells a step may attend to. With 0 there is no attention, and every unit reads the whole board."""
    focus: Strength = 0.05
    """The weight of the attention's entropy in the loss. It grows from 0 to this over the run."""
    replay_share: Share = 0.0
    """The share of the hard examples that are repeated unchanged."""
    decay_power: Annotated[int, between(1, 4)] = 1
    """2 squares the rate's fall, which leaves more of the run for fine changes."""

    @property
    def widths(self) -> list[int]:
        return np.linspace(self.hidden_units, self.last_units, self.hidden_layers).round().astype(int).tolist()
