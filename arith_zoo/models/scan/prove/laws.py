"""Laws: what a whole scan computes, in ordinary arithmetic, if its cell keeps an identity.

`law_of` is the induction over columns and rows, stated as conditions. Lean proves it afresh for each network. A law
scores answers and sorts examples; it never gives an answer.
"""

import math
from dataclasses import dataclass

from arith_zoo.core.digits import to_text
from arith_zoo.models.scan.prove.identities import Carrying, Dividing, Identity, written_sum
from arith_zoo.models.scan.spec.wiring import Scan


@dataclass(frozen=True)
class Polynomial:
    """A sum of multiples of a*b, a*a, a, b and 1. A scan keeps it wherever it is not negative."""

    ab: int = 0
    aa: int = 0
    a: int = 0
    b: int = 0
    constant: int = 0

    def __call__(self, a: int, b: int = 0) -> int:
        return (self.ab * b + self.aa * a + self.a) * a + self.b * b + self.constant

    def __str__(self) -> str:
        return written_sum([(self.ab, "a*b"), (self.aa, "a*a"), (self.a, "a"), (self.b, "b"), (self.constant, "")])

    @property
    def can_be_negative(self) -> bool:
        return min(self.ab, self.aa, self.a, self.b, self.constant) < 0


@dataclass(frozen=True)
class DigitSum:
    """The sum over the digits of a of `terms[digit] * multiplier**place`."""

    base: int
    terms: tuple[int, ...]
    multiplier: int = 1

    def __call__(self, a: int) -> int:
        total = 0
        for character in to_text(a, self.base):
            total = total * self.multiplier + self.terms[int(character, self.base)]
        return total

    def __str__(self) -> str:
        digits = "digits(a)" if self.base == 10 else f"digits(a, {self.base})"
        powers = {tuple(digit**power for digit in range(self.base)): power for power in (4, 3, 2, 1)}
        power = powers.get(self.terms)
        term = f"{list(self.terms)}[d]" if power is None else "d" if power == 1 else f"d**{power}"
        if self.multiplier != 1:
            return f"sum({term} * {self.multiplier}**place for place, d in enumerate({digits}))"
        return f"sum({digits})" if term == "d" else f"sum({term} for d in {digits})"


@dataclass(frozen=True)
class Division:
    """The quotient, the remainder or both, of `dividend` by a constant or by b."""

    dividend: Polynomial
    divisor: int | None
    """None stands for b."""
    quotient: bool
    remainder: bool

    def __call__(self, a: int, b: int = 0) -> int | tuple[int, int]:
        quotient, remainder = divmod(self.dividend(a, b), self.divisor or b)
        if self.quotient and self.remainder:
            return quotient, remainder
        return quotient if self.quotient else remainder

    def __str__(self) -> str:
        dividend, divisor = str(self.dividend), self.divisor or "b"
        if self.quotient and self.remainder:
            return f"divmod({dividend}, {divisor})"
        return f"{f'({dividend})' if ' ' in dividend else dividend} {'//' if self.quotient else '%'} {divisor}"


@dataclass(frozen=True)
class SquareRoot:
    """The whole part of the square root of a, and what is left of a."""

    def __call__(self, a: int) -> tuple[int, int]:
        root = math.isqrt(a)
        return root, a - root**2

    def __str__(self) -> str:
        return "isqrt(a), a - isqrt(a)**2"


Law = Polynomial | DigitSum | Division | SquareRoot


def law_of(scan: Scan, identity: Identity, shift: int) -> Law | None:
    """The law of a scan whose cell keeps `identity` and reads the row before at `shift`, if it has a known form."""
    wiring = scan.wiring
    if shift not in (wiring.shifts or (0,)) or _weighs_an_unread_input(scan, identity):
        return None
    if isinstance(identity, Dividing):
        return _of_a_pass_from_the_top(scan, identity) if wiring.from_top and not wiring.has_many_rows else None
    if wiring.from_top or shift == 1 or (scan.base != scan.answer_base and not wiring.digit_at_ones):
        return None
    if not wiring.has_many_rows:
        return _of_a_pass_from_the_ones(scan, identity)
    if not wiring.rows_from_top:
        return None
    if wiring.reads_earlier_rows:
        return _of_earlier_trials(scan, identity) if wiring.trials else _of_earlier_rows(scan, identity, shift)
    if wiring.trials:
        return _of_trials(scan, identity)
    # Each row multiplies the row before by this. Reading it one place lower is worth a factor of the base.
    multiplier = identity.y_weight * (scan.answer_base if shift == -1 else 1)
    if wiring.digit_at_ones:
        return _of_digits_at_the_ones(scan, identity, multiplier)
    return _of_rows(scan, identity) if multiplier == scan.base else None


