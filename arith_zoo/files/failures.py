"""The problems that a model got wrong, as JSON Lines that `--problems` reads back."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from arith_zoo.core.digits import to_text
from arith_zoo.core.domain import Columns
from arith_zoo.core.lengths import chosen
from arith_zoo.core.operations import Answer
from arith_zoo.core.storage import writing
from arith_zoo.solving.solver import Solver

LARGEST_NUMBER = 2**53
"""Most readers of JSON round a number past this."""


class FailureLog:
    """A column is numbers if all of them fit, and otherwise strings, since readers mishandle one that has both.

    That is known only at the end, so the records wait in a temporary file, with every number as text.
    """

    def __init__(self, waiting: IO[str]) -> None:
        self._waiting = waiting
        self._too_large: set[str] = set()

    def add_graded(self, solver: Solver, columns: Columns) -> None:
        operation = solver.domain.operation
        symbol = operation.sign if solver.task else operation.symbols[:1] or operation.name
        self.add(symbol, columns, solver.solve(*columns), list(map(operation.oracle, *columns)), solver)

    def add(
        self,
        symbol: str,
        columns: Columns,
        answers: Sequence[Answer],
        expected: Sequence[Answer],
        solver: Solver | None,
        lines: Sequence[int] = (),
        replies: Sequence[str] = (),
    ) -> None:
        wrong = [index for index, answer in enumerate(answers) if answer != expected[index]]
        failed = chosen(columns, wrong)
        steps = solver.first_wrong_steps(failed) if solver and wrong else [None] * len(wrong)
        for index, step, *operands in zip(wrong, steps, *failed, strict=True):
            record: dict[str, Any] = {"line": lines[index]} if lines else {}
            record |= {**dict(zip("abc", operands, strict=False)), "op": symbol}
            has_remainder = symbol == "/" and isinstance(expected[index], tuple)
            for name, value in {"answer": expected[index], "prediction": answers[index]}.items():
                if has_remainder:
                    value, record[f"{name}_remainder"] = value if isinstance(value, tuple) else (None, None)
                record[name] = value
            record["first_wrong_step"] = step
            self._hold(record | ({"reply": replies[index]} if replies else {}))

    def add_expression(self, line: int, text: str, answer: Answer, expected: int, reply: str | None) -> None:
        record = {"line": line, "problem": text, "answer": expected, "prediction": answer}
        self._hold(record | ({} if reply is None else {"reply": reply}))

    def _hold(self, record: dict[str, Any]) -> None:
        print(json.dumps({name: self._as_text(name, value) for name, value in record.items()}), file=self._waiting)

    def _as_text(self, column: str, value: Any) -> Any:
        if isinstance(value, tuple):
            return [self._as_text(column, each) for each in value]
        if not isinstance(value, int):
            return value
        if abs(value) > LARGEST_NUMBER:
            self._too_large.add(column)
        return to_text(value)

    def write(self, file: IO[str]) -> None:
        self._waiting.seek(0)
        stays_text = {"op", "problem", "reply", *self._too_large}
        for record in map(json.loads, self._waiting):
            typed = {name: value if name in stays_text else _as_numbers(value) for name, value in record.items()}
            print(json.dumps(typed), file=file)


def _as_numbers(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_as_numbers, value))
    return None if value is None else int(value)


@contextmanager
def failure_log(path: Path) -> Iterator[FailureLog]:
    with writing(path, text=True) as file, tempfile.TemporaryFile("w+", encoding="utf-8") as waiting:
        log = FailureLog(waiting)
        yield log
        log.write(file)
