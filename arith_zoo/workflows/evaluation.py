"""The one evaluator: any solver, on a selection of problems."""

from collections.abc import Iterable

from tqdm import tqdm

from arith_zoo.core.domain import Columns
from arith_zoo.core.metrics import Rate, Report
from arith_zoo.core.selection import Selection
from arith_zoo.core.solver import Solver
from arith_zoo.entries.card import Result
from arith_zoo.workflows.failures import FailureLog


def total(reports: Iterable[Report], label: str, selection: Selection) -> Report:
    """The sum of `reports`, with a progress bar if they are slow to come."""
    result = Report()
    count = selection.count if selection.is_sample else None
    with tqdm(desc=label, total=count, unit=" problems", unit_scale=True, delay=3, leave=False, mininterval=1) as bar:
        for report in reports:
            result += report
            bar.update(report.errors["whole_answer"].n)
    return result


def measure(solver: Solver, selection: Selection, failures: FailureLog | None = None) -> Report:
    def grade(columns: Columns) -> Report:
        report, operation = solver.grade(columns), solver.domain.operation
        if failures and report.errors["whole_answer"].k:
            expected = list(map(operation.oracle, *columns))
            failures.add(operation.symbols[:1] or operation.name, columns, solver.solve(*columns), expected, solver)
        return report

    return total(map(grade, selection.batches(solver.domain)), solver.name, selection)


def remeasure(solver: Solver, result: Result, count: int) -> tuple[Rate, bool]:
    """The error on at most `count` problems like those of a card's result, and whether it bears the result out.

    A card with no error allows none. Otherwise the intervals must overlap, at four standard deviations.
    """
    found = measure(solver, result.selection.sample(count)).errors["whole_answer"]
    (low, high), (card_low, card_high) = found.interval(z=4), result.wrong.interval(z=4)
    return found, (low <= card_high and card_low <= high) if result.wrong.k else found.k == 0
