"""The one evaluator: any solver, on a selection of problems."""

from collections.abc import Callable, Iterable

from arith_zoo.core.domain import Columns
from arith_zoo.core.metrics import Report
from arith_zoo.core.selection import Selection
from arith_zoo.engine.display.progress import progress
from arith_zoo.engine.solving.solver import Solver


def total(reports: Iterable[Report], label: str, selection: Selection) -> Report:
    """The sum of `reports`, with a progress bar if they are slow to come."""
    result = Report()
    count = selection.count if selection.is_sample else None
    with progress(label, count, "problems") as bar:
        for report in reports:
            result += report
            bar.update(report.errors["whole_answer"].n)
    return result


def measure(solver: Solver, selection: Selection, on_failure: Callable[[Columns], object] | None = None) -> Report:
    """The solver's errors on the selected problems. `on_failure` is given each batch that has a wrong answer."""
    solver.domain.operation.require_oracle(solver.name)

    def grade(columns: Columns) -> Report:
        report = solver.grade(columns)
        if on_failure and report.errors["whole_answer"].k:
            on_failure(columns)
        return report

    return total(map(grade, selection.batches(solver.domain)), solver.name, selection)
