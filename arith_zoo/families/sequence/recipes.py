"""The settings of the decoders and of the Neural GPU."""

import math
from dataclasses import dataclass
from typing import ClassVar

from arith_zoo.core.digits import require_base
from arith_zoo.core.errors import look_up, require
from arith_zoo.core.operations import ADD, MULTIPLY, Operation
from arith_zoo.training.recipe import Recipe


@dataclass(frozen=True, kw_only=True)
class RivalRecipe(Recipe):
    digits: int
    """The longest operand in training."""
    longest: int
    """The longest operand that the trained model takes."""
    epochs: int
    epoch_examples: int
    """An example is a few problems, of short and long operands."""
    batch_size: int
    learning_rate: float
    decay_share: float = 0.6
    base: int = 10
    seed: int = 0
    validation_pairs: int = 64
    test_pairs: int = 200
    """At each length on the card."""
    long_tests: bool = True
    """Whether the card has longer operands than training. Compare settings and seeds without them."""

    def __post_init__(self) -> None:
        require(0 < self.learning_rate < math.inf, "learning_rate", "positive and finite")
        require(self.seed >= 0, "seed", "0 or more")
        require_base(self.base)
        self._require_switch("long_tests")
        self._require_within(digits=(3, 40), longest=(self.digits, 1000), decay_share=(0, 1))
        self._require_within(epochs=(1, 100_000), epoch_examples=(1, 100_000), batch_size=(1, 256))
        self._require_within(validation_pairs=(1, 100_000), test_pairs=(1, 100_000))

    def _require_within(self, **ranges: tuple[float, float]) -> None:
        for setting, (least, most) in ranges.items():
            require(least <= getattr(self, setting) <= most, setting, f"between {least} and {most:,}")

    @property
    def operation(self) -> Operation:
        return look_up("operation", self.key, {"add": ADD, "multiply": MULTIPLY})


@dataclass(frozen=True, kw_only=True)
class DecoderRecipe(RivalRecipe):
    """A sum is answered at once, and a product after a scratchpad."""

    family: ClassVar[str] = "decoder"

    hidden_layers: int = 1
    hidden_units: int = 128
    heads: int = 2
    head_units: int = 64
    feed_forward_units: int = 256
    weight_decay: float = 0.0
    coupled: bool = True
    """Otherwise a token's position is its index in the text."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_switch("coupled")
        self._require_within(hidden_layers=(1, 8), hidden_units=(1, 1024), heads=(1, 16), head_units=(1, 256))
        self._require_within(feed_forward_units=(1, 4096), weight_decay=(0, 10))
        if self.operation == MULTIPLY:
            # A scratchpad grows as the square of the digits, and attention as the square of that.
            self._require_within(digits=(3, 12), longest=(self.digits, 30))


@dataclass(frozen=True, kw_only=True)
class NeuralGpuRecipe(RivalRecipe):
    family: ClassVar[str] = "neural_gpu"

    maps: int = 48
    dropout: float = 0.1
    aligned: bool = False
    """Whether a cell holds a digit of a and one of b. Otherwise b follows a on the tape."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_switch("aligned")
        self._require_within(maps=(3, 384), dropout=(0, 0.9))


RIVALS = (
    # Places that are far apart never meet in training, and only a wide network keeps them apart all the same.
    DecoderRecipe(
        "coupled.add",
        digits=20,
        longest=100,
        epochs=10,
        epoch_examples=6400,
        batch_size=8,
        learning_rate=0.0005,
        hidden_units=256,
        head_units=128,
        feed_forward_units=128,
    ),
    DecoderRecipe(
        "scratchpad.multiply",
        digits=8,
        longest=12,
        epochs=15,
        epoch_examples=1600,
        batch_size=2,
        learning_rate=0.0015,
        validation_pairs=32,
        hidden_layers=2,
        hidden_units=96,
        heads=4,
        head_units=24,
        feed_forward_units=192,
    ),
    NeuralGpuRecipe(
        "neural_gpu.add",
        digits=20,
        longest=200,
        epochs=10,
        epoch_examples=800,
        batch_size=4,
        learning_rate=0.01,
        aligned=True,
    ),
    # A step's cost grows as the square of the digits, so few of them leave the budget for a wider network.
    NeuralGpuRecipe(
        "neural_gpu.multiply",
        digits=5,
        longest=100,
        epochs=45,
        epoch_examples=6400,
        batch_size=32,
        learning_rate=0.005,
        maps=96,
    ),
)
