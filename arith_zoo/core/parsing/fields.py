"""A number or an operator, as people and spreadsheets write them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from arith_zoo.core.digits import MAX_DIGITS, from_text
from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.operations import BY_SYMBOL
from arith_zoo.core.parsing.expressions import PLAIN_SIGNS, describe_stray
from arith_zoo.core.tables.cells import CellValue, text_in

OPERATOR_WORDS = {
    **{"plus": "+", "minus": "-", "times": "*", "multiplied by": "*", "divided by": "/", "modulo": "%", "mod": "%"},
    **{"\\times": "*", "\\cdot": "*", "\\div": "/", "x": "*", "\N{MIDDLE DOT}": "*", "\N{DOT OPERATOR}": "*"},
}
_OPERATION_NAMES = {
    "+": "add addition sum",
    "-": "sub subtract subtraction",
    "*": "mul mult multiply multiplication product",
    "/": "div divide division quotient",
    "%": "remainder",
}
_SIGN_OF = OPERATOR_WORDS | {name: sign for sign, names in _OPERATION_NAMES.items() for name in names.split()}

# A tab parts columns, such as a row's number from its problem, and never groups digits.
_NUMBER = re.compile(r"([+-]?)\s*([0-9]+|[0-9]{1,3}(?:[^\S\t\n][0-9]{3})+)")
# As pandas writes a column with gaps. Past 15 digits a float has lost some, and .000 could mark thousands.
_WHOLE_FLOAT = re.compile(r"([+-]?)([0-9]{1,15})[.,]00?")
_ONLY_NUMBERS = re.compile(r'(?:[0-9\s,;="]|(?<![0-9])[-\N{MINUS SIGN}](?=[0-9]))++(?:#.*)?')
_THOUSANDS = re.compile(r"(?<![0-9])[0-9]{1,3},[0-9]{3}(?![0-9])")
_ANY_BASE = re.compile(r"([+-]?)\s*([0-9A-F]+)")


@dataclass(frozen=True)
class Notation:
    """How a file writes its numbers."""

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
        """A number that may be as long as a product of two operands."""
        return self.number(text, 2 * MAX_DIGITS)

    def _parts(self, text: str) -> tuple[str, str]:
        if self.base != 10:
            # Alone in its cell, a small letter can only be a digit.
            if not (found := _ANY_BASE.fullmatch(text.upper())) or int(max(found[2]), 16) >= self.base:
                raise InputError(f"{excerpt(text)} is not a whole number in base {self.base}")
        elif not (found := _NUMBER.fullmatch(text) or _WHOLE_FLOAT.fullmatch(text)):
            if stray := re.search(r"[^-+\s0-9]", text):
                raise InputError(f"{excerpt(text)}: {describe_stray(text, stray.start())}")
            raise InputError(f"{excerpt(text)} is not one whole number" if text else "a number is missing")
        return found[1], "".join(found[2].split())


def symbol(text: str, own_signs: str = "") -> str:
    """The sign of an operator that is given as a sign or a word. `own_signs` are those of a user's operation."""
    if text in BY_SYMBOL:
        return text
    if own_signs and text.strip() in list(own_signs):
        return text.strip()
    plain = text.strip().translate(PLAIN_SIGNS).lower()
    if (plain := _SIGN_OF.get(plain, plain)) not in BY_SYMBOL:
        raise InputError(f"the operator must be one of + - * / %; got {excerpt(text)}")
    return plain


def listed_numbers(cell: CellValue) -> Sequence[CellValue]:
    """The texts of the numbers in a list, which may be printed as Python or NumPy does: `[12, 34]` or `[12 34]`."""
    if isinstance(cell, list):
        return cell
    text = text_in(cell).strip()
    if text[:1] + text[-1:] not in ("[]", "()"):
        raise InputError(f"{excerpt(text)} is no list such as [12, 34], and a prompt gives its own operators")
    return [item.strip(" '\"") for item in text[1:-1].split("," if "," in text else None)]


def is_comment(line: str) -> bool:
    """Whether a line of bare numbers is only a remark, as in an OEIS b-file."""
    return line.startswith("#")


def is_only_numbers(line: str) -> bool:
    """Whether a line has no operator. A minus is a number's own if it touches that number and follows no digit."""
    return bool(_ONLY_NUMBERS.fullmatch(line))


def separate_numbers(text: str) -> list[str]:
    """The texts of the numbers in a list that a person types, such as `12, -34, 7`, `12 -34 7` or `(12, -34, 7)`."""
    if found := _THOUSANDS.search(text):
        raise InputError(
            f"{excerpt(found[0])} could be one number or two; leave out the comma for one, or put a space after it"
        )
    text = text.strip()
    text = text[1:-1] if text[:1] + text[-1:] in ("[]", "()") else text
    return re.split("[,;]", text) if re.search("[,;]", text) else text.split()


def bare_numbers(line: str) -> list[str]:
    """The texts of the numbers on a line that has no operator, such as `27 82`, `27,82` or `27=82`.

    One kind of mark parts them, so that the comma in `27 1,234` stays in its number, and is refused there.
    """
    line = line.partition("#")[0].replace('"', "").strip(" \t;,")
    for mark in ("\t", ";", "=", ", "):
        if mark in line:
            return [text.strip() for part in line.split(mark) for text in part.split("=") if text.strip()]
    return line.split() if " " in line else line.split(",")
