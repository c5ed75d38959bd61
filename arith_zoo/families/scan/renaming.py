"""Renaming guessed messages, so that each comes to mean one thing and each thing to have one name.

Both ways go only by whether a message leads the cell to the answer's digit.
"""

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.families.scan.guessing import Cells
from arith_zoo.families.scan.table import OPENING, Table

_SETTLED = 0.98
"""A message is settled once it leads to the right digit this often."""
_SPLIT_SHARE, _SPLIT_COUNT = 0.25, 4
"""A message is split only if it goes wrong this often, so that a stray mistake founds no new one."""
_IDLE_SHARE = 0.01


def _tally(table: Table, cells: Cells, counted: Array | None = None) -> Array:
    """By row digit and message."""
    rows, messages = table.shape[0], table.messages
    kinds = table.row_of(cells.context) * messages + cells.message
    return np.bincount(kinds, counted, rows * messages).reshape(rows, messages)


def merged(table: Table, cells: Cells) -> Cells:
    """Each message gives way to the commonest one that would write the right digits in its place.

    With two names for one thing, a cell can keep one of them for inputs that come only in certain company. It is
    then never taught that name's other inputs, which a proof must ask for.
    """
    messages, uses = range(table.messages), _tally(table, cells)
    right = np.stack([_tally(table, cells, table.digit[cells.context + each] == cells.digit) for each in messages], -1)
    stands_in = right >= _SETTLED * np.maximum(uses, 1)[..., None]
    # A stand-in must be settled itself, or a rare message could be lost in one that means several things.
    stands_in &= stands_in.diagonal(axis1=1, axis2=2)[:, None]
    names = np.where(stands_in | np.eye(table.messages, dtype=bool), uses[:, None] + 1, 0).argmax(axis=-1)
    renamed = names[table.row_of(cells.context), cells.message]
    return cells._replace(message=np.where(cells.opens, OPENING, renamed))


def split(table: Table, cells: Cells) -> Cells:
    """For each row digit, the message that goes wrong most hands its wrong cells to an idle one.

    Without this a message that falls out of use is never tried again, and two carries can share a name for good.
    """
    is_wrong = (table.digit[cells.context + cells.message] != cells.digit) & ~cells.opens
    uses, wrong = _tally(table, cells), _tally(table, cells, is_wrong)
    rows, renamed = table.row_of(cells.context), cells.message.copy()
    for row in range(table.shape[0]):
        worst = wrong[row].argmax()
        idle = np.flatnonzero(uses[row] <= _IDLE_SHARE * wrong[row, worst])
        if idle.size and wrong[row, worst] >= max(_SPLIT_COUNT, _SPLIT_SHARE * uses[row, worst]):
            renamed[is_wrong & (rows == row) & (cells.message == worst)] = idle[0]
    return cells._replace(message=renamed)
