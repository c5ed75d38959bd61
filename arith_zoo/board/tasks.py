"""The problems of a fixed board."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from arith_zoo.board.algorithms import (
    Algorithm,
    column_addition,
    column_subtraction,
    long_division,
    long_multiplication,
)
from arith_zoo.board.worksheet import Worksheet, in_one_step
from arith_zoo.core.digits import Array
from arith_zoo.core.domain import Domain, Span
from arith_zoo.core.errors import look_up
from arith_zoo.core.operations import ADD, DIVIDE, MULTIPLY, SUBTRACT
from arith_zoo.core.task import Task
from arith_zoo.core.trace import Trace


@dataclass(frozen=True)
class BoardTask(Task):
    """Its operands stop at `highest`, so that every answer fits the board."""

    algorithm: Algorithm
    width: int = 7
    end_to_end: bool = False
    b: Span | None = None
    """The second operand's values, if they are not the first's."""

    def trace(self, a: Array, b: Array) -> Trace:
        sheet = Worksheet(a, b, self.width)
        self.algorithm(sheet)
        return in_one_step(sheet.trace(), self.answer_rows) if self.end_to_end else sheet.trace()

    def examples(self, a: Array, b: Array, step: int | Array) -> tuple[Array, Array]:
        trace = self.trace(a, b)
        return trace.before(step)[:, self.input_rows], trace.written(step)[:, self.output_rows]

    @property
    def domain(self) -> Domain:
        a = Span(0, self.highest)
        return Domain(self.operation, (a, self.b or a), ordered=self.operation is SUBTRACT, trained_to=self.highest)

    @cached_property
    def layout(self) -> Trace:
        """The trace of no problems: the rows and the schedule alone."""
        nothing = np.empty(0, np.int64)
        return self.trace(nothing, nothing)

    @property
    def steps(self) -> int:
        return self.layout.steps

    @property
    def input_rows(self) -> slice:
        return slice(0, 2) if self.end_to_end else slice(0, None)

    @property
    def output_rows(self) -> slice:
        return slice(2, None) if self.end_to_end else slice(0, None)

    @property
    def answer_rows(self) -> slice:
        """The last rows, one for each part of the answer."""
        return slice(-len(self.operation.parts), None)

    @property
    def input_cells(self) -> tuple[int, ...]:
        return self.layout.written_at[self.input_rows].shape

    @property
    def output_cells(self) -> tuple[int, ...]:
        return self.layout.written_at[self.output_rows].shape

    @property
    def threshold(self) -> float:
        """The confidence above which a digit is written.

        End to end every cell must be filled, so the baseline's best guess always counts.
        """
        return 0.0 if self.end_to_end else 0.5


_STEP_TASKS = [
    BoardTask("add7", ADD, 4_999_999, column_addition),
    BoardTask("mul7", MULTIPLY, 3162, long_multiplication),
    BoardTask("sub7", SUBTRACT, 9_999_999, column_subtraction),
    BoardTask("div7", DIVIDE, 9_999_999, long_division, b=Span(1, 99)),
]

TASKS = {
    task.name: task
    for stepwise in _STEP_TASKS
    for task in (stepwise, replace(stepwise, name=f"{stepwise.name}_end_to_end", end_to_end=True))
}


def get_task(name: str) -> BoardTask:
    return look_up("task", name, TASKS)
