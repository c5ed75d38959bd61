"""Integer expressions, with every operation done by an exact circuit."""

from functools import cache
from itertools import pairwise

from arith_zoo.core.digits import MAX_DIGITS, digit_counts
from arith_zoo.core.operations import BY_SYMBOL
from arith_zoo.core.parsing.expressions import Item, parse, refusal
from arith_zoo.engine.solving.solver import Solver
from arith_zoo.entries import store

_TOO_LONG = f"this result is past the limit of {MAX_DIGITS:,} digits for the operation that follows"


@cache
def exact_solver(name: str) -> Solver:
    return store.load(name)


def calculate(text: str) -> int:
    """The value of an expression of integers, `+ - * / %`, signs and brackets.

    `/` truncates toward zero, and `%` takes the dividend's sign.

    Raises:
        ValueError: the text is no such expression, or is past a limit. The message gives the position.
        ZeroDivisionError: a divisor is zero.
    """
    items = parse(text)
    for before, item in pairwise(items):
        _check_divisor(before.value, item)
    stack: list[int] = []
    for item in items:
        if isinstance(item.value, int):
            stack.append(item.value)
        else:
            stack[-2:] = [_apply(stack[-2], stack[-1], item, last=item is items[-1])]
    return stack[0]


def _check_divisor(divisor: int | str, item: Item) -> None:
    if divisor == 0 and item.value in ("/", "%"):
        raise ZeroDivisionError(*refusal(item.position, "division by zero").args)


def _apply(a: int, b: int, item: Item, *, last: bool) -> int:
    """Only the last result may pass the limit, since it is no one's operand."""
    symbol = str(item.value)
    _check_divisor(b, item)
    if symbol == "*" and not last and digit_counts([a, b]).sum() - 1 > MAX_DIGITS:
        raise refusal(item.position, _TOO_LONG)
    solver = exact_solver(f"long.{BY_SYMBOL[symbol].name}")
    result = solver.domain.operation.part(symbol, solver.solve([a], [b])[0])
    if result is None:
        raise refusal(item.position, f"{solver.name} left no readable answer; run arith-zoo verify")
    if not last and digit_counts([result])[0] > MAX_DIGITS:
        raise refusal(item.position, _TOO_LONG)
    return result
