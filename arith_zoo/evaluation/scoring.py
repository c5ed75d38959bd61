"""`arith_zoo.evaluate`: any solver, function or file of replies, with the metrics of the zoo's own cards."""

import logging
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from arith_zoo.api import wrap
from arith_zoo.core import sweeps
from arith_zoo.core.digits import MAX_DIGITS, Array
from arith_zoo.core.domain import Domain, Span
from arith_zoo.core.errors import InputError
from arith_zoo.core.metrics import Report
from arith_zoo.core.operations import ARITHMETIC, Answer
from arith_zoo.core.selection import Selection
from arith_zoo.core.storage import require_separate, user_path
from arith_zoo.core.tables.columns import parse_roles
from arith_zoo.engine.display.length_plot import require_plot
from arith_zoo.engine.solving.measuring import measure
from arith_zoo.engine.solving.solver import Solver
from arith_zoo.evaluation import outcomes
from arith_zoo.evaluation.file_scoring import score_file
from arith_zoo.evaluation.functions import FunctionSolver
from arith_zoo.evaluation.outcomes import Outcome
from arith_zoo.evaluation.problem_files.problems import Reading
from arith_zoo.evaluation.prompting import PromptSolver, takes_prompts
from arith_zoo.tasks import built_in, text
from arith_zoo.tasks.task import Task

log = logging.getLogger(__name__)

File = str | os.PathLike[str]


def evaluate(
    function: Callable[..., object] | Solver | None = None,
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
    predictions: File | Sequence[File] | None = None,
    columns: str | Mapping[str, str | int] | None = None,
    op: str | None = None,
    reversed: str | None = None,
    strict: bool = False,
    skip_unreadable: bool = False,
    format: str | None = None,
    base: int | None = None,
    batch_size: int = 64,
    template: str | Sequence[str] | None = None,
    starts_thinking: bool | None = None,
) -> dict[str, Any]:
    """Score a solver, a function or a file of replies. The result is what `evaluate --json` prints.

    The arguments from `count` to `skip_unreadable`, and the last two, are the command's flags.

    Args:
        function: a solver, a Keras model for the task, or a function. A function of two arguments takes a batch as
            NumPy arrays, a and b, and returns an integer or None for each problem; for division, a pair of quotient
            and remainder. A function of one takes a list of up to `batch_size` prompts, and returns their replies.
        task: a task or its name, such as "mul7" or "add". It gives the operation and problems. A solver has its own.
        count: by default 10,000, or 200 at each of `lengths`.
        split: "train", "validation", "test", or None for any pair. A sample is usually of "test", a list complete.
        problems: a problem file to use in place of those. All of its problems of that operation are scored.
        lengths: such as range(1, 41), or a pair of ranges for a heat map. The result then has a `sweep`.
        predictions: a file of replies, or a list of them. For several, the result has `models` and `comparisons`.
        format: how the prompts are written, as in `export`. Default: "plain".
        base: the base of the task that a function is scored on. Otherwise the base of a file's numbers.
    """
    shapes = {
        "digits": digits,
        "max_digits": max_digits,
        "max_operand": max_operand,
        "hard": hard,
        "operands": operands,
    }
    given: dict[str, object] = {name: value for name, value in shapes.items() if value is not None}
    given |= {"exhaustive": True} if exhaustive else {}
    listed = [predictions] if isinstance(predictions, (str, os.PathLike)) else predictions or []
    replies, source = list(map(user_path, listed)), None if problems is None else user_path(problems)
    if (source or replies) and given:
        raise InputError(f"{next(iter(given))} selects problems, and so does the file; give one of them")
    if (function is None) != bool(replies):
        raise InputError("evaluate takes a solver or a function, or else predictions=FILE")
    if lengths is not None:
        sweeps.Lengths.of(lengths)
    if plot is not None:
        require_plot(user_path(plot))
        require_separate([("plot", user_path(plot))], [("evaluate", file) for file in [source, *replies] if file])

    asking = _Asking(format, base, batch_size, strict, on_file=source is not None)
    file_base = base if function is None or task is None else None
    reading = Reading(parse_roles(columns), op, reversed, strict, skip_unreadable, template, file_base, starts_thinking)
    file_split = None if split == "usual" else split
    if function is None:
        domain = None if task is None else asking.task(task).domain
        found = outcomes.score_predictions(source, replies, reading, domain, split=file_split)
    elif source:
        solver, _ = asking.solver_and_problems(function, task)
        scored = score_file(outcomes.read_for_model(source, reading, solver.domain), solver, split=file_split)
        found = [Outcome.of_file(solver.name, scored)]
    else:
        solver, usual = asking.solver_and_problems(function, task)
        given |= {"count": count, "seed": seed} | ({} if split == "usual" else {"split": split})
        selections = sweeps.selections_of(solver.domain, usual, lengths, **given)
        report = sum((measure(solver, selection) for selection in selections), Report())
        found = [Outcome(solver.name, report, report.to_json())]
    for outcome in found:
        for warning in outcome.warnings:
            log.warning(warning)
    outcomes.add_sweeps(found, lengths, None if plot is None else user_path(plot))
    return outcomes.to_json(found)


class _Asking:
    """Makes a solver of whatever `evaluate` is given."""

    def __init__(self, format: str | None, base: int | None, batch_size: int, strict: bool, *, on_file: bool) -> None:
        self._format, self._base, self._batch_size = format, base, batch_size
        self._strict, self._on_file = strict, on_file

    def task(self, task: str | Task) -> Task | text.TextTask:
        if isinstance(task, str) and task in text.OPERATIONS:
            return text.TextTask.named(task, base=10 if self._base is None else self._base)
        return built_in.task(task, self._base)

    def solver_and_problems(
        self, function: Callable[..., object] | Solver, task: str | Task | None
    ) -> tuple[Solver, Selection]:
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
        anything = Domain(chosen.operation, (Span.of_digits(MAX_DIGITS),) * len(chosen.domain.spans))
        domain = anything if self._on_file else chosen.domain
        if self._format is None and (len(domain.spans) == 1 or not takes_prompts(function)):
            return FunctionSolver(function, domain), usual
        if chosen.operation not in ARITHMETIC:
            raise InputError(
                f"there are prompts for {', '.join(text.OPERATIONS)}, and none for {chosen.operation.name}"
            )
        prompts = text.TextTask(chosen.operation, self._format or "plain", chosen.base)
        return PromptSolver(function, prompts, replace(domain, base=chosen.base), self._batch_size, self._strict), usual


def _usual_problems(solver: Solver) -> Selection:
    return solver.task.usual_problems() if solver.task else outcomes.usual_problems(solver.domain)


def _as_function(solver: Solver) -> Callable[..., object]:
    def solve(*operands: Array) -> list[Answer]:
        return solver.solve(*operands)

    solve.__name__ = solver.name
    return solve
