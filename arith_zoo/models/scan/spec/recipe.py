"""The settings of a scan."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from arith_zoo.core.errors import require
from arith_zoo.engine.training.recipe import Recipe
from arith_zoo.engine.training.settings import (
    Base,
    BatchSize,
    Epochs,
    ExampleCount,
    LearningRate,
    Seed,
    Share,
    Units,
    ValidationPairs,
    between,
)
from arith_zoo.models.scan.spec.table import LETTERS

# Factors near 1 make a product that starts out close to a sum, from which it learns far sooner than from noise.
FACTOR_MEAN, FACTOR_SPREAD, PRODUCT_SCALE = 1.0, 0.3, 0.3
BETA_1, BETA_2, EPSILON = 0.9, 0.99, 1e-8
"""Adam's settings."""


@dataclass(frozen=True, kw_only=True)
class ScanRecipe(Recipe):
    family: ClassVar[str] = "scan"

    base: Base = 10
    seed: Seed = 0
    digits: Annotated[int, between(2, 32)] = 5
    """The length of the longest operand in training."""
    hidden_units: Units = 320
    spare_messages: Annotated[int, between(0, 42)] = 10
    """The alphabet has this many more messages than the base has digits."""
    plain_table: bool = False
    """A free score for every input and output, in place of the network."""
    epochs: Epochs = 120
    """At most, over all attempts."""
    attempt_epochs: Epochs = 60
    """A run that has not finished after this many starts again from new random weights."""
    rounds: Annotated[int, between(1, 10_000)] = 25
    """In an epoch. A round draws problems, guesses the messages that fit their answers, and trains on those."""
    round_problems: Annotated[int, between(16, 16_384)] = 2048
    batch_size: BatchSize = 512
    learning_rate: LearningRate = 0.01
    hard_share: Share = 0.25
    """The share of a round's problems that are picked because the cell gets them wrong, or nearly."""
    short_problems: bool = True
    """Without them, a problem takes as many rows as its longest operand can."""
    uniform_operands: bool = False
    """Whether every operand has all of its digits, drawn uniformly. Otherwise half lean to high or to low digits."""
    merging: bool = True
    """Whether a message gives way to a commoner one that leads to the same digits."""
    splitting: bool = True
    """Whether a message that often leads to wrong digits hands those cells to an idle one."""
    split_share: Share = 0.25
    """A message is split only if it leads to wrong digits in this share of its cells."""
    lookahead: Annotated[int, between(1, 16)] = 1
    """Merging and splitting judge a message by whether this many of the next digits come out right."""
    distinct_problems: Annotated[int, between(0, 5_000_000)] = 0
    """Train on a fixed set of this many. 0 draws fresh ones."""
    until_certified: bool = True
    """Otherwise training stops once every validation problem is right."""
    margin: Annotated[float, between(0, 100)] = 0.5
    """The least lead at which a certificate stops training, so that no back end's rounding can undo it."""
    validation_pairs: ValidationPairs = 2048
    test_pairs: ExampleCount = 10_000
    long_tests: bool = True
    """Whether the card has operands of more than `digits` digits. Compare settings and seeds without them."""

    @property
    def messages(self) -> int:
        return self.base + self.spare_messages

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.messages <= len(LETTERS), "spare_messages", f"at most {len(LETTERS)} less the base")
