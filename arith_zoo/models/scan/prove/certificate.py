"""The finite check from which a scan keeps its law at every length.

For each row digit it starts from the opening message, tries every input, and follows each pair of a message and what
is owed until no new pair appears.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np

from arith_zoo.core.certificate import Certificate, Check, margins, too_close
from arith_zoo.core.digits import Array, digit_text
from arith_zoo.models.scan.prove.identities import Dividing, Identity
from arith_zoo.models.scan.prove.laws import law_of
from arith_zoo.models.scan.run.passes import chosen_shift
from arith_zoo.models.scan.spec.plan import Feed
from arith_zoo.models.scan.spec.table import OPENING, Table, letter
from arith_zoo.models.scan.spec.wiring import PLACES_READ, Scan, table_row


class Claim(NamedTuple):
    """What a certificate checks: that the cell keeps `identity`, and reads the row before at `shift`."""

    identity: Identity
    shift: int = 0


class PassState(NamedTuple):
    message: int
    owed: int
    opens: bool = False
    """Whether this is the first cell of a pass, which may meet other inputs than the later ones do."""


@dataclass
class ReachableStates:
    """All that the passes of a table can come to while they keep an identity."""

    states: dict[int, list[PassState]] = field(default_factory=dict)
    """By row digit, in the order in which they were found."""
    ends: dict[int, set[PassState]] = field(default_factory=dict)
    """By row digit, the states in which a trial can end. It ends on an x of 0 for each digit that it brings down."""
    entries: set[int] = field(default_factory=set)
    faults: list[int] = field(default_factory=list)
    """The entries that break the identity. For each row digit, those nearest to the opening come first."""


def inputs_met(scan: Scan, shift: int, row_digit: int, *, opens: bool) -> tuple[Array, Array]:
    """Every x and y that can come to a cell, but for the end marks."""
    plan = scan.plan
    x_values, y_values = range(scan.base), range(scan.sizes[2])
    if not scan.wiring.from_top:
        if plan.x is Feed.ROW_DIGIT_AT_ONES:
            x_values = range(row_digit, row_digit + 1) if opens else range(1)
        if plan.x is Feed.EARLIER and opens:
            x_values = range(1)
        # Nothing stands below the ones of the row before, unless a digit is brought down there.
        if opens and shift < 0 and not plan.brought_down:
            y_values = range(1)
    x, y = np.array(list(product(x_values, y_values))).T
    return x, y


def end_mark_entries(scan: Scan, table: Table, row: int, message: int) -> list[int]:
    """The entries of the end marks' cells, when the first of them reads `message`."""
    entries = []
    for mark in range(scan.wiring.end_marks):
        entries.append(int(table.context(row, scan.base + mark, 0)) + message)
        message = int(table.message[entries[-1]])
    return entries


def number_written(table: Table, entries: list[int]) -> int:
    """The number that these cells write, highest digit first."""
    number = 0
    for entry in entries:
        number = number * table.answer_base + int(table.digit[entry])
    return number


def explore(scan: Scan, table: Table, claim: Claim) -> ReachableStates:
    reach = ReachableStates()
    for row_digit in claim.identity.row_digits(scan):
        _explore_row(scan, table, claim, row_digit, reach)
    return reach


def _explore_row(scan: Scan, table: Table, claim: Claim, row_digit: int, reach: ReachableStates) -> None:
    identity, row = claim.identity, table_row(scan, row_digit)
    inputs = {opens: inputs_met(scan, claim.shift, row_digit, opens=opens) for opens in (True, False)}
    opening = PassState(OPENING, identity.owed_at_first(row_digit), opens=True)
    found, waiting = {opening: None}, deque([opening])
    after_a_zero: dict[PassState, set[PassState]] = defaultdict(set)
    while waiting:
        state = waiting.popleft()
        x, y = inputs[state.opens]
        entries = table.context(row, x, y) + state.message
        next_owed, is_kept = identity.step(scan, row, x, y, state.owed, table.digit[entries])
        reach.entries.update(entries.tolist())
        reach.faults += entries[~is_kept].tolist()

        kept = (values[is_kept].tolist() for values in (x, table.message[entries], next_owed))
        for cell_x, message, owed in zip(*kept, strict=True):
            following = PassState(message, owed)
            if cell_x == 0:
                after_a_zero[state].add(following)
            if following not in found:
                found[following] = None
                waiting.append(following)

        # A number has at least one digit, so the opening message never meets an end mark.
        if isinstance(identity, Dividing) and scan.wiring.end_marks and not state.opens:
            marks = end_mark_entries(scan, table, row, state.message)
            reach.entries.update(marks)
            if number_written(table, marks) != identity.due_at_marks(row, state.owed):
                reach.faults.append(marks[-1])

    ends = set(found)
    for _ in range(scan.wiring.digits_a_row):
        ends = {following for end in ends for following in after_a_zero[end]}
    reach.states[row_digit], reach.ends[row_digit] = list(found), ends


