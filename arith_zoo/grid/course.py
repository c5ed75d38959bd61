"""How a rule is learned: from whole windows, with a penalty that makes it choose among its inputs."""

import keras
import numpy as np
from keras import ops

from arith_zoo.board.active import ActiveLearning
from arith_zoo.board.course import StepCourse
from arith_zoo.core.digits import Tensor
from arith_zoo.grid.networks import build_rule, decode, encode, input_groups, input_norms, window_scores
from arith_zoo.grid.recipe import GridRecipe
from arith_zoo.training.course import Row


class _OnWindows(keras.layers.Layer):
    """The rule on windows of symbols, with a penalty on groups of weights: one group for each channel of each cell.

    What pruning changes is held in weights, so that checkpoints keep it.
    """

    def __init__(self, rule: keras.Model, penalty: float) -> None:
        super().__init__()
        self.rule = rule
        self.penalty = self.add_weight((), keras.initializers.Constant(penalty), trainable=False)
        self.kept = self.add_weight((3, 3, rule.input_shape[-2], 1), "ones", trainable=False)

    def call(self, windows: Tensor) -> Tensor:
        # The small constant gives a group of zeros a gradient.
        norms = ops.sqrt(ops.sum(ops.square(input_groups(self.rule)), -1) + 1e-12)
        # A plain lasso spreads weight over inputs that say the same thing. The logarithm makes one of them win.
        self.add_loss(self.penalty * ops.sum(ops.log1p(norms)))
        return window_scores(self.rule, encode(windows) * self.kept)


class _WindowLearning(ActiveLearning):
    def _on_digits(self, network: keras.Model) -> keras.Model:
        return keras.Model(network.input, decode(network.output))


def _cross_entropy(symbols: Tensor, scores: Tensor) -> Tensor:
    return -ops.sum(encode(symbols) * ops.log_softmax(scores, axis=-1), axis=(1, 2))


class GridCourse(StepCourse):
    def __init__(self, recipe: GridRecipe) -> None:
        task = recipe.task
        super().__init__(recipe, task)
        self._recipe = recipe
        self.network = build_rule(
            task.name, task.output_cells[0], recipe.hidden_layers, recipe.hidden_units, recipe.seed
        )
        self.active = _WindowLearning(self.sampler, recipe.curiosity, validation_pairs=recipe.validation_pairs)
        self._on_windows = _OnWindows(self.network, recipe.penalty)
        windows = keras.Input(task.input_cells, dtype="int8")
        self.trainer = keras.Model(windows, self._on_windows(windows))
        # With Adam's usual long memory, a rare mistake at a loss near zero throws the weights about.
        optimizer = keras.optimizers.AdamW(self.rate, weight_decay=recipe.weight_decay, beta_2=0.98)
        self.compile(optimizer, _cross_entropy)

    def run_epoch(self, epoch: int) -> Row:
        # A rare mistake can stir up every weight for an epoch, so pruning looks more than once.
        if epoch in self._recipe.pruning_epochs:
            norms = input_norms(self.network)[..., None]
            self._on_windows.kept.assign(norms >= self._recipe.keep_share * norms.max())
        if epoch == self._recipe.pruning_epochs[-1]:
            self._on_windows.penalty.assign(0)
        row = super().run_epoch(epoch)
        # A pruned input has no gradient, but the optimizer's momentum still moves its weights.
        kernel, kept = self.network.get_layer("window").kernel, self._on_windows.kept.numpy()
        kernel.assign(np.where(kept, ops.convert_to_numpy(input_groups(self.network)), 0).reshape(kernel.shape))
        return {**row, "inputs_kept": int(kept.sum())}
