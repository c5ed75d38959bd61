"""A user's own model as a `Solver`: a Keras file for one of the tasks, or any function."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from arith_zoo.board.tasks import BoardTask
from arith_zoo.core.domain import Columns, Domain
from arith_zoo.core.errors import InputError
from arith_zoo.core.operations import DIVIDE
from arith_zoo.core.solver import Answer, Solver
from arith_zoo.core.task import Task
from arith_zoo.grid.layout import SYMBOLS
from arith_zoo.grid.tasks import GridTask


def load_file(path: Path, task: Task) -> Solver:
    if path.suffix != ".keras" or not path.is_file():
        raise InputError(f"{str(path)[:200]} is not a .keras file, which is what --task goes with")

    import keras

    from arith_zoo.board.solver import BoardSolver
    from arith_zoo.grid.solver import PlainGridSolver

    try:
        model = keras.models.load_model(path.resolve(), compile=False, safe_mode=True)
    except Exception as error:
        cause = str(error).strip().splitlines()[-1].removeprefix("Exception encountered: ")[:200]
        raise InputError(f"{path} does not load in safe mode, which runs no Lambda or custom layer: {cause}") from None
    if isinstance(task, GridTask):
        shape = (None, None, *task.output_cells, len(SYMBOLS))
        _check_shapes(model, path, task, shape, shape)
        return PlainGridSolver(path.name, task, model)
    assert isinstance(task, BoardTask)
    _check_shapes(model, path, task, (*task.input_cells, 10), (*task.output_cells, 10))
    return BoardSolver(path.name, task, model)


def _check_shapes(model: Any, path: Path, task: Task, *wanted: tuple[int | None, ...]) -> None:
    axes = "rows, columns, channels, 11 symbols" if isinstance(task, GridTask) else "rows, columns, 10 digits"
    for side, shape in zip(("input", "output"), wanted, strict=True):
        found = getattr(model, f"{side}_shape", "none that is known")
        if found != (None, *shape):
            raise InputError(
                f"{task.name} needs one {side} of shape {(None, *shape)}, for (batch, {axes}); {path.name} has {found}"
            )


class FunctionSolver(Solver):
    def __init__(self, function: Callable[..., Any], domain: Domain) -> None:
        super().__init__(getattr(function, "__name__", "the function"), domain, None)
        self._function = function

    def _answer(self, columns: Columns) -> list[Answer]:
        # A product of two such operands cannot overflow.
        small = all(abs(value) < 2**31 for column in columns for value in column)
        output = self._function(*(np.array(column, np.int64 if small else object) for column in columns))
        answers = np.asarray(output).tolist() if hasattr(output, "__array__") else output
        if not isinstance(answers, (list, tuple)) or len(answers) != len(columns[0]):
            raise InputError(f"{self.name} must return a sequence of {len(columns[0]):,} answers, one for each problem")
        return list(map(_pair if self.domain.operation is DIVIDE else _integer, answers))


def _integer(value: Any) -> int | None:
    """Nothing is rounded: a fraction is no answer."""
    if isinstance(value, (float, np.floating)):
        return int(value) if value.is_integer() else None
    if value is not None and not isinstance(value, (int, np.integer)):
        raise InputError(f"an answer must be a number or None; got a {type(value).__name__}")
    return None if value is None else int(value)


def _pair(value: Any) -> Answer:
    if value is None:
        return None
    if not (isinstance(value, (list, tuple, np.ndarray)) and len(value) == 2):
        raise InputError("an answer to a division must be a pair of quotient and remainder, or None")
    quotient, remainder = map(_integer, value)
    return None if quotient is None or remainder is None else (quotient, remainder)
