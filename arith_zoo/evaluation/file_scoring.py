"""Scoring on a user's file: its own replies, a solver, or the exact circuits. The right answer is always Python's."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from arith_zoo.calculator.batches import Batch, answers_to, batches, outside, solver_for, with_progress
from arith_zoo.calculator.calculate import calculate
from arith_zoo.core.digits import from_text, to_text
from arith_zoo.core.domain import Domain
from arith_zoo.core.errors import InputError, look_up
from arith_zoo.core.metrics import Rate, Report
from arith_zoo.core.operations import BY_SYMBOL, Answer, Operation, truncated_divmod
from arith_zoo.core.splits import SPLITS, pairs_in_split
from arith_zoo.files.failures import FailureLog
from arith_zoo.files.problems import Problems
from arith_zoo.files.replies import find_answer, strict_answer
from arith_zoo.solving.solver import Solver, digit_errors, score

_TRIED_BACKWARDS = 1000


@dataclass(frozen=True)
class FileReport:
    report: Report
    problems: int
    notes: dict[str, list[int]]
    """Lines of the file, under what sets them apart."""
    facts: dict[str, Any] = field(default_factory=dict)
    """What was graded, the strict count, the overlap with training, and whether the file seems reversed."""

    def to_json(self) -> dict[str, Any]:
        notes = {name: {"count": len(lines), "lines": lines} for name, lines in self.notes.items()}
        facts = {name: each.to_json() if isinstance(each, Rate) else each for name, each in self.facts.items()}
        return {"problems": self.problems, **notes, **facts, **self.report.to_json()}


class _Key:
    """The right answers. A sign asks for `own` if it is one of its signs, and otherwise for what it usually does."""

    def __init__(self, problems: Problems, own: Operation | None) -> None:
        self._problems = problems
        self._operations = BY_SYMBOL | (dict.fromkeys(own.symbols or own.sign, own) if own else {})
        self.right = list(map(self.value, problems.a, problems.symbols, problems.b))
        for index, expression in problems.expressions.items():
            self.right[index] = expression.value

    def value(self, a: int, symbol: str, b: int) -> int | None:
        operation = self._operations.get(symbol)
        if operation is None or (operation.divides and b == 0):
            return None
        return operation.part(symbol, operation.oracle(a, b))

    def due(self, index: int, answer: Answer) -> Answer:
        """A remainder is graded if the answer gives one, or if the file's key has one that is not 0."""
        problems = self._problems
        stated = problems.stated[index]
        if isinstance(answer, tuple) or (isinstance(stated, tuple) and stated[1]):
            return truncated_divmod(problems.a[index], problems.b[index])
        return self.right[index]

    def is_wrong(self, index: int, answer: Answer) -> bool:
        return answer != self.due(index, answer)


def predictions(problems: Problems) -> tuple[list[Answer], list[Answer]]:
    """The replies as they are graded, and read strictly."""
    notation = problems.notation
    strict: list[Answer] = [strict_answer(reply, notation) for reply in problems.replies]
    found = list(strict)
    for index, answer in enumerate([] if problems.reading.strict else strict):
        if answer is None:
            problem = problems.a[index], problems.symbols[index], problems.b[index]
            found[index] = find_answer(problems.replies[index], notation, problem)
    return found, strict


def _of_split(problems: Problems, indices: Sequence[int], domain: Domain, split: str) -> list[int]:
    """Those that lie in the training range and in `split`."""
    highest = domain.trained_to or 0
    within = [i for i in indices if 0 <= problems.a[i] <= highest and 0 <= problems.b[i] <= highest]
    is_member = pairs_in_split([(problems.a[i], problems.b[i]) for i in within], split)
    return [index for index, kept in zip(within, is_member, strict=True) if kept]


def _of_other_splits(problems: Problems, indices: Sequence[int], solver: Solver | None, split: str) -> list[int]:
    look_up("split", split, SPLITS)
    if solver is None or solver.domain.trained_to is None:
        raise InputError("a file's split is that of a model which was trained on one, and here there is none")
    return sorted(i for other in SPLITS if other != split for i in _of_split(problems, indices, solver.domain, other))


def _turned(number: int, base: int) -> int:
    return from_text(to_text(abs(number), base)[::-1], base) * (-1 if number < 0 else 1)


