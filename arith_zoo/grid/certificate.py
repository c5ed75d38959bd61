"""The finite check behind a grid rule. docs/exactness.md gives the induction that uses it.

Which inputs the rule reads is taken from its weights. The states that those inputs can be in are a product:
each cell of the window is off the board, or unwritten, or finished with any values that its kind can hold.
That includes every state of every board, in whatever order its cells come to be written.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import keras
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from arith_zoo.core.certificate import Certificate, Check, margins
from arith_zoo.core.digits import BLANK, Array
from arith_zoo.grid.layout import OFF, SYMBOLS, A, B, Cell, Layout
from arith_zoo.grid.networks import encode, live_inputs, window_scores
from arith_zoo.runtime.compiled import compile_function, in_batches

MOST_STATES = 5_000_000

_LENGTHS = range(1, 6)
"""They repeat each band and each group of columns from its least up to three times: all that a window can span."""

_PLACES = [f"{row} {side}".strip() or "own" for row in ("upper", "", "lower") for side in ("left", "", "right")]

States = frozenset[tuple[int, ...]]
Surroundings = tuple[int, ...]
"""The kinds of a window's nine cells in reading order, `OFF` where there is none."""


def surroundings(layout: Layout, lengths: range = _LENGTHS) -> set[Surroundings]:
    boards = (np.pad(layout.kinds(m, n), 1, constant_values=OFF) for m, n in product(lengths, repeat=2))
    return {tuple(each) for kinds in boards for each in sliding_window_view(kinds, (3, 3)).reshape(-1, 9).tolist()}


def _unwritten(layout: Layout, kind: int) -> set[tuple[int, ...]]:
    return set(product(*(range(10) if value in (A, B) else [value] for value in layout.given[kind].tolist())))


def _masked(window: Surroundings, mask: Array) -> Surroundings:
    """The window without the neighbours that `mask` does not reach. Many windows are then the same."""
    return tuple(kind if place == 4 or mask[place].any() else OFF for place, kind in enumerate(window))


def _seen(states: dict[int, set[tuple[int, ...]]], window: Surroundings, mask: Array) -> tuple[States, ...]:
    """What each cell of the window can hold, with the channels outside `mask` at `OFF`, which no weight sees."""
    return tuple(
        frozenset(map(tuple, np.where(visible, list(states[kind]), OFF).tolist()))
        for kind, visible in zip(window, mask, strict=True)
    )


def _combinations(seen: tuple[States, ...]) -> Array:
    """(windows, 9, channels)"""
    options = [np.array(sorted(each), np.int8) for each in seen]
    chosen = np.indices(list(map(len, options)), np.int16).reshape(9, -1)
    return np.stack([each[index] for each, index in zip(options, chosen, strict=True)], axis=1)


def _due(layout: Layout, cell: Cell, windows: Array) -> Array:
    """What the written method writes at each centre: nothing until all that it reads is filled."""
    due = np.full((len(windows), len(layout.channels)), BLANK, np.int8)
    if cell.writes:
        places = [4 + 3 * down + right for (down, right), _ in cell.reads]
        read = windows[:, places, [layout.channels.index(channel) for _, channel in cell.reads]]
        ready = (read >= 0).all(axis=1)
        for channel, values in zip(cell.writes, cell.rule(*read[ready].T), strict=True):
            due[ready, layout.channels.index(channel)] = values
    return due


def cell_states(layout: Layout) -> dict[int, set[tuple[int, ...]]]:
    """All that each kind of cell can hold. The sets grow from the opening board until the method adds nothing."""
    states = {kind: _unwritten(layout, kind) for kind in range(len(layout.cells))}
    states[OFF] = {(OFF,) * len(layout.channels)}
    masks = layout.read_masks.reshape(len(layout.cells), 9, -1)
    windows = {_masked(each, masks[each[4]]) for each in surroundings(layout)}
    size = 0
    while size < (size := sum(map(len, states.values()))):
        for kind, seen in {(each[4], _seen(states, each, masks[each[4]])) for each in windows}:
            due = np.unique(_due(layout, layout.cells[kind], _combinations(seen)), axis=0)
            for opening in _unwritten(layout, kind):
                states[kind].update(map(tuple, np.where(due == BLANK, opening, due).tolist()))
    return states


def certify_rule(layout: Layout, rule: keras.Model) -> Certificate:
    live = live_inputs(rule).reshape(9, -1)
    states = cell_states(layout)
    cases: dict[str, dict[tuple[States, ...], Cell]] = defaultdict(dict)
    for window in sorted(surroundings(layout)):
        cell = layout.cells[window[4]]
        # An input that the method reads and the rule does not is varied too, and so shows as a wrong value.
        cases[cell.step][_seen(states, window, live | layout.read_masks[window[4]].reshape(9, -1))] = cell
    total = sum(math.prod(map(len, seen)) for each in cases.values() for seen in each)
    if total > MOST_STATES:
        failure = f"its {live.sum()} inputs have {total:,} states, and the limit is {MOST_STATES:,}"
        return Certificate((Check("the rule", total, None, failure),))
    return Certificate(tuple(_checks(layout, rule, cases)))


def _distinct(windows: Array) -> Array:
    as_bytes = windows.reshape(len(windows), -1).view(f"V{windows[0].size}")
    return windows[np.unique(as_bytes, return_index=True)[1]]


def _checks(layout: Layout, rule: keras.Model, cases: dict[str, dict[tuple[States, ...], Cell]]) -> Iterator[Check]:
    run = compile_function(rule, lambda windows: window_scores(rule, encode(windows)))
    for step, alike in sorted(cases.items()):
        windows = _distinct(np.concatenate(list(map(_combinations, alike))))
        # Kinds that share a step share its reads, writes and rule.
        due = _due(layout, next(iter(alike.values())), windows)
        scores = in_batches(run, [windows.reshape(len(windows), 3, 3, -1)], 4096)
        leads = margins(scores, due % len(SYMBOLS)).min(axis=1)
        failure = None
        for wrong in np.flatnonzero(~(leads > 0) | (due > 9).any(axis=1))[:1]:
            inputs = np.argwhere(windows[wrong] != OFF)
            given = ", ".join(f"{_PLACES[p]} {layout.channels[c]} {_text(windows[wrong, p, c])}" for p, c in inputs)
            gives, wanted = (" ".join(map(_text, each)) for each in (SYMBOLS[scores[wrong].argmax(-1)], due[wrong]))
            failure = f"the input ({given}) gives {gives}, where {wanted} is right for {', '.join(layout.channels)}"
        yield Check(step, len(windows), float(leads.min()), failure)


def _text(symbol: int) -> str:
    return "_" if symbol == BLANK else str(symbol)
