"""Training on worked steps, one epoch at a time."""

import keras
import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.engine.training.active import ActiveLearning
from arith_zoo.engine.training.recipe import StepRecipe
from arith_zoo.engine.training.sampler import StepSampler
from arith_zoo.engine.training.schedule import LateDecay
from arith_zoo.engine.training.trainer import EpochLog, Trainer
from arith_zoo.tasks.task import Task


class StepTrainer(Trainer):
    """Each epoch draws fresh examples, by the weights that active learning left."""

    def __init__(self, recipe: StepRecipe, task: Task, network: keras.Model, decay_power: int = 1) -> None:
        self.epochs = recipe.epochs
        self.network = network
        self.sampler = StepSampler(
            task, epoch_examples=recipe.epoch_examples, short_share=recipe.short_share, seed=recipe.seed
        )
        self.active = ActiveLearning(
            self.sampler, recipe.curiosity, validation_pairs=recipe.validation_pairs, network=network
        )
        self.rate = LateDecay.of(recipe, decay_power)
        self._batch_size = recipe.batch_size

    def draw(self, epoch: int) -> Array:
        """Three rows: a, b and the step of each example."""
        return np.array(self.sampler.draw(epoch))

    def callbacks(self) -> list[keras.callbacks.Callback]:
        return [self.active]

    def run_epoch(self, epoch: int) -> EpochLog:
        inputs, targets = self.sampler.task.examples(*self.draw(epoch))
        logs = self.fit(inputs, targets, self._batch_size, epoch, self.callbacks())
        return {
            "examples": (epoch + 1) * self.sampler.epoch_examples,
            **logs,
            **{f"error_{step}": float(error) for step, error in enumerate(self.active.errors)},
            **{f"weight_{step}": float(weight) for step, weight in enumerate(self.sampler.weights)},
        }

    def resume_after(self, row: EpochLog) -> None:
        self.sampler.weights = [row[f"weight_{step}"] for step in range(self.sampler.task.steps)]
