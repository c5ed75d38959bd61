"""Looking inside a Keras model: at the operations that it really runs, and at what its layers give."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any
from unittest import mock

import keras

from arith_zoo.core.digits import Array


def stock_name(operation: Any) -> str | None:
    """The class of a layer, model or operation of Keras's own. None for any other, subclasses included."""
    kind = type(operation)
    return kind.__name__ if kind.__module__.startswith("keras.src.") else None


def is_graph(model: Any) -> bool:
    return stock_name(model) in ("Functional", "Sequential")


def run_graph(model: keras.Model, inputs: Any, apply: Callable[..., Any], *, nested: bool = True) -> Any:
    """Follow the graph of `model`, and if `nested` of any within it, with `apply(operation, *inputs)` as each call."""

    def call(operation: Any, *arguments: Any, **options: Any) -> Any:
        if nested and is_graph(operation) and not any(options.values()):
            return run_graph(operation, arguments[0], apply)
        return apply(operation, *arguments, **options)

    if stock_name(model) == "Sequential":
        for layer in model.layers:
            inputs = call(layer, inputs)
        return inputs
    # Keras has no public way to do this for operations that are not layers.
    outputs = model._run_through_graph(inputs, operation_fn=lambda operation: partial(call, operation))
    return outputs[0] if isinstance(outputs, (list, tuple)) and len(outputs) == 1 else outputs


def final_activation(model: keras.Model) -> str | None:
    """Such as "softmax", if the model ends with an `Activation` layer of Keras's own."""
    if stock_name(model) != "Functional" or stock_name(last := model.operations[-1]) != "Activation":
        return None
    name = getattr(last.activation, "__name__", "")
    is_stock = last.activation is getattr(keras.activations, name, None)
    return name if is_stock and last.output is model.outputs[0] else None


def without_last_layer(model: keras.Model) -> keras.Model:
    """It shares the model's weights. A loss is more exact on logits than on what an activation makes of them."""
    return keras.Model(model.inputs[0], model.operations[-1].input)


def _layers(model: keras.Model) -> Iterator[keras.Layer]:
    for layer in model.layers:
        yield layer
        if isinstance(layer, keras.Model):
            yield from _layers(layer)


def activations(model: keras.Model, inputs: Array) -> dict[str, Array]:
    """What each layer gives on `inputs`, by its name, in the order of running. A repeat is named `name:2`."""
    found: dict[str, Array] = {}

    def recording(layer: keras.Layer) -> Callable[..., Any]:
        call = layer.call

        def record(*arguments: Any, **options: Any) -> Any:
            output = call(*arguments, **options)
            uses = sum(name.partition(":")[0] == layer.name for name in found)
            name = f"{layer.name}:{uses + 1}" if uses else layer.name
            found[name] = keras.tree.map_structure(keras.ops.convert_to_numpy, output)
            return output

        return record

    with ExitStack() as patches:
        for layer in dict.fromkeys(_layers(model)):
            patches.enter_context(mock.patch.object(layer, "call", recording(layer)))
        model(inputs)
    return found


def own_layers() -> dict[str, type]:
    """The layer and model classes that this process has defined, by name. Of two with one name, the later."""

    def below(kind: Any) -> Iterator[type]:
        for subclass in kind.__subclasses__():
            yield subclass
            yield from below(subclass)

    own = (kind for kind in below(keras.Layer) if kind.__module__.partition(".")[0] not in ("keras", "arith_zoo"))
    return {kind.__name__: kind for kind in own if not hasattr(keras.layers, kind.__name__)}
