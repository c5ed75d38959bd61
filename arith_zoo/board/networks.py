"""The MLP, and the tensor forms of its input and output."""

import math

import keras
import numpy as np
from keras import layers, ops

from arith_zoo.board.tasks import BoardTask
from arith_zoo.core.digits import BLANK, Tensor


def seeded_kernels(seed: int, count: int) -> list[keras.Initializer]:
    return [
        keras.initializers.GlorotUniform(int(each)) for each in np.random.SeedSequence(seed).generate_state(count) >> 1
    ]


def hidden_stack(x: Tensor, widths: list[int], kernels: list[keras.Initializer]) -> Tensor:
    for index, (units, kernel) in enumerate(zip(widths, kernels, strict=True)):
        x = layers.Dense(units, "relu", kernel_initializer=kernel, name=f"hidden_{index + 1}")(x)
    return x


def build_network(task: BoardTask, widths: list[int], output: str, seed: int) -> keras.Model:
    """One-hot board in, a confidence for each digit of each cell out. Stock layers only."""
    *hidden, last = seeded_kernels(seed, len(widths) + 1)
    board = keras.Input((*task.input_cells, 10), name="board")
    x = hidden_stack(layers.Flatten(name="flatten")(board), widths, hidden)
    # Nearly every target is 0. A bias that starts at the base rate spares the hidden layers learning so.
    base_rate = 0.1 * np.mean(task.layout.written_at[task.output_rows, :] >= 0) / task.steps
    bias = keras.initializers.Constant(math.log(base_rate / (1 - base_rate)))
    units = math.prod(task.output_cells) * 10
    x = layers.Dense(units, kernel_initializer=last, bias_initializer=bias, name="scores")(x)
    x = layers.Reshape((*task.output_cells, 10), name="logits")(x)
    return keras.Model(board, layers.Activation(output, name="target")(x), name=task.name)


def encode(digits: Tensor) -> Tensor:
    """Digits as one-hot vectors, a blank as all zeros."""
    return ops.cast(ops.equal(ops.expand_dims(ops.cast(digits, "int32"), -1), np.arange(10, dtype="int32")), "float32")


def decode(confidence: Tensor, threshold: float) -> Tensor:
    """The paper's `Bin`: each cell's likeliest digit, or a blank unless it passes `threshold`."""
    sure = ops.max(confidence, axis=-1) > threshold
    return ops.cast(ops.where(sure, ops.argmax(confidence, axis=-1), BLANK), "int8")
