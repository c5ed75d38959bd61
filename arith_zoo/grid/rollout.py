"""The loop: apply the rule until the board stops changing. It is the same for every operation, and knows none."""

from collections.abc import Callable, Iterator

import keras
import numpy as np
from keras import ops

from arith_zoo.core.digits import BLANK, Array, Tensor
from arith_zoo.grid.layout import OFF, framed
from arith_zoo.grid.networks import decode, encode

CHANGES_A_CELL = 4
"""The cap. The written method changes a cell once; a board is given up after this many changes for each cell."""

_WINDOWS_A_CALL = 65_536


class Rollout:
    """Boards on one canvas. It skips a cell when none of the inputs that the rule reads there has changed.

    Args:
        rule: from windows of symbols to the symbols to write at their centres.
        live: (3, 3): the places of the window that the rule reads.
    """

    def __init__(self, boards: Array, rule: Callable[[Array], Array], live: Array) -> None:
        self._cells, self._around = framed(boards)
        self._rule, self._read = rule, self._around[live]
        self._area = len(self._cells) // len(boards)
        self.boards = self._cells.reshape(len(boards), boards.shape[1] + 2, boards.shape[2] + 2, -1)[:, 1:-1, 1:-1]
        self._changes_left = CHANGES_A_CELL * (boards[..., 0] != OFF).sum(axis=(1, 2))

    @property
    def within_cap(self) -> Array:
        return np.asarray(self._changes_left >= 0)

    def __iter__(self) -> Iterator[None]:
        """Each item is one step that changed `boards`."""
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


def convolve_until_settled(rule: keras.Model, boards: Tensor) -> tuple[Tensor, Tensor]:
    """The plain loop, with the whole convolution at every step: the boards, and which stayed within the cap."""

    def step(boards: Tensor, changes_left: Tensor, _: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        written = decode(rule(encode(boards)))
        stays = ops.logical_or(ops.equal(written, BLANK), changes_left[:, None, None, None] < 0)
        new = ops.where(stays, boards, written)
        changes = ops.sum(ops.cast(ops.any(ops.not_equal(new, boards), axis=3), "int32"), axis=(1, 2))
        return new, changes_left - changes, ops.any(changes > 0)

    cap = CHANGES_A_CELL * ops.sum(ops.ones_like(boards[..., 0], "int32"), axis=(1, 2))
    boards, changes_left, _ = ops.while_loop(lambda *state: state[2], step, (boards, cap, ops.convert_to_tensor(True)))
    return boards, changes_left >= 0
