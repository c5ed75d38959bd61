"""The one evaluator: any solver, on a selection of problems."""

from collections.abc import Iterable

from tqdm import tqdm

from arith_zoo.core.metrics import Report
from arith_zoo.core.selection import Selection
from arith_zoo.core.solver import Solver


def total(reports: Iterable[Report], label: str, selection: Selection) -> Report:
    """The sum of `reports`, with a progress bar if they are slow to come."""
    result = Report()
    count = None if selection.exhaustive or selection.hard else selection.count
    with tqdm(desc=label, total=count, unit=" problems", unit_scale=True, delay=3, leave=False, mininterval=1) as bar:
        for report in reports:
            result += report
            bar.update(report.errors["whole_answer"].n)
    return result


def measure(solver: Solver, selection: Selection) -> Report:
    return total(map(solver.grade, selection.batches(solver.domain)), solver.name, selection)
