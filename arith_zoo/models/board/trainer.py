"""How a board network is trained: on each step's board and what the step writes."""

from functools import partial

import keras
import numpy as np

from arith_zoo.core.digits import one_hot
from arith_zoo.core.errors import require
from arith_zoo.engine.backend.encoding import encode
from arith_zoo.engine.backend.graphs import final_activation, without_last_layer
from arith_zoo.engine.training.steps import StepTrainer
from arith_zoo.models.board.losses import LOSSES, confidence_loss
from arith_zoo.models.board.recipe import BoardRecipe
from arith_zoo.tasks.board import BoardTask


class BoardTrainer(StepTrainer):
    def __init__(self, recipe: BoardRecipe, task: BoardTask, network: keras.Model) -> None:
        super().__init__(recipe, task, network)
        if (activation := final_activation(network)) in LOSSES:
            scorer, loss = without_last_layer(network), LOSSES[activation]
        else:
            _require_confidences(task, network)
            scorer, loss = network, confidence_loss
        # Boards travel as one byte a cell and become one-hot on the device: 40 times less to move.
        digits = keras.Input(task.input_cells, dtype="int8")
        self.model = keras.Model(digits, scorer(encode(digits, task.alphabet)))
        self.compile(keras.optimizers.Adam(self.rate), partial(loss, alphabet=task.alphabet))


def _require_confidences(task: BoardTask, network: keras.Model) -> None:
    boards, _ = task.examples(*task.draw(np.random.default_rng(0), 16, "train"), task.steps - 1)
    output = keras.ops.convert_to_numpy(network(one_hot(boards, task.alphabet)))
    require(output.min() >= 0 and output.max() <= 1, "a board network's output", "confidences: end it with a sigmoid")
