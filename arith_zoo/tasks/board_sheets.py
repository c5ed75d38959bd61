"""A fixed board as a person would set it out, with a sentence for each step."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.core.operations import ADD, MULTIPLY, SUBTRACT, Operation
from arith_zoo.core.sheets.formulas import Formula, Term, or_unknown, pick, say, value, values
from arith_zoo.core.sheets.phrases import SIGNS, column, write_and_pass
from arith_zoo.core.sheets.sheet import Job, Line, Place, Sheet, Spot
from arith_zoo.core.trace import NEVER, Trace
from arith_zoo.tasks import board_methods
from arith_zoo.tasks.worksheet import Worksheet

_SUMMARIES = {
    board_methods.column_addition: "Add each column from the right, and carry into the next.",
    board_methods.column_subtraction: "Subtract in each column from the right, and borrow from the next.",
    board_methods.long_multiplication: "Multiply by each digit of the second number, and then add the rows.",
    board_methods.long_division: "For each digit from the left: divide, multiply, subtract, and bring down the next.",
}
_ROLES = {"partial": "partial product"}


def worked_sheet(layout: Trace, operation: Operation, base: int, algorithm: board_methods.Algorithm) -> Sheet:
    roles = [_ROLES.get(role, role) for role in layout.roles]
    if algorithm not in _SUMMARIES:
        return Sheet(base, roles, _columns(layout, operation), _traced_jobs(layout))
    recorder = _Recorder(layout.written_at.shape[1], base)
    algorithm(recorder)
    if algorithm is board_methods.long_division:
        key = ["A small digit is a carry or a borrow, for the column to its left.", "A sloping digit is brought down."]
        return Sheet(base, roles, list(_long_division(layout, base)), recorder.jobs, _SUMMARIES[algorithm], key)
    return Sheet(base, roles, _columns(layout, operation), recorder.jobs, _SUMMARIES[algorithm])


def end_to_end_sheet(layout: Trace, operation: Operation, base: int) -> Sheet:
    (job,), width = _traced_jobs(layout), layout.written_at.shape[1]
    rules = []
    if operation in (ADD, SUBTRACT, MULTIPLY):
        digits = values(2 * width)
        answer = operation.oracle(_number(digits[:width], base), _number(digits[width:], base))
        rules = [answer // base**place % base for place in reversed(range(width))]
    job = Job(job.reads, job.writes, "Read both numbers, and write the whole answer at once.", rules)
    return Sheet(base, layout.roles, _columns(layout, operation), [job], "There is no working: one step does it all.")


def _number(digits: Sequence[Formula], base: int) -> Formula | int:
    return sum(digit * base**place for place, digit in enumerate(reversed(digits)))


def _places(mask: Array) -> list[Place]:
    return [(line, column) for line, column in np.argwhere(mask).tolist()]


def _traced_jobs(layout: Trace) -> list[Job]:
    return [Job(_places(layout.read_by(step)), _places(layout.written_at == step)) for step in range(layout.steps)]


class _Recorder(Worksheet):
    """A worksheet that holds formulas in place of digits, and so records each step's rule and sentence."""

    def __init__(self, width: int, base: int) -> None:
        super().__init__(np.empty(0, np.int64), np.empty(0, np.int64), width, base)
        self.jobs: list[Job] = []
        self._read: list[Place] = []
        self._rules: dict[Place, Term] = {}

    def read(self, row: int, place: int) -> Any:
        if isinstance(super().read(row, place), int):
            return 0
        self._read.append((row, self.width - 1 - place))
        return value(len(self._read) - 1)

    def write(self, row: int, place: int, digits: Any) -> None:
        super().write(row, place, 0)
        if place < self.width:
            self._rules[row, self.width - 1 - place] = digits

    def end_step(self) -> None:
        super().end_step()
        self.jobs.append(Job(self._read, list(self._rules), self._sentence(), list(self._rules.values())))
        self._read, self._rules = [], {}

    def _sentence(self) -> Term:
        rule, roles = next(iter(self._rules.values())), [self._roles[row] for row, _ in self._rules]
        if not isinstance(rule, Formula):
            return "Write 0 to hold this place."
        total, divisor = rule.terms
        if roles == ["quotient"]:
            question = say("How often does {} go into {}? Write {} on top.", divisor, total, rule)
            return pick(divisor, "Nothing can be divided by 0.", question)
        if roles == ["product", "product"]:
            return say("{}: write {}.", column(total, self.base), total)
        return write_and_pass(total, self.base, roles[-1] if roles[-1] in ("carry", "borrow") else None)


