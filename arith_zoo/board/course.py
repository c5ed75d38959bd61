"""How a network is trained on worked steps, one epoch at a time."""

import keras
import numpy as np

from arith_zoo.board.active import ActiveLearning
from arith_zoo.board.losses import LOSSES
from arith_zoo.board.networks import build_network, encode
from arith_zoo.board.recipe import BoardRecipe, StepRecipe
from arith_zoo.board.sampler import StepSampler
from arith_zoo.board.tasks import get_task
from arith_zoo.core.digits import Array
from arith_zoo.core.task import Task
from arith_zoo.training.course import Course, Row
from arith_zoo.training.schedule import LateDecay


class StepCourse(Course):
    """Each epoch draws fresh examples, by the weights that active learning left."""

    active: ActiveLearning

    def __init__(self, recipe: StepRecipe, task: Task) -> None:
        self.epochs = recipe.epochs
        self.sampler = StepSampler(
            task, epoch_examples=recipe.epoch_examples, short_share=recipe.short_share, seed=recipe.seed
        )
        self.rate = LateDecay.of(recipe)
        self._batch_size = recipe.batch_size

    def draw(self, epoch: int) -> Array:
        """Three rows: a, b and the step of each example."""
        return np.array(self.sampler.draw(epoch))

    def callbacks(self) -> list[keras.callbacks.Callback]:
        return [self.active]

    def run_epoch(self, epoch: int) -> Row:
        inputs, targets = self.sampler.task.examples(*self.draw(epoch))
        logs = self.fit(inputs, targets, self._batch_size, epoch, self.callbacks())
        return {
            "examples": (epoch + 1) * self.sampler.epoch_examples,
            **logs,
            **{f"error_{step}": float(error) for step, error in enumerate(self.active.errors)},
            **{f"weight_{step}": float(weight) for step, weight in enumerate(self.sampler.weights)},
        }

    def resume_after(self, row: Row) -> None:
        self.sampler.weights = [row[f"weight_{step}"] for step in range(self.sampler.task.steps)]


class BoardCourse(StepCourse):
    def __init__(self, recipe: BoardRecipe) -> None:
        task = get_task(recipe.task)
        super().__init__(recipe, task)
        self.network = build_network(task, recipe.widths, recipe.output, recipe.seed)
        self.active = ActiveLearning(
            self.sampler, recipe.curiosity, validation_pairs=recipe.validation_pairs, network=self.network
        )
        # Boards travel as one byte a cell and become one-hot on the device: 40 times less to move.
        digits = keras.Input(task.input_cells, dtype="int8")
        logits = keras.Model(self.network.input, self.network.get_layer("logits").output)
        self.trainer = keras.Model(digits, logits(encode(digits)))
        self.compile(keras.optimizers.Adam(self.rate), LOSSES[recipe.output])
