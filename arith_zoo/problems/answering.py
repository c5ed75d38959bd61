"""A file's problems, batched by operation and length, and answered."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass

from tqdm import tqdm

from arith_zoo.bricks.table import CIRCUIT_DIGITS
from arith_zoo.core.digits import to_text
from arith_zoo.core.domain import Columns, Domain
from arith_zoo.core.operations import BY_SYMBOL
from arith_zoo.core.selection import BATCH
from arith_zoo.core.solver import Solver
from arith_zoo.problems.calculator import exact_solver, result_of
from arith_zoo.problems.files import Problems

OUTSIDE = "outside"
"""Printed for a problem that the model does not take, so that every answer keeps its line."""

_LINES_NAMED = 10
_SHORT = 10**CIRCUIT_DIGITS
_THREADS = 2


@dataclass(frozen=True)
class Batch:
    symbol: str
    indices: list[int]
    columns: Columns
    family: str
    """The exact circuits to use. `circuit.*` is slower to load than `long.*`, and quicker on short operands."""


def outside(problems: Problems, domain: Domain | None) -> list[int]:
    """The indices of the problems that `domain` does not cover. None stands for the exact circuits."""
    if domain is None:
        return []
    rows = enumerate(zip(problems.a, problems.symbols, problems.b, strict=True))
    return [
        index for index, (a, symbol, b) in rows if not (symbol in domain.operation.symbols and domain.covers((a, b)))
    ]


def batches(problems: Problems, left_out: Sequence[int]) -> list[Batch]:
    """A batch of long problems is small, so that the progress bar keeps moving."""
    groups, skipped = defaultdict(list), set(left_out)
    for index, (a, symbol, b) in enumerate(zip(problems.a, problems.symbols, problems.b, strict=True)):
        if index not in skipped:
            larger = max(abs(a), abs(b))
            groups[symbol, 0 if larger < _SHORT else (larger.bit_length() // 16).bit_length()].append(index)
    found = []
    for (symbol, scale), members in groups.items():
        size, many_short = max(1, BATCH >> scale), scale == 0 and len(members) >= BATCH
        for part in (members[start : start + size] for start in range(0, len(members), size)):
            columns = [problems.a[index] for index in part], [problems.b[index] for index in part]
            found.append(Batch(symbol, part, columns, "circuit" if many_short else "long"))
    return found


def with_progress(work: Sequence[Batch]) -> Iterator[Batch]:
    total = sum(len(batch.indices) for batch in work)
    with tqdm(total=total, unit=" problems", unit_scale=True, delay=2, leave=False) as bar:
        for batch in work:
            yield batch
            bar.update(len(batch.indices))


def solver_for(batch: Batch, solver: Solver | None) -> Solver:
    return solver or exact_solver(f"{batch.family}.{BY_SYMBOL[batch.symbol].name}")


def answers_to(batch: Batch, solver: Solver) -> list[int | None]:
    return [result_of(batch.symbol, answer) for answer in solver.solve(*batch.columns)]


def answer_lines(problems: Problems, solver: Solver | None, left_out: Sequence[int]) -> list[str]:
    lines, work = [OUTSIDE] * len(problems), batches(problems, left_out)
    solvers = [solver_for(batch, solver) for batch in work]
    # One batch's small products keep only one core busy.
    with ThreadPoolExecutor(_THREADS) as pool, closing(pool.map(answers_to, work, solvers)) as results:  # type: ignore[type-var]
        for batch, answers in zip(with_progress(work), results, strict=True):
            for index, answer in zip(batch.indices, answers, strict=True):
                lines[index] = "None" if answer is None else to_text(answer)
    return lines


def name_lines(lines: Sequence[int]) -> str:
    more = f" and {len(lines) - _LINES_NAMED:,} more" if len(lines) > _LINES_NAMED else ""
    return f"{'line' if len(lines) == 1 else 'lines'} {', '.join(map(str, lines[:_LINES_NAMED]))}{more}"
