"""Fresh training examples, with each step of the algorithm drawn by its weight."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from arith_zoo.board.tasks import get_task
from arith_zoo.core.digits import Array
from arith_zoo.core.errors import require
from arith_zoo.core.task import Task

if TYPE_CHECKING:
    import tensorflow as tf


class StepSampler:
    """Draws examples of `task` from its training pairs, never from validation or test pairs.

    Args:
        task: a task name, such as "mul7".
        epoch_examples: the number of examples in an epoch.
        short_share: the share of problems whose operands are cut to random shorter lengths.
        seed: with the epoch number and the weights, it fixes every example.
    """

    def __init__(
        self, task: str | Task, *, epoch_examples: int = 102_400, short_share: float = 0.0, seed: int = 0
    ) -> None:
        require(epoch_examples > 0, "epoch_examples", "positive")
        require(0 <= short_share <= 1, "short_share", "between 0 and 1")
        require(seed >= 0, "seed", "0 or more")
        self.task = task if isinstance(task, Task) else get_task(task)
        self.epoch_examples = epoch_examples
        self.short_share = short_share
        self.seed = seed
        self._weights = np.full(self.task.steps, 1 / self.task.steps)
        self._passes = 0

    @property
    def weights(self) -> Array:
        """The relative frequency of each step. Assign to it; the next epoch follows the new values."""
        view = self._weights.view()
        view.flags.writeable = False
        return view

    @weights.setter
    def weights(self, weights: ArrayLike) -> None:
        values = np.array(weights, np.float64)
        require(values.shape == (self.task.steps,), "weights", f"{self.task.steps} numbers, one for each step")
        require(bool((values >= 0).all() and 0 < values.sum() < np.inf), "weights", "finite, non-negative, not all 0")
        self._weights = values

    def draw(self, epoch: int) -> tuple[Array, Array, Array]:
        """The operands a and b, and the step, of each example of `epoch`."""
        rng = np.random.default_rng([self.seed, epoch])
        a, b = self.task.draw(rng, self.epoch_examples, "train", self.short_share)
        return a, b, rng.choice(self.task.steps, self.epoch_examples, p=self._weights / self._weights.sum())

    def dataset(self, batch_size: int = 256) -> "tf.data.Dataset":
        """Batches of one-hot (board, target) for `fit`. Each pass over it is a new epoch."""
        import tensorflow as tf

        require(batch_size > 0, "batch_size", "positive")

        def next_epoch() -> Iterator[tuple[Array, Array]]:
            self._passes += 1
            yield self.task.examples(*self.draw(self._passes - 1))

        def encode(*boards: tf.Tensor) -> tuple[tf.Tensor, ...]:
            return tuple(tf.one_hot(tf.cast(board, tf.int32), 10) for board in boards)

        cells = (self.task.input_cells, self.task.output_cells)
        signature = tuple(tf.TensorSpec((None, *shape), tf.int8) for shape in cells)
        # The autotuner has nothing to tune here, and stalls for seconds at the end of each pass.
        options = tf.data.Options()
        options.autotune.enabled = False
        return (
            tf.data.Dataset.from_generator(next_epoch, output_signature=signature)
            .rebatch(batch_size)
            .map(encode)
            .apply(tf.data.experimental.assert_cardinality(-(-self.epoch_examples // batch_size)))
            .with_options(options)
        )
