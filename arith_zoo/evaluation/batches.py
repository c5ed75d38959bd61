"""A file's problems, batched by operation and length, and answered."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from arith_zoo.core.digits import to_text
from arith_zoo.core.domain import Columns, Domain
from arith_zoo.core.lengths import by_length, chosen, in_parts
from arith_zoo.core.operations import BY_SYMBOL, Answer
from arith_zoo.core.selection import BATCH
from arith_zoo.engine.display.progress import progress
from arith_zoo.engine.solving.solver import Solver
from arith_zoo.entries.calculate import calculate, exact_solver
from arith_zoo.evaluation.problem_files.problems import ProblemFile
from arith_zoo.models.bricks.table import CIRCUIT_DIGITS

OUTSIDE = "outside"
"""Printed for a problem that the model does not take, so that every answer keeps its line."""

_THREADS = 2


@dataclass(frozen=True)
class Batch:
    """Problems of one sign and of like lengths, with their indices in the file."""

    symbol: str
    indices: list[int]
    columns: Columns
    family: str
    """The exact circuits to use. `circuit.*` is slower to load than `long.*`, and quicker on short operands."""


def outside(problems: ProblemFile, domain: Domain | None) -> list[int]:
    """The indices of the problems that `domain` does not cover. None stands for the exact circuits."""
    if domain is None:
        return []
    rows = enumerate(zip(problems.symbols, zip(*problems.operands, strict=True), strict=True))
    is_asked_by = domain.operation.is_asked_by
    uncovered = (index for index, (symbol, operands) in rows if not (is_asked_by(symbol) and domain.covers(operands)))
    return [index for index in uncovered if index not in problems.skipped]


def _halvings(*lengths: int) -> int:
    """How often a batch is halved for operands of these lengths. It is whole for those that `circuit.*` takes."""
    longer = max(lengths)
    return 0 if longer <= CIRCUIT_DIGITS else (longer // 5).bit_length()


def batches(problems: ProblemFile, left_out: Sequence[int]) -> list[Batch]:
    """A batch of long problems is small, so that the progress bar keeps moving."""
    by_symbol, skipped = defaultdict(list), {*left_out, *problems.skipped, *problems.expressions}
    for index, symbol in enumerate(problems.symbols):
        if index not in skipped:
            by_symbol[symbol].append(index)
    found, operands = [], problems.operands
    for symbol, indices in by_symbol.items():
        for halvings, members in by_length(chosen(operands, indices), size=_halvings).items():
            family = "circuit" if halvings == 0 and len(members) >= BATCH else "long"
            for part in in_parts([indices[member] for member in members], BATCH >> halvings):
                found.append(Batch(symbol, part, chosen(operands, part), family))
    return found


def with_progress(work: Sequence[Batch]) -> Iterator[Batch]:
    total = sum(len(batch.indices) for batch in work)
    with progress(None, total, "problems") as bar:
        for batch in work:
            yield batch
            bar.update(len(batch.indices))


def solver_for(batch: Batch, solver: Solver | None) -> Solver:
    return solver or exact_solver(f"{batch.family}.{BY_SYMBOL[batch.symbol].name}")


def answers_to(batch: Batch, solver: Solver) -> list[Answer]:
    """What the batch's sign asks for of each answer."""
    asked_for = solver.domain.operation.asked_for
    return [asked_for(batch.symbol, answer) for answer in solver.solve(*batch.columns)]


def answer_lines(problems: ProblemFile, solver: Solver | None, left_out: Sequence[int]) -> list[str]:
    """What `solve --file` prints for each problem: in the base of --base, and otherwise in decimal."""
    base = problems.reading.base or 10
    lines, work = [OUTSIDE] * len(problems), batches(problems, left_out)
    solvers = [solver_for(batch, solver) for batch in work]
    # One batch's small products keep only one core busy.
    pool = ThreadPoolExecutor(_THREADS)
    try:
        for batch, its_solver, answers in zip(
            with_progress(work), solvers, pool.map(answers_to, work, solvers), strict=True
        ):
            written = its_solver.domain.operation.written
            for index, answer in zip(batch.indices, answers, strict=True):
                lines[index] = written(answer, base)
    finally:
        # After Ctrl-C, nobody should wait for the batches that are running or queued.
        pool.shutdown(wait=False, cancel_futures=True)
    for index, expression in problems.expressions.items():
        lines[index] = OUTSIDE if solver else to_text(calculate(expression.text), base)
    for index in problems.skipped:
        lines[index] = "skipped"
    return lines
