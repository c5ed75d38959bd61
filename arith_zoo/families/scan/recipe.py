"""The settings of a scan."""

import math
from dataclasses import dataclass
from typing import ClassVar

from arith_zoo.core.digits import require_base
from arith_zoo.core.errors import require
from arith_zoo.training.recipe import Recipe

TRAINING_DIGITS = 5

_RANGES = {
    "hidden_units": (1, 4096),
    "spare_messages": (0, 28),
    "epochs": (1, 100_000),
    "attempt_epochs": (1, 100_000),
    "rounds": (1, 10_000),
    "round_problems": (16, 16_384),
    "batch_size": (1, 65_536),
    "distinct_problems": (0, 5_000_000),
    "validation_pairs": (1, 100_000),
    "test_pairs": (1, 5_000_000),
    "hard_share": (0, 1),
    "margin": (0, 100),
}


@dataclass(frozen=True, kw_only=True)
class ScanRecipe(Recipe):
    family: ClassVar[str] = "scan"

    base: int = 10
    seed: int = 0
    hidden_units: int = 320
    spare_messages: int = 10
    """The alphabet has this many more messages than the base has digits."""
    plain_table: bool = False
    """A free score for every input and output, in place of the network."""
    epochs: int = 120
    """At most, over all attempts."""
    attempt_epochs: int = 60
    """A run that has not finished after this many starts again from new random weights."""
    rounds: int = 25
    """In an epoch. A round draws problems, guesses the messages that fit their answers, and trains on those."""
    round_problems: int = 2048
    batch_size: int = 512
    learning_rate: float = 0.01
    hard_share: float = 0.25
    """Of a round's problems, the share picked because the cell gets them wrong, or nearly."""
    short_problems: bool = True
    """Without them, a problem takes as many rows as five digits can."""
    merging: bool = True
    """Whether a message gives way to a commoner one that leads to the same digits."""
    splitting: bool = True
    """Whether a message that often leads to wrong digits hands those cells to an idle one."""
    distinct_problems: int = 0
    """Train on a fixed set of this many. 0 draws fresh ones."""
    until_certified: bool = True
    """Otherwise training stops once every validation problem is right."""
    margin: float = 0.5
    """The least lead at which a certificate stops training, so that no back end's rounding can undo it."""
    validation_pairs: int = 2048
    test_pairs: int = 10_000
    long_tests: bool = True
    """Whether the card has operands of more than five digits. Compare settings and seeds without them."""

    def __post_init__(self) -> None:
        require(0 < self.learning_rate < math.inf, "learning_rate", "positive and finite")
        require(self.seed >= 0, "seed", "0 or more")
        require_base(self.base)
        for setting, (least, most) in _RANGES.items():
            require(least <= getattr(self, setting) <= most, setting, f"between {least} and {most:,}")
        for switch in ("plain_table", "short_problems", "merging", "splitting", "until_certified", "long_tests"):
            self._require_switch(switch)

    @property
    def messages(self) -> int:
        return self.base + self.spare_messages
