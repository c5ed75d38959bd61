"""The cell as a Keras model, and reading its table from the weights."""

import math
import threading
from collections.abc import Iterator, Sequence

import keras
import numpy as np
from keras import layers

from arith_zoo.core.digits import Array, Tensor
from arith_zoo.families.scan.layouts import SHIFTS, Layout
from arith_zoo.families.scan.recipe import ScanRecipe
from arith_zoo.families.scan.table import Table
from arith_zoo.runtime.compiled import compile_function, in_batches

_ENTRIES_A_BATCH = 2048
# Factors near 1 make a product that starts out close to a sum, from which it learns far sooner than from noise.
_FACTOR_MEAN, _FACTOR_SPREAD, _PRODUCT_SCALE = 1.0, 0.3, 0.3


def build_cell(layout: Layout, recipe: ScanRecipe, attempt: int = 0) -> keras.Model:
    """From the digits that `layout` names and a message, as integers, to logits of a digit and of the next message."""
    seeds = iter(np.random.default_rng([recipe.seed, attempt]).integers(2**31, size=8).tolist())
    names, sizes = (*layout.inputs, "message"), (*layout.sizes, recipe.messages)
    read = {name: size for name, size in zip(names, sizes, strict=True) if name}
    inputs = {name: keras.Input((), dtype="int32", name=name) for name in read}
    codes = {name: keras.ops.one_hot(inputs[name], size) for name, size in read.items()}
    heads = {"digit": layout.base, "next_message": recipe.messages}
    if recipe.plain_table:
        outputs = _plain_table(inputs, read, heads, seeds)
    else:
        outputs = _product_network(codes, recipe.hidden_units, heads, seeds)
    if layout.choice == "shift":
        # One choice for all cells, so it must not depend on what a cell reads.
        always = layers.Dense(len(SHIFTS), use_bias=False, kernel_initializer="zeros", name="shift")
        outputs["shift"] = always(keras.ops.sum(codes["message"], axis=-1, keepdims=True))
    if layout.choice == "score":
        by_message = layers.Dense(recipe.messages, use_bias=False, kernel_initializer="zeros", name="scores")
        outputs["score"] = layers.Dot(axes=-1, name="score")([by_message(codes["trial"]), codes["message"]])
    return keras.Model(list(inputs.values()), outputs, name="cell")


def _product_network(
    codes: dict[str, Tensor], units: int, heads: dict[str, int], seeds: Iterator[int]
) -> dict[str, Tensor]:
    """Each hidden unit multiplies one learned number for each input. It learns several times sooner than an MLP."""
    factors = []
    for name, code in codes.items():
        near_one = keras.initializers.RandomNormal(_FACTOR_MEAN, _FACTOR_SPREAD, next(seeds))
        factors.append(layers.Dense(units, use_bias=False, kernel_initializer=near_one, name=f"{name}_factor")(code))
    hidden = layers.Rescaling(_PRODUCT_SCALE, name="hidden")(layers.Multiply(name="product")(factors))
    return {
        name: layers.Dense(size, kernel_initializer=keras.initializers.LecunNormal(next(seeds)), name=name)(hidden)
        for name, size in heads.items()
    }


def _plain_table(
    inputs: dict[str, Tensor], sizes: dict[str, int], heads: dict[str, int], seeds: Iterator[int]
) -> dict[str, Tensor]:
    entry, *others = inputs.values()
    for each in others:
        entry = entry * sizes[each.name] + each
    entries = math.prod(sizes.values())
    return {
        name: layers.Embedding(entries, size, keras.initializers.RandomNormal(0, 1, next(seeds)), name=name)(entry)
        for name, size in heads.items()
    }


def on_entries(model: keras.Model, layout: Layout, row_x_y_message: Sequence[Tensor]) -> dict[str, Tensor]:
    """The cell's outputs, given also the digits that its layout does not read."""
    names = (*layout.inputs, "message")
    outputs: dict[str, Tensor] = model([each for each, name in zip(row_x_y_message, names, strict=True) if name])
    return outputs


def table_shape(model: keras.Model, layout: Layout) -> tuple[int, ...]:
    return (*layout.sizes, model.output["next_message"].shape[-1])


def scores_of(outputs: dict[str, Tensor], layout: Layout) -> Tensor:
    """`Table.scores`, from outputs that have the table's axes."""
    if layout.choice == "shift":
        return outputs["shift"][0, 0, 0, 0]
    return outputs["score"][:, 0, 0, :, 0] if layout.choice else np.zeros(1, np.float32)


class TableReader:
    """Runs the network on every entry, and again whenever its weights have changed."""

    def __init__(self, model: keras.Model, layout: Layout) -> None:
        self._model, self._layout, self._shape = model, layout, table_shape(model, layout)
        self._entries: list[Array] = list(np.indices(self._shape, np.int32).reshape(4, -1))
        self._outputs = compile_function(model, lambda *entries: on_entries(model, layout, entries))
        self._lock = threading.Lock()
        self._read: tuple[list[bytes], Table] | None = None

    def __call__(self) -> Table:
        with self._lock:
            weights = [each.tobytes() for each in self._model.get_weights()]
            if self._read is None or self._read[0] != weights:
                flat = in_batches(self._outputs, self._entries, _ENTRIES_A_BATCH)
                outputs = {name: each.reshape(*self._shape, -1) for name, each in flat.items()}
                table = Table(outputs["digit"], outputs["next_message"], scores_of(outputs, self._layout))
                self._read = weights, table
            return self._read[1]
