"""The settings of every rival."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from arith_zoo.core.digits import MAX_DIGITS
from arith_zoo.core.errors import look_up, require
from arith_zoo.core.operations import ARITHMETIC, MULTIPLY, Operation
from arith_zoo.engine.training.recipe import Recipe
from arith_zoo.engine.training.settings import (
    Base,
    BatchSize,
    Epochs,
    ExampleCount,
    LearningRate,
    Seed,
    Share,
    ValidationPairs,
    between,
)

_OPERATIONS = {operation.name: operation for operation in ARITHMETIC}


@dataclass(frozen=True, kw_only=True)
class RivalRecipe(Recipe):
    """A rival trains on fresh problems for a fixed budget. Its name ends in its operation, as `lstm.add` does."""

    epochs: Epochs
    epoch_examples: ExampleCount
    batch_size: BatchSize
    learning_rate: LearningRate
    decay_share: Share = 0.6
    seed: Seed = 0

    @property
    def network(self) -> str:
        return self.name.rpartition(".")[0]

    @property
    def operation(self) -> Operation:
        return look_up("operation", self.name.rpartition(".")[2], _OPERATIONS)


@dataclass(frozen=True, kw_only=True)
class UnitRecipe(RivalRecipe):
    """A nalu, nau or nmu, from two real numbers to one."""

    family: ClassVar[str] = "unit"
    trained_on: ClassVar[tuple[int, int]] = (10, 20)

    epochs: Epochs = 1
    epoch_examples: ExampleCount = 256_000
    batch_size: BatchSize = 64
    learning_rate: LearningRate = 0.1
    gate_scale: float = 0.03
    """A factor on the NALU's gate weights. At 1 the gate starts saturated, and mostly keeps to its first path."""


@dataclass(frozen=True, kw_only=True)
class SequenceRecipe(RivalRecipe):
    """An rnn, gru, lstm or transformer, from the operands' digits to the answer's, at one fixed width."""

    family: ClassVar[str] = "sequence"

    epoch_examples: ExampleCount = 51_200
    batch_size: BatchSize = 128
    learning_rate: LearningRate = 0.01
    hidden_units: Annotated[int, between(4, 4096)] = 96
    highest: Annotated[int, between(9, 999_999_999)] = 999
    short_share: Share = 0.0


@dataclass(frozen=True, kw_only=True)
class AnyLengthRecipe(RivalRecipe):
    """A rival that takes longer operands than it trained on."""

    digits: Annotated[int, between(3, 40)]
    """The longest operand in training."""
    longest: Annotated[int, between(3, 1000)]
    """The longest operand that the trained model takes."""
    epoch_examples: Annotated[int, between(1, 100_000)]
    """An example is a few problems, of short and long operands."""
    batch_size: Annotated[int, between(1, 256)]
    base: Base = 10
    validation_pairs: ValidationPairs = 64
    test_pairs: Annotated[int, between(1, 100_000)] = 200
    """The number of problems at each length on the card."""
    long_tests: bool = True
    """Whether the card has longer operands than training. Compare settings and seeds without them."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.longest >= self.digits, "longest", f"at least digits, which is {self.digits}")

    @property
    def longest_tested(self) -> int:
        """The longest operand on the card."""
        return self.longest


@dataclass(frozen=True, kw_only=True)
class DecoderRecipe(AnyLengthRecipe):
    """A transformer that answers a sum at once, and a product after a scratchpad."""

    family: ClassVar[str] = "decoder"

    hidden_layers: Annotated[int, between(1, 8)] = 1
    hidden_units: Annotated[int, between(1, 1024)] = 128
    heads: Annotated[int, between(1, 16)] = 2
    head_units: Annotated[int, between(1, 256)] = 64
    feed_forward_units: Annotated[int, between(1, 4096)] = 256
    weight_decay: Annotated[float, between(0, 10)] = 0.0
    coupled: bool = True
    """Whether digits of one place share a position. Otherwise a token's position is its index in the text."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.operation == MULTIPLY:
            # A scratchpad grows as the square of the digits, and attention as the square of that.
            require(self.digits <= 12, "digits", "between 3 and 12")
            require(self.longest <= 30, "longest", f"between {self.digits} and 30")


@dataclass(frozen=True, kw_only=True)
class NeuralGpuRecipe(AnyLengthRecipe):
    family: ClassVar[str] = "neural_gpu"

    maps: Annotated[int, between(3, 384)] = 48
    dropout: Annotated[float, between(0, 0.9)] = 0.1
    aligned: bool = False
    """Whether a cell holds a digit of a and one of b. Otherwise b follows a on the tape."""


@dataclass(frozen=True, kw_only=True)
class AlignedRecipe(AnyLengthRecipe):
    """A user's network, or else a small GRU, from the operands' aligned digits to the answer's."""

    family: ClassVar[str] = "aligned"

    digits: Annotated[int, between(3, 40)] = 5
    longest: Annotated[int, between(3, MAX_DIGITS)] = 1000
    epochs: Epochs = 10
    epoch_examples: Annotated[int, between(1, 100_000)] = 9600
    batch_size: Annotated[int, between(1, 256)] = 32
    learning_rate: LearningRate = 0.01
    hidden_units: Annotated[int, between(1, 1024)] = 64
    """The size of our GRU. A user's network ignores it."""

    @property
    def longest_tested(self) -> int:
        """A user's network may cost the square of the length, or more, so the card stops early."""
        return min(self.longest, max(100, 3 * self.digits))


@dataclass(frozen=True, kw_only=True)
class RowGruRecipe(AnyLengthRecipe):
    """A GRU cell on the wiring of `scan.multiply`."""

    family: ClassVar[str] = "row_gru"

    digits: Annotated[int, between(3, 40)] = 5
    longest: Annotated[int, between(3, 1000)] = 100
    epochs: Epochs = 56
    epoch_examples: Annotated[int, between(1, 100_000)] = 12_800
    batch_size: Annotated[int, between(1, 256)] = 16
    learning_rate: LearningRate = 0.005
    hidden_units: Annotated[int, between(1, 1024)] = 96
