"""Accuracy by length: which lengths, their problems, and pooling a report's counts under them."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from arith_zoo.core.digits import MAX_DIGITS, to_text
from arith_zoo.core.domain import Domain, is_integer
from arith_zoo.core.errors import InputError, excerpt, require
from arith_zoo.core.metrics import Rate, Report
from arith_zoo.core.selection import Selection

_PROBLEMS_A_LENGTH = 200
_MOST_POINTS = 10_000

Point = tuple[int, ...]
"""A place on a curve, which is one length, or on a heat map, which is the lengths of a and of b."""
Asked = str | Sequence[int] | Sequence[Sequence[int]]
"""Lengths as a user asks for them. See `Lengths.of`."""


@dataclass(frozen=True)
class Lengths:
    """The lengths to measure at. A curve has one axis, the longest operand's digits. A heat map has a's and b's."""

    axes: tuple[tuple[int, ...], ...]

    @classmethod
    def of(cls, asked: Asked) -> "Lengths":
        """Read "1..40", "1,2,5" or "1..20,1..20", or else a sequence of lengths or a pair of such sequences."""
        axes: Any = _parsed(asked) if isinstance(asked, str) else asked
        expected = f"whole numbers from 1 to {MAX_DIGITS:,}, the lowest first, such as 1..40"
        require(hasattr(axes, "__len__") and 0 < len(axes) <= MAX_DIGITS, "lengths", expected)
        is_heat_map = len(axes) == 2 and all(hasattr(axis, "__len__") for axis in axes)
        if not is_heat_map:
            axes = [axes]
        for axis in axes:
            require(0 < len(axis) <= MAX_DIGITS, "lengths", expected)
            require(all(is_integer(length) and 1 <= length <= MAX_DIGITS for length in axis), "lengths", expected)
        require(math.prod(map(len, axes)) <= _MOST_POINTS, "lengths", f"at most {_MOST_POINTS:,}")
        return cls(tuple(tuple(sorted(set(map(int, axis)))) for axis in axes))

    @classmethod
    def of_report(cls, report: Report) -> "Lengths":
        """A curve over the lengths that `report` has."""
        return cls((tuple(sorted(set(map(max, report.by_length)))),))

    def selections(self, domain: Domain, like: Selection) -> Iterator[Selection]:
        """A selection, with a seed of its own, for each point at which the domain has a problem."""
        longest = [len(to_text(span.high, domain.base)) for span in domain.spans]
        domain.require_plain_numbers("lengths")
        self._require_operands(len(domain.spans))
        found = False
        for point in product(*self.axes):
            digits = point
            if len(point) < len(domain.spans):
                digits = point[0], *(min(_length_of_b(point[0], domain), most) for most in longest[1:])
            if any(length > most for length, most in zip(digits, longest, strict=True)):
                continue
            seed = like.seed
            for length in digits:
                seed = seed * (MAX_DIGITS + 1) + length
            selection = Selection(like.count, like.split, digits=digits, seed=seed)
            try:
                next(replace(selection, count=1).batches(domain))
            except InputError:
                continue
            found = True
            yield selection
        if not found:
            raise InputError(f"no problem of these lengths lies in the domain, which is {domain}")

    def rates(self, report: Report) -> dict[Point, Rate]:
        """Whole-answer error at each point that has a problem."""
        pooled = dict.fromkeys(product(*self.axes), Rate())
        for digits, rate in report.by_length.items():
            self._require_operands(len(digits))
            point = digits if len(self.axes) == 2 else (max(digits),)
            if point in pooled:
                pooled[point] += rate
        return {point: rate for point, rate in pooled.items() if rate.n}

    def _require_operands(self, count: int) -> None:
        if len(self.axes) == 2 and count != 2:
            raise InputError(
                f"a heat map needs two operands, and these problems have {count}; give lengths such as 1..40"
            )


def selections_of(domain: Domain, usual: Selection, lengths: Asked | None, **given: Any) -> list[Selection]:
    """The `usual` problems, narrowed by the fields in `given`. With `lengths`, `count` is the number at each length.

    A field that is None counts as not given, except `split`, where None means any split.
    """
    given = {name: value for name, value in given.items() if value is not None or name == "split"}
    if lengths is None:
        return [usual.narrowed(**given)]
    if others := given.keys() - {"count", "seed", "split"}:
        raise InputError(f"{min(others)} selects problems, and so does lengths; give one of them")
    return list(Lengths.of(lengths).selections(domain, usual.narrowed(**{"count": _PROBLEMS_A_LENGTH, **given})))


def _length_of_b(length: int, domain: Domain) -> int:
    """On a curve all operands are as long as a. But a divisor has half the digits, so that quotients are long too."""
    return (length + 1) // 2 if domain.operation.divides else length


def _parsed(text: str) -> Asked:
    matches = [re.fullmatch(r"\s*([0-9]{1,6})\s*(?:\.\.\s*([0-9]{1,6})\s*)?", part) for part in text.split(",")]
    ranges = [range(int(match[1]), int(match[2]) + 1) for match in matches if match and match[2]]
    numbers = [int(match[1]) for match in matches if match and not match[2]]
    if len(numbers) == len(matches):
        return numbers
    if len(ranges) == len(matches) <= 2:
        return ranges if len(ranges) == 2 else ranges[0]
    raise InputError(f"lengths are written 1..40, 1,2,5,10 or, for a heat map, 1..20,1..20; got {excerpt(text)}")


def to_json(rates: dict[Point, Rate]) -> list[dict[str, Any]]:
    rows = []
    for point, wrong in rates.items():
        right = wrong.complement()
        rows.append(
            {"digits": point, **wrong.to_json(), "accuracy": right.share, "accuracy_interval": right.interval()}
        )
    return rows
