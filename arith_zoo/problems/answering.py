"""A file's problems, batched by operation and length, and answered."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tqdm import tqdm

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


@dataclass(frozen=True)
class Batch:
    symbol: str
    indices: list[int]
    columns: Columns


def outside(problems: Problems, domain: Domain | None) -> list[int]:
    """The indices of the problems that `domain` does not cover. None stands for the exact circuits."""
    if domain is None:
        return []
    rows = enumerate(zip(problems.a, problems.symbols, problems.b, strict=True))
    return [
        index for index, (a, symbol, b) in rows if not (symbol in domain.operation.symbols and domain.covers((a, b)))
    ]


def batches(problems: Problems, left_out: Sequence[int]) -> Iterator[Batch]:
    """With a progress bar. A batch of long problems is small, so that the bar keeps moving."""
    groups, skipped = defaultdict(list), set(left_out)
    for index, (a, symbol, b) in enumerate(zip(problems.a, problems.symbols, problems.b, strict=True)):
        if index not in skipped:
            groups[symbol, (max(a.bit_length(), b.bit_length()) // 32).bit_length()].append(index)
    with tqdm(total=len(problems) - len(skipped), unit=" problems", unit_scale=True, delay=2, leave=False) as bar:
        for (symbol, scale), members in groups.items():
            size = max(1, BATCH >> scale)
            for part in (members[start : start + size] for start in range(0, len(members), size)):
                yield Batch(symbol, part, ([problems.a[i] for i in part], [problems.b[i] for i in part]))
                bar.update(len(part))


def solver_for(batch: Batch, solver: Solver | None) -> Solver:
    return solver or exact_solver(BY_SYMBOL[batch.symbol].name)


def answers_to(batch: Batch, solver: Solver | None) -> list[int | None]:
    return [result_of(batch.symbol, answer) for answer in solver_for(batch, solver).solve(*batch.columns)]


def answer_lines(problems: Problems, solver: Solver | None, left_out: Sequence[int]) -> list[str]:
    lines = [OUTSIDE] * len(problems)
    for batch in batches(problems, left_out):
        for index, answer in zip(batch.indices, answers_to(batch, solver), strict=True):
            lines[index] = "None" if answer is None else to_text(answer)
    return lines


def name_lines(lines: Sequence[int]) -> str:
    more = f" and {len(lines) - _LINES_NAMED:,} more" if len(lines) > _LINES_NAMED else ""
    return f"{'line' if len(lines) == 1 else 'lines'} {', '.join(map(str, lines[:_LINES_NAMED]))}{more}"
