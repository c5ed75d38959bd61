"""Computing in full float32 on a GPU, without leaving the program's own setting changed."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import keras


def full_float32() -> AbstractContextManager[object]:
    """Switch TF32 off for the block. Recent GPUs use it by default, and it keeps 10 of float32's 23 fraction bits.

    A compiled function keeps the setting under which it was compiled, so its first call must be in such a block.
    """
    if keras.backend.backend() == "jax":
        import jax

        scope: AbstractContextManager[object] = jax.default_matmul_precision("highest")
        return scope
    return _TENSORFLOW_SWITCH.off()


class _Tf32Switch:
    """TensorFlow has one switch for all threads. The first to enter turns it off, and the last to leave restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._was_on = False

    @contextmanager
    def off(self) -> Iterator[None]:
        import tensorflow as tf

        config = tf.config.experimental
        with self._lock:
            if not self._users:
                self._was_on = config.tensor_float_32_execution_enabled()
                config.enable_tensor_float_32_execution(False)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    config.enable_tensor_float_32_execution(self._was_on)


_TENSORFLOW_SWITCH = _Tf32Switch()
