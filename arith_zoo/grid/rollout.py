"""The loop: apply the rule until the board stops changing. It is the same for every operation, and knows none."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence

import keras
import numpy as np
from keras import ops

from arith_zoo.core.digits import BLANK, Array, Tensor
from arith_zoo.grid.layout import OFF, framed
from arith_zoo.grid.networks import decode, encode

CHANGES_A_CELL = 4
"""The cap. The written method changes a cell once; a board is given up after this many changes for each cell."""

_WINDOWS_A_CALL = 65_536


class Rollout(ABC):
    """Boards on one canvas. Iterating takes the steps, one item for each that changes `boards`."""

    def __init__(self, boards: Array) -> None:
        self.boards = boards
        self._changes_left = (CHANGES_A_CELL * (boards[..., 0] != OFF).sum(axis=(1, 2))).astype(np.int32)

    @property
    def within_cap(self) -> Array:
        return np.asarray(self._changes_left >= 0)

    @abstractmethod
    def __iter__(self) -> Iterator[None]: ...


class PlainRollout(Rollout):
    """For a model of any design. `step` is `convolve_once`, compiled."""

    def __init__(self, boards: Array, step: Callable[[Array, Array], Sequence[Array]]) -> None:
        super().__init__(boards)
        self._step = step

    def __iter__(self) -> Iterator[None]:
        while (after := self._step(self.boards, self._changes_left))[2]:
            self.boards, self._changes_left = after[:2]
            yield


class SkippingRollout(Rollout):
    """It skips a cell when none of the inputs that the rule reads there has changed.

    Args:
        rule: from windows of symbols to the symbols to write at their centres.
        live: (3, 3): the places of the window that the rule reads.
    """

    def __init__(self, boards: Array, rule: Callable[[Array], Array], live: Array) -> None:
        self._cells, self._around = framed(boards)
        self._rule, self._read = rule, self._around[live]
        self._area = len(self._cells) // len(boards)
        super().__init__(self._cells.reshape(len(boards), boards.shape[1] + 2, boards.shape[2] + 2, -1)[:, 1:-1, 1:-1])

    def __iter__(self) -> Iterator[None]:
        cells, on_board = self._cells, self._cells[:, 0] != OFF
        awake = np.flatnonzero(on_board)
        while len(awake):
            parts = np.split(awake, range(_WINDOWS_A_CALL, len(awake), _WINDOWS_A_CALL))
            written = np.concatenate([self._rule(cells[part[:, None, None] + self._around]) for part in parts])
            old = cells[awake]
            new = np.where(written == BLANK, old, written)
            changed = awake[(new != old).any(axis=1)]
            if not len(changed):
                return
            cells[awake] = new
            np.subtract.at(self._changes_left, changed // self._area, 1)
            yield
            awake = np.unique(changed[:, None] - self._read)
            awake = awake[on_board[awake] & (self._changes_left[awake // self._area] >= 0)]


def convolve_once(rule: keras.Model, boards: Tensor, changes_left: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """One step of the plain loop, which convolves every cell: the boards, the changes left, and whether any moved."""
    written = decode(rule(encode(boards)))
    stays = ops.logical_or(ops.equal(written, BLANK), ops.equal(boards, OFF))
    new = ops.where(ops.logical_or(stays, changes_left[:, None, None, None] < 0), boards, written)
    changes = ops.sum(ops.cast(ops.any(ops.not_equal(new, boards), axis=3), "int32"), axis=(1, 2))
    return new, changes_left - changes, ops.any(changes > 0)


def convolve_until_settled(rule: keras.Model, boards: Tensor) -> tuple[Tensor, Tensor]:
    """The plain loop as one graph: the boards, and which of them stayed within the cap."""
    cap = CHANGES_A_CELL * ops.sum(ops.ones_like(boards[..., 0], "int32"), axis=(1, 2))
    start = (boards, cap, ops.convert_to_tensor(True))
    boards, changes_left, _ = ops.while_loop(
        lambda *state: state[2], lambda *state: convolve_once(rule, *state[:2]), start
    )
    return boards, changes_left >= 0
