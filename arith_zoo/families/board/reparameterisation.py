"""The same MLP in coordinates that are easier to learn in.

A network must find the step from which cells are filled, and a digit's size from which of ten inputs is on. Both are
linear in the one-hot board, but gradient descent is slow to find them there. Here they are inputs of their own. On the
way out, a cell's scores are where to write plus what its row writes. All of it multiplies out into the first and last
layers of the plain MLP, which is what is saved.
"""

import math

import keras
import numpy as np
from keras import layers, ops

from arith_zoo.core.digits import BLANK, Array, Tensor, one_hot
from arith_zoo.families.board.networks import hidden_stack, seeded_kernels
from arith_zoo.runtime.encoding import encode
from arith_zoo.tasks.board import BoardTask

# Adam moves every weight about as fast, so an input's scale is its share of the learning. Chosen on validation pairs.
_DIGIT_SCALE, _SIZE_SCALE, _STEP_SCALE = 0.5, 1 / 6, 10.0
_SAMPLE = 20_000
_FIRST_BIAS = -3.0


def _features(task: BoardTask, digits: Tensor) -> Tensor:
    """Each filled cell's digit and size, less their means, and the step as one-hot."""
    finished = task.trace(*task.draw(np.random.default_rng(0), _SAMPLE, "train", short_share=0.2)).board
    finished = finished.reshape(_SAMPLE, -1)
    digits = ops.reshape(digits, (-1, finished.shape[1]))
    filled = ops.cast(ops.not_equal(digits, BLANK), "float32")
    usual = one_hot(finished, task.alphabet).mean(axis=0)
    which = (encode(digits, task.alphabet) - usual) * ops.expand_dims(filled, -1)
    size = (ops.cast(digits, "float32") - finished.mean(axis=0, dtype=np.float32)) * filled
    # One cell for each step tells whether the step is done; an operand's cell is always filled.
    witnesses = [np.flatnonzero(task.layout.written_at == step)[-1] for step in range(-1, task.steps)]
    done = ops.take(filled, np.array(witnesses, np.int32), axis=1)
    which = ops.reshape(which, (-1, usual.size))
    return ops.concatenate([_DIGIT_SCALE * which, _SIZE_SCALE * size, _STEP_SCALE * (done[:, :-1] - done[:, 1:])], 1)


def build_learner(task: BoardTask, widths: list[int], seed: int) -> keras.Model:
    """A board's digits in, logits out."""
    heads = math.prod(task.output_cells) + len(task.alphabet) * (int(digit_heads(task).max()) + 1)
    *hidden, last = seeded_kernels(seed, len(widths) + 1)
    digits = keras.Input(task.input_cells, dtype="int8")
    x = hidden_stack(_features(task, digits), widths, hidden)
    bias = keras.initializers.Constant(_FIRST_BIAS)
    x = layers.Dense(heads, kernel_initializer=last, bias_initializer=bias, name="heads")(x)
    return keras.Model(digits, _logits(task, x))


def digit_heads(task: BoardTask) -> Array:
    """For each cell, the head that scores its digit. A row shares one, but for cells that one step writes together."""
    steps = task.layout.written_at
    together = (steps[:, :, None] == steps[:, None]) & np.isin(steps, range(task.steps))[:, None]
    rank = np.tril(together, -1).sum(axis=-1)
    return np.unique(np.arange(len(steps))[:, None] * task.width + rank, return_inverse=True)[1].astype(np.int32)


def _logits(task: BoardTask, heads: Tensor) -> Tensor:
    rows, columns = task.output_cells
    where, what = heads[:, : rows * columns], heads[:, rows * columns :]
    symbols = len(task.alphabet)
    what = ops.take(ops.reshape(what, (-1, what.shape[1] // symbols, symbols)), digit_heads(task), axis=1)
    return ops.reshape(where, (-1, rows, columns, 1)) + what


def input_map(task: BoardTask) -> Array:
    """(one-hot inputs, features): the features of a board are its one-hot form times this."""
    cells = math.prod(task.input_cells)
    one_digit = np.where(np.eye(cells, dtype=bool)[:, None], task.alphabet[:, None], np.int8(BLANK))
    return ops.convert_to_numpy(_features(task, one_digit))


def plain_weights(task: BoardTask, learner: keras.Model, inputs: Array) -> list[Array]:
    """The weights of the plain MLP that computes what `learner` does. `inputs` is the task's `input_map`."""
    first, *middle, kernel, bias = learner.get_weights()
    kernel, bias = (ops.convert_to_numpy(_logits(task, each)).reshape(len(each), -1) for each in (kernel, bias[None]))
    return [inputs @ first, *middle, kernel, bias[0]]
