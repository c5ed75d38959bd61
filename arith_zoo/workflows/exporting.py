"""A task's worked problems as JSON Lines or NumPy arrays, a batch at a time. Neither needs TensorFlow."""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.core.selection import Selection
from arith_zoo.core.task import Task
from arith_zoo.core.trace import Trace
from arith_zoo.grid.tasks import GridTask, by_lengths
from arith_zoo.problems.calculator import result_of

_PROBLEMS_A_BATCH = 1024


def _pairs(task: Task, selection: Selection) -> Iterator[Array]:
    for columns in selection.batches(task.domain):
        yield from np.split(np.array(columns), range(_PROBLEMS_A_BATCH, len(columns[0]), _PROBLEMS_A_BATCH), axis=1)


def steps_as_text(trace: Trace) -> Iterator[list[str]]:
    """For each problem, a line for each step. A cell is row[place] or, on a grid, channel[row,column]."""
    labels, shape = trace.labels, trace.written_at.shape

    def template(cells: Array) -> str:
        names = (
            f"{labels[cell[0]]}[{shape[1] - 1 - cell[1]}]"
            if len(cell) == 2
            else f"{labels[cell[2]]}[{cell[0]},{cell[1]}]"
            for cell in np.argwhere(cells).tolist()
        )
        return " ".join(f"{name}={{}}" for name in names) or "nothing"

    masks = [(trace.read_by(step), trace.written_at == step) for step in range(trace.steps)]
    lines = "\n".join(f"read {template(read)}; write {template(written)}" for read, written in masks)
    cells = np.concatenate([np.flatnonzero(mask) for pair in masks for mask in pair])
    for digits in trace.board.reshape(len(trace.board), -1)[:, cells]:
        yield lines.format(*digits.tolist()).splitlines()


def write_lines(task: Task, selection: Selection, file: TextIO) -> None:
    symbol = task.operation.symbols[0]
    for pairs in _pairs(task, selection):
        a, b = pairs.tolist()
        groups = [each[0] for each in by_lengths(a, b)] if isinstance(task, GridTask) else [list(range(len(a)))]
        steps = {
            i: text
            for group in groups
            for i, text in zip(group, steps_as_text(task.trace(*pairs[:, group])), strict=True)
        }
        for index, (x, y) in enumerate(zip(a, b, strict=True)):
            answer = task.operation.oracle(x, y)
            record = {"problem": f"{x}{symbol}{y}", "a": x, "op": symbol, "b": y, "steps": steps[index]}
            remainder = {"remainder": answer[1]} if isinstance(answer, tuple) else {}
            print(json.dumps({**record, "answer": result_of(symbol, answer), **remainder}), file=file)


def _examples(task: Task, selection: Selection) -> Iterator[dict[str, Array]]:
    """As in the TFDS dataset, but with digits in place of one-hot vectors."""
    rng = np.random.default_rng(selection.seed)
    for a, b in _pairs(task, selection):
        if isinstance(task, GridTask):
            worked = map(task.whole_boards, a.tolist(), b.tolist(), rng.random(len(a)))
            step, board, target = map(np.array, zip(*worked, strict=True))
        else:
            a, b, step = a.repeat(task.steps), b.repeat(task.steps), np.tile(np.arange(task.steps), len(a))
            board, target = task.examples(a, b, step)
        yield {"a": a, "b": b, "step": step, "board": board, "target": target}


def write_arrays(task: Task, selection: Selection, path: Path) -> None:
    """An archive takes one array after another, so the examples are made again for each."""
    problems = sum(pairs.shape[1] for pairs in _pairs(task, selection))
    rows = problems if isinstance(task, GridTask) else problems * task.steps
    with zipfile.ZipFile(path, "w") as archive:
        for name, sample in next(_examples(task, selection)).items():
            # A ZipInfo has a fixed date, so the same command gives the same bytes.
            member = zipfile.ZipInfo(f"{name}.npy")
            member.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(member, "w", force_zip64=True) as file:
                header = {"descr": sample.dtype.str, "fortran_order": False, "shape": (rows, *sample.shape[1:])}
                np.lib.format.write_array_header_1_0(file, header)
                for examples in _examples(task, selection):
                    file.write(examples[name].tobytes())
