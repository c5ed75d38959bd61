"""Reading `.keras` files, which never runs code from the file, and writing them for every Keras that we support."""

import io
import json
import re
import tempfile
import zipfile
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.core.errors import InputError
from arith_zoo.engine.backend.graphs import own_layers

_CONFIG = "config.json"
_NEWER_ARGUMENTS = ("input_axes", "output_axes")
"""Newer releases of Keras save these even when they are unset, and older ones refuse them."""


class UnknownLayer(InputError):
    """A file needs a custom layer that the program has not defined."""


def _without_newer_arguments(config: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in config.items() if value is not None or key not in _NEWER_ARGUMENTS}


def _is_portable(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        config = archive.read(_CONFIG)
    return bool(json.loads(config) == json.loads(config, object_hook=_without_newer_arguments))


def portable(path: Path) -> bytes:
    """The archive at `path`, with the same weights and without the unset arguments that older releases refuse."""
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(result := io.BytesIO(), "w") as new:
        for member in old.infolist():
            content = old.read(member)
            if member.filename == _CONFIG:
                content = json.dumps(json.loads(content, object_hook=_without_newer_arguments)).encode()
            new.writestr(member, content)
    return result.getvalue()


def write_keras(model: keras.Model, path: Path) -> None:
    model.save(path)
    path.write_bytes(portable(path))


def read_keras(path: Path) -> keras.Model:
    """Load a model in safe mode. Its custom layers are found among those that the program has defined."""
    load = partial(keras.models.load_model, custom_objects=own_layers(), compile=False, safe_mode=True)
    try:
        if path.suffix == ".keras" and _is_portable(path):
            return load(path.absolute())
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "model.keras")
            copy.write_bytes(portable(path))
            return load(copy)
    except TypeError as error:
        if missing := re.search(r"Could not locate (?:class|function) '(\w{1,80})'", str(error)):
            raise UnknownLayer(
                f"{path} needs {missing[1]}, which is not Keras's own, and safe mode imports nothing. Define or import"
                " it first; on the command line, --module=FILE does that"
            ) from None
        raise


def cause_of(error: Exception) -> str:
    """The last line of an error from Keras, which prints the model's whole config before the cause."""
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return lines[-1].removeprefix("Exception encountered: ")[:200]


def _outputs(model: keras.Model, inputs: object) -> Array:
    """Every output of the model, in one flat array."""
    return np.concatenate([keras.ops.convert_to_numpy(output).ravel() for output in keras.tree.flatten(model(inputs))])


def require_reloading(model: keras.Model, inputs: Array | list[Array] | dict[str, Array]) -> None:
    """Refuse, before any training, a network that a finished run could not open."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            model.save(path := Path(folder, "model.keras"))
            before, after = _outputs(model, inputs), _outputs(read_keras(path), inputs)
        except Exception as error:
            raise InputError(
                "a run's network must save, and reload in safe mode. Write a Lambda or a function of your own as a"
                f" subclass of keras.Layer with a get_config. Keras says: {cause_of(error)}"
            ) from error
    if not np.allclose(before, after, atol=1e-4):
        raise InputError("the network gives other outputs once it is saved and reloaded; see its layers' get_config")
