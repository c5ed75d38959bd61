"""The problems that a model got wrong, as JSON Lines that `--problems` reads back."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from arith_zoo.core.digits import to_text
from arith_zoo.core.domain import Columns
from arith_zoo.core.operations import Answer
from arith_zoo.core.storage import writing
from arith_zoo.solving.solver import Solver


class FailureLog:
    def __init__(self, file: IO[str]) -> None:
        self._file = file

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
    ) -> None:
        wrong = [index for index, answer in enumerate(answers) if answer != expected[index]]
        failed = tuple([column[index] for index in wrong] for column in columns)
        steps = solver.first_wrong_steps(failed) if solver and wrong else [None] * len(wrong)
        for index, step, *operands in zip(wrong, steps, *failed, strict=True):
            record: dict[str, Any] = {"line": lines[index]} if lines else {}
            record |= {**dict(zip("abc", map(_exact, operands), strict=False)), "op": symbol}
            for name, value in {"answer": expected[index], "prediction": answers[index]}.items():
                if symbol == "/" and isinstance(value, tuple):
                    value, record[f"{name}_remainder"] = value[0], _exact(value[1])
                record[name] = _exact(value)
            print(json.dumps({**record, "first_wrong_step": step}), file=self._file)


def _exact(value: Answer) -> Any:
    """Most readers of JSON round a number past 2^53, so those are written as text."""
    if isinstance(value, tuple):
        return list(map(_exact, value))
    return value if value is None or abs(value) <= 2**53 else to_text(value)


@contextmanager
def failure_log(path: Path) -> Iterator[FailureLog]:
    with writing(path, text=True) as file:
        yield FailureLog(file)
