"""The same MLP, factored so that the steps share what they learn.

Each step learns which of the filled cells its slots attend to, and which kind of step it is. One small network sees the
slots' digits and the kind, and says what to write. Nothing tells it which cells a step reads, or which steps are alike.
Both choices depend on the step alone, so they multiply out into a first layer with a few units for each step.

This matters most for division. To tell 791 ÷ 88 from 792 ÷ 88, a network must weigh five digits to one part in a
thousand, and without attention it has to learn that anew at each place.
"""

import keras
import numpy as np
from keras import layers, ops

from arith_zoo.core.digits import BLANK, Array, Tensor
from arith_zoo.engine.backend.encoding import encode
from arith_zoo.models.board.learner import Learner, rank_in_step, score_features, step_witnesses
from arith_zoo.models.board.recipe import TunedRecipe
from arith_zoo.tasks.board import BoardTask

# Adam moves every weight about as fast, so a scale is a share of the learning. Chosen on validation pairs.
_CHOICE_SCALE, _SIZE_SCALE = 3.0, 0.3
_KINDS, _READ_UNITS = 12, 8
_SURE = 20.0
"""The largest logit. Capping them lets the step keep every other step's cells blank."""


class _Slots(layers.Layer):
    """From a board's digits to the current step's features: what its slots read, and which kind of step it is."""

    def __init__(self, task: BoardTask, slots: int, seed: int) -> None:
        super().__init__(name="slots")
        written_at, self._alphabet = task.layout.written_at.ravel(), task.alphabet
        self.cells = np.flatnonzero(np.isin(written_at, range(-1, task.steps - 1))).astype(np.int32)
        self._filled = written_at[self.cells] < np.arange(task.steps)[:, None, None]
        self._witnesses = step_witnesses(task)
        symbols = len(task.alphabet)
        size = _SIZE_SCALE * (np.arange(symbols) - (symbols - 1) / 2)
        self._features = np.column_stack([np.eye(symbols) - 1 / symbols, size]).astype(np.float32)
        starts = (keras.initializers.RandomNormal(0, 0.1, 3 * seed + offset) for offset in range(3))
        self.cell_choice = self.add_weight((task.steps, slots, len(self.cells)), next(starts), name="cell_choice")
        self.kind_choice = self.add_weight((task.steps, _KINDS), next(starts), name="kind_choice")
        self.kernel = self.add_weight((slots, symbols + 1, _READ_UNITS), next(starts), name="kernel")
        self.focus = self.add_weight((), "zeros", trainable=False, name="focus")

    def attention(self) -> Tensor:
        """How much each slot of each step attends to each filled cell, as (steps, slots, cells)."""
        return ops.softmax(ops.where(self._filled, _CHOICE_SCALE * self.cell_choice, -1e9))

    def kinds(self) -> Tensor:
        """How far each step is of each kind, as (steps, kinds)."""
        return ops.softmax(_CHOICE_SCALE * self.kind_choice)

    def codes(self) -> Tensor:
        """What a digit in a slot adds to the reading units, as (slots, symbols, units)."""
        return ops.matmul(self._features, self.kernel)

    def call(self, digits: Tensor) -> Tensor:
        digits = ops.reshape(digits, (-1, digits.shape[1] * digits.shape[2]))
        done = ops.cast(ops.not_equal(ops.take(digits, self._witnesses, axis=1), BLANK), "float32")
        step, attention, kinds = done[:, :-1] - done[:, 1:], self.attention(), self.kinds()
        # Attention that stays spread lets in the noise of cells that do not matter.
        entropy = -sum(ops.sum(choice * ops.log(choice + 1e-9)) for choice in (attention, kinds))
        self.add_loss(self.focus * entropy / len(self._filled))
        attended = ops.einsum("bs,src->brc", step, attention)
        read = ops.matmul(attended, encode(ops.take(digits, self.cells, axis=1), self._alphabet))
        return ops.concatenate([ops.einsum("brd,rdu->bu", read, self.codes()), ops.matmul(step, kinds)], axis=1)


def _head_of_cell(task: BoardTask) -> Array:
    """A one-hot array of (cells, heads). The first head scores the first cell that a step writes, and so on."""
    written_at = task.layout.written_at.ravel()
    rank = rank_in_step(written_at, task.steps)
    is_written = np.isin(written_at, range(task.steps))
    return np.eye(rank.max() + 1, dtype=np.float32)[rank] * is_written[:, None]


