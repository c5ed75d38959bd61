"""What one `evaluate` found for one model or several, as JSON and as a plot. The command and the function share it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arith_zoo.core import sweeps
from arith_zoo.core.domain import Domain
from arith_zoo.core.errors import InputError
from arith_zoo.core.metrics import Report
from arith_zoo.core.selection import Selection
from arith_zoo.engine.display.length_plot import Sweep, write_plot
from arith_zoo.evaluation.comparison import Comparison, compare
from arith_zoo.evaluation.file_scoring import FileReport, require_answers, score_file
from arith_zoo.evaluation.problem_files.problems import ProblemFile, Reading, read_problems
from arith_zoo.evaluation.writers.failures import FailureLog

_USUAL_DIGITS = 30


@dataclass
class Outcome:
    """One model's results."""

    name: str
    report: Report
    result: dict[str, object]
    """The results as --json gives them."""
    on_file: FileReport | None = None
    sweep: Sweep | None = None

    @classmethod
    def of_file(cls, name: str, scored: FileReport) -> "Outcome":
        return cls(name, scored.report, scored.to_json(), scored)

    @property
    def warnings(self) -> list[str]:
        return self.on_file.problems.warnings if self.on_file else []


def usual_problems(domain: Domain) -> Selection:
    """The problems for a model that has no task. Uniform draws could have 10,000 digits, and take minutes each."""
    is_long = domain.spans[0].high >= 10**_USUAL_DIGITS
    return Selection(split=None if domain.trained_to is None else "test", max_digits=_USUAL_DIGITS if is_long else None)


def read_for_model(source: str | Path, reading: Reading, domain: Domain | None) -> ProblemFile:
    """A file of problems for a solver. Whatever can be refused is refused before the solver is loaded."""
    problems = read_problems(source, reading, domain=domain)
    require_answers(problems, domain.operation if domain else None)
    return problems


def score_predictions(
    problems: str | Path | None,
    predictions: Sequence[str | Path],
    reading: Reading,
    domain: Domain | None,
    failures: FailureLog | None = None,
    split: str | None = None,
) -> list[Outcome]:
    """Score each file of replies. It holds its problems too, unless `problems` has them."""
    if len(predictions) > 1 and problems == "-":
        raise InputError("standard input can be read only once, so save the problems in a file")
    outcomes = []
    for source in predictions:
        replies = source if problems else None
        read = read_problems(problems or source, reading, as_predictions=not problems, replies=replies, domain=domain)
        if failures and len(predictions) > 1:
            failures.model = str(source)
        scored = score_file(read, None, failures, domain.operation if domain else None, split)
        outcomes.append(Outcome.of_file(str(source), scored))
    return outcomes


def add_sweeps(outcomes: Sequence[Outcome], lengths: sweeps.Asked | None, plot: Path | None) -> None:
    """Pool each model's errors by length, if `lengths` or a `plot` asks for that, and draw the plot."""
    if lengths is None and plot is None:
        return
    for outcome in outcomes:
        points = sweeps.Lengths.of_report(outcome.report) if lengths is None else sweeps.Lengths.of(lengths)
        outcome.sweep = points.rates(outcome.report)
        outcome.result["sweep"] = sweeps.to_json(outcome.sweep)
    if plot is not None:
        operands = max(map(len, outcomes[0].report.by_length), default=2)
        write_plot([(outcome.name, outcome.sweep or {}) for outcome in outcomes], plot, operands)


def comparisons(outcomes: Sequence[Outcome]) -> list[Comparison]:
    named = [(outcome.name, outcome.on_file) for outcome in outcomes if outcome.on_file]
    return compare(named) if len(named) > 1 else []


def to_json(outcomes: Sequence[Outcome]) -> dict[str, object]:
    """One model's results as they are. Those of several stand in `models`, beside their `comparisons`."""
    if len(outcomes) == 1:
        return outcomes[0].result
    return {
        "models": [{**outcome.result, "model": outcome.name} for outcome in outcomes],
        "comparisons": [comparison.to_json() for comparison in comparisons(outcomes)],
    }
