"""Integer expressions as text. Parsing does no arithmetic."""

import re
from dataclasses import dataclass
from functools import cache

import lark

from arith_zoo.core.digits import MAX_DIGITS, from_text
from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.operations import BY_SYMBOL, Operation

MAX_NESTING = 100
MAX_CHARACTERS = 1_000_000

PLAIN_SIGNS = str.maketrans("\N{MULTIPLICATION SIGN}\N{DIVISION SIGN}\N{MINUS SIGN}\N{EN DASH}", "*/--")

_GRAMMAR = r"""
?sum: product | sum SIGN product -> operation
?product: factor | product TIMES factor -> operation
?factor: NUMBER -> number | SIGN factor -> signed | "(" sum ")"
SIGN: "+" | "-"
TIMES: "*" | "/" | "%"
NUMBER: /[0-9]+/
%ignore /\s+/
"""


@dataclass(frozen=True)
class Item:
    """A number, or the symbol of an operation on the two values before it."""

    value: int | str
    position: int
    """Where its first character stands, from 1."""


def refusal(position: int, cause: str) -> InputError:
    return InputError(f"at position {position:,}: {cause}")


def _position(token: lark.Token) -> int:
    return (token.start_pos or 0) + 1


@lark.v_args(inline=True)
class _ToPostfix(lark.Transformer[lark.Token, list[Item]]):
    """Runs as the parser reduces, so a long expression builds no deep tree."""

    def number(self, token: lark.Token) -> list[Item]:
        digits = token.lstrip("0") or "0"
        if len(digits) > MAX_DIGITS:
            raise refusal(_position(token), f"a number of {len(digits):,} digits; the limit is {MAX_DIGITS:,}")
        return [Item(from_text(digits), _position(token))]

    def signed(self, sign: lark.Token, operand: list[Item]) -> list[Item]:
        if sign == "+":
            return operand
        if len(operand) == 1:
            # A sign on a number is part of how it is written. On anything else it is a subtraction.
            return [Item(-int(operand[0].value), _position(sign))]
        return self.operation([Item(0, _position(sign))], sign, operand)

    def operation(self, left: list[Item], symbol: lark.Token, right: list[Item]) -> list[Item]:
        left += right
        left.append(Item(str(symbol), _position(symbol)))
        return left


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, start="sum", parser="lalr", lexer="basic", transformer=_ToPostfix())


def parse(text: str) -> list[Item]:
    """The expression in postfix order."""
    if not isinstance(text, str):
        raise InputError(f"an expression is text; got {excerpt(text)}")
    if len(text) > MAX_CHARACTERS:
        raise refusal(MAX_CHARACTERS + 1, f"the expression is longer than the limit of {MAX_CHARACTERS:,} characters")
    text = text.translate(PLAIN_SIGNS)
    _check_nesting(text)
    try:
        items: list[Item] = _parser().parse(text)  # type: ignore[assignment]
    except lark.UnexpectedCharacters as error:
        index = error.pos_in_stream or 0
        raise refusal(index + 1, describe_stray(text, index)) from None
    except lark.UnexpectedToken as error:
        wanted = "a number" if "NUMBER" in error.expected else "one of + - * / %"
        if error.token.type == "$END":
            raise refusal(len(text) + 1, f"the expression ends where {wanted} should follow") from None
        raise refusal(_position(error.token), f"expected {wanted}; got {excerpt(str(error.token))}") from None
    return items


def _check_nesting(text: str) -> None:
    opened = []
    for bracket in re.finditer(r"[()]", text):
        if bracket[0] == "(":
            opened.append(bracket.end())
        elif opened:
            opened.pop()
        else:
            raise refusal(bracket.end(), "unbalanced brackets: this ')' closes nothing")
        if len(opened) > MAX_NESTING:
            raise refusal(bracket.end(), f"brackets nest deeper than the limit of {MAX_NESTING}")
    if opened:
        raise refusal(opened[-1], "unbalanced brackets: this '(' is never closed")
    for signs in re.finditer(r"[+-][\s(+-]*", text):
        if signs[0].count("+") + signs[0].count("-") > MAX_NESTING:
            raise refusal(signs.start() + 1, f"signs nest deeper than the limit of {MAX_NESTING}")


def describe_stray(text: str, index: int) -> str:
    """Why the character at `index` has no place in an integer."""
    after_digit = text[max(index - 1, 0) : index].isdigit()
    if after_digit and re.compile(r"([.,][0-9]*)?[eE][+-]?[0-9]").match(text, index):
        return "scientific notation, which may have lost digits; write every digit"
    if text[index] == ".":
        return "a fraction; only whole numbers are allowed"
    if text[index] == ",":
        return "a comma is ambiguous: it may mark thousands or a fraction; write the digits alone"
    return f"unknown character {excerpt(text[index])}"


def own_signs(operation: Operation) -> str:
    """The operation's own signs: those that an expression does not have."""
    return "".join(sign for sign in operation.symbols or operation.sign if sign not in BY_SYMBOL)


def parse_problem(text: str, more_signs: str = "") -> tuple[int, str, int]:
    """One operation on two numbers."""
    own = next((sign for sign in more_signs if sign in text), None)
    match [item.value for item in parse(text.replace(own, "*", 1) if own else text)]:
        case [int(a), int(b), str(symbol)]:
            return a, own or symbol, b
    raise InputError("a model answers one operation on two numbers, such as 12*34; for more, leave out --model")
