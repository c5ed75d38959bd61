"""How the best board networks are trained: in easier coordinates, and on hard operands as well as hard steps."""

import keras
import numpy as np

from arith_zoo.core.digits import Array, Tensor, to_text
from arith_zoo.core.splits import admitted
from arith_zoo.engine.backend.compiled import compile_function, in_batches
from arith_zoo.engine.training.steps import StepTrainer
from arith_zoo.engine.training.trainer import EpochLog
from arith_zoo.models.board.attention import AttentionLearner
from arith_zoo.models.board.recipe import TunedRecipe
from arith_zoo.models.board.reparameterisation import DenseLearner
from arith_zoo.tasks.board import BoardTask

_HARD_STREAM = 2
_KEPT = 2048
"""How many hard examples are kept from one epoch to the next."""
_PIECE_BITS = 24
_TRIED_SHARE = 0.25
"""How many examples are scored for hardness, as a share of an epoch. Scoring one costs a third of training on it."""


class _WithHardExamples(keras.layers.Layer):
    """The learner, and the hardest examples found so far, held as a weight so that checkpoints keep them."""

    def __init__(self, learner: keras.Model, highest: int) -> None:
        super().__init__(name="hard_examples")
        self.learner = learner
        # JAX has no int64 unless asked, so numbers are kept in pieces that float32 holds exactly.
        self._shifts = np.arange(0, highest.bit_length(), _PIECE_BITS)[:, None, None]
        self.pieces = self.add_weight((3 * len(self._shifts), _KEPT), "zeros", trainable=False, name="hardest")

    def hardest(self) -> Array:
        """The examples that were kept, as three rows: a, b and the step."""
        pieces = self.pieces.numpy().astype(np.int64).reshape(-1, 3, _KEPT)
        return np.asarray((pieces << self._shifts).sum(axis=0))

    def keep(self, examples: Array) -> None:
        pieces = (examples >> self._shifts) % 2**_PIECE_BITS
        self.pieces.assign(pieces.reshape(-1, _KEPT).astype(np.float32))

    def call(self, digits: Tensor) -> Tensor:
        return self.learner(digits)


class TunedTrainer(StepTrainer):
    def __init__(self, recipe: TunedRecipe, task: BoardTask, network: keras.Model) -> None:
        super().__init__(recipe, task, network, recipe.decay_power)
        self._task = task
        self._hard_share, self._replay_share = recipe.hard_share, recipe.replay_share
        self._learner = learner = (AttentionLearner if recipe.slots else DenseLearner)(task, recipe)
        self._state = _WithHardExamples(learner.model, task.highest)
        digits = keras.Input(task.input_cells, dtype="int8")
        self.model = keras.Model(digits, self._state(digits))
        self._doubt = compile_function(learner.model, lambda board, target: learner.doubt(target, learner.model(board)))
        # With Adam's usual long memory, a rare mistake at a loss near zero throws the weights about.
        optimizer = keras.optimizers.AdamW(self.rate, weight_decay=recipe.weight_decay, beta_2=0.98, epsilon=1e-9)
        optimizer.exclude_from_weight_decay(var_names=["bias", "choice"])
        self.compile(optimizer, learner.loss)

    def _multiply_out(self, *_: object) -> None:
        """Give the plain MLP the weights that match the learner's."""
        self.network.set_weights(self._learner.plain_weights())

    def run_epoch(self, epoch: int) -> EpochLog:
        self._learner.begin_epoch(epoch)
        return super().run_epoch(epoch)

    def callbacks(self) -> list[keras.callbacks.Callback]:
        return [keras.callbacks.LambdaCallback(on_epoch_end=self._multiply_out), self.active]

    def resume_after(self, row: EpochLog) -> None:
        super().resume_after(row)
        self._multiply_out()

    def _mixed(self, rng: np.random.Generator, fresh: Array, hard: Array, share: float) -> Array:
        """`fresh`, with about `share` of it replaced by examples that differ from a hard one in one digit at most."""
        count = fresh.shape[1]
        near = hard[:, rng.integers(hard.shape[1], size=count)]
        operand = rng.integers(2, size=count), np.arange(count)
        base = self._task.base
        place = base ** rng.integers(len(to_text(self._task.highest, base)), size=count)
        old_digit, new_digit = near[operand] // place % base, rng.integers(base, size=count)
        chance = rng.random(count)
        near[operand] += (new_digit - old_digit) * place * (chance >= share * self._replay_share)
        replaced = (chance < share) & admitted(near[0], near[1], "train", self._task.domain)
        return np.where(replaced, near, fresh)

    def draw(self, epoch: int) -> Array:
        rng = np.random.default_rng([self.sampler.seed, epoch, _HARD_STREAM])
        fresh = super().draw(epoch)
        hard = self._state.hardest() if epoch else fresh[:, :_KEPT]
        tried = self._mixed(rng, fresh[:, : int(_TRIED_SHARE * fresh.shape[1])], hard, share=0.5)
        tried = np.unique(np.hstack([hard, tried]), axis=1)
        doubt = in_batches(self._doubt, self._task.examples(*tried), 1024).astype(np.float64) + 1e-12
        hard = tried[:, rng.choice(len(doubt), _KEPT, p=doubt / doubt.sum())]
        self._state.keep(hard)
        return self._mixed(rng, fresh, hard, self._hard_share)
