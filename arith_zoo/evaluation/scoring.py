"""`arith_zoo.evaluate`: any solver, function or file of replies, with the metrics of the zoo's own cards."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from arith_zoo.core import sweeps
from arith_zoo.core.digits import MAX_DIGITS
from arith_zoo.core.domain import Domain, Span
from arith_zoo.core.errors import InputError
from arith_zoo.core.metrics import Rate, Report
from arith_zoo.core.operations import ARITHMETIC, Operation
from arith_zoo.core.selection import Selection
from arith_zoo.core.storage import user_path
from arith_zoo.display.length_plot import require_plot, write_plot
from arith_zoo.entries.training import wrap
from arith_zoo.evaluation.file_scoring import score_file
from arith_zoo.evaluation.functions import FunctionSolver
from arith_zoo.evaluation.prompting import PromptSolver, takes_prompts
from arith_zoo.files.columns import parse_roles
from arith_zoo.files.expressions import own_signs
from arith_zoo.files.problems import Problems, Reading, read_problems, read_replies
from arith_zoo.solving.measuring import measure
from arith_zoo.solving.solver import Solver
from arith_zoo.tasks import built_in, text
from arith_zoo.tasks.task import Task

_USUAL_DIGITS = 30

File = str | os.PathLike[str]


def read_files(problems: Any, predictions: Any, reading: Reading, operation: Operation | None) -> Problems:
    """Problems alone, problems with their replies in one file, or the two in a file each."""
    signs = own_signs(operation) if operation else ""
    read = read_problems(problems or predictions, reading, as_predictions=not problems, own_signs=signs)
    if problems and predictions:
        read_replies(predictions, read)
    return read


def by_length(report: Report, lengths: sweeps.Asked | None) -> dict[sweeps.Point, Rate]:
    return (sweeps.Lengths.of_report(report) if lengths is None else sweeps.Lengths.of(lengths)).rates(report)


def evaluate(
    function: Callable[..., Any] | Solver | None = None,
    task: str | Task | None = None,
    *,
    count: int | None = None,
    split: str | None = "usual",
    seed: int = 0,
    problems: File | None = None,
    digits: int | Sequence[int] | None = None,
    max_digits: int | None = None,
    max_operand: int | None = None,
    hard: int | None = None,
    operands: Sequence[int] | None = None,
    exhaustive: bool = False,
    lengths: sweeps.Asked | None = None,
    plot: File | None = None,
    predictions: File | None = None,
    columns: str | Mapping[str, str] | None = None,
    op: str | None = None,
    reversed: str | None = None,
    strict: bool = False,
    skip_unreadable: bool = False,
    format: str | None = None,
    base: int | None = None,
    batch_size: int = 64,
) -> dict[str, Any]:
    """Score a solver, a function or a file of replies. The result is what `evaluate --json` prints.

    The arguments from `count` to `skip_unreadable` are the command's flags.

    Args:
        function: a solver, a Keras model for the task, or a function. A function of two arguments takes a batch as
            NumPy arrays, a and b, and returns an integer or None for each problem; for division, a pair of quotient
            and remainder. A function of one takes a list of up to `batch_size` prompts, and returns their replies.
        task: a task or its name, such as "mul7" or "add". It gives the operation and problems. A solver has its own.
        count: by default 10,000, or 200 at each of `lengths`.
        split: "train", "validation", "test", or None for any pair. A sample is usually of "test", a list complete.
        problems: a problem file to use in place of those. All of its problems of that operation are scored.
        lengths: such as range(1, 41), or a pair of ranges for a heat map. The result then has a `sweep`.
        format: of the prompts, as `export` has it. Default: "plain".
        base: of a task that is given by its name.
    """
    shapes = {
        "digits": digits,
        "max_digits": max_digits,
        "max_operand": max_operand,
        "hard": hard,
        "operands": operands,
    }
    given: dict[str, Any] = {name: value for name, value in shapes.items() if value is not None}
    given |= {"exhaustive": True} if exhaustive else {}
    files = [None if each is None else user_path(each) for each in (problems, predictions)]
    if any(files) and given:
        raise InputError(f"{next(iter(given))} selects problems, and so does the file; give one of them")
    if (function is None) == (predictions is None):
        raise InputError("evaluate takes a solver or a function, or else predictions=FILE")
    if lengths is not None:
        sweeps.Lengths.of(lengths)
    if plot is not None:
        require_plot(user_path(plot))

    asking = _Asking(format, base, batch_size, strict, on_file=any(files))
    solver, usual = (None, None) if function is None else asking.solver_and_problems(function, task)
    if solver and usual and not any(files):
        given |= {"count": count, "seed": seed} | ({} if split == "usual" else {"split": split})
        selections = sweeps.selections_of(solver.domain, usual, lengths, **given)
        report = sum((measure(solver, each) for each in selections), Report())
        result = report.to_json()
    else:
        operation = solver.domain.operation if solver else None if task is None else asking.task(task).operation
        read = read_files(
            files[0], files[1], Reading(parse_roles(columns), op, reversed, strict, skip_unreadable), operation
        )
        scored = score_file(read, solver, None, operation, None if split == "usual" else split)
        report, result = scored.report, scored.to_json()
    if lengths is not None or plot is not None:
        result["sweep"] = sweeps.to_json(rates := by_length(report, lengths))
        if plot is not None:
            write_plot(rates, solver.name if solver else str(predictions), user_path(plot))
    return result


class _Asking:
    """Makes a solver of whatever `evaluate` is given."""

    def __init__(self, format: str | None, base: int | None, batch_size: int, strict: bool, *, on_file: bool) -> None:
        self._format, self._base, self._batch_size = format, base, batch_size
        self._strict, self._on_file = strict, on_file

    def task(self, task: str | Task) -> Task | text.TextTask:
        if isinstance(task, str) and task in text.OPERATIONS:
            return text.TextTask.named(task, base=10 if self._base is None else self._base)
        return built_in.task(task, self._base)

    def solver_and_problems(self, function: Any, task: str | Task | None) -> tuple[Solver, Selection]:
        if isinstance(function, Solver):
            if task is None or (function.task and task in (function.task, function.task.name)):
                return function, _usual_problems(function)
            # The task sets the problems and says what is right, whatever the solver believes that it computes.
            function = _as_function(function)
        if task is None:
            raise InputError('evaluate needs a task for a function or a Keras model, such as "mul7" or "add"')
        if "keras" in sys.modules and isinstance(function, sys.modules["keras"].Model):
            solver = wrap(function, built_in.task(task, self._base))
            return solver, _usual_problems(solver)
        if not callable(function):
            raise InputError("evaluate takes a solver, or a function of a and b; arith_zoo.load gives a name's solver")
        chosen = self.task(task)
        usual = chosen.usual_problems()
        anything = Domain(chosen.operation, (Span.of_digits(MAX_DIGITS),) * 2)
        domain = anything if self._on_file else chosen.domain
        if self._format is None and not takes_prompts(function):
            return FunctionSolver(function, domain), usual
        if chosen.operation not in ARITHMETIC:
            raise InputError(
                f"there are prompts for {', '.join(text.OPERATIONS)}, and none for {chosen.operation.name}"
            )
        prompts = text.TextTask(chosen.operation, self._format or "plain", chosen.base)
        return PromptSolver(function, prompts, replace(domain, base=chosen.base), self._batch_size, self._strict), usual


def _usual_problems(solver: Solver) -> Selection:
    """Without a task, uniform draws could have 10,000 digits, and take minutes each."""
    if solver.task:
        return solver.task.usual_problems()
    domain = solver.domain
    is_long = domain.spans[0].high >= 10**_USUAL_DIGITS
    return Selection(split=None if domain.trained_to is None else "test", max_digits=_USUAL_DIGITS if is_long else None)


def _as_function(solver: Solver) -> Callable[..., Any]:
    def solve(a: Any, b: Any) -> Any:
        return solver.solve(a, b)

    solve.__name__ = solver.name
    return solve
