"""The problems that a rival of any length takes, and those that it trains on."""

import random
from collections.abc import Callable
from functools import partial
from itertools import compress

from arith_zoo.core.domain import Domain, Span
from arith_zoo.core.operations import SUBTRACT
from arith_zoo.core.splits import pairs_in_split
from arith_zoo.models.rivals.recipes import AnyLengthRecipe

Pair = tuple[int, int]

_EQUAL_SHARE = 0.5


def domain_of(recipe: AnyLengthRecipe) -> Domain:
    span = Span.of_digits(recipe.longest, signed=False, base=recipe.base)
    ordered = recipe.operation == SUBTRACT
    return Domain(recipe.operation, (span, span), ordered, recipe.base**recipe.digits - 1, recipe.base)


def bins(digits: int, count: int) -> list[range]:
    """The lengths up to `digits`, in `count` runs. A bin is padded to its own longest, and not to `digits`."""
    ends = sorted({max(2, round(digits * share / count)) for share in range(1, count + 1)})
    return [range(start + 1, end + 1) for start, end in zip([0, *ends], ends, strict=False)]


def random_number(rng: random.Random, length: int, base: int) -> int:
    return rng.randrange(base ** (length - 1) if length > 1 else 0, base**length)


def training_pairs(count: int, random_pair: Callable[[], Pair], domain: Domain) -> list[Pair]:
    """The first `count` results of `random_pair` that lie in the domain and in its training split."""
    pairs: list[Pair] = []
    while len(pairs) < count:
        drawn = [random_pair() for _ in range(count - len(pairs))]
        pairs += filter(domain.covers, compress(drawn, pairs_in_split(drawn, "train")))
    return pairs


def draw(rng: random.Random, count: int, lengths: range, domain: Domain) -> list[Pair]:
    """Training pairs whose longer operand has one of `lengths`. The other is as long, or of any shorter length."""
    number = partial(random_number, rng, base=domain.base)

    def random_pair() -> Pair:
        longer = rng.choice(lengths)
        other = longer if rng.random() < _EQUAL_SHARE else rng.randint(1, longer)
        return (number(longer), number(other)) if rng.random() < 0.5 else (number(other), number(longer))

    return training_pairs(count, random_pair, domain)
