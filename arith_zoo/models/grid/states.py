"""Every state that a window of a grid can be in, at any length. It is worked out from the layout alone.

The states are a product: each cell of the window is off the board, or unwritten, or finished with any values that its
kind can hold. That includes every state of every board, in whatever order its cells come to be written.
"""

import math
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from arith_zoo.core.digits import BLANK, Array
from arith_zoo.tasks.grid import GridTask
from arith_zoo.tasks.layout import OFF, A, B, Cell, Layout

MOST_STATES = 5_000_000

_LENGTHS = range(1, 6)
"""Operands of these lengths repeat each band and group of columns up to three times, the most that a window spans."""

CellStates = dict[int, set[tuple[int, ...]]]
"""For each kind of cell, all that its channels can hold."""
Surroundings = tuple[int, ...]
"""The kinds of a window's nine cells in reading order, `OFF` where there is none."""
Seen = tuple[frozenset[tuple[int, ...]], ...]
"""What each of a window's nine cells can hold."""


class NotFinite(Exception):
    """The states cannot all be listed. The message says why."""


class _Growth:
    """Stands for a length. It allows only what keeps a count a constant plus whole multiples of the lengths."""

    def __add__(self, other: object) -> "_Growth":
        return self if isinstance(other, (int, _Growth)) else NotImplemented

    def __sub__(self, other: object) -> "_Growth":
        return self if isinstance(other, int) else NotImplemented

    def __mul__(self, other: object) -> "_Growth":
        return self if isinstance(other, int) and other >= 0 else NotImplemented

    __radd__, __rmul__ = __add__, __mul__

    def __eq__(self, other: object) -> bool:
        raise TypeError

    def __bool__(self) -> bool:
        raise TypeError


def surroundings(layout: Layout, lengths: range = _LENGTHS) -> set[Surroundings]:
    try:
        layout.repeats(_Growth(), _Growth(), _Growth())
    except (TypeError, AttributeError):
        raise NotFinite("each count of `repeats` must be a constant plus multiples of the lengths") from None
    found = set()
    for m, n in product(lengths, repeat=2):
        kinds = np.pad(layout.kinds(m, n), 1, constant_values=OFF)
        found |= set(map(tuple, sliding_window_view(kinds, (3, 3)).reshape(-1, 9).tolist()))
    return found


def seen(states: CellStates, window: Surroundings, mask: Array) -> Seen:
    """What each cell of the window can hold, with the channels outside `mask` at `OFF`, which no weight sees."""
    return tuple(
        frozenset(map(tuple, np.where(visible, list(states[kind]), OFF).tolist()))
        for kind, visible in zip(window, mask, strict=True)
    )


def size(options: Seen) -> int:
    return math.prod(map(len, options))


def combinations(options: Seen) -> Array:
    """Every window that the options allow, as (windows, 9, channels)."""
    if size(options) > MOST_STATES:
        raise NotFinite(f"a cell reads {size(options):,} states, and the limit is {MOST_STATES:,}")
    arrays = [np.array(sorted(contents), np.int8) for contents in options]
    chosen = np.indices(list(map(len, arrays)), np.int32).reshape(9, -1)
    return np.stack([array[index] for array, index in zip(arrays, chosen, strict=True)], axis=1)


def due(task: GridTask, cell: Cell, windows: Array) -> Array:
    """What the written method writes at each centre: nothing until all that it reads is filled."""
    channels = task.layout.channels
    written = np.full((len(windows), len(channels)), BLANK, np.int8)
    reads = [windows[:, 4 + 3 * down + right, channels.index(name)] for (down, right), name in cell.reads]
    ready = np.ones(len(windows), bool)
    for read in reads:
        ready &= read >= 0
    if not (cell.writes and ready.any()):
        return written
    for name, values in zip(cell.writes, cell.apply([read[ready] for read in reads]), strict=True):
        if outside := set(np.unique(values).tolist()) - set(range(task.alphabet.max() + 1)):
            raise NotFinite(f"the rule of {cell.step!r} can write {min(outside)} in {name}, which no cell can hold")
        written[ready, channels.index(name)] = values
    return written


def _unwritten(task: GridTask, kind: int) -> set[tuple[int, ...]]:
    given = task.layout.given[kind].tolist()
    return set(product(*(range(task.base) if value in (A, B) else [value] for value in given)))


def _masked(window: Surroundings, mask: Array) -> Surroundings:
    """The window without the neighbours that `mask` does not reach. Many windows are then the same."""
    return tuple(kind if place == 4 or mask[place].any() else OFF for place, kind in enumerate(window))


def cell_states(task: GridTask) -> CellStates:
    """All that each kind of cell can hold. The sets grow from the opening board until the method adds nothing."""
    layout = task.layout
    states = {kind: _unwritten(task, kind) for kind in range(len(layout.cells))}
    states[OFF] = {(OFF,) * len(layout.channels)}
    masks = layout.read_masks.reshape(len(layout.cells), 9, -1)
    windows = {_masked(window, masks[window[4]]) for window in surroundings(layout)}
    while True:
        before = sum(map(len, states.values()))
        for kind, options in {(window[4], seen(states, window, masks[window[4]])) for window in windows}:
            written = np.unique(due(task, layout.cells[kind], combinations(options)), axis=0)
            for opening in _unwritten(task, kind):
                states[kind].update(map(tuple, np.where(written == BLANK, opening, written).tolist()))
        if sum(map(len, states.values())) == before:
            return states