def certify_table(scan: Scan, table: Table, claim: Claim, reach: ReachableStates) -> Certificate:
    if law_of(scan, *claim) is None:
        return Certificate.refused("the law", "no law of a known form follows from the cell's identity")
    checks = [_cell_check(scan, table, claim.identity, reach)]
    if scan.wiring.learns_shift:
        checks.append(_shift_check(scan, table, claim.shift))
    if scan.wiring.trials:
        checks.append(_score_check(table, reach))
    return Certificate(tuple(checks))


def _cell_check(scan: Scan, table: Table, identity: Identity, reach: ReachableStates) -> Check:
    entries = np.array(sorted(reach.entries))
    # No cell reads the message that follows the last end mark.
    x = np.unravel_index(entries, table.shape)[1]
    is_last_mark = (x >= scan.base) & (x == table.shape[1] - 1)
    leads = np.where(is_last_mark, table.digit_margin[entries], table.margin[entries])
    failure = None
    if reach.faults:
        entry = reach.faults[0]
        written = digit_text(table.digit[entry])
        failure = f"on {entry_text(scan, table, entry)} it writes {written}, which breaks {identity.formula(scan)}"
    elif doubt := too_close(leads.min(), *table.logits_of(entries)):
        failure = f"on {entry_text(scan, table, entries[leads.argmin()])} {doubt}"
    return Check("the cell", len(entries), float(leads.min()), failure)


def entry_text(scan: Scan, table: Table, entry: int) -> str:
    """What a cell reads, such as "a = 7, b = 5 and message G"."""
    row, x, y, message = map(int, np.unravel_index(entry, table.shape))
    texts = digit_text(row), scan.x_text(x), digit_text(y)
    read = [f"{name} = {text}" for name, text in zip(scan.inputs, texts, strict=True) if name]
    return f"{', '.join(read)} and message {letter(message)}"


def _shift_check(scan: Scan, table: Table, shift: int) -> Check:
    shifts = scan.wiring.shifts
    lead = float(margins(table.scores, np.array(shifts.index(shift))))
    prefers_it = lead > 0 and chosen_shift(scan, table) == shift
    failure = None if prefers_it else f"it does not prefer the cell {PLACES_READ[shift]} in the row before"
    return Check("the shift", len(shifts), lead, failure or too_close(lead, table.scores))


def _contests(reach: ReachableStates) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Pairs of a trial digit and its last message: one that can be right, and a rival that it must beat.

    The right digit of a quotient or a root is the highest that ends with nothing owed.
    """
    endings = [(trial, end) for trial, ends in reach.ends.items() for end in sorted(ends)]
    for (trial, end), (rival, rival_end) in product(endings, repeat=2):
        is_lower_and_fits = rival < trial and rival_end.owed == 0
        is_higher_and_in_debt = rival > trial and rival_end.owed < 0
        if end.owed == 0 and (is_lower_and_fits or is_higher_and_in_debt):
            yield (trial, end.message), (rival, rival_end.message)


def _score_check(table: Table, reach: ReachableStates) -> Check:
    part, contests = "the choice of the digit", list(_contests(reach))
    if not contests:
        return Check(part, 0, None, "no trial can end with nothing owed")
    leads = np.array([table.scores[right] - table.scores[rival] for right, rival in contests])
    right, rival = (f"trial {trial} ending in {letter(message)}" for trial, message in contests[leads.argmin()])
    failure = too_close(leads.min(), table.scores) if leads.min() > 0 else f"{right} does not beat {rival}"
    return Check(part, len(leads), float(leads.min()), failure)


def is_proved(scan: Scan, table: Table, claim: Claim, margin: float) -> bool:
    """Whether the certificate holds, with every choice ahead by at least `margin`."""
    certificate = certify_table(scan, table, claim, explore(scan, table, claim))
    return certificate.holds and all((check.margin or 0) >= margin for check in certificate.checks)
