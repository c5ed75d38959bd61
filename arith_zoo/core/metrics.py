"""Errors as k of n, with Wilson intervals."""

import math
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, TypeVar

K = TypeVar("K")

_Z_95 = 1.959963984540054


@dataclass(frozen=True)
class Rate:
    """A count of `k` cases among `n`. Unless its name says otherwise, the cases are errors."""

    k: int = 0
    n: int = 0
    leeway: int = 0
    """What would be added to `k` if every unclear reply were right. For errors it is negative."""
    squares: tuple[int, ...] = field(default=(), compare=False)
    """Where cases come in groups, as a problem's digits do: the sums of k*k, k*n and n*n over the groups."""

    @classmethod
    def of_groups(cls, ks: Sequence[int], ns: Sequence[int]) -> "Rate":
        """The rate over groups with these counts. Its interval takes the group as the unit."""
        squares = tuple(sum(map(operator.mul, *pair)) for pair in ((ks, ks), (ks, ns), (ns, ns)))
        return cls(sum(ks), sum(ns), squares=squares)

    def __add__(self, other: "Rate") -> "Rate":
        squares = tuple(map(sum, zip_longest(self.squares, other.squares, fillvalue=0)))
        return Rate(self.k + other.k, self.n + other.n, self.leeway + other.leeway, squares)

    def complement(self) -> "Rate":
        """The other cases: the right answers, if these are the wrong ones."""
        squares: tuple[int, ...] = ()
        if self.squares:
            kk, kn, nn = self.squares
            squares = nn - 2 * kn + kk, nn - kn, nn
        return Rate(self.n - self.k, self.n, -self.leeway, squares)

    def ends(self) -> tuple["Rate", "Rate"]:
        """The lowest and the highest that the rate is, whatever the unclear replies meant."""
        low, high = sorted([self.k, self.k + self.leeway])
        return Rate(low, self.n, squares=self.squares), Rate(high, self.n, squares=self.squares)

    @property
    def share(self) -> float:
        return self.k / self.n if self.n else 0.0

    def interval(self, z: float = _Z_95) -> tuple[float, float]:
        """The Wilson score interval, at 95% by default."""
        if self.n == 0:
            return 0.0, 1.0
        k, n = (count / self._design_effect() for count in (self.k, self.n))
        centre = (k + z**2 / 2) / (n + z**2)
        spread = z * math.sqrt(k * (n - k) / n + z**2 / 4) / (n + z**2)
        return (centre - spread if self.k else 0.0), (centre + spread if self.k < self.n else 1.0)

    def _design_effect(self) -> float:
        """How many times more the share varies than it would if the cases of a group were independent.

        A few groups say little about that. So one more is counted that is all errors, and one that has none.
        """
        if not self.squares:
            return 1.0
        kk, kn, nn = self.squares
        size = nn / self.n
        k, n = self.k + size, self.n + 2 * size
        share = k / n
        variation = (kk + size**2) - 2 * share * (kn + size**2) + share**2 * (nn + 2 * size**2)
        return max(variation / (n * share * (1 - share)), 1.0)

    def to_json(self) -> dict[str, Any]:
        fields = {"k": self.k, "n": self.n, "error": self.k / self.n if self.n else None, "interval": self.interval()}
        if not self.leeway:
            return fields
        low, high = self.ends()
        interval = low.interval()[0], high.interval()[1]
        return fields | {"range": {"k": (low.k, high.k), "error": (low.share, high.share), "interval": interval}}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Rate":
        return cls(int(fields["k"]), int(fields["n"]))

    def __str__(self) -> str:
        if self.n == 0:
            return "0 of 0"
        low, high = self.ends()
        count, share = f"{low.k:,}", percent(low.share)
        if self.leeway:
            count, share = f"{count} to {high.k:,}", f"{share} to {percent(high.share)}"
        return f"{count} of {self.n:,} = {share} [{percent(low.interval()[0])}, {percent(high.interval()[1])}]"


def percent(share: float) -> str:
    """A share as a percentage of three significant digits, with more where it would otherwise round to 100%."""
    nearest_end = min(share, 1 - share)
    if nearest_end == 0:
        return f"{share:.0%}"
    # Rounding may carry into the next power of ten.
    decimals = -math.floor(math.log10(float(f"{100 * share:.3g}"))) + 2
    return f"{share:.{max(decimals, -math.floor(math.log10(100 * nearest_end)))}%}"


def _merge(first: Mapping[K, Rate], second: Mapping[K, Rate]) -> dict[K, Rate]:
    return {key: first.get(key, Rate()) + second.get(key, Rate()) for key in {**first, **second}}


@dataclass(frozen=True)
class Report:
    """Counts over some problems. Reports on different problems add up."""

    errors: dict[str, Rate] = field(default_factory=dict)
    """The error rates by name: whole_answer, per_digit and, for a solver that works in steps, any_step."""
    by_step: dict[int, Rate] = field(default_factory=dict)
    """For each step, the problems whose first mistake is there, among the problems that reached it with none."""
    by_length: dict[tuple[int, ...], Rate] = field(default_factory=dict)
    """Whole-answer error by the number of digits of each operand."""
    classes: dict[str, int] = field(default_factory=dict)
    """For a function that replies in words, the number of its replies in each class."""

    def __add__(self, other: "Report") -> "Report":
        return Report(
            _merge(self.errors, other.errors),
            _merge(self.by_step, other.by_step),
            _merge(self.by_length, other.by_length),
            {name: self.classes.get(name, 0) + other.classes.get(name, 0) for name in self.classes | other.classes},
        )

    def to_json(self) -> dict[str, Any]:
        return {
            **{name: rate.to_json() for name, rate in self.errors.items()},
            **({"classes": self.classes} if self.classes else {}),
            "by_step": [{"step": step, **rate.to_json()} for step, rate in self.by_step.items()],
            "by_length": [{"digits": key, **self.by_length[key].to_json()} for key in sorted(self.by_length)],
        }
