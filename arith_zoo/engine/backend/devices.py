"""Where the networks run. Both back ends use a GPU unasked; this module names the devices and shares training."""

import logging
import os
import platform
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import TYPE_CHECKING

import keras

from arith_zoo.engine.backend.compiled import on_jax

if TYPE_CHECKING:
    import tensorflow as tf


def take_memory_as_needed() -> None:
    """Left alone, either back end takes nearly all of a GPU's memory when it first uses it. A user's setting stays."""
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def gpus() -> list[str]:
    # Asking for the devices starts them, and then it is too late to say how they take memory.
    take_memory_as_needed()
    if on_jax():
        import jax

        return [device.device_kind for device in jax.local_devices() if device.platform != "cpu"]
    import tensorflow as tf

    details = map(tf.config.experimental.get_device_details, tf.config.get_visible_devices("GPU"))
    return [gpu.get("device_name", "GPU") for gpu in details]


def describe() -> str:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ", ".join(gpus()) or f"{platform.machine()} CPU, {cores} {'core' if cores == 1 else 'cores'}"


def announce() -> None:
    logging.getLogger(__name__).info("Running on %s, with %s", describe(), keras.backend.backend())


def replicas() -> list[str]:
    """The devices that share training: TensorFlow's GPUs, or else its logical CPUs. JAX uses only its first device."""
    if on_jax():
        return []
    import tensorflow as tf

    return [device.name for device in tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")]


def training_scope() -> AbstractContextManager[object]:
    """Models built in this scope train on every replica."""
    devices = replicas()
    scope: AbstractContextManager[object] = _strategy(*devices).scope() if len(devices) > 1 else nullcontext()
    return scope


@cache
def _strategy(*devices: str) -> "tf.distribute.Strategy":
    """The process's only strategy. A second would number its gradient exchanges afresh, and clash with the first."""
    import tensorflow as tf

    return tf.distribute.MirroredStrategy(devices)
