"""The leaderboard's problems, a set for each cell, and the wrong answers of a model or a file of replies on them."""

from collections.abc import Iterator
from functools import cache

from arith_zoo.core.domain import Columns
from arith_zoo.core.errors import InputError
from arith_zoo.core.operations import ADD, MULTIPLY, Operation
from arith_zoo.core.selection import Selection
from arith_zoo.core.sweeps import selections_of
from arith_zoo.engine.solving.solver import Solver
from arith_zoo.evaluation.experiments.experiment import Measurement
from arith_zoo.evaluation.file_scoring import predictions
from arith_zoo.evaluation.problem_files.problems import ProblemFile
from arith_zoo.tasks.text import TextTask

OPERATIONS = (ADD, MULTIPLY)
LENGTHS = (1, 2, 3, 4, 5, 7, 10, 20, 40, 60, 100)
HARD_LENGTHS = (3, 20)


@cache
def problems(operation: Operation) -> dict[str, Columns]:
    """The problems of every cell. They are those that `export` writes, so anyone can answer them."""
    task = TextTask(operation)
    selections = dict(zip(map(str, LENGTHS), selections_of(task.domain, task.usual_problems(), LENGTHS), strict=True))
    selections |= {f"hard {digits}": Selection(hard=digits) for digits in HARD_LENGTHS}
    return {cell: next(selection.batches(task.domain)) for cell, selection in selections.items()}


def _count(operation: Operation, columns: Columns, answers: list[object]) -> list[int]:
    """The numbers of wrong answers and of problems."""
    right = list(map(operation.oracle, *columns))
    return [sum(given != due for given, due in zip(answers, right, strict=True)), len(right)]


def of_solver(solver: Solver) -> Measurement:
    """The solver's wrong answers in every cell of which it takes all the problems."""
    operation, cells = solver.domain.operation, {}
    if operation not in OPERATIONS:
        raise InputError(f"the leaderboard has addition and multiplication, and {solver.name} does {operation.name}")
    for cell, columns in problems(operation).items():
        if all(map(solver.domain.covers, zip(*columns, strict=True))):
            cells[cell] = _count(operation, columns, list(solver.solve(*columns)))
    return {"operation": operation.name, "cells": cells}


def of_replies(file: ProblemFile) -> Iterator[Measurement]:
    """A measurement for each operation of which the file answers a whole cell. A problem's first reply counts."""
    answered: dict[tuple[int, str, int], object] = {}
    for problem, answer in zip(zip(file.a, file.symbols, file.b, strict=True), predictions(file), strict=True):
        answered.setdefault(problem, answer)
    for operation in OPERATIONS:
        cells = {}
        for cell, columns in problems(operation).items():
            asked = [(a, operation.sign, b) for a, b in zip(*columns, strict=True)]
            if all(problem in answered for problem in asked):
                cells[cell] = _count(operation, columns, [answered[problem] for problem in asked])
        if cells:
            yield {"operation": operation.name, "cells": cells}
