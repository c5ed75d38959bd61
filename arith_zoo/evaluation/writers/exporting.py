"""Text examples, or a task's worked problems, as JSON Lines or NumPy arrays. None needs TensorFlow."""

import gzip
import json
import shutil
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import IO

import numpy as np

from arith_zoo.core.digits import Array, to_text
from arith_zoo.core.domain import Columns, Domain
from arith_zoo.core.errors import InputError
from arith_zoo.core.selection import Selection
from arith_zoo.core.trace import Trace
from arith_zoo.engine.display.progress import progress
from arith_zoo.evaluation.writers.failures import LARGEST_NUMBER
from arith_zoo.evaluation.writers.harness import HarnessTask
from arith_zoo.tasks.task import Task
from arith_zoo.tasks.text import TextTask

_PROBLEMS_A_BATCH = 1024
_CELLS_A_BATCH = 2_000_000
_MOST_CELLS = 12_000
"""The most cells on a board whose steps are written out. A sum of 10,000 digits has fewer."""


def _count(selections: Sequence[Selection]) -> int | None:
    return sum(selection.count for selection in selections) if selections[0].is_sample else None


def write_examples(task: TextTask, selections: Sequence[Selection], file: IO[str], harness: HarnessTask | None) -> None:
    """Write a record a line, and show each to the `harness` task if there is one."""
    with progress(task.operation.name, _count(selections), "problems") as bar:
        for example in task.examples(selections):
            print(json.dumps(example), file=file)
            if harness:
                harness.see(example)
            bar.update()


def _longest(task: Task, selections: Sequence[Selection]) -> int:
    """The most digits that an operand can have."""
    usual = len(to_text(task.domain.trained_to or 0, task.base))
    return max(max(chosen.digits or [chosen.max_digits or chosen.hard or usual]) for chosen in selections)


def _pairs(task: Task, domain: Domain, selections: Sequence[Selection], size: int) -> Iterator[Columns]:
    with progress(task.name, _count(selections), "problems") as bar:
        for a, b in chain.from_iterable(selection.batches(domain) for selection in selections):
            for start in range(0, len(a), size):
                yield a[start : start + size], b[start : start + size]
                bar.update(len(a[start : start + size]))


def steps_as_text(trace: Trace) -> Iterator[list[str]]:
    """For each problem, a line for each step. A cell is row[place] or, on a grid, channel[row,column]."""
    # A user's label goes into a format string, and must stay text.
    labels = [" ".join(label.split()).replace("{", "{{").replace("}", "}}") for label in trace.labels]
    shape = trace.written_at.shape

    def name(*cell: int) -> str:
        if len(cell) == 2:
            return f"{labels[cell[0]]}[{shape[1] - 1 - cell[1]}]"
        return f"{labels[cell[2]]}[{cell[0]},{cell[1]}]"

    def template(cells: Array) -> str:
        return " ".join(f"{name(*cell)}={{}}" for cell in np.argwhere(cells).tolist()) or "nothing"

    templates, places = [], []
    for step in range(trace.steps):
        read, written = trace.read_by(step), trace.written_at == step
        templates.append(f"read {template(read)}; write {template(written)}")
        places += [np.flatnonzero(read), np.flatnonzero(written)]
    lines = "\n".join(templates)
    for digits in trace.board.reshape(len(trace.board), -1)[:, np.concatenate(places)]:
        yield lines.format(*digits.tolist()).splitlines()


def write_lines(task: Task, domain: Domain, selections: Sequence[Selection], file: IO[str]) -> None:
    """Write each problem as a line of JSON, with its answer and the steps of its written method."""
    operation, symbol, longest = task.operation, task.operation.sign, _longest(task, selections)
    is_long = task.base**longest > task.base * (task.domain.trained_to or 0)
    cells = max(task.cells(*_lengths(selection, longest)) for selection in selections)
    if cells > _MOST_CELLS:
        raise InputError(f"a board of {cells:,} cells is past the limit of {_MOST_CELLS:,}; ask for fewer digits")
    # A column has one type, since readers mishandle one that has both numbers and strings.
    number = to_text if is_long and task.base ** (2 * longest) > LARGEST_NUMBER else int
    for a, b in _pairs(task, domain, selections, min(_PROBLEMS_A_BATCH, _CELLS_A_BATCH // cells)):
        steps: dict[int, list[str]] = {}
        for members, trace in task.traces((a, b)):
            steps.update(zip(members, steps_as_text(trace), strict=True))
        for index, (x, y) in enumerate(zip(a, b, strict=True)):
            record: dict[str, object] = {"problem": f"{to_text(x)}{symbol}{to_text(y)}"}
            record |= {"a": number(x), "op": symbol, "b": number(y), "steps": steps[index]}
            right = operation.oracle(x, y)
            parts = map(number, right if isinstance(right, tuple) else [right])
            record |= zip(["answer", *operation.parts[1:]], parts, strict=True)
            record |= {} if task.base == 10 else {"base": task.base}
            print(json.dumps(record), file=file)


def _lengths(selection: Selection, longest: int) -> tuple[int, int]:
    return (selection.digits[0], selection.digits[-1]) if selection.digits else (longest, longest)


def write_arrays(task: Task, domain: Domain, selections: Sequence[Selection], file: IO[bytes]) -> None:
    """Write the arrays of the TFDS dataset as an .npz archive, with digits in place of one-hot vectors.

    An archive takes one array after another, so each waits, compressed, in a temporary file.
    """
    if _longest(task, selections) > (most := len(to_text(task.domain.trained_to or 0, task.base))):
        raise InputError(f"the arrays of {task.name} hold operands of up to {most} digits; .jsonl takes longer ones")
    rng, rows = np.random.default_rng(selections[0].seed), 0
    with ExitStack() as stack:
        waiting: dict[str, IO[bytes]] = defaultdict(lambda: stack.enter_context(tempfile.TemporaryFile()))
        for a, b in _pairs(task, domain, selections, _PROBLEMS_A_BATCH):
            records = task.records(np.array(a), np.array(b), rng)
            rows += len(records["step"])
            for name, array in records.items():
                waiting[name].write(gzip.compress(array.tobytes(), compresslevel=1))
        archive = stack.enter_context(zipfile.ZipFile(file, "w"))
        for name, sample in records.items():
            # A ZipInfo has a fixed date, so the same command gives the same bytes.
            member = zipfile.ZipInfo(f"{name}.npy")
            member.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(member, "w", force_zip64=True) as stored:
                header = {"descr": sample.dtype.str, "fortran_order": False, "shape": (rows, *sample.shape[1:])}
                np.lib.format.write_array_header_1_0(stored, header)
                waiting[name].seek(0)
                shutil.copyfileobj(gzip.GzipFile(fileobj=waiting[name], mode="rb"), stored)
