"""How the best board networks are trained: in easier coordinates, and on hard operands as well as hard steps."""

import keras
import numpy as np
from keras import ops

from arith_zoo.board.active import ActiveLearning
from arith_zoo.board.coordinates import build_learner, input_map, plain_weights
from arith_zoo.board.course import StepCourse
from arith_zoo.board.losses import sigmoid_loss
from arith_zoo.board.networks import build_network, encode
from arith_zoo.board.recipe import TunedRecipe
from arith_zoo.board.tasks import get_task
from arith_zoo.core.digits import Array, Tensor
from arith_zoo.core.splits import admitted
from arith_zoo.runtime.compiled import compile_function, in_batches
from arith_zoo.training.course import Row

_HARD_STREAM = 2
_KEPT = 2048
_TRIED_SHARE = 0.25
"""How many examples are scored for hardness, as a share of an epoch. Scoring one costs a third of training on it."""


class _WithHardExamples(keras.layers.Layer):
    """The learner, and the hardest examples found so far, held as a weight so that checkpoints keep them."""

    def __init__(self, learner: keras.Model) -> None:
        super().__init__()
        self.learner = learner
        # Exact, since no operand reaches 2^24.
        self.hardest = self.add_weight((3, _KEPT), "zeros", trainable=False)

    def call(self, digits: Tensor) -> Tensor:
        return self.learner(digits)


class TunedCourse(StepCourse):
    def __init__(self, recipe: TunedRecipe) -> None:
        self._task = task = get_task(recipe.task)
        super().__init__(recipe, task)
        self._hard_share = recipe.hard_share
        self._input_map = input_map(task)
        self.network = build_network(task, recipe.widths, recipe.output, recipe.seed)
        self.active = ActiveLearning(
            self.sampler, recipe.curiosity, validation_pairs=recipe.validation_pairs, network=self.network
        )
        learner = build_learner(task, recipe.widths, recipe.seed)
        self._state = _WithHardExamples(learner)
        digits = keras.Input(task.input_cells, dtype="int8")
        self.trainer = keras.Model(digits, self._state(digits))
        self._doubt = compile_function(
            learner, lambda board, target: ops.max(ops.abs(ops.sigmoid(learner(board)) - encode(target)), (1, 2, 3))
        )
        # With Adam's usual long memory, a rare mistake at a loss near zero throws the weights about.
        optimizer = keras.optimizers.AdamW(self.rate, weight_decay=recipe.weight_decay, beta_2=0.98, epsilon=1e-9)
        optimizer.exclude_from_weight_decay(var_names=["bias"])
        self.compile(optimizer, sigmoid_loss)

    def _multiply_out(self, *_: object) -> None:
        self.network.set_weights(plain_weights(self._task, self._state.learner, self._input_map))

    def callbacks(self) -> list[keras.callbacks.Callback]:
        return [keras.callbacks.LambdaCallback(on_epoch_end=self._multiply_out), self.active]

    def resume_after(self, row: Row) -> None:
        super().resume_after(row)
        self._multiply_out()

    def _mixed(self, rng: np.random.Generator, fresh: Array, hard: Array, share: float) -> Array:
        """`fresh`, with about `share` of it replaced by examples that differ from a hard one in one digit."""
        count = fresh.shape[1]
        near = hard[:, rng.integers(hard.shape[1], size=count)]
        operand = rng.integers(2, size=count), np.arange(count)
        place = 10 ** rng.integers(len(str(self._task.highest)), size=count)
        near[operand] += (rng.integers(10, size=count) - near[operand] // place % 10) * place
        return np.where(
            (rng.random(count) < share) & admitted(near[0], near[1], "train", self._task.domain), near, fresh
        )

    def draw(self, epoch: int) -> Array:
        rng = np.random.default_rng([self.sampler.seed, epoch, _HARD_STREAM])
        fresh = super().draw(epoch)
        hard = self._state.hardest.numpy().astype(np.int64) if epoch else fresh[:, :_KEPT]
        tried = self._mixed(rng, fresh[:, : int(_TRIED_SHARE * fresh.shape[1])], hard, share=0.5)
        tried = np.unique(np.hstack([hard, tried]), axis=1)
        doubt = in_batches(self._doubt, self._task.examples(*tried), 1024).astype(np.float64) + 1e-12
        hard = tried[:, rng.choice(len(doubt), _KEPT, p=doubt / doubt.sum())]
        self._state.hardest.assign(hard.astype(np.float32))
        return self._mixed(rng, fresh, hard, self._hard_share)
