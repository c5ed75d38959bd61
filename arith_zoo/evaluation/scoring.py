"""Scoring on a user's problems, and of a user's answers, with the metrics of the zoo's own cards."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from arith_zoo.calculator.batches import answers_to, batches, outside, solver_for, with_progress
from arith_zoo.core.digits import MAX_DIGITS
from arith_zoo.core.domain import Domain, Span
from arith_zoo.core.errors import InputError
from arith_zoo.core.metrics import Report
from arith_zoo.core.operations import BY_SYMBOL, Operation
from arith_zoo.core.selection import Selection
from arith_zoo.core.storage import user_path
from arith_zoo.entries.training import wrap
from arith_zoo.evaluation.functions import FunctionSolver
from arith_zoo.files.expressions import own_signs
from arith_zoo.files.failures import FailureLog
from arith_zoo.files.problems import Problems, read_problems
from arith_zoo.solving.measuring import measure
from arith_zoo.solving.solver import Solver, score
from arith_zoo.tasks import built_in
from arith_zoo.tasks.task import Task

_USUAL_DIGITS = 30


@dataclass(frozen=True)
class FileReport:
    report: Report
    problems: int
    notes: dict[str, list[int]]
    """The file's lines that are outside_domain, have a wrong_stated_answer, or an unreadable_prediction."""

    def to_json(self) -> dict[str, Any]:
        notes = {name: {"count": len(lines), "lines": lines} for name, lines in self.notes.items()}
        return {"problems": self.problems, **notes, **self.report.to_json()}


def _right_answers(problems: Problems, own: Operation | None) -> list[int | None]:
    """A sign asks for the operation `own` if it is one of its signs, and otherwise for what it usually does."""
    signs = dict.fromkeys(own.symbols or own.sign, own) if own else {}
    operations = map((BY_SYMBOL | signs).__getitem__, problems.symbols)
    rows = zip(operations, problems.a, problems.symbols, problems.b, strict=True)
    return [operation.part(symbol, operation.oracle(a, b)) for operation, a, symbol, b in rows]


def score_file(
    problems: Problems,
    solver: Solver | None = None,
    failures: FailureLog | None = None,
    operation: Operation | None = None,
) -> FileReport:
    """Score the file's predictions if it has any, or else `solver`, or else the exact circuits.

    The right answer is always Python's, so a wrong one in the file counts against no model.
    """
    left_out, report = outside(problems, solver.domain if solver else None), Report()
    right = _right_answers(problems, solver.domain.operation if solver else operation)
    for batch in with_progress(batches(problems, left_out)):
        expected = [right[index] for index in batch.indices]
        worker = None if problems.predicted else solver_for(batch, solver)
        # A division is scored on the part that the file asks for.
        whole = worker.grade(batch.columns) if worker and len(worker.domain.operation.parts) == 1 else None
        if whole is None or (failures and whole.errors["whole_answer"].k):
            answers = answers_to(batch, worker) if worker else [problems.predicted[index] for index in batch.indices]
            whole = whole or score(batch.columns, answers, expected, worker.domain.base if worker else 10)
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
    function: Callable[..., Any] | Solver,
    task: str | Task | None = None,
    *,
    count: int = 10_000,
    split: str | None = "usual",
    seed: int = 0,
    problems: str | os.PathLike[str] | None = None,
    digits: int | Sequence[int] | None = None,
    max_digits: int | None = None,
    max_operand: int | None = None,
    hard: int | None = None,
    operands: Sequence[int] | None = None,
    exhaustive: bool = False,
) -> dict[str, Any]:
    """Score a solver, or any function from operands to answers. The result is what `evaluate --json` prints.

    The arguments from `count` on are the command's flags.

    Args:
        function: a solver, a Keras model for the task, or a function. That takes a batch as two NumPy arrays, a and
            b, and returns an integer or None for each problem; for division, a pair of quotient and remainder.
        task: a task or its name, such as "mul7". It gives the operation and the problems. A solver has its own.
        split: "train", "validation", "test", or None for any pair. A sample is usually of "test", a list complete.
        problems: a problem file to use in place of those. All of its problems of that operation are scored.
    """
    shapes = {"digits": digits, "max_digits": max_digits, "max_operand": max_operand, "hard": hard}
    given: dict[str, Any] = {
        name: value for name, value in (shapes | {"operands": operands}).items() if value is not None
    }
    given |= {"exhaustive": True} if exhaustive else {}
    if problems is not None and given:
        raise InputError(f"{next(iter(given))} selects problems, and so does the file; give one of them")
    solver, chosen = _solver_and_task(function, task, on_file=problems is not None)
    if problems is not None:
        return score_file(
            read_problems(user_path(problems), own_signs=own_signs(solver.domain.operation)), solver
        ).to_json()
    usual = chosen.usual_problems() if chosen else _usual_problems(solver.domain)
    given |= {} if split == "usual" else {"split": split}
    return measure(solver, usual.narrowed(count=count, seed=seed, **given)).to_json()


def _usual_problems(domain: Domain) -> Selection:
    """For a solver without a task. Uniform draws of 10,000 digits would take minutes each."""
    is_long = domain.spans[0].high >= 10**_USUAL_DIGITS
    return Selection(split=None if domain.trained_to is None else "test", max_digits=_USUAL_DIGITS if is_long else None)


def _solver_and_task(function: Any, task: str | Task | None, *, on_file: bool) -> tuple[Solver, Task | None]:
    if isinstance(function, Solver):
        if task is None or (function.task and task in (function.task, function.task.name)):
            return function, function.task
        # The task sets the problems and says what is right, whatever the solver believes that it computes.
        function = _as_function(function)
    if task is None:
        raise InputError('evaluate needs a task for a function or a Keras model, such as "mul7"')
    chosen = built_in.task(task)
    if "keras" in sys.modules and isinstance(function, sys.modules["keras"].Model):
        return wrap(function, chosen), chosen
    if not callable(function):
        raise InputError("evaluate takes a solver, or a function of a and b; arith_zoo.load gives a name's solver")
    anything = Domain(chosen.operation, (Span.of_digits(MAX_DIGITS),) * 2)
    return FunctionSolver(function, anything if on_file else chosen.domain), chosen


def _as_function(solver: Solver) -> Callable[..., Any]:
    def solve(a: Any, b: Any) -> Any:
        return solver.solve(a, b)

    solve.__name__ = solver.name
    return solve
