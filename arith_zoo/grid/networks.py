"""The rule as stock convolutions, and the same rule on a list of windows."""

import keras
import numpy as np
from keras import layers, ops

from arith_zoo.core.digits import BLANK, Array, Tensor
from arith_zoo.grid.layout import SYMBOLS


def build_rule(name: str, channels: int, hidden_layers: int, hidden_units: int, seed: int) -> keras.Model:
    """(rows, columns, channels, 11) one-hot in, and as many probabilities out. Class 10 is blank: write nothing."""
    seeds = np.random.SeedSequence(seed).generate_state(hidden_layers + 1) >> 1
    kernels = [keras.initializers.GlorotUniform(int(each)) for each in seeds]
    board = keras.Input((None, None, channels, len(SYMBOLS)), name="board")
    x = ops.concatenate(ops.unstack(board, axis=-2), axis=-1)
    for index, kernel in enumerate(kernels[:-1]):
        size, label = (1, f"hidden_{index + 1}") if index else (3, "window")
        x = layers.Conv2D(hidden_units, size, padding="same", activation="relu", kernel_initializer=kernel, name=label)(
            x
        )
    x = layers.Conv2D(channels * len(SYMBOLS), 1, kernel_initializer=kernels[-1], name="scores")(x)
    x = ops.stack(ops.split(x, channels, axis=-1), axis=-2)
    return keras.Model(board, layers.Activation("softmax", name="target")(x), name=name)


def encode(symbols: Tensor) -> Tensor:
    """One-hot, and all zeros off the board."""
    return ops.cast(ops.equal(ops.expand_dims(ops.cast(symbols, "int32"), -1), SYMBOLS.astype("int32")), "float32")


def decode(scores: Tensor) -> Tensor:
    best = ops.argmax(scores, axis=-1)
    return ops.cast(ops.where(ops.equal(best, len(SYMBOLS) - 1), BLANK, best), "int8")


def window_scores(rule: keras.Model, windows: Tensor) -> Tensor:
    """The rule's logits at the centre of each one-hot window. On one window a convolution is a matrix product."""
    x = ops.reshape(windows, (-1, int(np.prod(windows.shape[1:]))))
    for layer in rule.layers:
        if isinstance(layer, layers.Conv2D):
            x = layer.activation(ops.matmul(x, ops.reshape(layer.kernel, (-1, layer.filters))) + layer.bias)
    return ops.reshape(x, (-1, *windows.shape[-2:]))


def input_groups(rule: keras.Model) -> Tensor:
    """(3, 3, channels, weights): the first layer's weights on each channel of each cell of the window."""
    return ops.reshape(rule.get_layer("window").kernel, (3, 3, rule.input_shape[-2], -1))


def input_norms(rule: keras.Model) -> Array:
    return np.linalg.norm(ops.convert_to_numpy(input_groups(rule)).astype(np.float64), axis=-1)


def live_inputs(rule: keras.Model) -> Array:
    """(3, 3, channels): whether any weight on that input is other than exactly zero."""
    return np.asarray(input_norms(rule) != 0)
