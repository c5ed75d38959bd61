"""The usual rule, as stock convolutions, and what to make of any rule's output."""

import keras
import numpy as np
from keras import layers, ops

from arith_zoo.core.digits import Tensor, one_hot
from arith_zoo.engine.backend.seeding import seeded_kernels
from arith_zoo.tasks.grid import GridTask

_LEAST_PROBABILITY = 1e-37
"""Near the smallest that float32 holds."""


def build_rule(task: GridTask, hidden_layers: int, hidden_units: int, seed: int) -> keras.Model:
    """A network from one-hot boards to probabilities of the same shape. The last symbol means "write nothing"."""
    *kernels, last = seeded_kernels(seed, hidden_layers + 1)
    channels, symbols = len(task.layout.channels), len(task.alphabet)
    board = keras.Input(task.input_shape, name="board")
    x = ops.concatenate(ops.unstack(board, axis=-2), axis=-1)
    for index, kernel in enumerate(kernels):
        size, name = (1, f"hidden_{index + 1}") if index else (3, "window")
        layer = layers.Conv2D(
            hidden_units, size, padding="same", activation="relu", kernel_initializer=kernel, name=name
        )
        x = layer(x)
    x = layers.Conv2D(channels * symbols, 1, kernel_initializer=last, name="scores")(x)
    x = ops.stack(ops.split(x, channels, axis=-1), axis=-2)
    return keras.Model(board, layers.Activation("softmax", name="target")(x), name=task.name)


def gives_probabilities(task: GridTask, model: keras.Model) -> bool:
    """Whether the model's outputs are probabilities. If not, they are taken for logits."""
    _, boards = task.opening(([task.highest], [task.highest]))
    output = ops.convert_to_numpy(model(one_hot(boards, task.alphabet)))
    return bool(output.min() >= 0 and np.allclose(output.sum(axis=-1), 1, atol=0.01))


def log_probabilities(probabilities: Tensor) -> Tensor:
    return ops.log(ops.maximum(probabilities, _LEAST_PROBABILITY))


def grid_loss(target: Tensor, probabilities: Tensor) -> Tensor:
    """Cross-entropy for `fit` on one-hot grids, averaged over the cells that have a target.

    Off the board a target is all zeros. Keras's categorical cross-entropy has a gradient there, and this has none.
    """
    axes = tuple(range(1, len(target.shape)))
    total = -ops.sum(target * log_probabilities(probabilities), axis=axes)
    return total / ops.maximum(ops.sum(target, axis=axes), 1)
