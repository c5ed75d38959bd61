"""Sums and sentences kept as data, so that Python and a browser work them out from one declaration."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from arith_zoo.core.digits import to_text

_ARITHMETIC: dict[str, Callable[..., int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "<": lambda left, right: int(left < right),
    "abs": abs,
}


@dataclass(frozen=True, eq=False)
class Formula:
    """An operator and its terms. It can stand in for a digit, so a written method run on formulas records itself."""

    operator: str
    terms: tuple[Any, ...]

    def __add__(self, other: "Term") -> "Formula":
        return self if other == 0 else Formula("+", (self, other))

    def __radd__(self, other: "Term") -> "Formula":
        return self if other == 0 else Formula("+", (other, self))

    def __sub__(self, other: "Term") -> "Formula":
        return self if other == 0 else Formula("-", (self, other))

    def __rsub__(self, other: "Term") -> "Formula":
        return Formula("-", (other, self))

    def __mul__(self, other: "Term") -> "Formula":
        return Formula("*", (self, other))

    def __rmul__(self, other: "Term") -> "Formula":
        return Formula("*", (other, self))

    def __floordiv__(self, other: "Term") -> "Formula":
        return Formula("//", (self, other))

    def __mod__(self, other: "Term") -> "Formula":
        return Formula("%", (self, other))

    def __divmod__(self, other: "Term") -> tuple["Formula", "Formula"]:
        return self // other, self % other

    def __lt__(self, other: "Term") -> "Formula":
        return Formula("<", (self, other))

    def __abs__(self) -> "Formula":
        return Formula("abs", (self,))


Term = Formula | int | str


def value(index: int) -> Formula:
    """One of the values on which a formula is worked out."""
    return Formula("value", (index,))


def values(count: int) -> list[Formula]:
    return list(map(value, range(count)))


def pick(index: Term, *options: Term) -> Formula:
    """The option of that index, or else the last. A comparison is 0 where it fails, and 1 where it holds."""
    return Formula("pick", (index, *options))


def say(text: str, *terms: Term) -> Formula:
    """The sentence `text`, with a term in place of each {}."""
    pieces: list[Term] = []
    for words, term in zip(text.split("{}"), [*terms, ""], strict=True):
        pieces += [words, term]
    return Formula("join", tuple(piece for piece in pieces if piece != ""))


def or_unknown(digit: Formula) -> Formula:
    """The digit, or a question mark while its cell is blank."""
    return pick(digit < 0, digit, "?")


def work_out(term: Term, given: Sequence[int], base: int) -> Any:
    """The number or text that `term` comes to, where `value(i)` is `given[i]`. A text has its numbers in `base`."""
    if not isinstance(term, Formula):
        return term
    if term.operator == "value":
        return given[term.terms[0]]
    if term.operator == "pick":
        index, *options = term.terms
        return work_out(options[min(work_out(index, given, base), len(options) - 1)], given, base)
    found = [work_out(inner, given, base) for inner in term.terms]
    if term.operator == "join":
        return "".join(piece if isinstance(piece, str) else to_text(piece, base) for piece in found)
    return _ARITHMETIC[term.operator](*found)
