"""How a board network is trained, one epoch at a time."""

import keras
from keras import ops

from arith_zoo.board.active import ActiveLearning
from arith_zoo.board.losses import LOSSES
from arith_zoo.board.networks import build_network, encode
from arith_zoo.board.recipe import BoardRecipe
from arith_zoo.board.sampler import StepSampler
from arith_zoo.core.digits import Tensor
from arith_zoo.training.course import Course, Row

_FINAL_RATE_SHARE = 0.01


class LateDecay(keras.optimizers.schedules.LearningRateSchedule):
    """A constant rate that falls linearly to 1% over the recipe's last `decay_share`."""

    def __init__(self, recipe: BoardRecipe) -> None:
        self._peak = recipe.learning_rate
        updates = recipe.epochs * -(-recipe.epoch_examples // recipe.batch_size)
        self._start = updates * (1 - recipe.decay_share)
        self._length = max(updates - self._start, 1)

    def __call__(self, step: Tensor) -> Tensor:
        progress = ops.clip((ops.cast(step, "float32") - self._start) / self._length, 0, 1)
        return self._peak * (1 - (1 - _FINAL_RATE_SHARE) * progress)


class BoardCourse(Course):
    def __init__(self, recipe: BoardRecipe) -> None:
        self._recipe = recipe
        self._sampler = StepSampler(
            recipe.task, epoch_examples=recipe.epoch_examples, short_share=recipe.short_share, seed=recipe.seed
        )
        task = self._sampler.task
        self.epochs = recipe.epochs
        self.network = build_network(task, recipe.hidden_layers, recipe.hidden_units, recipe.output, recipe.seed)
        self._active = ActiveLearning(
            self._sampler, recipe.curiosity, validation_pairs=recipe.validation_pairs, network=self.network
        )
        # Boards travel as one byte a cell and become one-hot on the device: 40 times less to move.
        digits = keras.Input(task.input_cells, dtype="int8")
        logits = keras.Model(self.network.input, self.network.get_layer("logits").output)
        self.trainer = keras.Model(digits, logits(encode(digits)))
        self.compile(keras.optimizers.Adam(LateDecay(recipe)), LOSSES[recipe.output])

    def run_epoch(self, epoch: int) -> Row:
        boards, targets = self._sampler.task.examples(*self._sampler.draw(epoch))
        logs = self.fit(boards, targets, self._recipe.batch_size, epoch, [self._active])
        return {
            "examples": (epoch + 1) * self._recipe.epoch_examples,
            **logs,
            **{f"error_{step}": float(error) for step, error in enumerate(self._active.errors)},
            **{f"weight_{step}": float(weight) for step, weight in enumerate(self._sampler.weights)},
        }

    def resume_after(self, row: Row) -> None:
        self._sampler.weights = [row[f"weight_{step}"] for step in range(self._sampler.task.steps)]
