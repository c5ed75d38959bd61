"""Where the networks run. Both back ends take a GPU by themselves; this finds out, and spreads training."""

import logging
import os
import platform
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import keras

from arith_zoo.runtime.compiled import on_jax


def gpus() -> list[str]:
    if on_jax():
        import jax

        return [device.device_kind for device in jax.local_devices() if device.platform != "cpu"]
    import tensorflow as tf

    details = map(tf.config.experimental.get_device_details, tf.config.get_visible_devices("GPU"))
    return [each.get("device_name", "GPU") for each in details]


def describe() -> str:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ", ".join(gpus()) or f"{platform.machine()} CPU, {cores} {'core' if cores == 1 else 'cores'}"


def announce() -> None:
    logging.getLogger(__name__).info("Running on %s, with %s", describe(), keras.backend.backend())


def replicas() -> list[str]:
    """TensorFlow's GPUs or, without any, its logical CPUs. JAX trains on its first device."""
    if on_jax():
        return []
    import tensorflow as tf

    return [device.name for device in tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")]


def training_scope() -> AbstractContextManager[Any]:
    """Models built in this scope train on every replica."""
    devices = replicas()
    scope: AbstractContextManager[Any] = _strategy(*devices).scope() if len(devices) > 1 else nullcontext()
    return scope


@cache
def _strategy(*devices: str) -> Any:
    """One a process. Each new one numbers its exchanges from the start, and they then clash with the last one's."""
    import tensorflow as tf

    return tf.distribute.MirroredStrategy(devices)
