"""A number, an operator or a whole problem, as people and spreadsheets write them."""

import re

from arith_zoo.core.digits import MAX_DIGITS, from_text
from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.operations import BY_SYMBOL
from arith_zoo.files.expressions import PLAIN_SIGNS, describe_stray

Fields = tuple[str, str, str, str]
"""The text of a, the operator, b, and the answer, which may be empty."""

_SIGNS = PLAIN_SIGNS | str.maketrans("xX", "**")
_NUMBER = re.compile(r"([+-]?)\s*([0-9]+|[0-9]{1,3}(?:\s[0-9]{3})+)")
# As pandas writes a column with gaps. Past 15 digits a float has lost some, and .000 could mark thousands.
_WHOLE_FLOAT = re.compile(r"([+-]?)([0-9]{1,15})[.,]00?")
_PLAIN_LINE = re.compile(r"(-?[0-9]+)([-+*/%])(-?[0-9]+)(?:=(.*))?")
# An operator is the first sign after a digit or a closing bracket, so the sign in 1E+17 is not one.
_OPERATOR = re.compile(r"[0-9)]\s*([-+*/%xX])")


def number(text: str, most_digits: int = MAX_DIGITS) -> int:
    """Spaces may group the digits in threes. A comma or a point could mark a fraction, so neither may."""
    if len(text) < 100 and text.isascii() and text.isdigit():
        return int(text)
    plain = text.translate(PLAIN_SIGNS).strip()
    if not (found := _NUMBER.fullmatch(plain) or _WHOLE_FLOAT.fullmatch(plain)):
        if stray := re.search(r"[^-+\s0-9]", plain):
            raise InputError(f"{excerpt(plain)}: {describe_stray(plain, stray.start())}")
        raise InputError(f"{excerpt(plain)} is not one whole number" if plain else "a number is missing")
    digits = "".join(found[2].split()).lstrip("0") or "0"
    if len(digits) > most_digits:
        raise InputError(f"a number of {len(digits):,} digits; the limit is {most_digits:,}")
    return -from_text(digits) if found[1] == "-" else from_text(digits)


def answer(text: str) -> int:
    return number(text, 2 * MAX_DIGITS)


def symbol(text: str, own_signs: str = "") -> str:
    if own_signs and text.strip() in list(own_signs):
        return text.strip()
    plain = text if text in BY_SYMBOL else text.strip().translate(_SIGNS)
    if plain not in BY_SYMBOL:
        raise InputError(f"the operator must be one of + - * / %; got {excerpt(text)}")
    return plain


def split(line: str, own_signs: str = "") -> Fields:
    """The parts of `12*34`, `12*34=` or `12*34=408`."""
    if plain := _PLAIN_LINE.fullmatch(line):
        return plain[1], plain[2], plain[3], plain[4] or ""
    problem, _, stated = line.partition("=")
    for sign in own_signs:
        if sign in problem:
            return *problem.partition(sign), stated
    problem = problem.translate(PLAIN_SIGNS)
    if not (found := _OPERATOR.search(problem)):
        raise InputError(f"{excerpt(line)} is not a problem such as 12*34, nor under a header with a, op and b")
    return _unbracketed(problem[: found.start(1)]), found[1], _unbracketed(problem[found.end() :]), stated


def _unbracketed(text: str) -> str:
    text = text.strip()
    return text[1:-1] if text.startswith("(") and text.endswith(")") else text
