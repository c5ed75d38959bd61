"""What a family supplies to the training loop."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import keras

from arith_zoo.core.digits import Array, Tensor
from arith_zoo.engine.backend.compiled import on_jax, suits_xla
from arith_zoo.engine.training.replicas import mean_by_example, shard_examples, train_on_shard

if TYPE_CHECKING:
    import tensorflow as tf

EpochLog = dict[str, float]
"""One epoch's line of history."""


class Fitting:
    """Compiling and fitting a Keras model, on one device or on several."""

    model: keras.Model
    """The compiled model that `fit` runs. It shares the network's weights."""

    def compile(self, optimizer: keras.optimizers.Optimizer, loss: Callable[..., Tensor]) -> None:
        if self._devices() == 1:
            self.model.compile(optimizer, loss, jit_compile=suits_xla(self.model), steps_per_execution=20)
        else:
            # XLA cannot compile the exchange of gradients between devices, nor can Keras run several steps at once.
            self.model.compile(optimizer, mean_by_example(loss), jit_compile=False)
            self.model.train_step = partial(train_on_shard, self.model)
        optimizer.build(self.model.trainable_variables)

    def _devices(self) -> int:
        """The number of devices that share each batch: more than one if the model was built in `training_scope`."""
        return 1 if on_jax() else int(self.model.distribute_strategy.num_replicas_in_sync)

    def fit(
        self, x: Array, y: Array, batch_size: int, epoch: int, callbacks: Sequence[keras.callbacks.Callback] = ()
    ) -> EpochLog:
        """One pass over the examples, in order."""
        data = {"x": x, "y": y, "batch_size": batch_size} if on_jax() else {"x": self._batches(x, y, batch_size)}
        history = self.model.fit(
            **data, initial_epoch=epoch, epochs=epoch + 1, shuffle=False, callbacks=list(callbacks), verbose=0
        )
        return {name: float(values[-1]) for name, values in history.history.items()}

    def _batches(self, x: Array, y: Array, batch_size: int) -> "tf.data.Dataset":
        import tensorflow as tf

        if self._devices() == 1:
            batches = tf.data.Dataset.from_tensor_slices((x, y)).batch(batch_size)
        else:
            indices, weights = shard_examples(len(x), batch_size, self._devices())
            indices, weights = indices.reshape(len(indices), -1), weights.reshape(len(weights), -1)
            batches = tf.data.Dataset.from_tensor_slices((x[indices], y[indices], weights))
        # Keras would leave the autotuner on, which stalls for seconds at the end of a pass.
        options = tf.data.Options()
        options.autotune.enabled = False
        return batches.with_options(options)


class Trainer(Fitting, ABC):
    epochs: int
    network: keras.Model
    """The model that is saved when the run ends."""

    @abstractmethod
    def run_epoch(self, epoch: int) -> EpochLog:
        """Train one epoch. It may depend only on `epoch`, the model's state and the row before it."""

    def is_finished(self, history: Sequence[EpochLog]) -> bool:
        return len(history) >= self.epochs

    def resume_after(self, row: EpochLog) -> None:
        """Restore whatever the epoch that gave `row` left for the next one."""
