"""A reply that is written as our scratchpads are, and the first of its lines that goes wrong."""

import operator
import re
from itertools import filterfalse
from typing import NamedTuple

from arith_zoo.core.digits import to_text
from arith_zoo.core.operations import BY_SYMBOL
from arith_zoo.evaluation.questions.questions import BinaryProblem
from arith_zoo.tasks.scratchpads import SCRATCHPADS

_MISCOPIED = "miscopied_number"
_ONLY_WORKING = re.compile(r"(?:[0-9A-F+=,#\s-]|\*(?!\*))*+")

# In these patterns N is a number and D a digit. The first line tells a scratchpad from any other sum.
_LINES = {"+": r"N\+N\+N=N", "-": "N-N-N=-?N", "*": r"N\*N=N,N\+N=N", "/": r"N-N\*N=-?N"}
_FIRST_LINES = {"+": r"D\+D\+D=N", "-": "1?D-D-D=-?N", "*": r"N\*D=N, 0\+N=N", "/": r"D-D\*N=-?N"}
_MISTAKES = {
    "+": {2: "wrong_carry", 3: "wrong_sum"},
    "-": {2: "wrong_borrow", 3: "wrong_difference"},
    "*": {2: "wrong_partial_product", 5: "wrong_sum"},
    "/": {1: "wrong_quotient_digit", 3: "wrong_difference"},
}
"""The kind of mistake, by the place of a line's first wrong number. At any other place it is miscopied."""


class WrongStep(NamedTuple):
    line: int
    """The line of the working, from 1."""
    kind: str


def _matches(pattern: str, line: str) -> bool:
    return bool(re.fullmatch(pattern.replace("D", "[0-9A-F]").replace("N", "[0-9A-F]++"), line))


def _parted(reply: str) -> tuple[list[str], bool]:
    """The lines before the answer, and whether an answer follows."""
    working, mark, answer = reply.partition("####")
    return [line.strip() for line in working.splitlines() if line.strip()], bool(mark and answer.strip())


def is_scratchpad(reply: str, symbol: str) -> bool:
    lines, has_answer = _parted(reply)
    if has_answer and symbol in _LINES:
        return any(_matches(_LINES[symbol], line.replace(" ", "")) for line in lines[:2])
    return is_unfinished(reply, symbol)


def is_unfinished(reply: str, symbol: str) -> bool:
    """Whether a reply is a scratchpad that ends before its answer."""
    if symbol not in _LINES or not _ONLY_WORKING.fullmatch(reply):
        return False
    lines, has_answer = _parted(reply)
    if has_answer or not (lines and _matches(_FIRST_LINES[symbol], lines[0])):
        return False
    # A long number on a last line of its own is an answer, unless the next line of the method would begin so.
    # So is an equation with spaces, which the method never writes.
    last = lines[-1]
    is_bare_answer = _matches("DDN", last) and symbol != "/" and not lines[0].startswith(last)
    return not (is_bare_answer or "= " in last)


def first_wrong_step(reply: str, problem: BinaryProblem, base: int, *, has_right_answer: bool) -> WrongStep | None:
    """The first line of a scratchpad that is false, or that does not follow from the problem and the lines above."""
    a, symbol, b = problem
    lines, has_answer = _parted(reply)
    # The last line of a reply that was cut off may lack some of its digits.
    lines = lines if has_answer or reply.rstrip(" ").endswith(("\n", "#")) else lines[:-1]
    # A product may be worked by the digits of either number.
    if symbol == "*" and lines and _numbers(lines[0])[:1] == [to_text(b, base)]:
        problem = b, symbol, a
    if departure := _first_departure(lines, problem, base, has_answer):
        return departure
    return WrongStep(len(lines) + 1, "miscopied_answer") if has_answer and not has_right_answer else None


def _numbers(line: str) -> list[str]:
    """The numbers of a line, without leading zeros. Only a result can be negative."""
    return [number.lstrip("0") or "0" for number in re.findall("(?:(?<==)-)?[0-9A-F]+", line)]


def _first_departure(lines: list[str], problem: BinaryProblem, base: int, has_answer: bool) -> WrongStep | None:
    """Where the lines leave the written method. Up to there they are its own, so the number that differs is wrong."""
    a, symbol, b = problem
    due_lines = map(_numbers, SCRATCHPADS[BY_SYMBOL[symbol].name](a, b, base))

    # A line that only multiplies by the digit 0 may be left out.
    def is_idle(numbers: list[str]) -> bool:
        return symbol in "*/" and numbers[1] == "0"

    previous: list[str] = []
    for place, line in enumerate(lines, 1):
        if not _matches(_LINES[symbol], line := line.replace(" ", "")):
            return WrongStep(place, "unreadable_line")
        given, due = _numbers(line), next(due_lines, None)
        if due is None:
            carry = previous[-1][:-1] or "0"
            # A sum's last carry may be given a column of its own.
            if symbol != "+" or given != ["0", "0", carry, carry]:
                return WrongStep(place, "extra_line")
            due = given
        if symbol == "+" and given[1::-1] == due[:2]:
            given[:2] = due[:2]
        if given != due and is_idle(due):
            # The line may be meant for the next digit that is not 0. It is compared with the one that it is more like.
            later = next(filterfalse(is_idle, due_lines), due)
            due = max(due, later, key=lambda numbers: sum(map(operator.eq, given, numbers)))
        if given != due:
            return WrongStep(place, _kind(given, due, symbol))
        previous = given
    is_short = has_answer and not all(map(is_idle, due_lines))
    return WrongStep(len(lines) + 1, "missing_line") if is_short else None


def _kind(given: list[str], due: list[str], symbol: str) -> str:
    place = next(place for place, number in enumerate(given) if number != due[place])
    if symbol == "*" and place == 4 and given[4].rstrip("0") == due[4].rstrip("0"):
        return "wrong_shift"
    if symbol == "-" and place == 0 and given[0][-1] == due[0][-1]:
        # The 1 before the top digit depends on the other two numbers, so their mistakes come first.
        return "wrong_borrow" if given[1] == due[1] else _MISCOPIED
    return _MISTAKES[symbol].get(place, _MISCOPIED)
