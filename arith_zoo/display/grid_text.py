"""A rule's finished board as text, with a line for each channel that a person would write."""

from collections.abc import Sequence

import numpy as np

from arith_zoo.core.digits import BLANK, Array, digit_text


def draw_grid(
    board: Array,
    right: Array,
    *,
    channels: Sequence[str],
    shown_channels: Sequence[str],
    operands: Array,
    answer: Array,
    steps: int | None,
) -> str:
    """Draw `board`, with the answer in parentheses and each cell that differs from `right` in brackets.

    Copies of the operands are left out, and so is a row of working that only repeats the one before it.

    Args:
        operands: a mask of the board, like `answer`.
        steps: None if the board did not settle.
    """
    wrong = board != right
    marked = wrong | answer | operands
    shown = np.isin(channels, shown_channels)
    visible = marked | (shown & (board != BLANK))
    working = board[:, 1:-1][..., shown]
    lines = []
    for row in range(len(board)):
        if row and not marked[row].any() and np.array_equal(working[row - 1], working[row]):
            continue
        for count, channel in enumerate(np.flatnonzero(visible[row].any(axis=0)).tolist()):
            cells = "".join(map(_cell, *(each[row, :, channel] for each in (board, visible, wrong, answer))))
            lines.append(f"{'' if count else row + 1:>4} {channels[channel]:<11}{cells}".rstrip())
    verdict = "the board did not settle" if steps is None else f"{steps:,} {'step' if steps == 1 else 'steps'}"
    mistakes = "wrong cells are in [brackets]" if wrong.any() else "all right"
    return "\n".join([*lines, f"{verdict}, {mistakes}; the answer is in (parentheses)"])


def _cell(symbol: int, visible: bool, wrong: bool, answer: bool) -> str:
    before, after = "[]" if wrong else "()" if answer else "  "
    return f"{before}{digit_text(symbol) if visible else ' '}{after}"
