"""What a tuned board trains in place of its MLP."""

from abc import ABC, abstractmethod

import keras
import numpy as np

from arith_zoo.core.digits import Array, Tensor
from arith_zoo.tasks.board import BoardTask

FIRST_BIAS = -3.0


def step_witnesses(task: BoardTask) -> Array:
    """An operand's cell, which is always filled, and then a cell for each step that tells whether it is done."""
    return np.array([np.flatnonzero(task.layout.written_at == step)[-1] for step in range(-1, task.steps)], np.int32)


class Learner(ABC):
    model: keras.Model
    """A board's digits in, scores out."""

    @abstractmethod
    def loss(self, target: Tensor, scores: Tensor) -> Tensor: ...

    @abstractmethod
    def doubt(self, target: Tensor, scores: Tensor) -> Tensor:
        """Of each example: how far the worst confidence is from its target."""

    @abstractmethod
    def plain_weights(self) -> list[Array]:
        """Those of the plain MLP that computes the same."""

    def begin_epoch(self, epoch: int) -> None:  # noqa: B027
        """Set whatever follows a schedule."""
