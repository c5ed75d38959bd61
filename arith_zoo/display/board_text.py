"""A network's finished board as a person would write it."""

import numpy as np

from arith_zoo.core.digits import BLANK, Array, digit_text
from arith_zoo.core.operations import Operation
from arith_zoo.core.trace import Trace

_LEAST_LABEL_WIDTH = 7


def draw_board(trace: Trace, board: Array, mistakes: Array, operation: Operation) -> str:
    """Draw `board`, with each cell that differs from the one problem of `trace` in brackets.

    Leading zeros and zero carries or borrows are on the board, but a person leaves them out, and so does this.

    Args:
        mistakes: (steps, rows, columns): where a step's output differed from the written method's.
    """
    right = trace.board[0]
    label_width = max(_LEAST_LABEL_WIDTH, *map(len, trace.roles))
    rule = " " * label_width + "-" * (3 * board.shape[1])
    lines = []
    partials = 0
    for row, role in enumerate(trace.roles):
        wrong = board[row] != right[row]
        needed = board[row] > 0
        if role not in ("carry", "borrow"):
            used = np.flatnonzero(right[row] != BLANK)
            # The ones digit stands even if it is 0, and so does every digit after the first that is not.
            needed[used[-1:]] = True
            needed[used] = np.maximum.accumulate(needed[used])
        cells = "".join(map(_cell, board[row], needed, wrong))
        label = {"operand": operation.sign if row else "", "answer": "="}.get(role, role)
        if role == "partial" and partials < board.shape[1]:
            partials += 1
            label = f"* {digit_text(right[1, -partials])}"
        if row == 2 or role == "quotient" or (partials and row == len(board) - 2):
            lines.append(rule)
        if cells.strip():
            lines.append(f"{label:<{label_width}}{cells}".rstrip())
    return "\n".join([*lines, _verdict(right, mistakes)])


def _cell(digit: int, needed: bool, wrong: bool) -> str:
    if wrong:
        return f"[{digit_text(digit)}]"
    return f" {digit_text(digit)} " if needed else "   "


def _verdict(right: Array, mistakes: Array) -> str:
    steps = f"{len(mistakes)} {'step' if len(mistakes) == 1 else 'steps'}"
    if not mistakes.any():
        return f"{steps}, all right"
    step, row, column = np.argwhere(mistakes)[0]
    return (
        f"{steps}; wrong cells are in [brackets]. The first mistake is at step {step} (from 0), in place"
        f" {right.shape[1] - column} from the right of board row {row + 1}"
    )
