"""Any network that reads the operands' digits side by side, ones first, and writes the answer's at the same places."""

from dataclasses import dataclass
from functools import partial

import keras
import numpy as np
from keras import layers, ops

from arith_zoo.core.digits import Array, Tensor, one_hot
from arith_zoo.core.errors import InputError
from arith_zoo.core.operations import ADD, MULTIPLY, Operation
from arith_zoo.engine.backend.keras_files import cause_of
from arith_zoo.engine.backend.seeding import build_network, require_model
from arith_zoo.engine.entry import Builder
from arith_zoo.models.rivals.method import Method, at, cross_entropy, digit_channels
from arith_zoo.models.rivals.problems import Pair, bins
from arith_zoo.models.rivals.recipes import AlignedRecipe

_BINS = 4
_CHECKED_PROBLEMS = 2


@dataclass(frozen=True)
class AlignedTask:
    """What a network's builder is handed. Shapes leave out the batch, and None is the number of places."""

    operation: Operation
    base: int

    @property
    def input_shape(self) -> tuple[None, int]:
        """A place holds a's digit and then b's, both one-hot."""
        return None, 2 * self.base

    @property
    def output_shape(self) -> tuple[None, int]:
        """A place holds the logits of the answer's digit. Division has the quotient's, and then the remainder's."""
        return None, len(self.operation.parts) * self.base

    def places(self, digits: int) -> int:
        """The places that a network sees for operands of that many digits. Any answer fits in them."""
        if self.operation == MULTIPLY:
            return 2 * digits
        return digits + 1 if self.operation == ADD else digits


def small_gru(task: AlignedTask, units: int) -> keras.Model:
    digits = keras.Input(task.input_shape, name="digits")
    states = layers.GRU(units, return_sequences=True, name="gru")(digits)
    return keras.Model(digits, layers.Dense(task.output_shape[-1], name="logits")(states))


def fresh_network(recipe: AlignedRecipe, builder: Builder | None) -> keras.Model:
    """The builder's network, or our GRU, with first weights from the recipe's seed. A misfit is refused."""
    task = AlignedTask(recipe.operation, recipe.base)
    build = builder or partial(small_gru, units=recipe.hidden_units)

    def checked_network() -> keras.Model:
        network = require_model(build(task))
        # A network of a fixed or limited length would otherwise fail only after training, while its card is made.
        for digits in (recipe.digits, 2, recipe.longest_tested):
            _require_fit(task, network, digits)
        return network

    return build_network(checked_network, recipe.seed, _some_inputs(task, recipe.digits))


def _some_inputs(task: AlignedTask, digits: int) -> Array:
    drawn = np.random.default_rng(0).integers(task.base, size=(2, _CHECKED_PROBLEMS, task.places(digits)))
    return np.concatenate(one_hot(drawn, np.arange(task.base)), axis=-1)


def _require_fit(task: AlignedTask, network: keras.Model, digits: int) -> None:
    inputs = _some_inputs(task, digits)
    reads, writes = task.input_shape[-1], task.output_shape[-1]
    needs = f"{task.operation.name} needs a network from (batch, places, {reads}) to (batch, places, {writes})"
    given = f"on {digits} digits, of shape {inputs.shape}"
    try:
        outputs = network(inputs)
    except Exception as error:
        raise InputError(f"{needs}, for any number of places. It fails {given}: {cause_of(error)}") from error
    found = keras.tree.map_structure(lambda output: tuple(output.shape), outputs)
    if found != (*inputs.shape[:2], writes):
        raise InputError(f"{needs}. It gives {found} {given}")
    scores = ops.convert_to_numpy(outputs)
    if (scores >= 0).all() and np.allclose(scores.sum(axis=-1), 1):
        raise InputError("the network gives probabilities, and training needs logits; leave out its last softmax")


class Aligned(Method):
    tensorflow_xla = False

    def __init__(self, recipe: AlignedRecipe, model: keras.Model) -> None:
        self.model, self._task = model, AlignedTask(recipe.operation, recipe.base)
        self.training_bins = [(lengths, 1) for lengths in bins(recipe.digits, _BINS)]

    def _logits(self, a: Tensor, b: Tensor, *, training: bool) -> list[Tensor]:
        """The logits of each part of the answer."""
        digits = ops.concatenate([ops.one_hot(operand, self._task.base) for operand in (a, b)], axis=-1)
        return ops.split(self.model(digits, training=training), len(self._task.operation.parts), axis=-1)

    def encode(self, pairs: list[Pair], digits: int, rng: np.random.Generator) -> Array:
        return digit_channels(pairs, self._task.operation, self._task.places(digits), self._task.base)

    def loss(self, encoded: Tensor, digits: int, noise: keras.random.SeedGenerator) -> Tensor:
        logits = ops.stack(self._logits(encoded[..., 0], encoded[..., 1], training=True), axis=2)
        answers = encoded[..., 2:]
        return cross_entropy(answers, logits, ops.ones_like(answers))

    def width(self, digits: int) -> int:
        """A network may look at its padding, so a short problem is padded as in training, and a long one not at all."""
        return next((lengths[-1] for lengths, _ in self.training_bins if digits in lengths), digits)

    def solve(self, a: Tensor, b: Tensor) -> list[Tensor]:
        places = ops.arange(self._task.places(ops.shape(a)[1]), dtype="int32")[None]
        return [ops.argmax(part, axis=-1) for part in self._logits(at(a, places), at(b, places), training=False)]
