"""Export to TensorFlow's SavedModel format, which runs without Keras or this package."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras

from arith_zoo.core.digits import Tensor
from arith_zoo.core.errors import InputError


@dataclass(frozen=True)
class Endpoint:
    """A signature of the SavedModel."""

    function: Callable[..., Any]
    inputs: Sequence[Any]


def require_tensorflow() -> None:
    if keras.backend.backend() != "tensorflow":
        raise InputError("publishing exports a SavedModel, so it needs KERAS_BACKEND=tensorflow")


def export(model: keras.Model, endpoint: Endpoint | None, folder: Path) -> Any:
    """Write `serve`, one call of the model, and `solve` if there is an `endpoint`. Returns the reloaded copy."""
    import tensorflow as tf

    def serve(*inputs: Tensor) -> Tensor:
        return model(inputs if len(inputs) > 1 else inputs[0])

    # Keras's ExportArchive would store every weight twice.
    module = tf.Module()
    module.weights = [variable.value for variable in model.variables]
    specs = [tf.TensorSpec(each.shape, each.dtype, each.name) for each in model.inputs]
    module.serve = tf.function(serve, input_signature=specs, autograph=False)
    signatures = {"serve": module.serve, "serving_default": module.serve}
    if endpoint:
        module.solve = tf.function(endpoint.function, input_signature=endpoint.inputs, autograph=False)
        signatures["solve"] = module.solve
    tf.saved_model.save(module, str(folder), signatures)
    return tf.saved_model.load(str(folder))


def checked(holds: Tensor, message: str, *values: Tensor) -> list[Tensor]:
    """`values`, in a graph that fails with `message` unless all of `holds` is true."""
    import tensorflow as tf

    with tf.control_dependencies([tf.debugging.Assert(tf.reduce_all(holds), [message])]):
        return [tf.identity(value) for value in values]