def _weighs_an_unread_input(scan: Scan, identity: Identity) -> bool:
    """Such an input is always 0, so a certificate would hold whatever its weight, and the law would be false."""
    row, _, y = scan.inputs
    weighs_row = identity.row_x if isinstance(identity, Carrying) else identity.divisor is None
    return bool((weighs_row and not row) or (identity.y_weight and not y))


def _has_room(scan: Scan, weight: int, constant: int) -> bool:
    """Whether weight * n + constant fits the columns of any n and the spare ones. One digit is the tightest case."""
    room = scan.base**scan.wiring.spare
    return bool(weight <= room and weight * (scan.base - 1) + constant < room * scan.base)


def _opening_line(scan: Scan, identity: Carrying) -> tuple[int, int] | None:
    """The slope and the constant of what is owed at first, if that is linear in the row's digit."""
    owed = [identity.owed_at_first(digit) for digit in identity.row_digits(scan)]
    slope = owed[1] - owed[0] if scan.wiring.rows else 0
    return (slope, owed[0]) if owed == [owed[0] + slope * digit for digit in range(len(owed))] else None


def _of_a_pass_from_the_ones(scan: Scan, identity: Carrying) -> Law | None:
    line = _opening_line(scan, identity)
    for row in identity.row_digits(scan):
        weight = max(identity.row_x * row + identity.x_weight, 0) + max(identity.y_weight, 0)
        if not _has_room(scan, weight, identity.owed_at_first(row)):
            return None
    if line is None:
        return None
    slope, constant = line
    return Polynomial(ab=identity.row_x, a=identity.x_weight, b=identity.y_weight + slope, constant=constant)


def _of_rows(scan: Scan, identity: Carrying) -> Law | None:
    """Each row adds its digit times (row_x * column operand + slope)."""
    wiring, line = scan.wiring, _opening_line(scan, identity)
    if line is None or line[1] or identity.x_weight or not _has_room(scan, max(identity.row_x, 0), line[0]):
        return None
    product = "aa" if wiring.rows == wiring.columns else "ab"
    return Polynomial(**{product: identity.row_x, wiring.rows: line[0]})


def _of_digits_at_the_ones(scan: Scan, identity: Carrying, multiplier: int) -> Law | None:
    terms = tuple(identity.x_weight * digit + identity.owed_at_first(digit) for digit in range(scan.base))
    has_room = multiplier <= scan.base and max(terms) <= (scan.base - 1) * scan.answer_base**scan.wiring.spare
    if not has_room or min(multiplier, *terms) < 0:
        return None
    if multiplier == scan.base and terms == tuple(terms[1] * digit for digit in range(scan.base)):
        return Polynomial(a=terms[1])
    return DigitSum(scan.base, terms, multiplier)


def _of_trials(scan: Scan, identity: Carrying) -> Law | None:
    wiring = scan.wiring
    if identity != Carrying(row_x=-1, y_weight=1) or (wiring.rows, wiring.columns, wiring.spare) != ("a", "b", 1):
        return None
    return Division(Polynomial(a=1), None, quotient=True, remainder=True)


def _of_earlier_rows(scan: Scan, identity: Carrying, shift: int) -> Law | None:
    """The row of a digit d turns the law's value at x, the number of the earlier digits, into that at base * x + d."""
    square = identity.row_x // 2
    law = Polynomial(aa=square, a=identity.owed_at_first(1) - square)
    needed = Carrying(2 * square, (1 - scan.base) * law.a, 1, opening=tuple(map(law, range(scan.base))))
    has_room = square + max(law.a, 0) <= scan.base**scan.wiring.spare
    return law if identity == needed and shift == -2 and square > 0 and has_room else None


def _of_earlier_trials(scan: Scan, identity: Carrying) -> Law | None:
    """A trial d takes away 2 * d * x + d * d, which is what d adds to the square of the number x that was kept."""
    wiring, squares = scan.wiring, tuple(-(digit**2) for digit in range(scan.base))
    if identity != Carrying(row_x=-2, y_weight=1, opening=squares):
        return None
    return SquareRoot() if (wiring.shifts, wiring.spare) == ((-2,), 1) else None


def _of_a_pass_from_the_top(scan: Scan, identity: Dividing) -> Law | None:
    wiring = scan.wiring
    dividend = Polynomial(a=identity.x_weight, b=identity.y_weight, constant=identity.offset)
    if dividend.can_be_negative or (identity.divisor is not None and identity.divisor < 1):
        return None
    if not identity.writes_quotient:
        return Division(dividend, identity.divisor, quotient=False, remainder=True) if scan.answers_at_the_end else None
    if scan.base != scan.answer_base or identity.offset or (wiring.end_marks > 0) != (scan.parts == 2):
        return None
    return Division(dividend, identity.divisor, quotient=True, remainder=scan.parts == 2)
