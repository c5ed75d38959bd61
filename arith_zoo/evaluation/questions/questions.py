"""A problem as a file asks it: two numbers and a sign, or a whole expression, with the wording around it."""

from dataclasses import dataclass
from typing import NamedTuple

from arith_zoo.core.digits import MAX_DIGITS
from arith_zoo.core.errors import InputError
from arith_zoo.core.operations import BY_SYMBOL
from arith_zoo.core.parsing.expressions import parse
from arith_zoo.evaluation.questions.wordings import Wording, asks_remainder

_PAST_THE_LIMIT = 10**MAX_DIGITS

BinaryProblem = tuple[int, str, int]
"""a, the operator's sign, and b."""


class CompoundProblem(NamedTuple):
    """A problem of several operations."""

    text: str
    """The expression in decimal, for the calculator."""
    value: int
    """Its value in Python's integers, to score with."""
    is_inexact: bool
    """Whether a division in it drops a remainder."""


AnyProblem = BinaryProblem | CompoundProblem


@dataclass(slots=True)
class Question:
    asked: AnyProblem
    wording: Wording
    base: int
    rest: str = ""
    """What follows the problem as its answer, if anything does."""
    obstacle: str = ""
    """Why the reading is in doubt, if it is."""
    further: tuple[int, ...] = ()
    """The operands after a and b, for a model that takes more."""


def problem_or_expression(decimal: str) -> AnyProblem:
    """What an expression in decimal asks."""
    items = parse(decimal)
    match [item.value for item in items]:
        case [int(a), int(b), str(symbol)]:
            return a, symbol, b
    stack: list[int] = []
    is_inexact = False
    for item in items:
        if isinstance(item.value, int):
            stack.append(item.value)
            continue
        a, b = stack[-2:]
        if item.value in "/%" and b == 0:
            raise InputError("division by zero")
        if max(abs(a), abs(b)) >= _PAST_THE_LIMIT:
            raise InputError(f"a result within the expression is past the limit of {MAX_DIGITS:,} digits")
        is_inexact |= leaves_remainder((a, item.value, b))
        stack[-2:] = [value_of((a, item.value, b)) or 0]
    return CompoundProblem(decimal, stack[0], is_inexact)


def value_of(asked: AnyProblem) -> int | None:
    """The answer in Python's integers, under the usual meaning of the signs. None for a division by zero."""
    if isinstance(asked, CompoundProblem):
        return asked.value
    a, symbol, b = asked
    operation = BY_SYMBOL[symbol]
    return None if operation.divides and b == 0 else operation.part(symbol, operation.oracle(a, b))


def sign_of(asked: AnyProblem) -> str:
    return "" if isinstance(asked, CompoundProblem) else asked[1]


def leaves_remainder(asked: AnyProblem) -> bool:
    if isinstance(asked, CompoundProblem):
        return asked.is_inexact
    a, symbol, b = asked
    return symbol == "/" and b != 0 and a % b != 0


def placeholder(asked: AnyProblem) -> str:
    """What stands for a problem in a wording. The signs that have a second meaning are told apart from the rest."""
    if isinstance(asked, CompoundProblem):
        return "{expression}"
    return f"{{a}} {asked[1]} {{b}}" if asked[1] == "%" or leaves_remainder(asked) else "{a} {op} {b}"


def question_of(asked: AnyProblem, base: int, rest: str = "", text: str = "", doubts: tuple[str, ...] = ()) -> Question:
    """`text` is the wording, if there are words around the problem."""
    wants_both = sign_of(asked) == "/" and asks_remainder(text)
    return Question(asked, Wording(text or placeholder(asked), doubts, leaves_remainder(asked), wants_both), base, rest)
