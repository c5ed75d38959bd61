"""A task's worked problems as JSON Lines or NumPy arrays, a batch at a time. Neither needs TensorFlow."""

import gzip
import json
import shutil
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.core.selection import Selection
from arith_zoo.core.trace import Trace
from arith_zoo.display.progress import progress
from arith_zoo.tasks.task import Task

_PROBLEMS_A_BATCH = 1024


def _pairs(task: Task, selection: Selection) -> Iterator[Array]:
    with progress(task.name, selection.count, "problems") as bar:
        for columns in selection.batches(task.domain):
            pairs: Array = np.array(columns)
            for start in range(0, pairs.shape[1], _PROBLEMS_A_BATCH):
                yield (batch := pairs[:, start : start + _PROBLEMS_A_BATCH])
                bar.update(batch.shape[1])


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

    masks = [(trace.read_by(step), trace.written_at == step) for step in range(trace.steps)]
    lines = "\n".join(f"read {template(read)}; write {template(written)}" for read, written in masks)
    cells = np.concatenate([np.flatnonzero(mask) for pair in masks for mask in pair])
    for digits in trace.board.reshape(len(trace.board), -1)[:, cells]:
        yield lines.format(*digits.tolist()).splitlines()


def write_lines(task: Task, selection: Selection, file: IO[str]) -> None:
    operation, symbol = task.operation, task.operation.sign
    for pairs in _pairs(task, selection):
        a, b = pairs.tolist()
        steps: dict[int, list[str]] = {}
        for members, trace in task.traces((a, b)):
            steps.update(zip(members, steps_as_text(trace), strict=True))
        for index, (x, y) in enumerate(zip(a, b, strict=True)):
            record = {"problem": f"{x}{symbol}{y}", "a": x, "op": symbol, "b": y, "steps": steps[index]}
            right = operation.oracle(x, y)
            record |= zip(["answer", *operation.parts[1:]], right if isinstance(right, tuple) else [right], strict=True)
            record |= {} if task.base == 10 else {"base": task.base}
            print(json.dumps(record), file=file)


def write_arrays(task: Task, selection: Selection, file: IO[bytes]) -> None:
    """As in the TFDS dataset, but with digits in place of one-hot vectors.

    An archive takes one array after another, so each waits, compressed, in a temporary file.
    """
    rng, rows = np.random.default_rng(selection.seed), 0
    with ExitStack() as stack:
        waiting: dict[str, IO[bytes]] = defaultdict(lambda: stack.enter_context(tempfile.TemporaryFile()))
        for a, b in _pairs(task, selection):
            records = task.records(a, b, rng)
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
