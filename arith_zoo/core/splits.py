"""Which operand pairs are for training, validation and test, and how to draw them."""

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.core.errors import look_up

# Hash buckets out of ten. Published weights and prepared datasets rest on this rule: never change it.
SPLITS = {"train": range(0, 8), "validation": range(8, 9), "test": range(9, 10)}


def _mix(x: Array) -> Array:
    """One round of SplitMix64 (Steele, Lea and Flood)."""
    x = x + np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


def in_split(a: Array, b: Array, split: str) -> Array:
    """Whether each pair is in `split`. The hash ignores order, so b * a never leaks a * b."""
    buckets = look_up("split", split, SPLITS)
    smaller, larger = np.minimum(a, b).astype(np.uint64), np.maximum(a, b).astype(np.uint64)
    bucket = _mix(_mix(smaller) + larger) % np.uint64(10)
    return (bucket >= buckets.start) & (bucket < buckets.stop)


def draw_pairs(
    rng: np.random.Generator, count: int, highest: int, split: str, short_share: float = 0.0
) -> tuple[Array, Array]:
    """`count` independent pairs of `split`, uniform on 0..highest.

    In `short_share` of the draws each operand is cut to a random length, since uniform draws
    hardly ever give a short one.
    """
    pairs = np.empty((2, 0), np.int64)
    while pairs.shape[1] < count:
        drawn = rng.integers(0, highest + 1, (2, count))
        cut = drawn % 10 ** rng.integers(1, len(str(highest)) + 1, (2, count))
        drawn = np.where(rng.random(count) < short_share, cut, drawn)
        pairs = np.concatenate([pairs, drawn[:, in_split(drawn[0], drawn[1], split)]], axis=1)
    return pairs[0, :count], pairs[1, :count]


def distinct_pairs(rng: np.random.Generator, count: int, highest: int, split: str) -> tuple[Array, Array]:
    """`count` different pairs of `split`, uniform on 0..highest, or all of them if it has fewer."""
    population = (highest + 1) ** 2
    share = len(look_up("split", split, SPLITS)) / 10
    # The surplus is over ten standard deviations of the number that land in the split.
    enough = int((count + 10 * count**0.5 + 100) / share)
    a, b = np.divmod(rng.choice(population, min(enough, population), replace=False), highest + 1)
    kept = np.flatnonzero(in_split(a, b, split))[:count]
    return a[kept], b[kept]
