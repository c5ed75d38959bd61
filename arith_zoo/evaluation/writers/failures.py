"""The problems that a model got wrong, as JSON Lines that `--problems` reads back."""

import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from string import ascii_lowercase
from typing import IO

from arith_zoo.core.digits import to_text
from arith_zoo.core.domain import Columns
from arith_zoo.core.lengths import chosen
from arith_zoo.core.operations import Answer
from arith_zoo.core.storage import writing
from arith_zoo.engine.solving.solver import Solver

LARGEST_NUMBER = 2**53
"""Most readers of JSON round a number past this."""

Failure = Mapping[str, Answer | str]
"""The values of one line, under their columns."""


def failure(symbol: str, operands: Sequence[Answer], answer: Answer, expected: Answer) -> Failure:
    """The columns that give a problem, its right answer and the model's."""
    record: dict[str, Answer | str] = {**dict(zip(ascii_lowercase, operands, strict=False)), "op": symbol}
    for name, value in {"answer": expected, "prediction": answer}.items():
        if symbol == "/" and isinstance(expected, tuple):
            value, record[f"{name}_remainder"] = value if isinstance(value, tuple) else (None, None)
        record[name] = value
    return record


class FailureLog:
    """A column is numbers if all of them fit, and otherwise strings, since readers mishandle one that has both.

    That is known only at the end, so the records wait in a temporary file, with every number as text.
    """

    def __init__(self, waiting: IO[str]) -> None:
        self._waiting = waiting
        self._text_columns: set[str] = set()
        self.model: str | None = None
        """Where several models share the log, the one whose failures come next."""

    def add_graded(self, solver: Solver, columns: Columns) -> None:
        """Add the problems among `columns` that `solver` gets wrong."""
        operation = solver.domain.operation
        symbol = operation.sign if solver.task else operation.symbols[:1] or operation.name
        self.add_solved(solver, symbol, columns, solver.solve(*columns), list(map(operation.oracle, *columns)))

    def add_solved(
        self,
        solver: Solver,
        symbol: str,
        columns: Columns,
        answers: Sequence[Answer],
        expected: Sequence[Answer],
        lines: Sequence[int] = (),
    ) -> None:
        """Add those of a solver's answers that are wrong, each with the step at which it first went wrong."""
        wrong = [index for index, answer in enumerate(answers) if answer != expected[index]]
        failed = chosen(columns, wrong)
        steps = solver.first_wrong_steps(failed) if wrong else []
        for index, step, *operands in zip(wrong, steps, *failed, strict=True):
            line = {"line": lines[index]} if lines else {}
            self.add({**line, **failure(symbol, operands, answers[index], expected[index]), "first_wrong_step": step})

    def add(self, record: Failure) -> None:
        record = record if self.model is None else {"model": self.model, **record}
        print(json.dumps({name: self._as_text(name, value) for name, value in record.items()}), file=self._waiting)

    def _as_text(self, column: str, value: Answer | str) -> object:
        if isinstance(value, tuple):
            return [self._as_text(column, part) for part in value]
        if isinstance(value, str) or abs(value or 0) > LARGEST_NUMBER:
            self._text_columns.add(column)
        return to_text(value) if isinstance(value, int) else value

    def write(self, file: IO[str]) -> None:
        self._waiting.seek(0)
        for record in map(json.loads, self._waiting):
            typed = {name: text if name in self._text_columns else _as_numbers(text) for name, text in record.items()}
            print(json.dumps(typed), file=file)


def _as_numbers(value: str | list[str] | None) -> object:
    if isinstance(value, list):
        return list(map(_as_numbers, value))
    return None if value is None else int(value)


@contextmanager
def failure_log(path: Path) -> Iterator[FailureLog]:
    with writing(path, text=True) as file, tempfile.TemporaryFile("w+", encoding="utf-8") as waiting:
        log = FailureLog(waiting)
        yield log
        log.write(file)
