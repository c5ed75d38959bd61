"""From a dataset of problems to one of their worked steps, as quickly as a network trains on them."""

import math

import numpy as np
import tensorflow as tf

from arith_zoo.core.digits import Array
from arith_zoo.core.errors import InputError, require
from arith_zoo.engine.training.sampler import one_hot_pairs
from arith_zoo.tasks import built_in
from arith_zoo.tasks.task import Task

_PROBLEMS_AT_ONCE = 2048


def expand(problems: tf.data.Dataset, task: str | Task, batch_size: int | None = None) -> tf.data.Dataset:
    """One-hot (board, target) pairs, as `as_supervised=True` gives from the task's own config.

    A fixed board gives every step of each problem, and a grid one random step. The steps of 2,048 problems at a
    time are shuffled together.

    Args:
        problems: records with an `a` and a `b`, such as a split of `arith_steps/mul7_problems`.
        batch_size: batching here is many times quicker than a `.batch` afterwards.
    """
    chosen = built_in.task(task)
    require(batch_size is None or batch_size > 0, "batch_size", "positive")
    spec = getattr(problems, "element_spec", None)
    if not (isinstance(spec, dict) and all(name in spec and spec[name].shape.rank == 0 for name in "ab")):
        raise InputError('expand takes one unbatched split, such as tfds.load("arith_steps/mul7_problems")["train"]')

    def work(a: Array, b: Array) -> tuple[Array, Array]:
        chosen.domain.check(chosen.name, (a, b))
        require(max(a.max(), b.max()) <= (chosen.domain.trained_to or 0), "an operand", "in the task's training range")
        rng = np.random.default_rng([*a[:4], *b[:4]])
        records = chosen.records(a, b, rng)
        order = rng.permutation(len(records["step"]))
        return records["board"][order], records["target"][order]

    def worked(batch: dict[str, tf.Tensor]) -> tuple[tf.Tensor, ...]:
        operands = [tf.cast(batch[name], tf.int64) for name in "ab"]
        pair = tf.numpy_function(work, operands, [tf.int8, tf.int8], stateful=False)
        shapes = [(None, *cells) for cells in chosen.record_cells]
        return tuple(map(tf.ensure_shape, pair, shapes))

    steps = problems.batch(_PROBLEMS_AT_ONCE).map(worked).prefetch(1)
    pairs = one_hot_pairs(steps.unbatch() if batch_size is None else steps.rebatch(batch_size), chosen)
    if (count := int(problems.cardinality())) < 0:
        return pairs
    batches = math.ceil(count * chosen.records_a_problem / (batch_size or 1))
    return pairs.apply(tf.data.experimental.assert_cardinality(batches))
