"""The settings of the baselines."""

import math
from dataclasses import dataclass
from typing import ClassVar

from arith_zoo.core.errors import look_up, require
from arith_zoo.core.operations import ARITHMETIC, Operation
from arith_zoo.training.recipe import Recipe

_OPERATIONS = {operation.name: operation for operation in ARITHMETIC}


@dataclass(frozen=True, kw_only=True)
class BaselineRecipe(Recipe):
    """Its name is the kind of network and the operation: `lstm.add`."""

    epochs: int
    epoch_examples: int
    batch_size: int
    learning_rate: float
    decay_share: float = 0.6
    seed: int = 0

    def __post_init__(self) -> None:
        require(0 < self.learning_rate < math.inf, "learning_rate", "positive and finite")
        require(0 <= self.decay_share <= 1, "decay_share", "between 0 and 1")
        require(self.seed >= 0, "seed", "0 or more")
        for count, most in {"epochs": 100_000, "epoch_examples": 5_000_000, "batch_size": 65_536}.items():
            require(1 <= getattr(self, count) <= most, count, f"between 1 and {most:,}")

    @property
    def network(self) -> str:
        return self.name.partition(".")[0]

    @property
    def operation(self) -> Operation:
        return look_up("operation", self.key, _OPERATIONS)


@dataclass(frozen=True, kw_only=True)
class SequenceRecipe(BaselineRecipe):
    """An rnn, gru, lstm or transformer, from the operands' digits to the answer's."""

    family: ClassVar[str] = "sequence"

    epoch_examples: int = 51_200
    batch_size: int = 128
    learning_rate: float = 0.01
    hidden_units: int = 96
    highest: int = 999
    short_share: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require(4 <= self.hidden_units <= 4096, "hidden_units", "between 4 and 4,096")
        require(9 <= self.highest < 10**9, "highest", "between 9 and 999,999,999")
        require(0 <= self.short_share <= 1, "short_share", "between 0 and 1")


@dataclass(frozen=True, kw_only=True)
class UnitRecipe(BaselineRecipe):
    """A nalu, nau or nmu, from two real numbers to one."""

    family: ClassVar[str] = "unit"
    trained_on: ClassVar[tuple[int, int]] = (10, 20)

    epochs: int = 1
    epoch_examples: int = 256_000
    batch_size: int = 64
    learning_rate: float = 0.1
    gate_scale: float = 0.03
    """On the NALU's gate weights. At 1 the gate starts saturated, and mostly keeps to the path that it began on."""