def _seems_reversed(problems: Problems, key: _Key, answers: Sequence[Answer]) -> str | None:
    """The value of --reversed under which most of the first answers are right, if most are wrong as they stand."""
    tried = [index for index, each in enumerate(answers[:_TRIED_BACKWARDS]) if each is not None]
    if problems.reading.reversed or 2 * sum(key.is_wrong(index, answers[index]) for index in tried) <= len(tried):
        return None
    base, counts = problems.base, {"answer": 0, "all": 0}
    for index in tried:
        a, b = _turned(problems.a[index], base), _turned(problems.b[index], base)
        given = answers[index]
        first = given[0] if isinstance(given, tuple) else given
        for flag, right in {"answer": key.right[index], "all": key.value(a, problems.symbols[index], b)}.items():
            # Turning loses the zeros at one end, so both sides lose theirs.
            counts[flag] += right is not None and _turned(first or 0, base) == _turned(_turned(right, base), base)
    return next((flag for flag, count in counts.items() if 2 * count > len(tried)), None)


class _Scorer:
    def __init__(self, problems: Problems, key: _Key, solver: Solver | None, failures: FailureLog | None) -> None:
        self._problems, self._key, self._solver, self._failures = problems, key, solver, failures

    def of_solver(self, batch: Batch) -> Report:
        worker = solver_for(batch, self._solver)
        # A division is scored on the part that the file asks for.
        whole = worker.grade(batch.columns) if len(worker.domain.operation.parts) == 1 else None
        if whole is not None and not (self._failures and whole.errors["whole_answer"].k):
            return whole
        answers, expected = answers_to(batch, worker), [self._key.right[index] for index in batch.indices]
        if self._failures:
            self._failures.add(batch.symbol, batch.columns, answers, expected, worker, self._lines(batch))
        return whole or score(batch.columns, answers, expected, worker.domain.base)

    def of_replies(self, batch: Batch, predicted: Sequence[Answer]) -> Report:
        answers = [predicted[index] for index in batch.indices]
        expected = list(map(self._key.due, batch.indices, answers))
        if self._failures:
            replies = [self._problems.replies[index] for index in batch.indices]
            self._failures.add(batch.symbol, batch.columns, answers, expected, None, self._lines(batch), replies)
        return score(batch.columns, answers, expected, self._problems.base)

    def of_expression(self, index: int, predicted: Sequence[Answer]) -> Report:
        problems = self._problems
        text, right = problems.expressions[index]
        answer = predicted[index] if predicted else calculate(text)
        if self._failures and answer != right:
            reply = problems.replies[index] if predicted else None
            self._failures.add_expression(problems.lines[index], text, answer, right, reply)
        wrong = Rate(int(answer != right), 1)
        return Report({"whole_answer": wrong, "per_digit": digit_errors([answer], [right], problems.base)})

    def _lines(self, batch: Batch) -> list[int]:
        return [self._problems.lines[index] for index in batch.indices]


def score_file(
    problems: Problems,
    solver: Solver | None = None,
    failures: FailureLog | None = None,
    operation: Operation | None = None,
    split: str | None = None,
) -> FileReport:
    """Score the file's replies if it was read for them, or else `solver`, or else the exact circuits."""
    key = _Key(problems, solver.domain.operation if solver else operation)
    notes = {"outside_domain": outside(problems, solver.domain if solver else None), "skipped": list(problems.skipped)}
    scored = sorted(set(range(len(problems))).difference(*notes.values()))
    notes["other_split"] = [] if split is None else _of_other_splits(problems, scored, solver, split)
    scored = sorted(set(scored).difference(notes["other_split"]))

    predicted, strict = predictions(problems)
    scorer, report = _Scorer(problems, key, solver, failures), Report()
    for batch in with_progress(batches(problems, notes["outside_domain"] + notes["other_split"])):
        report += scorer.of_replies(batch, predicted) if predicted else scorer.of_solver(batch)
    for index in [] if solver else problems.expressions:
        report += scorer.of_expression(index, predicted)

    stated = enumerate(problems.stated)
    notes["wrong_stated_answer"] = [index for index, each in stated if each is not None and key.is_wrong(index, each)]
    notes["unreadable_prediction"] = [index for index in scored if predicted and predicted[index] is None]
    facts: dict[str, Any] = {
        "graded": problems.graded or f"the answers of {solver.name if solver else 'the exact circuits'}",
        "graded_key": problems.graded_key,
        "unread_columns": problems.unread,
        "seems_reversed": _seems_reversed(problems, key, predicted or problems.stated),
    }
    if predicted:
        facts["strict"] = Rate(sum(key.is_wrong(index, strict[index]) for index in scored), len(scored))
    if solver and solver.domain.trained_to is not None:
        facts["in_training_split"] = len(_of_split(problems, scored, solver.domain, "train"))
    lines = {name: [problems.lines[index] for index in found] for name, found in notes.items()}
    return FileReport(report, len(problems), lines, facts)
