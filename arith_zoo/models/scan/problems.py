"""Fresh problems with final answers, for the zoo's own scans."""

from functools import cached_property

import numpy as np

from arith_zoo.core.digits import MAX_DIGITS, Array, fits_int64, to_digits
from arith_zoo.core.domain import Domain, Span
from arith_zoo.core.errors import require
from arith_zoo.core.operations import SUBTRACT
from arith_zoo.core.splits import in_split
from arith_zoo.models.scan.published import PUBLISHED
from arith_zoo.models.scan.run.passes import DigitBatch
from arith_zoo.models.scan.spec.recipe import ScanRecipe

_LEANING_SHARE = 0.25
"""This share of operands leans to high digits, and as many to low: uniform ones seldom carry much, or far."""
_ANY_LENGTH_SHARE = 0.2


def domain_of(recipe: ScanRecipe) -> Domain:
    (wiring, operation, _), base = PUBLISHED[recipe.key], recipe.base
    a = b = Span.of_digits(MAX_DIGITS, signed=False, base=base)
    if wiring.b_is_one_digit:
        b = Span(1, base - 1)
    return Domain(operation, (a, b), operation == SUBTRACT, base**recipe.digits - 1, base)


class ProblemSource:
    """Problems of the training split, with operands of up to `recipe.digits` digits. A level is a number of rows."""

    may_hold_mistakes = False

    def __init__(self, recipe: ScanRecipe) -> None:
        self._recipe, self._domain, self._base = recipe, domain_of(recipe), recipe.base
        self._wiring = PUBLISHED[recipe.key].wiring
        fits = fits_int64(2 * recipe.digits, recipe.base)
        require(fits, "digits", "small enough that a product of two operands fits 63 bits: 9 in base 10")
        fewest_rows = 1 if self._wiring.has_many_rows and recipe.short_problems else recipe.digits
        self.levels = {rows: float(rows) for rows in range(fewest_rows, recipe.digits + 1)}
        self._fixed = self._fixed_pairs() if recipe.distinct_problems else {}
        self.levels = {rows: float(rows) for rows in self._fixed or self.levels}

    @cached_property
    def validation(self) -> DigitBatch:
        recipe = self._recipe
        pairs = self._pairs(np.random.default_rng(0), recipe.validation_pairs, recipe.digits, "validation")
        return self._problems(pairs, recipe.digits)

    def draw(self, rng: np.random.Generator, count: int, rows: int) -> DigitBatch:
        if self._fixed:
            return self._problems(rng.choice(self._fixed[rows], count, axis=1), rows)
        return self._problems(self._pairs(rng, count, rows, "train"), rows)

    def _fixed_pairs(self) -> dict[int, Array]:
        """Shared evenly among the numbers of rows. One that has too few problems leaves its share to the others."""
        rng, left, fixed = np.random.default_rng(self._recipe.seed), self._recipe.distinct_problems, {}
        for index, rows in enumerate(self.levels):
            if share := left // (len(self.levels) - index):
                drawn = self._pairs(rng, 2 * share + 100, rows, "train")
                _, first = np.unique(drawn, axis=1, return_index=True)
                fixed[rows] = drawn[:, np.sort(first)[:share]]
                left -= fixed[rows].shape[1]
        return fixed

    def _numbers(self, rng: np.random.Generator, count: int, width: int) -> Array:
        if self._recipe.uniform_operands:
            return rng.integers(self._base ** (width - 1), self._base**width, count)
        # The cube root of a uniform draw is distributed as the highest of three.
        chances = rng.random((count, width), np.float32)
        leaning = round(_LEANING_SHARE * count)
        chances[:leaning] = np.cbrt(chances[:leaning])
        chances[-leaning:] **= 3
        digits = np.minimum(chances * self._base, self._base - 1).astype(np.int64)
        return np.asarray(rng.permutation(digits @ self._base ** np.arange(width)))

    def _pairs(self, rng: np.random.Generator, count: int, rows: int, split: str) -> Array:
        found, batch = np.empty((2, 0), np.int64), 2 * count + 1000
        while found.shape[1] < count:
            pairs = np.stack([self._numbers(rng, batch, width) for width in self._widths_at(rows)])
            if self._domain.ordered:
                pairs = np.sort(pairs, axis=0)[::-1]
            if self._domain.operation.divides:
                pairs[1] %= self._base ** self._divisor_lengths(rng, batch, rows)
                pairs = pairs[:, pairs[1] > 0]
            if self._wiring.has_many_rows and rows > 1:
                pairs = pairs[:, pairs["ab".index(self._wiring.rows)] >= self._base ** (rows - 1)]
            kept = pairs[:, in_split(pairs[0], pairs[1], split)]
            require(kept.size > 0, "base", f"larger: {self._recipe.name} has no {split} problem in base {self._base}")
            found = np.concatenate([found, kept], axis=1)
        return found[:, :count]

    def _divisor_lengths(self, rng: np.random.Generator, count: int, rows: int) -> Array:
        """Mostly a digit short of the dividend: a longer one gives only small quotients, and a short one few cells."""
        any_length = rng.integers(1, self._widths_at(rows)[1] + 1, count)
        return np.where(rng.random(count) < _ANY_LENGTH_SHARE, any_length, max(rows - 1, 1))

    def _widths_at(self, rows: int) -> list[int]:
        """The most digits of a and of b."""
        if self._wiring.rows == "a":
            return [rows, max(rows, 2)]
        return [self._recipe.digits, 1 if self._wiring.b_is_one_digit else rows]

    def _problems(self, pairs: Array, rows: int) -> DigitBatch:
        operation, (a, b) = self._domain.operation, pairs
        answer = np.divmod(a, b) if operation.divides else [operation.oracle(a, b)]
        a_width, b_width = self._widths_at(rows)
        parts = [self._digits(part, a_width + b_width) for part in answer]
        return DigitBatch([self._digits(a, a_width), self._digits(b, b_width)], parts)

    def _digits(self, numbers: Array, width: int) -> Array:
        return np.ascontiguousarray(to_digits(numbers, width, self._base).T[::-1], np.intp)