def _digits(layout: Trace, row: int, style: str = "") -> list[Spot]:
    """The spots of a row that holds a number. Leading zeros are faint, but the ones digit never is."""
    ones = np.flatnonzero(layout.written_at[row] != NEVER)[-1:].tolist()
    columns = range(layout.written_at.shape[1])
    return [Spot((row, column), style if [column] == ones else f"lead {style}") for column in columns]


def _columns(layout: Trace, operation: Operation) -> list[Line]:
    """A line for each row of the board, as in column arithmetic."""
    rows, width = layout.written_at.shape
    lines, partials = [], 0
    for row, role in enumerate(layout.roles):
        sign = "" if row == Worksheet.A else SIGNS.get(operation.sign, operation.sign)
        label: Term = {"operand": sign, "answer": "="}.get(role, role)
        about = []
        if role == "partial" and partials < width:
            partials += 1
            label, about = say("× {}", value(0)), [(Worksheet.B, width - partials)]
        styles = []
        # A rule is drawn under the operands, and under the partial products.
        if row == 2 or (partials and row == rows - 2):
            styles.append("ruled")
        if row >= rows - len(operation.parts):
            styles.append("answer")
        style = " ".join(styles)
        if role in ("carry", "borrow"):
            lines.append(Line(label, [Spot((row, column), f"carry {style}") for column in range(width)]))
        else:
            lines.append(Line(label, _digits(layout, row, style), about))
    return lines


def _long_division(layout: Trace, base: int) -> Iterator[Line]:
    """The quotient over the bracket, and beneath it a product and a difference for each place."""
    roles = layout.roles
    carries, borrows, quotient, remainder = map(roles.index, ("carry", "borrow", "quotient", "remainder"))
    products = [row for row, role in enumerate(roles) if role == "product"]
    differences = [row for row, role in enumerate(roles) if role in ("difference", "remainder")]
    divisor, dividend = _digits(layout, Worksheet.B)[-2:], _digits(layout, Worksheet.A, "ruled")
    dividend[0] = Spot(dividend[0].place, "lead ruled bracket")
    yield Line("quotient", [None, None, *_digits(layout, quotient, "answer")], pinned=True)
    yield Line("", [*divisor, *dividend], pinned=True)

    def written(row: int, ones: int, passed: int, style: str) -> list[Spot | None]:
        spots: list[Spot | None] = [None, None, *_digits(layout, row, style)]
        spots[2 + ones] = Spot((row, ones), style, corner=Spot((passed, ones - 1), "carry") if ones else None)
        return [spot if spot and layout.written_at[spot.place] != NEVER else None for spot in spots]

    for ones, (product, difference) in enumerate(zip(products, differences, strict=True)):
        about = [(quotient, ones), *(spot.place for spot in [*divisor, *dividend[: ones + 1]])]
        digit, *others = values(len(about))
        # The dividend's leading zeros get their steps too, but a person would not write those.
        shown = 1 if difference == remainder else sum(others[2:])
        label = say("− {} × {}", or_unknown(digit), _number(others[:2], base))
        yield Line(label, written(product, ones, carries, ""), about, shown=shown)
        if difference == remainder:
            yield Line("remainder", written(difference, ones, borrows, "ruled answer"))
        else:
            spots = written(difference, ones, borrows, "ruled")
            spots[3 + ones] = Spot((Worksheet.A, ones + 1), "copy", after=(difference, max(ones - 1, 0)))
            yield Line("bring down", spots, about, shown=shown)
