"""The bricks as Keras models of stock layers. All are float64, which no GPU computes in reduced precision."""

import math

import keras
import numpy as np
from keras import layers, ops

from arith_zoo.core.digits import Tensor
from arith_zoo.models.bricks.guards import FLOAT, FLOAT32_LIMIT, are_in, may_have_been_rounded, or_nan, total_size
from arith_zoo.models.bricks.table import BRICKS


def construct(name: str) -> keras.Model:
    brick = BRICKS[name]
    x = inputs = keras.Input((len(brick.spans),), dtype=FLOAT, name="inputs")
    for index, neurons in enumerate(brick.constructed, 1):
        weights = [np.array(values, FLOAT) for values in (neurons.kernel, neurons.bias) if values is not None]
        dense = layers.Dense(
            weights[0].shape[1], neurons.activation, use_bias=len(weights) > 1, dtype=FLOAT, name=f"layer_{index}"
        )
        x = dense(x)
        dense.set_weights(weights)
    return keras.Model(inputs, x, name=name)


def initialise(name: str, seed: int) -> keras.Model:
    """A learned brick before training: one hidden layer of softsigns, each steepest at a random point of the domain."""
    brick, rng = BRICKS[name], np.random.default_rng(seed)
    inputs = keras.Input((len(brick.spans),), dtype=FLOAT, name="inputs")
    hidden = layers.Dense(brick.hidden_units, "softsign", dtype=FLOAT, name="hidden")
    scores = layers.Dense(math.prod(brick.classes), dtype=FLOAT, name="scores")
    x = scores(hidden(inputs))
    if len(brick.classes) > 1:
        x = layers.Reshape(brick.classes, dtype=FLOAT, name="heads")(x)
    kernel = rng.normal(size=hidden.kernel.shape) / len(brick.spans) ** 0.5
    centres = np.array([rng.uniform(span.low, span.high, brick.hidden_units) for span in brick.spans])
    hidden.set_weights([kernel, -(kernel * centres).sum(axis=0)])
    scores.set_weights([rng.normal(0, 0.01, scores.kernel.shape), np.zeros(scores.units)])
    return keras.Model(inputs, x, name=name)


def _neurons(model: keras.Model) -> list[keras.Layer]:
    return [layer for layer in model.layers if isinstance(layer, (layers.Dense, layers.Reshape))]


def unguarded(model: keras.Model) -> keras.Model:
    """A brick's neurons alone, with the same weights, for a circuit that has guards of its own."""
    return keras.Model(model.input, _neurons(model)[-1].output, name=model.name)


def guarded(model: keras.Model) -> keras.Model:
    """A brick as it is published. It gives NaN outside its domain, and wherever a number may have been rounded."""
    spans, inputs, output = BRICKS[model.name].spans, model.input, _neurons(model)[-1].output
    is_valid = are_in(spans, inputs)
    size: Tensor | float = 0.0
    if max(span.high for span in spans) >= FLOAT32_LIMIT:
        is_valid = ops.logical_and(is_valid, ops.logical_not(may_have_been_rounded(inputs)))
        size = total_size([inputs] if BRICKS[model.name].classes else [inputs, output])
    return keras.Model(inputs, or_nan(output, is_valid, size), name=model.name)
