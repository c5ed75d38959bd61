"""Scoring on a user's problems, and of a user's answers, with the metrics of the zoo's own cards."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from arith_zoo.core.digits import MAX_DIGITS
from arith_zoo.core.domain import Domain, Span
from arith_zoo.core.errors import InputError, look_up
from arith_zoo.core.metrics import Report
from arith_zoo.core.operations import BY_SYMBOL, DIVIDE
from arith_zoo.core.solver import Solver, score
from arith_zoo.problems.answering import answers_to, batches, outside, solver_for, with_progress
from arith_zoo.problems.calculator import result_of
from arith_zoo.problems.files import Problems, read_problems
from arith_zoo.tasks import ALL_TASKS, usual_problems
from arith_zoo.workflows.evaluation import measure
from arith_zoo.workflows.failures import FailureLog
from arith_zoo.workflows.own_models import FunctionSolver


@dataclass(frozen=True)
class FileReport:
    report: Report
    problems: int
    notes: dict[str, list[int]]
    """The file's lines that are outside_domain, have a wrong_stated_answer, or an unreadable_prediction."""

    def to_json(self) -> dict[str, Any]:
        notes = {name: {"count": len(lines), "lines": lines} for name, lines in self.notes.items()}
        return {"problems": self.problems, **notes, **self.report.to_json()}


def _right(a: int, symbol: str, b: int) -> int | None:
    return result_of(symbol, BY_SYMBOL[symbol].oracle(a, b))


def score_file(problems: Problems, solver: Solver | None = None, failures: FailureLog | None = None) -> FileReport:
    """Score the file's predictions if it has any, or else `solver`, or else the exact circuits.

    The right answer is always Python's, so a wrong one in the file counts against no model.
    """
    left_out, report = outside(problems, solver.domain if solver else None), Report()
    right = list(map(_right, problems.a, problems.symbols, problems.b))
    for batch in with_progress(batches(problems, left_out)):
        expected = [right[index] for index in batch.indices]
        worker = None if problems.predicted else solver_for(batch, solver)
        # A division is scored on the part that the file asks for.
        whole = worker.grade(batch.columns) if worker and batch.symbol not in DIVIDE.symbols else None
        if whole is None or (failures and whole.errors["whole_answer"].k):
            answers = answers_to(batch, worker) if worker else [problems.predicted[index] for index in batch.indices]
            whole = whole or score(batch.columns, answers, expected)
            if failures:
                lines = [problems.lines[index] for index in batch.indices]
                failures.add(batch.symbol, batch.columns, answers, expected, worker, lines)
        report += whole
    notes = {
        "outside_domain": left_out,
        "wrong_stated_answer": [i for i, stated in enumerate(problems.stated) if stated not in (None, right[i])],
        "unreadable_prediction": [index for index, answer in enumerate(problems.predicted) if answer is None],
    }
    return FileReport(
        report, len(problems), {name: [problems.lines[i] for i in found] for name, found in notes.items()}
    )


def evaluate(
    function: Callable[..., Any],
    task: str,
    *,
    count: int = 10_000,
    split: str = "test",
    seed: int = 0,
    problems: str | os.PathLike[str] | None = None,
) -> dict[str, Any]:
    """Score any function from operands to answers. The result is what `arith-zoo evaluate --json` prints.

    Args:
        function: takes a batch as two NumPy arrays, a and b, and returns an integer or None for each problem.
            For division, an answer is a pair of quotient and remainder.
        task: such as "mul7". It gives the operation, and the problems that `count`, `split` and `seed` draw.
        problems: a problem file to use in place of those. All of its problems of that operation are scored.
    """
    chosen = look_up("task", task, ALL_TASKS)
    if not callable(function):
        raise InputError("evaluate takes a function of a and b; for a solver, pass solver.solve")
    if problems is not None:
        anything = Domain(chosen.operation, (Span.of_digits(MAX_DIGITS),) * 2)
        return score_file(read_problems(Path(problems)), FunctionSolver(function, anything)).to_json()
    selection = replace(usual_problems(chosen, split), count=count, seed=seed)
    return measure(FunctionSolver(function, chosen.domain), selection).to_json()
