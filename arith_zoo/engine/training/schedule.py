"""The learning rate of the networks that train on fresh examples."""

import math
from typing import Protocol

import keras
from keras import ops

from arith_zoo.core.digits import Tensor

_FINAL_RATE_SHARE = 0.01


class Scheduled(Protocol):
    """The settings of a recipe that its schedule follows from."""

    @property
    def learning_rate(self) -> float: ...
    @property
    def decay_share(self) -> float: ...
    @property
    def epochs(self) -> int: ...
    @property
    def epoch_examples(self) -> int: ...
    @property
    def batch_size(self) -> int: ...


class LateDecay(keras.optimizers.schedules.LearningRateSchedule):
    """A rate that stays at its peak, and then falls linearly to 1% over the last `decay_share` of the updates.

    The falling factor is raised to `power`.
    """

    def __init__(self, peak: float, updates: int, decay_share: float, power: int = 1) -> None:
        self._power = power
        self._peak = peak
        self._start = updates * (1 - decay_share)
        self._length = max(updates - self._start, 1)

    @classmethod
    def of(cls, recipe: Scheduled, power: int = 1) -> "LateDecay":
        """The schedule of a recipe's whole run."""
        updates = recipe.epochs * math.ceil(recipe.epoch_examples / recipe.batch_size)
        return cls(recipe.learning_rate, updates, recipe.decay_share, power)

    def __call__(self, step: Tensor) -> Tensor:
        progress = ops.clip((ops.cast(step, "float32") - self._start) / self._length, 0, 1)
        return self._peak * (1 - (1 - _FINAL_RATE_SHARE) * progress) ** self._power
