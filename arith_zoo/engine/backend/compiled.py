"""A function of a model, compiled for the back end in use."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache, reduce
from itertools import starmap
from typing import Any

import keras
import numpy as np

from arith_zoo.core.digits import Array, Tensor
from arith_zoo.engine.backend.tf32 import full_float32

Compiled = Callable[..., Any]


def on_jax() -> bool:
    return bool(keras.backend.backend() == "jax")


def precision(float64: bool) -> AbstractContextManager[object]:
    """JAX rounds float64 to float32 unless asked not to. This asks for the current thread and block alone."""
    if float64 and on_jax():
        import jax.experimental

        # It left `experimental` in JAX 0.8.
        home = jax if hasattr(jax, "enable_x64") else jax.experimental
        scope: AbstractContextManager[object] = home.enable_x64()
        return scope
    return nullcontext()


def suits_xla(model: keras.Model) -> bool:
    """Whether TensorFlow's XLA can compile the model. On a GPU, a GRU or an LSTM runs on cuDNN, which it cannot."""
    # Keras has no public way to list the layers that a user's own layer holds.
    return all(layer.supports_jit for layer in model._flatten_layers())


def compile_function(
    model: keras.Model,
    function: Compiled,
    *,
    signature: Sequence[keras.InputSpec] | None = None,
    float64: bool = False,
    xla: bool = True,
) -> Compiled:
    """Compile `function`, to take and give NumPy arrays. Each call reads the model's current weights, without TF32.

    XLA compiles once for each input shape, so callers keep shapes few with `in_batches`. Given a
    `signature`, TensorFlow instead builds one plain graph for all shapes, and without `xla` one for each shape.
    A plain graph is ready several times sooner, which suits a function that runs only a few times.
    """
    if on_jax():
        import jax

        @jax.jit
        def stateless(values: list[Tensor], *inputs: Tensor) -> Any:
            with keras.StatelessScope(list(zip(model.variables, values, strict=True))):
                return function(*inputs)

        def run(*inputs: Array) -> Any:
            return stateless([variable.value for variable in model.variables], *inputs)
    else:
        import tensorflow as tf

        @cache
        def graph(*specs: tuple[tuple[int | None, ...], str]) -> Any:
            jit_compile = xla and signature is None and suits_xla(model)
            compiled = tf.function(function, jit_compile=jit_compile, autograph=False)
            return compiled.get_concrete_function(*starmap(tf.TensorSpec, specs))

        def run(*inputs: Array) -> Any:
            specs = ((tuple(spec.shape), str(spec.dtype)) for spec in signature or inputs)
            return graph(*specs)(*map(tf.constant, inputs))

    def call(*inputs: Array) -> Any:
        with precision(float64), full_float32():
            return keras.tree.map_structure(np.asarray, run(*inputs))

    return call


def fold(step: Compiled, start: Any, inputs: Tensor) -> Any:
    """Apply `step(state, item)` along the first axis of `inputs`, in a loop that can be both compiled and trained."""
    if on_jax():
        return keras.ops.scan(lambda state, item: (step(state, item), None), start, inputs)[0]
    # XLA cannot compile the gradient of TensorFlow's loop while the batch's size is unknown, so it is unrolled.
    return reduce(step, keras.ops.unstack(inputs), start)


def call_back(function: Callable[[], object]) -> None:
    """Call the Python `function` whenever a compiled function runs past this point."""

    def call() -> list[Tensor]:
        function()
        return []

    if on_jax():
        import jax

        jax.debug.callback(call)
    else:
        import tensorflow as tf

        tf.py_function(call, [], [])


def in_batches(function: Compiled, inputs: Sequence[Array], most: int, *, pad: bool = True) -> Any:
    """Apply `function` to the rows of `inputs`, at most `most` at a time, and join its outputs.

    With `pad`, a batch's size is rounded up to a power of four, so that XLA has few shapes to compile.
    """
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


def compile_on_integers(function: Compiled, ranks: Sequence[int]) -> Compiled:
    """`function` of int32 tensors of these ranks, which XLA compiles once for each set of shapes.

    It takes and gives the back end's tensors, so a layer can call it, even in a graph that does not know their shapes.
    """
    if on_jax():
        import jax

        return jax.jit(function)
    if keras.backend.backend() != "tensorflow":
        return function
    import tensorflow as tf

    specs = [tf.TensorSpec([None] * rank, tf.int32) for rank in ranks]
    return tf.function(function, input_signature=specs, jit_compile=True, autograph=False)
