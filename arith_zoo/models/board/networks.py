"""The MLP that reads a board and writes one step."""

import math

import keras
import numpy as np
from keras import layers

from arith_zoo.core.digits import Tensor
from arith_zoo.engine.backend.seeding import seeded_kernels
from arith_zoo.tasks.board import BoardTask


def hidden_stack(x: Tensor, widths: list[int], kernels: list[keras.Initializer]) -> Tensor:
    for index, (units, kernel) in enumerate(zip(widths, kernels, strict=True)):
        x = layers.Dense(units, "relu", kernel_initializer=kernel, name=f"hidden_{index + 1}")(x)
    return x


def build_network(task: BoardTask, widths: list[int], output: str, seed: int) -> keras.Model:
    """An MLP of stock layers, from a one-hot board to a confidence for each digit of each cell."""
    *hidden, last = seeded_kernels(seed, len(widths) + 1)
    board = keras.Input(task.input_shape, name="board")
    x = hidden_stack(layers.Flatten(name="flatten")(board), widths, hidden)
    # Nearly every target is 0. A bias that starts at the base rate spares the hidden layers learning so.
    written_share = np.mean(task.layout.written_at[task.output_rows, :] >= 0)
    base_rate = 1 / len(task.alphabet) * written_share / task.steps
    bias = keras.initializers.Constant(math.log(base_rate / (1 - base_rate)))
    units = math.prod(task.output_cells) * len(task.alphabet)
    x = layers.Dense(units, kernel_initializer=last, bias_initializer=bias, name="scores")(x)
    x = layers.Reshape(task.output_shape, name="logits")(x)
    return keras.Model(board, layers.Activation(output, name="target")(x), name=task.name)
