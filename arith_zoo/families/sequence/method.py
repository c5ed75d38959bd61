"""What a rival's trainer and solver need of its network."""

from abc import ABC, abstractmethod

import keras
import numpy as np
from keras import ops

from arith_zoo.core.digits import Array, Tensor
from arith_zoo.families.sequence.problems import Pair


class Method(ABC):
    model: keras.Model
    training_bins: list[tuple[range, int]]
    """An example has, for each, that many problems of those lengths."""
    least_width = 1
    """Of the rows that `solve` takes."""

    @abstractmethod
    def optimizer(self, rate: keras.optimizers.schedules.LearningRateSchedule) -> keras.optimizers.Optimizer: ...

    @abstractmethod
    def encode(self, pairs: list[Pair], digits: int, rng: np.random.Generator) -> Array:
        """Problems of at most `digits`, with their answers, as integers of shape (problems, length, channels)."""

    @abstractmethod
    def loss(self, encoded: Tensor, digits: int, noise: keras.random.SeedGenerator) -> Tensor:
        """The mean over those problems."""

    @abstractmethod
    def solve(self, a: Tensor, b: Tensor) -> Tensor:
        """Rows of digits of one width, ones first, to the answers' rows. One that cannot be read has a blank."""


def lengths(rows: Tensor) -> Tensor:
    """Of each number, without its leading zeros."""
    places = ops.arange(ops.shape(rows)[1], dtype="int32") + 1
    return ops.max(ops.where(rows > 0, places, 1), axis=1)


def at(rows: Tensor, places: Tensor) -> Tensor:
    """Each row's digits at its `places`, which are zeros past its end."""
    width = ops.shape(rows)[1]
    places = places + ops.zeros_like(rows[:, :1])
    return ops.where(places < width, ops.take_along_axis(rows, ops.clip(places, 0, width - 1), axis=1), 0)


def cross_entropy(targets: Tensor, logits: Tensor, counted: Tensor) -> Tensor:
    losses = -ops.sum(ops.one_hot(targets, logits.shape[-1]) * ops.log_softmax(logits), axis=-1)
    counted = ops.cast(counted, "float32")
    return ops.sum(losses * counted) / ops.sum(counted)
