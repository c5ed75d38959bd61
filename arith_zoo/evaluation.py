"""The one evaluator: any solver, on a selection of problems."""

from collections.abc import Iterable

from tqdm import tqdm

from arith_zoo.card import Result
from arith_zoo.core.metrics import Rate, Report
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


def remeasure(solver: Solver, result: Result, count: int) -> tuple[Rate, bool]:
    """The error on at most `count` problems like those of a card's result, and whether it bears the result out.

    A card with no error allows none. Otherwise the intervals must overlap, at four standard deviations.
    """
    found = measure(solver, result.selection.sample(count)).errors["whole_answer"]
    (low, high), (card_low, card_high) = found.interval(z=4), result.wrong.interval(z=4)
    return found, (low <= card_high and card_low <= high) if result.wrong.k else found.k == 0
