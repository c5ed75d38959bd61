"""A Keras cell with its loss and its optimizer."""

from collections.abc import Mapping

import keras
from keras import ops

from arith_zoo.core.digits import Array, Tensor
from arith_zoo.core.errors import InputError
from arith_zoo.engine.training.trainer import Fitting
from arith_zoo.models.scan.run.networks import CellBuilder, TableReader, build_cell, on_entries
from arith_zoo.models.scan.spec.recipe import BETA_1, BETA_2, EPSILON, ScanRecipe
from arith_zoo.models.scan.spec.wiring import Scan


class KerasCell(Fitting):
    def __init__(self, scan: Scan, recipe: ScanRecipe, attempt: int = 0, builder: CellBuilder | None = None) -> None:
        """`builder` makes a user's cell, in place of the recipe's."""
        self._recipe, self._scan, self._builder = recipe, scan, builder
        self.network = build_cell(scan, recipe, attempt, builder)
        self.table = TableReader(self.network, scan, training=True)
        self.model = self._training_model()
        self.compile(keras.optimizers.Adam(recipe.learning_rate, BETA_1, BETA_2, EPSILON), self._loss)

    def _training_model(self) -> keras.Model:
        """An example is a cell's four inputs and, with trials, the last message of each trial of some problem."""
        scan = self._scan
        trials = scan.base if scan.wiring.trials else 0
        example = keras.Input((4 + trials,), dtype="int32")
        outputs = on_entries(self.network, scan, [example[:, index] for index in range(4)])
        logits = [outputs["digit"], outputs["next_message"]]
        if scan.wiring.learns_shift:
            logits.append(outputs["shift"])
        zero = example[:, 0] * 0
        for trial in range(trials):
            logits.append(on_entries(self.network, scan, [zero + trial, zero, zero, example[:, 4 + trial]])["score"])
        return keras.Model(example, ops.concatenate(logits, axis=-1))

    def _loss(self, targets: Tensor, logits: Tensor) -> Tensor:
        """Cross-entropy on the digit, the message and any choice. `NO_TARGET` is no class, and so adds nothing."""
        digits, wiring = self._scan.answer_base, self._scan.wiring
        has_choice = wiring.learns_shift or wiring.trials
        heads = ops.split(logits, [digits, digits + self._recipe.messages] if has_choice else [digits], axis=-1)
        wanted = ops.cast(targets, "int32")
        losses = [
            -ops.sum(ops.one_hot(wanted[:, index], head.shape[-1]) * ops.log_softmax(head), axis=-1)
            for index, head in enumerate(heads)
        ]
        return sum(losses[1:], losses[0])

    def learn(self, inputs: Array, targets: Array) -> None:
        self.fit(inputs, targets, self._recipe.batch_size, 0)

    def start_again(self, attempt: int) -> None:
        """Take new random weights, and forget the optimizer's state."""
        self.network.set_weights(build_cell(self._scan, self._recipe, attempt, self._builder).get_weights())
        optimizer = self.model.optimizer
        for variable in optimizer.variables:
            variable.assign(ops.zeros_like(variable))
        optimizer.learning_rate = self._recipe.learning_rate

    def _variables(self) -> dict[str, keras.Variable]:
        variables = [*self.model.variables, *self.model.optimizer.variables]
        return {f"variable_{index}": variable for index, variable in enumerate(variables)}

    def get_state(self) -> dict[str, Array]:
        """All that training changes."""
        return {name: ops.convert_to_numpy(variable.value) for name, variable in self._variables().items()}

    def set_state(self, state: Mapping[str, Array]) -> None:
        variables = self._variables()
        shapes = {name: tuple(variable.shape) for name, variable in variables.items()}
        if shapes != {name: values.shape for name, values in state.items()}:
            raise InputError("the run began with another network; choose another folder")
        for name, variable in variables.items():
            variable.assign(state[name])
