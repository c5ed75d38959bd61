"""Active learning: practise most the steps that fail most."""

import keras
import numpy as np

from arith_zoo.core.digits import Array, Tensor
from arith_zoo.core.errors import require
from arith_zoo.engine.backend.compiled import in_batches
from arith_zoo.engine.backend.encoding import decode, encode
from arith_zoo.engine.training.sampler import StepSampler
from arith_zoo.tasks.layout import OFF

_VALIDATION_STREAM = 1


def step_weights(errors: Array, curiosity: float) -> Array:
    """The probability of drawing each step: lambda * e / sum(e) + (1 - lambda) / steps, or uniform if none fails."""
    uniform = np.full(len(errors), 1 / len(errors))
    return curiosity * errors / errors.sum() + (1 - curiosity) * uniform if errors.any() else uniform


class ActiveLearning(keras.callbacks.Callback):
    """After each epoch, reweights `sampler` by each step's teacher-forced error on validation pairs.

    To the epoch's logs it adds `val_step_error`, the mean over the steps, and `val_any_step_error`, the share
    of pairs with a wrong step. On a grid, a step is a kind of job that a cell does. Only a few pairs count towards a
    grid's `val_any_step_error`, because each is checked on every window that arises on its board.

    Args:
        sampler: the sampler that feeds `fit`.
        curiosity: the paper's lambda. 0 keeps the steps uniform; 1 follows the errors alone.
        validation_pairs: how many pairs to draw afresh after each epoch. Every step of each is tried.
        network: the model to measure, if it is not the one being fitted. It must output confidences.
    """

    def __init__(
        self,
        sampler: StepSampler,
        curiosity: float = 0.5,
        *,
        validation_pairs: int = 512,
        network: keras.Model | None = None,
    ) -> None:
        super().__init__()
        require(0 <= curiosity <= 1, "curiosity", "between 0 and 1")
        require(validation_pairs > 0, "validation_pairs", "positive")
        self.sampler = sampler
        self.curiosity = curiosity
        self.validation_pairs = validation_pairs
        self.errors = np.zeros(sampler.task.steps)
        self._network = network
        self._step_model: keras.Model | None = None

    def set_model(self, model: keras.Model) -> None:
        if self._step_model is None or model is not self._model:
            task = self.sampler.task
            symbols = keras.Input(task.input_cells, dtype="int8")
            scores = self._scores(model if self._network is None else self._network, symbols)
            self._step_model = keras.Model(symbols, decode(scores, task.alphabet, task.threshold))
        super().set_model(model)

    def _scores(self, network: keras.Model, symbols: Tensor) -> Tensor:
        """The part of the network's output on examples that has a target."""
        task = self.sampler.task
        output = network(encode(symbols, task.alphabet))
        return output[(slice(None), *task.target_place)] if task.target_place else output

    def _wrong(self, inputs: Array, targets: Array, batch_size: int) -> Array:
        """Whether the network writes any wrong symbol, for each example."""
        assert self._step_model is not None
        written = in_batches(self._step_model.predict_on_batch, [inputs], batch_size)
        return np.asarray(((written != targets) & (targets != OFF)).reshape(len(inputs), -1).any(axis=1))

    def on_epoch_end(self, epoch: int, logs: dict[str, float] | None = None) -> None:
        task = self.sampler.task
        rng = np.random.default_rng([self.sampler.seed, epoch, _VALIDATION_STREAM])
        a, b = task.draw(rng, self.validation_pairs, "validation")
        steps = np.arange(task.steps).repeat(len(a))
        examples = task.examples(np.tile(a, task.steps), np.tile(b, task.steps), steps)
        wrong = self._wrong(*examples, len(a)).reshape(task.steps, len(a))
        self.errors = wrong.mean(axis=1)
        self.sampler.weights = step_weights(self.errors, self.curiosity)
        wrong_pairs = wrong.any(axis=0)
        if walk := task.walk(a, b):
            pairs, inputs, targets = walk
            wrong_pairs = np.bincount(pairs, self._wrong(inputs, targets, len(a))) > 0
        if logs is not None:
            logs["val_step_error"] = float(self.errors.mean())
            logs["val_any_step_error"] = float(wrong_pairs.mean())
