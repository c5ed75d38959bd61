"""The forms that a law can take. A law scores answers and sorts examples; it never gives an answer."""

import math
from dataclasses import astuple, dataclass

from arith_zoo.core.digits import to_text
from arith_zoo.models.scan.prove.identities import written_sum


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

    @property
    def power(self) -> int | None:
        """The least power of the digit that the terms are, up to the fourth."""
        powers = {tuple(digit**power for digit in range(self.base)): power for power in (4, 3, 2, 1)}
        return powers.get(self.terms)

    def __str__(self) -> str:
        digits = "digits(a)" if self.base == 10 else f"digits(a, {self.base})"
        term = {None: f"{list(self.terms)}[d]", 1: "d"}.get(self.power, f"d**{self.power}")
        if self.multiplier != 1:
            return f"sum({term} * {self.multiplier}**place for place, d in enumerate({digits}))"
        return f"sum({digits})" if self.power == 1 else f"sum({term} for d in {digits})"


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
        dividend, divisor = self.dividend, self.divisor or "b"
        if self.quotient and self.remainder:
            return f"divmod({dividend}, {divisor})"
        is_sum = sum(map(bool, astuple(dividend))) > 1
        return f"{f'({dividend})' if is_sum else dividend} {'//' if self.quotient else '%'} {divisor}"


@dataclass(frozen=True)
class SquareRoot:
    """The whole part of the square root of a, and what is left of a."""

    def __call__(self, a: int) -> tuple[int, int]:
        root = math.isqrt(a)
        return root, a - root**2

    def __str__(self) -> str:
        return "isqrt(a), a - isqrt(a)**2"


Law = Polynomial | DigitSum | Division | SquareRoot
