"""Whether two models differ, judged on the problems that both were asked."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations

from arith_zoo.core.metrics import Rate
from arith_zoo.evaluation.file_scoring import FileReport
from arith_zoo.evaluation.replies.replies import RIGHT, UNCLEAR

SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Comparison:
    """The shared problems of two models, counted by which of them was right."""

    first: str
    second: str
    both_right: int
    only_first_right: int
    only_second_right: int
    neither_right: int
    ends: tuple["Comparison", ...] = ()
    """The comparison with only the first model's unclear replies counted as right, and with only the second's.

    Any other way to count them lies between these two. There are none if no reply is unclear.
    """

    @property
    def shared(self) -> int:
        return self.both_right + self.only_first_right + self.only_second_right + self.neither_right

    @property
    def difference(self) -> float:
        """The first model's accuracy less the second's."""
        return (self.only_first_right - self.only_second_right) / self.shared

    @property
    def p_value(self) -> float:
        """McNemar's exact test, two-sided: if the models were equal, each disagreement would be a fair coin's toss."""
        tosses = self.only_first_right + self.only_second_right

        def chance_of(heads: int) -> float:
            ways = math.lgamma(tosses + 1) - math.lgamma(heads + 1) - math.lgamma(tosses - heads + 1)
            return math.exp(ways - tosses * math.log(2))

        fewer = min(self.only_first_right, self.only_second_right)
        return 1.0 if tosses - 2 * fewer <= 1 else 2 * math.fsum(map(chance_of, range(fewer + 1)))

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval for the difference, from the two Wilson intervals and the models' correlation.

        It is method 10 of Newcombe, "Improved confidence intervals for the difference between binomial proportions
        based on paired data".
        """
        first = Rate(self.both_right + self.only_first_right, self.shared)
        second = Rate(self.both_right + self.only_second_right, self.shared)
        margins = first.k * (first.n - first.k) * second.k * (second.n - second.k)
        agreement: float = self.both_right * self.neither_right - self.only_first_right * self.only_second_right
        if agreement > 0:
            agreement = max(agreement - self.shared / 2, 0)
        correlation = agreement / math.sqrt(margins) if margins else 0.0

        def combined(one: float, other: float) -> float:
            return math.sqrt(max(one**2 - 2 * correlation * one * other + other**2, 0))

        (first_low, first_high), (second_low, second_high) = first.interval(), second.interval()
        below = combined(first.share - first_low, second_high - second.share)
        above = combined(first_high - first.share, second.share - second_low)
        return self.difference - below, self.difference + above

    @property
    def better(self) -> str | None:
        """The model that the test shows to be better, if it shows a difference."""
        if self.p_value >= SIGNIFICANT:
            return None
        return self.first if self.difference > 0 else self.second

    @property
    def holds_at_both_ends(self) -> bool:
        return all(end.better == self.better for end in self.ends)

    def to_json(self) -> dict[str, object]:
        names = ("difference", "interval", "p_value", "better")
        statistics = {name: getattr(self, name) if self.shared else None for name in names}
        ends = [{name: getattr(end, name) for name in names} for end in self.ends]
        doubt = {"ends": ends, "holds_at_both_ends": self.holds_at_both_ends}
        return {**asdict(self), "shared": self.shared, **statistics, **doubt}


def _verdicts(scored: FileReport) -> dict[Hashable, str]:
    """The class of the first reply to each problem."""
    return {scored.problems.identity(index): grade.verdict for index, grade in reversed(scored.grades.items())}


def _comparison(names: tuple[str, str], pairs: Counter[tuple[str, str]], favoured: int | None = None) -> Comparison:
    """`pairs` counts the problems by their two classes. The unclear replies of the `favoured` side count as right."""
    first_right, second_right = ((RIGHT, UNCLEAR) if side == favoured else (RIGHT,) for side in (0, 1))
    counts = Counter((first in first_right, second in second_right) for first, second in pairs.elements())
    return Comparison(*names, counts[True, True], counts[True, False], counts[False, True], counts[False, False])


def compare(models: Sequence[tuple[str, FileReport]]) -> list[Comparison]:
    """A comparison for each pair of these named reports on replies."""
    verdicts = [(name, _verdicts(scored)) for name, scored in models]
    comparisons = []
    for (first_name, first), (second_name, second) in combinations(verdicts, 2):
        names = first_name, second_name
        pairs = Counter((first[problem], second[problem]) for problem in first.keys() & second.keys())
        has_doubt = any(UNCLEAR in pair for pair in pairs)
        ends = tuple(_comparison(names, pairs, side) for side in (0, 1) if has_doubt)
        comparisons.append(replace(_comparison(names, pairs), ends=ends))
    return comparisons
