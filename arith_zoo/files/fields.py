"""A number or an operator, as people and spreadsheets write them."""

import re
from dataclasses import dataclass

from arith_zoo.core.digits import MAX_DIGITS, from_text
from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.operations import BY_SYMBOL
from arith_zoo.files.expressions import PLAIN_SIGNS, describe_stray

OPERATOR_WORDS = {
    **{"plus": "+", "minus": "-", "times": "*", "multiplied by": "*", "divided by": "/", "modulo": "%", "mod": "%"},
    **{"\\times": "*", "\\cdot": "*", "\\div": "/", "x": "*"},
}
_OPERATOR_NAMES = OPERATOR_WORDS | {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}

# A tab parts columns, such as a row's number from its problem, and never groups digits.
_NUMBER = re.compile(r"([+-]?)\s*([0-9]+|[0-9]{1,3}(?:[^\S\t\n][0-9]{3})+)")
# As pandas writes a column with gaps. Past 15 digits a float has lost some, and .000 could mark thousands.
_WHOLE_FLOAT = re.compile(r"([+-]?)([0-9]{1,15})[.,]00?")
_ANY_BASE = re.compile(r"([+-]?)\s*([0-9A-F]+)")


@dataclass(frozen=True)
class Notation:
    base: int = 10
    backwards: bool = False
    """Whether the ones come first."""

    @property
    def digit(self) -> str:
        """A pattern for one digit. A capital that is part of a word is none."""
        return "[0-9]" if self.base <= 10 else "(?:[0-9]|(?<![G-Za-z])[A-F](?![G-Za-z]))"

    def number(self, text: str, most_digits: int = MAX_DIGITS) -> int:
        """Spaces may group the digits in threes. A comma or a point could mark a fraction, so neither may."""
        if len(text) < 100 and self.base == 10 and text.isascii() and text.isdigit():
            return int(text[::-1] if self.backwards else text)
        sign, digits = self._parts(text.translate(PLAIN_SIGNS).strip())
        digits = (digits[::-1] if self.backwards else digits).lstrip("0") or "0"
        if len(digits) > most_digits:
            raise InputError(f"a number of {len(digits):,} digits; the limit is {most_digits:,}")
        return -from_text(digits, self.base) if sign == "-" else from_text(digits, self.base)

    def answer(self, text: str) -> int:
        return self.number(text, 2 * MAX_DIGITS)

    def _parts(self, text: str) -> tuple[str, str]:
        if self.base != 10:
            if not (found := _ANY_BASE.fullmatch(text)) or int(max(found[2]), 16) >= self.base:
                raise InputError(f"{excerpt(text)} is not a whole number in base {self.base}")
        elif not (found := _NUMBER.fullmatch(text) or _WHOLE_FLOAT.fullmatch(text)):
            if stray := re.search(r"[^-+\s0-9]", text):
                raise InputError(f"{excerpt(text)}: {describe_stray(text, stray.start())}")
            raise InputError(f"{excerpt(text)} is not one whole number" if text else "a number is missing")
        return found[1], "".join(found[2].split())


def symbol(text: str, own_signs: str = "") -> str:
    if text in BY_SYMBOL:
        return text
    if own_signs and text.strip() in list(own_signs):
        return text.strip()
    plain = text.strip().translate(PLAIN_SIGNS).lower()
    if (plain := _OPERATOR_NAMES.get(plain, plain)) not in BY_SYMBOL:
        raise InputError(f"the operator must be one of + - * / %; got {excerpt(text)}")
    return plain
