"""A learner is what a tuned board trains: a form of the MLP that learns faster, and converts to the plain one."""

from abc import ABC, abstractmethod

import keras
import numpy as np
from keras import layers

from arith_zoo.core.digits import Array, Tensor
from arith_zoo.engine.backend.seeding import seeded_kernels
from arith_zoo.models.board.networks import hidden_stack
from arith_zoo.models.board.recipe import TunedRecipe
from arith_zoo.tasks.board import BoardTask

_FIRST_BIAS = -3.0


def score_features(features: Tensor, recipe: TunedRecipe, scores: int) -> Tensor:
    """The recipe's hidden layers, and then a layer that gives `scores` logits."""
    *hidden, last = seeded_kernels(recipe.seed, recipe.hidden_layers + 1)
    x = hidden_stack(features, recipe.widths, hidden)
    bias = keras.initializers.Constant(_FIRST_BIAS)
    return layers.Dense(scores, kernel_initializer=last, bias_initializer=bias, name="heads")(x)


def rank_in_step(written_at: Array, steps: int) -> Array:
    """For each cell, how many cells before it on the last axis the same step writes. It is 0 if no step writes it."""
    same_step = written_at[..., :, None] == written_at[..., None, :]
    is_written = np.isin(written_at, range(steps))
    return np.asarray(np.tril(same_step, -1).sum(axis=-1) * is_written)


def step_witnesses(task: BoardTask) -> Array:
    """The cells that show a board's progress: one of an operand, always filled, and then the last of each step."""
    return np.array([np.flatnonzero(task.layout.written_at == step)[-1] for step in range(-1, task.steps)], np.int32)


class Learner(ABC):
    model: keras.Model
    """The model that is trained, from a board's digits to scores."""

    @abstractmethod
    def loss(self, target: Tensor, scores: Tensor) -> Tensor: ...

    @abstractmethod
    def doubt(self, target: Tensor, scores: Tensor) -> Tensor:
        """How far the worst confidence of each example is from its target."""

    @abstractmethod
    def plain_weights(self) -> list[Array]:
        """The weights of the plain MLP that computes the same function."""

    def begin_epoch(self, epoch: int) -> None:  # noqa: B027
        """Set whatever follows a schedule."""
