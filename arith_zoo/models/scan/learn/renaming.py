"""Renaming guessed messages, so that each comes to mean one thing and each thing to have one name.

Each way goes only by whether a message leads to the answer's digits. Two carries can give the same next digit and
differ only later, so `lookahead` says how many digits must come out right.
"""

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.models.scan.learn.guessing import Cells
from arith_zoo.models.scan.spec.table import OPENING, Table

_SETTLED = 0.98
"""A message is settled once it leads to the right digit this often."""
_SPLIT_COUNT = 4
"""A message is split only if it goes wrong this many times, so that a stray mistake founds no new one."""
_IDLE_SHARE = 0.01
_FAR_FROM_THE_START = 3


def _leads_right(table: Table, cells: Cells, lookahead: int) -> Array:
    """By cell and message: whether the next `lookahead` digits of the pass come out right if the cell reads it."""
    entries = cells.context[:, None] + np.arange(table.messages)
    writes_right = table.digit[entries] == cells.digit[:, None]
    leads_right = writes_right
    for _ in range(lookahead - 1):
        goes_on_right = np.take_along_axis(np.roll(leads_right, -1, axis=0), table.message[entries], axis=1)
        leads_right = writes_right & (goes_on_right | cells.closes[:, None])
    return np.asarray(leads_right)


def _tally(table: Table, cells: Cells, counted: Array | None = None) -> Array:
    """The number of cells, or of `counted` cells, by row digit and message."""
    rows, messages = table.shape[0], table.messages
    kinds = table.row_of(cells.context) * messages + cells.message
    return np.bincount(kinds, counted, rows * messages).reshape(rows, messages)


def merged(table: Table, cells: Cells, lookahead: int) -> Cells:
    """Each message gives way to the commonest one that would write the right digits in its place.

    With two names for one thing, a cell can keep one of them for inputs that come only in certain company. It is
    then never taught that name's other inputs, which a proof must ask for.
    """
    uses = _tally(table, cells)
    right = np.stack([_tally(table, cells, leads) for leads in _leads_right(table, cells, lookahead).T], axis=-1)
    stands_in = right >= _SETTLED * np.maximum(uses, 1)[..., None]
    # A stand-in must be settled itself, or a rare message could be lost in one that means several things.
    stands_in &= stands_in.diagonal(axis1=1, axis2=2)[:, None]
    names = np.where(stands_in | np.eye(table.messages, dtype=bool), uses[:, None] + 1, 0).argmax(axis=-1)
    renamed = names[table.row_of(cells.context), cells.message]
    return cells._replace(message=np.where(cells.opens, OPENING, renamed))


def shared(table: Table, cells: Cells, lookahead: int) -> Cells:
    """The second cell of a pass gets a message that cells far from the start use, if one would do.

    This is for a wiring whose first cells meet only a few inputs. They would keep a private code that leans on those
    few inputs, and no identity could be read from it.
    """
    index = np.arange(len(cells.opens))
    place = index - np.maximum.accumulate(np.where(cells.opens, index, 0))
    is_second = place == 1

    def by_row(counted: Array) -> Array:
        return np.asarray(_tally(table, cells, counted).sum(axis=1))

    right = np.stack([by_row(leads & is_second) for leads in _leads_right(table, cells, lookahead).T], axis=-1)
    stands_in = right >= _SETTLED * np.maximum(by_row(is_second), 1)[:, None]
    uses = _tally(table, cells, place >= _FAR_FROM_THE_START) * stands_in
    rows = table.row_of(cells.context)
    is_renamed = is_second & uses.any(axis=1)[rows]
    return cells._replace(message=np.where(is_renamed, uses.argmax(axis=1)[rows], cells.message))


def split(table: Table, cells: Cells, lookahead: int, least_share: float) -> Cells:
    """For each row digit, the message that goes wrong most hands its wrong cells to an idle one.

    Without this a message that falls out of use is never tried again, and two carries can share a name for good.
    """
    is_right = _leads_right(table, cells, lookahead)[np.arange(len(cells.message)), cells.message]
    is_wrong = ~is_right & ~cells.opens
    uses, wrong = _tally(table, cells), _tally(table, cells, is_wrong)
    rows, renamed = table.row_of(cells.context), cells.message.copy()
    for row in range(table.shape[0]):
        worst = wrong[row].argmax()
        idle = np.flatnonzero(uses[row] <= _IDLE_SHARE * wrong[row, worst])
        if idle.size and wrong[row, worst] >= max(_SPLIT_COUNT, least_share * uses[row, worst]):
            renamed[is_wrong & (rows == row) & (cells.message == worst)] = idle[0]
    return cells._replace(message=renamed)
