"""A layout worked by its written method: the source of training examples, and never of an answer."""

from collections.abc import Sequence
from functools import lru_cache
from graphlib import TopologicalSorter

import numpy as np

from arith_zoo.core.digits import BLANK, Array
from arith_zoo.core.trace import GIVEN, NEVER, Trace
from arith_zoo.grid.layout import Layout

Index = tuple[int, ...]
Job = tuple[Index, Sequence[Index], list[int]]
"""A cell, the (row, column, channel) of each thing that it reads, and the channels that it writes."""


@lru_cache(maxsize=128)
def _schedule(layout: Layout, a_length: int, b_length: int) -> tuple[Sequence[Job], Array, Array]:
    """Each cell is written at the first step at which all that it reads is filled."""
    kinds = layout.kinds(a_length, b_length)
    written_at = np.where(layout.given[kinds] == BLANK, NEVER, GIVEN).astype(np.int16)
    cells = {place: layout.cells[kind] for place, kind in np.ndenumerate(kinds) if layout.cells[kind].writes}
    sources = {
        (row, column): [(row + down, column + right, layout.channels.index(name)) for (down, right), name in cell.reads]
        for (row, column), cell in cells.items()
    }
    waits = {place: [each[:2] for each in reads if written_at[each] != GIVEN] for place, reads in sources.items()}
    order, reads = [], []
    for place in TopologicalSorter(waits).static_order():
        step = 1 + max(written_at[each] for each in sources[place])
        writes = list(map(layout.channels.index, cells[place].writes))
        written_at[place][writes] = step
        order.append((place, sources[place], writes))
        reads += [(step, *each) for each in sources[place]]
    return order, written_at, np.array(reads)


def work(layout: Layout, a: Array, b: Array) -> Trace:
    """The trace of the problems whose digits are the rows of `a` and `b`."""
    kinds = layout.kinds(a.shape[1], b.shape[1])
    order, written_at, reads = _schedule(layout, a.shape[1], b.shape[1])
    board = np.ascontiguousarray(np.moveaxis(layout.opening(kinds, a, b), 0, -1))
    for place, sources, writes in order:
        board[place][writes] = layout.cells[kinds[place]].rule(*(board[each] for each in sources))
    return Trace(np.moveaxis(board, -1, 0), written_at, reads, layout.channels)
