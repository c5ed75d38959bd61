"""The one definition of each problem, for the datasets, training and evaluation alike."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from arith_zoo.board.algorithms import Algorithm, column_addition, long_multiplication
from arith_zoo.board.trace import Trace, Worksheet
from arith_zoo.core.digits import Array
from arith_zoo.core.domain import Domain, Span
from arith_zoo.core.errors import look_up
from arith_zoo.core.operations import ADD, MULTIPLY, Operation


@dataclass(frozen=True)
class Task:
    name: str
    operation: Operation
    algorithm: Algorithm
    highest: int
    """Operands are 0..highest, so that every answer fits the board."""
    width: int = 7
    end_to_end: bool = False

    def trace(self, a: Array, b: Array) -> Trace:
        sheet = Worksheet(a, b, self.width)
        self.algorithm(sheet)
        return sheet.trace().in_one_step() if self.end_to_end else sheet.trace()

    def examples(self, a: Array, b: Array, step: int | Array) -> tuple[Array, Array]:
        """What the network reads at `step` of each problem, and what it should write, as digits."""
        trace = self.trace(a, b)
        return trace.before(step)[:, self.input_rows], trace.written(step)[:, self.output_rows]

    @property
    def domain(self) -> Domain:
        return Domain(self.operation, (Span(0, self.highest),) * 2, trained_to=self.highest)

    @cached_property
    def layout(self) -> Trace:
        """The trace of no problems: the rows and the schedule alone."""
        nothing = np.empty(0, np.int64)
        return self.trace(nothing, nothing)

    @property
    def steps(self) -> int:
        return len(self.layout.reads)

    @property
    def input_rows(self) -> slice:
        return slice(0, 2) if self.end_to_end else slice(0, None)

    @property
    def output_rows(self) -> slice:
        return slice(2, None) if self.end_to_end else slice(0, None)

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
    Task("add7", ADD, column_addition, highest=4_999_999),
    Task("mul7", MULTIPLY, long_multiplication, highest=3162),
]

TASKS = {
    task.name: task
    for stepwise in _STEP_TASKS
    for task in (stepwise, replace(stepwise, name=f"{stepwise.name}_end_to_end", end_to_end=True))
}


def get_task(name: str) -> Task:
    return look_up("task", name, TASKS)