class AttentionLearner(Learner):
    """A learner that scores each symbol for each of the cells that the step writes."""

    def __init__(self, task: BoardTask, recipe: TunedRecipe) -> None:
        self._task, self._recipe, self._head_of_cell = task, recipe, _head_of_cell(task)
        self._slots = _Slots(task, recipe.slots, recipe.seed)
        digits = keras.Input(task.input_cells, dtype="int8")
        scores = score_features(self._slots(digits), recipe, self._head_of_cell.shape[1] * len(task.alphabet))
        self.model = keras.Model(digits, scores)

    @staticmethod
    def plain_widths(task: BoardTask, recipe: TunedRecipe) -> list[int]:
        """The plain MLP's hidden widths: a reading layer, the learner's layers, and a layer that caps the scores.

        Every layer also has one unit for each step, which says whether that step is the current one.
        """
        widths = [task.steps * _READ_UNITS, *recipe.widths, _head_of_cell(task).shape[1] * len(task.alphabet)]
        return [units + task.steps for units in widths]

    def begin_epoch(self, epoch: int) -> None:
        self._slots.focus.assign(self._recipe.focus * epoch / self._recipe.epochs)

    def _mistakes(self, target: Tensor, scores: Tensor) -> Tensor:
        """For each score, the logit of its being wrong."""
        alphabet = self._task.alphabet
        target = ops.cast(ops.reshape(target, (-1, len(self._head_of_cell))), "float32")
        written = ops.cast(ops.not_equal(target, BLANK), "float32")
        due = ops.reshape(encode(ops.matmul(written * target, self._head_of_cell), alphabet), (-1, scores.shape[1]))
        used = ops.matmul(written, self._head_of_cell.repeat(len(alphabet), axis=1))
        return ops.where(used > 0, scores * (1 - 2 * due), -2 * _SURE)

    def loss(self, target: Tensor, scores: Tensor) -> Tensor:
        return ops.sum(ops.softplus(self._mistakes(target, scores)), axis=1)

    def doubt(self, target: Tensor, scores: Tensor) -> Tensor:
        return ops.sigmoid(ops.max(self._mistakes(target, scores), axis=1))

    def plain_weights(self) -> list[Array]:
        steps = self._task.steps
        (shared, bias), *middle, (heads, heads_bias) = (layer.get_weights() for layer in self.model.layers[2:])
        first, first_bias, lift = self._reading_layer()
        by_step = ops.convert_to_numpy(self._slots.kinds()) @ shared[_READ_UNITS:] - lift @ shared[:_READ_UNITS]
        second = np.vstack([np.tile(shared[:_READ_UNITS], (steps, 1)), by_step])
        later = [*middle, (-heads, _SURE - heads_bias)]
        later = [(np.pad(kernel, ((0, steps), (0, 0))), layer_bias) for kernel, layer_bias in later]
        weights = [first, first_bias]
        for kernel, layer_bias in [(second, bias), *later]:
            # These units pass the step on unchanged, for the writing layer.
            step_units = np.eye(len(kernel), steps, steps - len(kernel))
            weights += [np.hstack([kernel, step_units]), np.pad(layer_bias, (0, steps))]
        return [*weights, *self._writing_layer()]

    def _reading_layer(self) -> tuple[Array, Array, Array]:
        """The kernel and bias of the plain MLP's first layer, and the lift that the next layer must take away.

        Each step has its own units. In that step they are lifted above 0, so that the ReLU passes them unchanged.
        In every other step they are pushed below 0, and are silent.
        """
        task, slots = self._task, self._slots
        attention, codes = ops.convert_to_numpy(slots.attention()), ops.convert_to_numpy(slots.codes())
        lift = np.abs(codes).max(axis=1).sum(axis=0)
        push = np.kron(np.eye(task.steps), 2 * lift + 1)
        read = np.zeros((len(self._head_of_cell), len(task.alphabet), task.steps, _READ_UNITS))
        read[slots.cells] = np.einsum("src,rdu->cdsu", attention, codes, optimize=True)
        done = np.eye(len(self._head_of_cell))[:, step_witnesses(task)].repeat(len(task.alphabet), axis=0)
        step = done[:, :-1] - done[:, 1:]
        kernel = np.hstack([read.reshape(len(step), -1) + step @ push, step])
        return kernel, np.pad(np.tile(lift, task.steps) - push.sum(axis=0), (0, task.steps)), lift

    def _writing_layer(self) -> tuple[Array, Array]:
        """The kernel and bias of the plain MLP's last layer.

        A cell's logit is `_SURE` in the step that writes it and `-_SURE` in any other, less the amount by which its
        head's score falls short of `_SURE`.
        """
        task = self._task
        shortfalls = np.kron(self._head_of_cell.T, np.eye(len(task.alphabet)))
        in_step = task.layout.written_at.ravel().repeat(len(task.alphabet)) == np.arange(task.steps)[:, None]
        return np.vstack([-shortfalls, 2 * _SURE * in_step]), np.full(in_step.shape[1], -_SURE)
