"""The settings of a board or end-to-end network."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from arith_zoo.core.errors import require
from arith_zoo.training.recipe import LIMITS, StepRecipe


@dataclass(frozen=True, kw_only=True)
class BoardRecipe(StepRecipe):
    family: ClassVar[str] = "board"

    output: str = "sigmoid"

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.output in ("sigmoid", "softmax"), "output", "sigmoid or softmax")

    @property
    def widths(self) -> list[int]:
        return [self.hidden_units] * self.hidden_layers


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
    every_pair: bool = False
    """Whether the card also counts the failures on the whole domain."""
    slots: int = 0
    """How many cells a step may attend to. With 0 there is no attention, and every unit reads the whole board."""
    focus: float = 0.05
    """The cost of the attention's entropy at the end of the run. It starts at 0."""
    replay_share: float = 0.0
    """Of the hard examples, those that are repeated as they are."""
    decay_power: int = 1
    """2 squares the rate's fall, which leaves more of the run for fine changes."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(1 <= self.last_units <= LIMITS["hidden_units"], "last_units", "between 1 and 4,096")
        require(0 <= self.weight_decay < math.inf, "weight_decay", "0 or more, and finite")
        require(0 <= self.hard_share <= 1, "hard_share", "between 0 and 1")
        require(0 <= self.replay_share <= 1, "replay_share", "between 0 and 1")
        require(0 <= self.slots <= 64, "slots", "between 0 and 64")
        require(0 <= self.focus < math.inf, "focus", "0 or more, and finite")
        require(1 <= self.decay_power <= 4, "decay_power", "between 1 and 4")
        self._require_switch("every_pair")

    @property
    def widths(self) -> list[int]:
        return np.linspace(self.hidden_units, self.last_units, self.hidden_layers).round().astype(int).tolist()
