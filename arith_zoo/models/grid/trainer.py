"""How a rule is learned: from windows, with pruning, or from whole boards if the network is not local.

The usual rule is a 3 x 3 convolution followed by two 1 x 1 convolutions. A training example is a window of a worked
board, in which some written cells may be blanked, so that the rule learns to wait for a late neighbour. Active learning
favours the kinds of cell that the rule gets wrong.

Pruning keeps the certificate within reach. A plain group lasso is not enough for that: it keeps inputs that only repeat
others, and the certificate then fails.
"""

import logging
from collections.abc import Callable
from dataclasses import replace

import keras
from keras import ops

from arith_zoo.core.digits import Tensor
from arith_zoo.engine.backend.encoding import encode
from arith_zoo.engine.backend.graphs import final_activation, without_last_layer
from arith_zoo.engine.training.active import ActiveLearning
from arith_zoo.engine.training.steps import StepTrainer
from arith_zoo.engine.training.trainer import EpochLog
from arith_zoo.models.grid.locality import NotLocal, ReceptiveField, reach_of
from arith_zoo.models.grid.networks import gives_probabilities, log_probabilities
from arith_zoo.models.grid.pruning import InputGroups, OnWindows
from arith_zoo.models.grid.recipe import GridRecipe
from arith_zoo.tasks.grid import TRAINING_DIGITS, GridTask

log = logging.getLogger(__name__)


def grid_trainer(recipe: GridRecipe, task: GridTask, network: keras.Model) -> StepTrainer:
    try:
        reach = reach_of(network, len(task.layout.channels), len(task.alphabet))
    except NotLocal as reason:
        log.warning("This network will learn from whole boards, and cannot be certified: %s.", reason)
        return WholeBoardTrainer(recipe, task, network)
    return WindowTrainer(recipe, task, network, reach)


def _scorer_and_loss(task: GridTask, network: keras.Model) -> tuple[keras.Model, Callable[..., Tensor]]:
    """The model to train and its cross-entropy. A final softmax layer is left off, since logits are more exact."""
    ends_in_softmax = final_activation(network) == "softmax"
    gives_logits = ends_in_softmax or not gives_probabilities(task, network)

    def cross_entropy(symbols: Tensor, scores: Tensor) -> Tensor:
        logs = ops.log_softmax(scores, axis=-1) if gives_logits else log_probabilities(scores)
        return -ops.sum(encode(symbols, task.alphabet) * logs, axis=(-2, -1))

    return without_last_layer(network) if ends_in_softmax else network, cross_entropy


def _optimizer(rate: keras.optimizers.schedules.LearningRateSchedule, recipe: GridRecipe) -> keras.Optimizer:
    # With Adam's usual long memory, a rare mistake at a loss near zero throws the weights about.
    return keras.optimizers.AdamW(rate, weight_decay=recipe.weight_decay, beta_2=0.98)


class _WindowLearning(ActiveLearning):
    """Active learning for a model that takes windows of symbols, and already gives their centres alone."""

    def _scores(self, network: keras.Model, symbols: Tensor) -> Tensor:
        return network(symbols)


class WindowTrainer(StepTrainer):
    def __init__(self, recipe: GridRecipe, task: GridTask, network: keras.Model, reach: ReceptiveField) -> None:
        super().__init__(recipe, task, network)
        self._recipe = recipe
        self.active = _WindowLearning(self.sampler, recipe.curiosity, validation_pairs=recipe.validation_pairs)
        scorer, loss = _scorer_and_loss(task, network)
        self._groups = InputGroups(reach)
        self._on_windows = OnWindows(scorer, self._groups, task.alphabet, recipe.penalty)
        windows = keras.Input(task.input_cells, dtype="int8")
        self.model = keras.Model(windows, self._on_windows(windows))
        self.compile(_optimizer(self.rate, recipe), loss)

    def run_epoch(self, epoch: int) -> EpochLog:
        # A rare mistake can stir up every weight for an epoch, so pruning looks more than once.
        if epoch in self._recipe.pruning_epochs:
            norms = self._groups.norms()[..., None]
            self._on_windows.kept.assign(norms >= self._recipe.keep_share * norms.max(initial=0))
        if epoch == self._recipe.pruning_epochs[-1]:
            self._on_windows.penalty.assign(0)
        row = super().run_epoch(epoch)
        # A pruned input has no gradient, but the optimizer's momentum still moves its weights.
        kept = self._on_windows.kept.numpy()
        self._groups.zero_all_but(kept)
        return {**row, "inputs_kept": int(kept.sum())}


class WholeBoardTrainer(StepTrainer):
    """The recipe's counts of examples are taken as counts of cells, so that an epoch costs about the same."""

    def __init__(self, recipe: GridRecipe, task: GridTask, network: keras.Model) -> None:
        counts = ("epoch_examples", "batch_size", "validation_pairs")
        boards = {name: max(1, getattr(recipe, name) // task.cells(TRAINING_DIGITS)) for name in counts}
        task = task.on_whole_boards()
        super().__init__(replace(recipe, **boards), task, network)  # type: ignore[arg-type]
        scorer, loss = _scorer_and_loss(task, network)
        symbols = keras.Input(task.input_cells, dtype="int8")
        self.model = keras.Model(symbols, scorer(encode(symbols, task.alphabet)))
        self.compile(_optimizer(self.rate, recipe), loss)
