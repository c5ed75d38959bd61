"""The control for `scan.multiply`: the same wiring, with a GRU cell and a continuous state, trained end to end.

There is a row for each digit of b, from its highest. A row is a pass over a from the ones, as wide as a and b together.
The cell reads the row's digit of b, a's digit, and the row before one column lower. The last row is the answer.

The cell is a GRU between two dense layers, and hands its digits' probabilities to the next row. It trains on operands
of up to 5 uniformly drawn digits, and a fifth of its problems have a one-digit b. Its learning rate was the better of
two short trials on validation pairs.
"""

import random
from itertools import count

import keras
import numpy as np
from keras import layers, ops

from arith_zoo.core.digits import Array, Tensor
from arith_zoo.core.domain import Domain
from arith_zoo.models.rivals.method import Method, at, cross_entropy, digit_channels, lengths
from arith_zoo.models.rivals.problems import Pair, random_number, training_pairs
from arith_zoo.models.rivals.recipes import RowGruRecipe

_LONGEST_A_SHARE = 0.75


def _row_network(recipe: RowGruRecipe) -> keras.Model:
    """One row, from what its cells read to the logits of their digits.

    A layer before the GRU and one after it give the cell the depth to multiply two digits and add a third.
    """
    kernels = (keras.initializers.GlorotUniform(seed) for seed in count(1000 * recipe.seed))
    recurrent, units = keras.initializers.Orthogonal(seed=recipe.seed), recipe.hidden_units
    cells = keras.Input((None, 3 * recipe.base), name="cells")
    read = layers.Dense(units, "relu", kernel_initializer=next(kernels), name="read")(cells)
    gru = layers.GRU(
        units, return_sequences=True, kernel_initializer=next(kernels), recurrent_initializer=recurrent, name="gru"
    )
    both = layers.Concatenate()([read, gru(read)])
    written = layers.Dense(units, "relu", kernel_initializer=next(kernels), name="write")(both)
    return keras.Model(cells, layers.Dense(recipe.base, kernel_initializer=next(kernels), name="logits")(written))


class RowGru(Method):
    """A row hands the next its digits' probabilities, so that the answer's gradient reaches every row."""

    tensorflow_xla = False

    def __init__(self, recipe: RowGruRecipe, model: keras.Model | None = None) -> None:
        self._recipe, self.model = recipe, model or _row_network(recipe)
        # As for the scan, problems are binned by their rows, and every number of rows is as common.
        self.training_bins = [(range(rows, rows + 1), 1) for rows in range(1, recipe.digits + 1)]

    def _zeros(self, a: Tensor) -> Tensor:
        """The row before the first."""
        return ops.one_hot(ops.zeros_like(a), self._recipe.base)

    def _row(self, b_digit: Tensor, a: Tensor, before: Tensor) -> Tensor:
        """The logits of a row's digits."""
        digits = [ops.one_hot(digit, self._recipe.base) for digit in (b_digit[:, None] + ops.zeros_like(a), a)]
        one_column_lower = ops.concatenate([self._zeros(a[:, :1]), before[:, :-1]], axis=1)
        return self.model(ops.concatenate([*digits, one_column_lower], axis=-1))

    def draw(self, rng: random.Random, count: int, lengths: range, domain: Domain) -> list[Pair]:
        def random_pair() -> Pair:
            longest = self._recipe.digits
            a_length = longest if rng.random() < _LONGEST_A_SHARE else rng.randint(1, longest)
            return random_number(rng, a_length, domain.base), random_number(rng, lengths[0], domain.base)

        return training_pairs(count, random_pair, domain)

    def encode(self, pairs: list[Pair], digits: int, rng: np.random.Generator) -> Array:
        return digit_channels(pairs, self._recipe.operation, self._recipe.digits + digits, self._recipe.base)

    def loss(self, encoded: Tensor, digits: int, noise: keras.random.SeedGenerator) -> Tensor:
        a, b, answer = ops.unstack(encoded, axis=-1)
        before = self._zeros(a)
        for place in reversed(range(digits)):
            logits = self._row(b[:, place], a, before)
            before = ops.softmax(logits)
        return cross_entropy(answer, logits, ops.ones_like(answer))

    def solve(self, a: Tensor, b: Tensor) -> list[Tensor]:
        rows = lengths(b)
        columns = ops.arange(2 * ops.shape(a)[1], dtype="int32")[None]
        is_inside = columns < (lengths(a) + rows)[:, None]
        a = at(a, columns)

        def step(place: Tensor, before: Tensor) -> tuple[Tensor, Tensor]:
            row = ops.softmax(self._row(ops.take(b, place, axis=1), a, before))
            # A problem with a shorter b than others of its batch waits for its first row.
            return place - 1, ops.where((place < rows)[:, None, None], row, before)

        _, last = ops.while_loop(lambda place, _: place >= 0, step, (ops.max(rows) - 1, self._zeros(a)))
        return [ops.where(is_inside, ops.argmax(last, axis=-1), 0)]
