"""Active learning: practise most the steps that fail most."""

import keras
import numpy as np

from arith_zoo.board.networks import decode, encode
from arith_zoo.board.sampler import StepSampler
from arith_zoo.board.tasks import get_task
from arith_zoo.core.digits import Array
from arith_zoo.core.errors import require

_VALIDATION_STREAM = 1


def step_weights(errors: Array, curiosity: float) -> Array:
    """P = lambda * e / sum(e) + (1 - lambda) / steps, and uniform when no step fails."""
    uniform = np.full(len(errors), 1 / len(errors))
    return curiosity * errors / errors.sum() + (1 - curiosity) * uniform if errors.any() else uniform


class ActiveLearning(keras.callbacks.Callback):
    """After each epoch, reweights `sampler` by each step's teacher-forced error on validation pairs.

    To the epoch's logs it adds `val_step_error`, the mean over the steps, and `val_any_step_error`, the share
    of pairs with a wrong step.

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
        self._writer: keras.Model | None = None

    def set_model(self, model: keras.Model) -> None:
        if self._writer is None or model is not self._model:
            self._writer = self._on_digits(model if self._network is None else self._network)
        super().set_model(model)

    def _on_digits(self, network: keras.Model) -> keras.Model:
        """A model from the digits that a step reads to those that `network` writes."""
        task = get_task(self.sampler.task.name)
        board = keras.Input(task.input_cells, dtype="int8")
        return keras.Model(board, decode(network(encode(board)), task.threshold))

    def on_epoch_end(self, epoch: int, logs: dict[str, float] | None = None) -> None:
        assert self._writer is not None
        task = self.sampler.task
        rng = np.random.default_rng([self.sampler.seed, epoch, _VALIDATION_STREAM])
        a, b = task.draw(rng, self.validation_pairs, "validation")
        steps = np.arange(task.steps).repeat(len(a))
        inputs, targets = task.examples(np.tile(a, task.steps), np.tile(b, task.steps), steps)
        written = np.concatenate([self._writer.predict_on_batch(each) for each in np.split(inputs, task.steps)])
        wrong = (written != targets).reshape(task.steps, len(a), -1).any(axis=2)
        self.errors = wrong.mean(axis=1)
        self.sampler.weights = step_weights(self.errors, self.curiosity)
        if logs is not None:
            logs["val_step_error"] = float(self.errors.mean())
            logs["val_any_step_error"] = float(wrong.any(axis=0).mean())
