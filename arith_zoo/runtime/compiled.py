"""A function of a model, compiled for the back end in use."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache, reduce
from itertools import starmap
from typing import Any

import keras
import numpy as np

from arith_zoo.core.digits import Array, Tensor

Compiled = Callable[..., Any]


def on_jax() -> bool:
    return bool(keras.backend.backend() == "jax")


def precision(float64: bool) -> AbstractContextManager[Any]:
    """JAX rounds float64 to float32 unless asked. This asks for the current thread and block alone."""
    if float64 and on_jax():
        import jax.experimental

        # It left `experimental` in JAX 0.8.
        home = jax if hasattr(jax, "enable_x64") else jax.experimental
        scope: AbstractContextManager[Any] = home.enable_x64()
        return scope
    return nullcontext()


def compile_function(
    model: keras.Model, function: Compiled, *, signature: Sequence[keras.InputSpec] | None = None, float64: bool = False
) -> Compiled:
    """`function` from NumPy arrays to NumPy arrays. Each call reads the model's current weights.

    XLA compiles once for each input shape, so callers keep shapes few with `in_batches`. Given a
    `signature`, TensorFlow instead builds one plain graph for all shapes.
    """
    if on_jax():
        import jax

        @jax.jit
        def stateless(values: list[Any], *inputs: Any) -> Any:
            with keras.StatelessScope(list(zip(model.variables, values, strict=True))):
                return function(*inputs)

        def run(*inputs: Array) -> Any:
            return stateless([variable.value for variable in model.variables], *inputs)
    else:
        import tensorflow as tf

        @cache
        def graph(*specs: tuple[tuple[int | None, ...], str]) -> Any:
            compiled = tf.function(function, jit_compile=signature is None, autograph=False)
            return compiled.get_concrete_function(*starmap(tf.TensorSpec, specs))

        def run(*inputs: Array) -> Any:
            specs = ((tuple(each.shape), str(each.dtype)) for each in signature or inputs)
            return graph(*specs)(*map(tf.constant, inputs))

    def call(*inputs: Array) -> Any:
        with precision(float64):
            return keras.tree.map_structure(np.asarray, run(*inputs))

    return call


def fold(step: Compiled, start: Any, inputs: Tensor) -> Any:
    """`step(carried, each)` along the first axis of `inputs`, in a loop that can be both compiled and trained."""
    if on_jax():
        return keras.ops.scan(lambda carried, each: (step(carried, each), None), start, inputs)[0]
    # XLA cannot compile the gradient of TensorFlow's loop while the batch's size is unknown, so it is unrolled.
    return reduce(step, keras.ops.unstack(inputs), start)


def call_back(function: Callable[[], object]) -> None:
    """Within a compiled function: have each run of this place call `function`, in Python."""

    def call() -> list[Any]:
        function()
        return []

    if on_jax():
        import jax

        jax.debug.callback(call)
    else:
        import tensorflow as tf

        tf.py_function(call, [], [])


def in_batches(function: Compiled, inputs: Sequence[Array], most: int, *, pad: bool = True) -> Any:
    """`function` over the rows of `inputs`, at most `most` at a time. `pad` rounds a batch up to a power of four."""
    outputs = []
    for start in range(0, len(inputs[0]), most):
        batch = [rows[start : start + most] for rows in inputs]
        size = len(batch[0])
        padded = min(most, 4 ** (((size - 1).bit_length() + 1) // 2))
        if pad and padded > size:
            batch = [np.concatenate([rows, np.repeat(rows[-1:], padded - size, axis=0)]) for rows in batch]
        outputs.append(function(*batch))
    if len(outputs) == 1 and isinstance(outputs[0], np.ndarray):
        return outputs[0][: len(inputs[0])]
    return keras.tree.map_structure(lambda *parts: np.concatenate(parts)[: len(inputs[0])], *outputs)
