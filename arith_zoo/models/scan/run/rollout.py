"""A scan's rollout, for a researcher to hold. `board.py` says what its boards hold."""

from collections.abc import Callable, Iterator, Sequence
from typing import Self

import keras
import numpy as np
from numpy.typing import ArrayLike

from arith_zoo.core.digits import BLANK, Array
from arith_zoo.core.errors import InputError
from arith_zoo.core.operations import Answer
from arith_zoo.engine.backend.graphs import activations
from arith_zoo.engine.solving.rollout import BoardFormat, Rollout
from arith_zoo.models.scan.run.board import Board, channel_sizes, pass_channels
from arith_zoo.models.scan.run.networks import table_shape
from arith_zoo.models.scan.spec.table import Table
from arith_zoo.models.scan.spec.wiring import Scan
from arith_zoo.tasks.task import read_parts

MOST_CELLS = 5_000_000
"""The most runs of the cell in one rollout, if every problem were as long as its longest."""

_NO_ENTRY = -1


class ScanRollout(Rollout):
    """Boards of shape (problems, channels, columns), each with the whole state of its problem's work.

    A step runs one cell, or lays out a row from the row before. With trials it runs one cell of every trial, and
    another step keeps the best. Each problem goes at its own pace, and one that is finished is left alone.
    """

    def __init__(
        self, name: str, scan: Scan, model: keras.Model, read_table: Callable[[], Table], boards: ArrayLike
    ) -> None:
        self._scan, self._read_table = scan, read_table
        self._sizes = channel_sizes(scan, table_shape(model, scan)[-1])
        board_format = BoardFormat(name, "channels, columns", max(self._sizes.values()) - 1, self._read)
        super().__init__(board_format, model, list(self._sizes), (len(self._sizes), None), boards)
        # Splitting the boards refuses any from which no step could be taken.
        self._split(self._boards)

    @classmethod
    def of_problems(
        cls, name: str, scan: Scan, model: keras.Model, read_table: Callable[[], Table], operands: Sequence[Array]
    ) -> Self:
        """A rollout from the digits of each operand, of shape (digits, problems), ones first."""
        problems, lengths, marks = operands[0].shape[1], list(map(len, operands)), len(scan.plan.marks)
        _require_size(name, scan, problems, lengths)
        channels = len(channel_sizes(scan, table_shape(model, scan)[-1]))
        columns = max(scan.width(lengths[0], lengths[-1], max(lengths)), marks + max(lengths))
        boards = np.full((problems, channels, columns), BLANK, np.int8)
        for channel, digits in enumerate(operands):
            # Leading zeros stay blank, so that each problem gets the very passes that `solve` gives it.
            is_shown = np.logical_or.accumulate(digits[::-1] != 0)[::-1]
            is_shown[0] = True
            boards[:, channel, marks : marks + len(digits)] = np.where(is_shown, digits, BLANK).T
        return cls(name, scan, model, read_table, boards[..., ::-1])

    def _require_symbols(self, boards: Array) -> None:
        lowest, highest = boards.min(axis=(0, 2)), boards.max(axis=(0, 2))
        for (label, size), low, high in zip(self._sizes.items(), lowest, highest, strict=True):
            if low < BLANK or high >= size:
                holds = f"0 to {size - 1}, or {BLANK} for a blank"
                raise InputError(f"the channel {label} holds {holds}; got {low if low < BLANK else high}")

    def _split(self, boards: Array) -> list[Board]:
        """The board of each problem. All are checked before any is worked on, so a refusal changes nothing."""
        self._require_symbols(boards)
        operands = boards[:, : len(self._scan.plan.operands)]
        _require_size(self._task.name, self._scan, len(boards), (operands != BLANK).sum(axis=2).max(axis=0).tolist())
        return [Board(self._scan, self.labels, cells) for cells in boards]

    def _read(self, boards: Array) -> list[Answer]:
        answers: list[Answer] = []
        for board in self._split(boards):
            parts = board.answer()
            answers += read_parts([part[None, ::-1] for part in parts], self._scan.answer_base) if parts else [None]
        return answers

    def _write(self) -> Array:
        """Laying out a row also wipes the last one, so the boards are changed here. The result is what changed."""
        table, previous = self._read_table(), self._boards.copy()
        for board in self._split(self._boards):
            next(board.steps(table), None)
        return np.where(self._boards != previous, self._boards, BLANK)

    def __iter__(self) -> Iterator[None]:
        while (self.step() != BLANK).any():
            yield
        self.steps_taken -= 1

    def run(self) -> Self:
        table = self._read_table()
        step_counts = [sum(1 for _ in board.steps(table)) for board in self._split(self._boards)]
        self.steps_taken += max(step_counts)
        return self

    def _inputs(self) -> Array:
        """The entry that the next cell reads, by problem and pass."""
        table, finished = self._read_table(), [_NO_ENTRY] * len(pass_channels(self._scan))
        boards = self._split(self._boards.copy())
        return np.array([next(filter(None, board.steps(table)), finished) for board in boards])

    def activations(self) -> dict[str, Array]:
        """What each layer gives in the next cell to run, by its name. No step is taken.

        The first axis is the problem, and with trials the second is the trial. A finished problem has NaN.
        """
        entries = self._inputs() if self._scan.plan.passes_a_row > 1 else self._inputs()[:, 0]
        row_x_y_message = np.unravel_index(np.maximum(entries.ravel(), 0), table_shape(self._model, self._scan))
        names = (*self._scan.inputs, "message")
        inputs = [given.astype(np.int32) for given, name in zip(row_x_y_message, names, strict=True) if name]

        def by_problem(output: Array) -> Array:
            values = output.reshape(*entries.shape, *output.shape[1:]).astype(np.float32)
            values[entries == _NO_ENTRY] = np.nan
            return values

        outputs = activations(self._model, inputs)
        return {name: keras.tree.map_structure(by_problem, output) for name, output in outputs.items()}


def _require_size(name: str, scan: Scan, problems: int, lengths: list[int]) -> None:
    a_length, b_length = lengths[0], lengths[-1]
    passes = scan.row_count(a_length, b_length) * len(pass_channels(scan))
    cells = problems * passes * scan.width(a_length, b_length, max(lengths))
    if cells > MOST_CELLS:
        raise InputError(
            f"a rollout of {name} runs at most {MOST_CELLS:,} cells, and this one could need {cells:,}; "
            "take fewer or shorter problems, or use solve"
        )
