"""A rule's finished board as text, with a line for each channel that a person would write."""

import numpy as np

from arith_zoo.core.digits import BLANK, Array
from arith_zoo.grid.layout import A, B, Layout


def draw_grid(layout: Layout, kinds: Array, board: Array, right: Array, steps: int | None) -> str:
    """Draw `board`, with the answer in parentheses and each cell that differs from `right` in brackets.

    Copies of the operands are left out, and so is a row of working that only repeats the one before it.
    """
    wrong, answer = board != right, layout.answer_part[kinds] >= 0
    marked = wrong | answer | np.isin(layout.given[kinds], (A, B))
    shown = np.isin(layout.channels, layout.shown)
    visible = marked | (shown & (board != BLANK))
    lines = []
    for row in range(len(board)):
        if row and not marked[row].any() and np.array_equal(*board[row - 1 : row + 1, 1:-1][..., shown]):
            continue
        for count, channel in enumerate(np.flatnonzero(visible[row].any(axis=0))):
            cells = "".join(map(_cell, *(each[row, :, channel] for each in (board, visible, wrong, answer))))
            lines.append(f"{'' if count else row + 1:>4} {layout.channels[channel]:<11}{cells}".rstrip())
    verdict = "the board did not settle" if steps is None else f"{steps:,} {'step' if steps == 1 else 'steps'}"
    mistakes = "wrong cells are in [brackets]" if wrong.any() else "all right"
    return "\n".join([*lines, f"{verdict}, {mistakes}; the answer is in (parentheses)"])


def _cell(symbol: int, visible: bool, wrong: bool, answer: bool) -> str:
    before, after = "[]" if wrong else "()" if answer else "  "
    return f"{before}{' ' if not visible else '_' if symbol == BLANK else symbol}{after}"
