"""What the trainer and the solver need of a rival that takes any length, and the tensor functions that they share."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import keras
import numpy as np
from keras import ops

from arith_zoo.core.digits import Array, Tensor, signed_digits
from arith_zoo.core.domain import Domain
from arith_zoo.core.operations import Operation
from arith_zoo.models.rivals import problems
from arith_zoo.models.rivals.problems import Pair

_LEAST_COMPILED_WIDTH = 8


class Method(ABC):
    """A network, with the way in which problems are laid out for it and its answers are read."""

    tensorflow_xla: ClassVar[bool] = True
    """Whether TensorFlow may compile it with XLA, which cannot train Keras's recurrent layers."""

    model: keras.Model
    training_bins: list[tuple[range, int]]
    """Each bin is a range of lengths, and the number of such problems in one example."""
    least_width = 1
    """The fewest digits in a row that `solve` takes."""

    @property
    def symbols(self) -> dict[str, int]:
        """How many values each input of the model that holds symbols can take, by name."""
        return {}

    def optimizer(self, rate: keras.optimizers.schedules.LearningRateSchedule) -> keras.optimizers.Optimizer:
        return keras.optimizers.Adam(rate, beta_2=0.98, global_clipnorm=1.0)

    def draw(self, rng: random.Random, count: int, lengths: range, domain: Domain) -> list[Pair]:
        """Training problems for the bin of those lengths."""
        return problems.draw(rng, count, lengths, domain)

    @abstractmethod
    def encode(self, pairs: list[Pair], digits: int, rng: np.random.Generator) -> Array:
        """Problems of the bin that ends at `digits`, and their answers, of shape (problems, length, channels)."""

    @abstractmethod
    def loss(self, encoded: Tensor, digits: int, noise: keras.random.SeedGenerator) -> Tensor:
        """The mean loss on a batch of encoded problems."""

    def width(self, digits: int) -> int:
        """The width at which to solve operands of that many digits: 8, 12, 16, 24 and so on, to compile only a few."""
        digits = max(digits, self.least_width, _LEAST_COMPILED_WIDTH)
        step = 1 << (digits.bit_length() - 2)
        return -(-digits // step) * step

    @abstractmethod
    def solve(self, a: Tensor, b: Tensor) -> list[Tensor]:
        """From rows of digits of one width, ones first, to the rows of each part of the answer.

        An answer that cannot be read has a blank in its row.
        """


def digit_channels(pairs: Sequence[Pair], operation: Operation, places: int, base: int) -> Array:
    """The digits of a, b and each part of the answer, ones first, of shape (problems, places, channels)."""
    a, b = zip(*pairs, strict=True)
    answers = list(map(operation.oracle, a, b))
    parts = zip(*answers, strict=True) if len(operation.parts) > 1 else [answers]
    return np.stack([signed_digits(numbers, places, base)[:, ::-1] for numbers in (a, b, *parts)], axis=-1)


def lengths(rows: Tensor) -> Tensor:
    """The number of digits in each row, without its leading zeros."""
    places = ops.arange(ops.shape(rows)[1], dtype="int32") + 1
    return ops.max(ops.where(rows > 0, places, 1), axis=1)


def at(rows: Tensor, places: Tensor) -> Tensor:
    """Each row's digits at its `places`, which are zeros past its end."""
    width = ops.shape(rows)[1]
    places = places + ops.zeros_like(rows[:, :1])
    return ops.where(places < width, ops.take_along_axis(rows, ops.clip(places, 0, width - 1), axis=1), 0)


def cross_entropy(targets: Tensor, logits: Tensor, counted: Tensor) -> Tensor:
    """The mean loss over the targets at which `counted` is true."""
    losses = -ops.sum(ops.one_hot(targets, logits.shape[-1]) * ops.log_softmax(logits), axis=-1)
    counted = ops.cast(counted, "float32")
    return ops.sum(losses * counted) / ops.sum(counted)
