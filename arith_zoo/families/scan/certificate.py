"""The finite check from which a scan is exact at every length.

For each row digit it starts from the opening message with nothing owed, tries every input, and follows each pair
of a message and what is owed until no new one appears.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np

from arith_zoo.core.certificate import Certificate, Check, margins
from arith_zoo.core.digits import Array, digit_text
from arith_zoo.families.scan.identities import Identity, Path
from arith_zoo.families.scan.layouts import SHIFTS, Layout
from arith_zoo.families.scan.table import OPENING, Table, symbol


class State(NamedTuple):
    message: int
    owed: int
    y_digits: int
    """How many values of y the cell can meet: 1 where it is sure to be 0."""


class Fault(NamedTuple):
    row: int
    path: Path
    """It ends at the cell that breaks the identity."""
    entry: int


@dataclass
class Reach:
    """All that the rows of a table can come to."""

    states: dict[int, dict[State, Path]] = field(default_factory=dict)
    """By row digit, each with a shortest way there."""
    ends: dict[int, set[tuple[int, int]]] = field(default_factory=dict)
    """By row digit, each message and what is owed after a cell whose x is 0, as the last cell's is."""
    entries: set[int] = field(default_factory=set)
    faults: list[Fault] = field(default_factory=list)


def explore(table: Table, identity: Identity) -> Reach:
    reach = Reach()
    for row in identity.rows:
        _explore_row(table, identity, row, reach)
    return reach


def inputs(table: Table, y_digits: int) -> tuple[Array, Array]:
    """Every x and y. An x that shares no factor with the base comes first, since real problems can then follow."""
    pairs = sorted(product(range(table.shape[1]), range(y_digits)), key=lambda pair: math.gcd(pair[0], table.base) > 1)
    x, y = np.array(pairs).T
    return x, y


def _explore_row(table: Table, identity: Identity, row: int, reach: Reach) -> None:
    any_y = table.shape[2]
    opening = State(OPENING, 0, 1 if identity.opens_on_zero else any_y)
    paths, ends = reach.states.setdefault(row, {opening: ()}), reach.ends.setdefault(row, set())
    tried = {y_digits: inputs(table, y_digits) for y_digits in (1, any_y)}
    waiting = deque(paths)
    while waiting:
        state = waiting.popleft()
        x, y = tried[state.y_digits]
        entries = table.context(row, x, y) + state.message
        owed, kept = identity.step(row, x, y, state.owed, table.digit[entries])
        reach.entries.update(entries.tolist())
        cells = zip(*(each.tolist() for each in (x, y, entries, owed, kept, identity.goes_on(x))), strict=True)
        for cell_x, cell_y, entry, next_owed, is_kept, goes_on in cells:
            path, following = (*paths[state], (cell_x, cell_y)), State(int(table.message[entry]), next_owed, any_y)
            if not is_kept:
                reach.faults.append(Fault(row, path, entry))
                continue
            if cell_x == 0:
                ends.add((following.message, following.owed))
            if goes_on and following not in paths:
                paths[following] = path
                waiting.append(following)


def certify_table(table: Table, layout: Layout, identity: Identity, reach: Reach) -> Certificate:
    checks = [_cell_check(table, layout, identity, reach)]
    if layout.choice == "shift":
        lead = float(margins(table.scores, np.array(0)))
        failure = None if lead > 0 else f"it does not prefer the cell {SHIFTS[0]} in the row before"
        checks.append(Check("the shift", len(SHIFTS), lead, failure))
    if layout.choice == "score":
        checks.append(_score_check(table, reach))
    return Certificate(tuple(checks))


def _cell_check(table: Table, layout: Layout, identity: Identity, reach: Reach) -> Check:
    entries = np.array(sorted(reach.entries))
    # No cell reads the message that follows an end mark.
    is_read = identity.goes_on(np.unravel_index(entries, table.shape)[1])
    leads = np.where(is_read, table.margin[entries], table.digit_margin[entries])
    failure = None
    if reach.faults:
        entry = min(reach.faults, key=lambda fault: len(fault.path)).entry
        written, rule = digit_text(table.digit[entry]), identity.formula.format(base=table.base)
        failure = f"on {_reading(table, layout, entry)} it writes {written}, which breaks {rule}"
    elif not leads.min() > 0:
        failure = f"on {_reading(table, layout, entries[leads.argmin()])} no one output leads"
    return Check("the cell", len(entries), float(leads.min()), failure)


def _reading(table: Table, layout: Layout, entry: int) -> str:
    *digits, message = map(int, np.unravel_index(entry, table.shape))
    read = [f"{name} = {layout.text(digit)}" for name, digit in zip(layout.inputs, digits, strict=True) if name]
    return f"{', '.join(read)} and message {symbol(message)}"


def _contests(reach: Reach) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Pairs of a trial digit and its last message: one that can be the quotient's, and a rival that it must beat.

    The quotient's digit is the highest that ends with nothing owed, since a = quotient * b + remainder < b.
    """
    ends = [(trial, *end) for trial, each in reach.ends.items() for end in sorted(each)]
    for (trial, message, owed), (rival, rival_message, rival_owed) in product(ends, repeat=2):
        if owed == 0 and ((rival < trial and rival_owed == 0) or (rival > trial and rival_owed < 0)):
            yield (trial, message), (rival, rival_message)


def _score_check(table: Table, reach: Reach) -> Check:
    part, contests = "the choice of the digit", list(_contests(reach))
    if not contests:
        return Check(part, 0, None, "no trial can end with nothing owed")
    leads = np.array([table.scores[right] - table.scores[rival] for right, rival in contests])
    right, rival = (f"trial {trial} ending in {symbol(message)}" for trial, message in contests[leads.argmin()])
    return Check(part, len(leads), float(leads.min()), None if leads.min() > 0 else f"{right} does not beat {rival}")


def is_proved(table: Table, layout: Layout, identity: Identity, margin: float) -> bool:
    certificate = certify_table(table, layout, identity, explore(table, identity))
    return certificate.holds and all((check.margin or 0) >= margin for check in certificate.checks)
