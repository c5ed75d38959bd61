"""How fast `mul7` trains, beside plain `fit` over `sample_from_datasets`.

The baseline has Keras's defaults. We draw one-byte boards with NumPy, make them one-hot on the device, and compile
twenty updates a call with XLA.

The time to 2% is one run of each, measured on validation pairs, with our recipe cut to 140 epochs. Its baseline has the
paper's softmax, constant rate and active learning, and is stopped after three times as long as ours took. The oneDNN
rows are the median of three runs.
"""

import math
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

import keras
import numpy as np
import tensorflow as tf
from keras import ops

import arith_zoo
from arith_zoo.core.digits import Array, Tensor, one_hot
from arith_zoo.core.selection import Selection
from arith_zoo.core.splits import draw_pairs
from arith_zoo.engine.backend.compiled import compile_function
from arith_zoo.engine.solving.measuring import measure
from arith_zoo.engine.training.active import step_weights
from arith_zoo.entries import dispatch
from arith_zoo.models.board.networks import build_network
from arith_zoo.models.board.solver import BoardSolver
from arith_zoo.tasks.built_in import BOARD_TASKS
from benchmarks.timing import Comparison, medians, numbers, times

TASK = BOARD_TASKS["mul7"]
EPOCH, BATCH = 102_400, 256


def _softmax_loss(target: Tensor, confidence: Tensor) -> Tensor:
    # The product hides the softmax from Keras, which would otherwise put a sigmoid in its place.
    return keras.losses.binary_crossentropy(target, confidence * 1)


class PlainTraining:
    """As the Keras and tf.data guides show it: a shuffled dataset for each step, sampled, batched and prefetched."""

    def __init__(self, output: str, rate: float) -> None:
        self.network = build_network(TASK, [256] * 3, output, seed=0)
        self.network.compile(
            keras.optimizers.Adam(rate), _softmax_loss if output == "softmax" else "binary_crossentropy"
        )
        self.weights = np.full(TASK.steps, 1 / TASK.steps)
        self._rng = np.random.default_rng(0)

    def _stream(self, step: int) -> tf.data.Dataset:
        a, b = draw_pairs(self._rng, math.ceil(self.weights[step] * EPOCH), TASK.highest, "train")
        return tf.data.Dataset.from_tensor_slices(TASK.examples(a, b, step)).repeat()

    def run_epoch(self, epoch: int) -> None:
        examples = tf.data.Dataset.sample_from_datasets(
            list(map(self._stream, range(TASK.steps))), self.weights.tolist()
        )
        batches = examples.batch(BATCH).map(lambda *pair: tuple(tf.one_hot(tf.cast(x, tf.int32), 10) for x in pair))
        self.network.fit(batches.take(EPOCH // BATCH).prefetch(tf.data.AUTOTUNE), shuffle=False, verbose=0)

    def run_active_epoch(self, epoch: int) -> None:
        self.run_epoch(epoch)
        a, b = draw_pairs(self._rng, 512, TASK.highest, "validation")
        errors = []
        for boards, targets in (TASK.examples(a, b, step) for step in range(TASK.steps)):
            written = self.network.predict_on_batch(one_hot(boards)) > 0.5
            errors.append((written != one_hot(targets)).any(axis=(1, 2, 3)).mean())
        self.weights = step_weights(np.array(errors), 0.5)


def _large_product() -> Callable[[], Array]:
    x = np.ones((2048, 2048), np.float32)
    return partial(compile_function(keras.Sequential(), lambda x: ops.matmul(x, x)), x)


def throughput() -> Iterator[Comparison]:
    trainer = dispatch.entry(dispatch.resolve("mul7.active")).begin({})
    plain, epochs = PlainTraining("sigmoid", 0.002), count()
    ours, theirs, matmul = medians(
        lambda: trainer.run_epoch(next(epochs)), partial(plain.run_epoch, 0), _large_product()
    )
    figures = f"{EPOCH / ours:,.0f} examples a second", f"plain `fit`: {EPOCH / theirs:,.0f}", times(theirs / ours)
    yield Comparison("`mul7` training", *figures, "2x", theirs / ours >= 2)
    # Each kernel serves three products, forward and for two gradients, but the input needs no gradient.
    kernels = [math.prod(weight.shape) for weight in trainer.network.weights if len(weight.shape) == 2]
    used, peak = 2 * (3 * sum(kernels) - kernels[0]) * EPOCH / ours, 2 * 2048**3 / matmul
    figures = f"{used / 1e9:.0f} GFLOP/s", f"one large float32 product: {peak / 1e9:.0f} GFLOP/s", f"{used / peak:.0%}"
    yield Comparison("`mul7` training, share of the matmul rate", *figures)


def _seconds_to_target(
    network: keras.Model, run_epoch: Callable[[int], object], epochs: int, cap: float
) -> tuple[float, float]:
    """Train until the rollout errs on 2% of validation pairs, or to the cap. The measuring is not timed."""
    solver, seconds, error = BoardSolver("mul7", TASK, network), 0.0, 1.0
    for epoch in range(epochs):
        started = time.perf_counter()
        run_epoch(epoch)
        seconds += time.perf_counter() - started
        if epoch % 5 == 4 or seconds > cap:
            error = measure(solver, Selection(4000, "validation")).errors["whole_answer"].k / 4000
        if error <= 0.02 or seconds > cap:
            break
    return seconds, error


def time_to_target() -> Iterator[Comparison]:
    """One run of each, since the two take half an hour."""
    trainer = dispatch.entry(dispatch.resolve("mul7.active", ["epochs=140"])).begin({})
    ours, error = _seconds_to_target(trainer.network, trainer.run_epoch, trainer.epochs, math.inf)
    paper = PlainTraining("softmax", 0.001)
    theirs, their_error = _seconds_to_target(paper.network, paper.run_active_epoch, 10_000, 3.05 * ours)
    yield Comparison(
        "`mul7`, time to 2% error",
        f"{error:.1%} after {ours:,.0f} s",
        f"the paper's settings: {their_error:.1%} after {theirs:,.0f} s",
        f"{'more than ' if their_error > 0.02 else ''}{times(theirs / ours)} sooner",
        "3x",
        error <= 0.02 and theirs / ours >= 3,
    )


def print_onednn_seconds() -> None:
    """The work of `onednn`, which needs a new process for each setting."""
    trainer, solver = dispatch.entry(dispatch.resolve("mul7.active")).begin({}), arith_zoo.load("long.multiply")
    print(*medians(partial(trainer.run_epoch, 0), partial(solver.solve, numbers(1000), numbers(1000)), repeats=3))


def _seconds_with_onednn(setting: str) -> list[float]:
    command = [sys.executable, "-c", "from benchmarks import training; training.print_onednn_seconds()"]
    printed = subprocess.check_output(command, env={**os.environ, "TF_ENABLE_ONEDNN_OPTS": setting})
    return list(map(float, printed.split()))


def onednn() -> Iterator[Comparison]:
    """What it costs that the command line turns oneDNN off, since TensorFlow is not silent otherwise.

    Only ratios are reported, because `throughput` and `long` give the times of this work.
    """
    works = "a `mul7` epoch", "`long.multiply` at 1,000 digits"
    for work, off, on in zip(works, _seconds_with_onednn("0"), _seconds_with_onednn("1"), strict=True):
        yield Comparison(f"oneDNN off, {work}", "", "oneDNN on", f"{times(off / on)} the time")
