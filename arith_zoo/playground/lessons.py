"""The recorded training runs that the playground replays. `recording.py` makes them."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.core.sheets.sheet import Pattern
from arith_zoo.core.storage import reading
from arith_zoo.models.scan.explain import sheets
from arith_zoo.models.scan.solver import ScanSolver
from arith_zoo.playground.networks import Description, scan_description
from arith_zoo.playground.packing import packed_bytes


class Lesson(NamedTuple):
    title: str
    rounds_between: int
    """How many rounds of training lie between two snapshots."""
    seconds: int
    """How long the replay takes."""
    problem: str
    """What the half-trained network is given, until the reader types something else.

    It is chosen to be wrong until the network has found carrying, and right from then on. Many sums are not.
    """


RECORDED = {
    "scan.add": Lesson("Addition", rounds_between=1, seconds=60, problem="286 + 618"),
    "scan.multiply": Lesson("Multiplication", rounds_between=2, seconds=180, problem="761 × 94"),
}
RECORDINGS = Path(__file__).parent / "recordings"

TEST_LENGTHS, TEST_PROBLEMS = (1, 5, 100), 200
"""Each snapshot is scored on this many random problems, for each of these lengths of both operands."""
UNCLEAR, UNUSED = -1, -2
"""These stand in place of a letter's meaning."""


def read_recording(name: str) -> dict[str, Array]:
    """Each array has a row for every snapshot, and the last is of the finished network."""
    file = RECORDINGS / f"{name}.npz"
    with reading(file), np.load(file, allow_pickle=False) as stored:
        return dict(stored)


def describe_lesson(solver: ScanSolver, recording: dict[str, Array]) -> Description:
    """What a browser needs in order to replay a recording. `solver` is the published scan that the run led to."""
    measured = ("round", "scores", "examples", "meanings", "right")
    snapshots = [
        {name: recording[name][index].tolist() for name in measured} for index in range(len(recording["round"]))
    ]
    return {
        **scan_description(solver.scan, solver.table(), solver.claim),
        "patterns": [_half_trained_pattern(solver, choice) for choice in np.eye(len(solver.table().scores))],
        "snapshots": snapshots,
        "tables": {name: packed_bytes(recording[name]) for name in ("digit", "message", "sureness")},
        "testLengths": TEST_LENGTHS,
        "testProblems": TEST_PROBLEMS,
    }


def _half_trained_pattern(solver: ScanSolver, shift_scores: Array) -> Pattern:
    """The lines have room for a snapshot's own meanings, and the sentences take no meaning for granted."""
    table = replace(solver.table(), scores=shift_scores)
    drawn, told = sheets.pattern(solver.scan, table, solver.claim), sheets.pattern(solver.scan, table, None)
    key = ["The small digit at a letter is the carry that it stands for so far. A question mark says that it has none."]
    bands = [[replace(row, jobs=told_row.jobs)] for (row,), (told_row,) in zip(drawn.bands, told.bands, strict=True)]
    return Pattern(replace(drawn.blank, key=key), bands)
