"""The problems that a rival takes, and those that it trains on."""

import random
from itertools import compress

from arith_zoo.core.domain import Domain, Span
from arith_zoo.core.splits import pairs_in_split
from arith_zoo.families.sequence.recipes import RivalRecipe

Pair = tuple[int, int]

_EQUAL_SHARE = 0.5


def domain_of(recipe: RivalRecipe) -> Domain:
    span = Span.of_digits(recipe.longest, signed=False, base=recipe.base)
    return Domain(recipe.operation, (span, span), trained_to=recipe.base**recipe.digits - 1, base=recipe.base)


def bins(digits: int, count: int) -> list[range]:
    """The lengths up to `digits`, in `count` runs. A bin is padded to its own longest, and not to `digits`."""
    ends = sorted({max(2, round(digits * share / count)) for share in range(1, count + 1)})
    return [range(start + 1, end + 1) for start, end in zip([0, *ends], ends, strict=False)]


def draw(rng: random.Random, count: int, lengths: range, base: int) -> list[Pair]:
    """Training pairs whose longer operand has one of `lengths`. The other is as long, or of any shorter length."""

    def number(length: int) -> int:
        return rng.randrange(base ** (length - 1) if length > 1 else 0, base**length)

    def pair() -> Pair:
        longer = rng.choice(lengths)
        other = longer if rng.random() < _EQUAL_SHARE else rng.randint(1, longer)
        return (number(longer), number(other)) if rng.random() < 0.5 else (number(other), number(longer))

    pairs: list[Pair] = []
    while len(pairs) < count:
        drawn = [pair() for _ in range(count - len(pairs))]
        pairs += compress(drawn, pairs_in_split(drawn, "train"))
    return pairs
