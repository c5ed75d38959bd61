"""What a grid's network has learned: the inputs that it reads, and its rule as a table."""

from collections.abc import Iterator

import keras
import numpy as np

from arith_zoo.core.digits import BLANK, Array, digit_text
from arith_zoo.core.errors import InputError
from arith_zoo.models.grid import states
from arith_zoo.models.grid.certificate import PLACES
from arith_zoo.models.grid.locality import NotLocal, reach_of
from arith_zoo.models.grid.table import WindowTable, as_bytes
from arith_zoo.tasks.grid import GridTask
from arith_zoo.tasks.layout import OFF

_MOST_WINDOWS = 1_000_000


def explain_rule(name: str, task: GridTask, model: keras.Model) -> str:
    channels = task.layout.channels
    try:
        table = WindowTable(model, reach_of(model, len(channels), len(task.alphabet)), task)
    except NotLocal as reason:
        raise InputError(f"{name} is no rule on a window of 3 by 3 cells, since {reason}") from None
    table.follow_weights()
    live = table.live.reshape(9, -1)
    read = [" ".join(np.array(channels)[is_read]) or "." for is_read in live]
    width = max(map(len, read))
    window = [" | ".join(f"{cell:^{width}}" for cell in read[start : start + 3]) for start in (0, 3, 6)]
    lines = [f"{name} is one rule, applied to every cell. It reads {live.sum()} inputs, with the cell in the middle:"]
    lines += [f"  {row}".rstrip() for row in window]
    try:
        lines += _rule(task, table, live)
    except states.NotFinite as reason:
        lines += ["", f"The rule is not listed: {reason}."]
    return "\n".join(lines)


def _rule(task: GridTask, table: WindowTable, live: Array) -> Iterator[str]:
    """The network's output on every window that the task can show it, except where it writes nothing."""
    channels, cell_states = task.layout.channels, states.cell_states(task)
    options = {states.seen(cell_states, window, live) for window in states.surroundings(task.layout)}
    if (total := sum(map(states.size, options))) > _MOST_WINDOWS:
        raise states.NotFinite(f"its inputs have {total:,} states, and at most {_MOST_WINDOWS:,} are listed")
    windows = np.unique(np.concatenate([states.combinations(seen)[:, live] for seen in options]), axis=0)
    outputs = np.frombuffer(b"".join(table.look_up(as_bytes(windows))), np.int8).reshape(len(windows), -1)
    writes = (outputs != BLANK).any(axis=1)
    names = [f"{PLACES[place]} {channels[channel]}" for place, channel in np.argwhere(live)]
    yield ""
    yield f"It writes on {writes.sum():,} of the {len(windows):,} values of those. _ is blank, and . is off the board."
    yield f"  {' | '.join(names)}  ->  {' | '.join(channels)}"
    for window, output in zip(windows[writes].tolist(), outputs[writes].tolist(), strict=True):
        yield f"  {_under(names, window)}  ->  {_under(list(channels), output)}".rstrip()


def _under(names: list[str], symbols: list[int]) -> str:
    """A line of the table, with each symbol centred under its column's name."""
    texts = ["." if symbol == OFF else digit_text(symbol) for symbol in symbols]
    return "   ".join(f"{text:^{len(name)}}" for name, text in zip(names, texts, strict=True))
