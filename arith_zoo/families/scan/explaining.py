"""What a scan found: the meaning of each message, the smallest machine that does the same, and a diagram."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from arith_zoo.families.scan.certificate import Reach, State, certify_table, explore, inputs
from arith_zoo.families.scan.identities import Identity
from arith_zoo.families.scan.layouts import SHIFTS, Layout
from arith_zoo.families.scan.table import OPENING, Table, symbol

_MOST_STATES_DRAWN = 3


def meanings(states: Iterable[State], identity: Identity) -> dict[int, str]:
    """What is owed when each message arrives. More than one meaning is a fault."""
    owed = defaultdict(set)
    for state in states:
        owed[state.message].add(abs(state.owed))
    return {message: f"{identity.meaning} {' or '.join(map(str, sorted(each)))}" for message, each in owed.items()}


def smallest_machine(table: Table, identity: Identity, row: int) -> list[list[int]]:
    """The messages of one row digit, grouped where no input tells them apart. It reads the table and nothing else."""
    any_input = inputs(table, table.shape[2])
    contexts, goes_on = table.context(row, *any_input), identity.goes_on(any_input[0])
    first = table.context(row, *inputs(table, 1)) if identity.opens_on_zero else contexts[goes_on]
    entries = np.arange(table.messages)[:, None] + contexts
    digits, following = table.digit[entries], table.message[entries[:, goes_on]]
    found = set(table.message[first + OPENING].tolist())
    while not found.issuperset(further := following[sorted(found)].ravel().tolist()):
        found.update(further)

    # Moore's algorithm: split the groups by where they lead, until none splits.
    group = np.zeros(table.messages, int)
    for _ in range(table.messages):
        group = np.unique(np.c_[digits, group[following]], axis=0, return_inverse=True)[1].ravel()
    members = defaultdict(list)
    for message in sorted(found):
        members[int(group[message])].append(message)

    # Where the opening message is only ever read first, it need match a group only on the inputs that it meets.
    met = first if identity.opens_on_zero else contexts
    for each in [] if OPENING in found else members.values():
        ours, theirs = met + OPENING, met + each[0]
        leads_alike = (group[table.message[first + OPENING]] == group[table.message[first + each[0]]]).all()
        if leads_alike and (table.digit[ours] == table.digit[theirs]).all():
            each.insert(0, OPENING)
            break
    groups = list(members.values())
    return groups if any(OPENING in each for each in groups) else [[OPENING], *groups]


def explain(name: str, table: Table, layout: Layout, identity: Identity) -> str:
    reach = explore(table, identity)
    machines = {row: smallest_machine(table, identity, row) for row in identity.rows}
    sections = [
        f"{name} is one cell, with an alphabet of {table.messages} messages. Every pass opens with {symbol(OPENING)}.",
        _cell(layout),
        *_choice(table, layout, reach, identity),
        _meanings(layout, identity, reach),
        _machines(layout, machines),
        _diagram(table, layout, identity, reach, machines),
    ]
    if not certify_table(table, layout, identity, reach).holds:
        sections.insert(1, "It is not certified, so these meanings hold only until a cell goes wrong.")
    return "\n\n".join(sections)


def _cell(layout: Layout) -> str:
    read = ", ".join(name for name in layout.inputs if name)
    left, right = ("next message <-", "<- message") if layout.from_the_ones else ("message ->", "-> next message")
    lines = [f"{read:^48}", f"{'v':^48}", f"{left:>20} [cell] {right}", f"{'v':^48}", f"{'digit':^48}"]
    return "\n".join(each.rstrip() for each in lines)


def _choice(table: Table, layout: Layout, reach: Reach, identity: Identity) -> list[str]:
    if layout.choice == "shift":
        return [f"It chose to read the row before {SHIFTS[table.scores.argmax()]}."]
    if layout.choice is None:
        return []
    lines = ["The score of each last message. A row keeps the trial that scores highest."]
    for row, ends in reach.ends.items():
        meant = meanings((State(*end, 0) for end in sorted(ends, key=lambda end: -end[1])), identity)
        scores = [f"{symbol(each)} ({meaning}) {table.scores[row, each]:.1f}" for each, meaning in meant.items()]
        lines.append(f"  {_label(layout, row)}{', '.join(scores)}")
    return ["\n".join(lines)]


def _label(layout: Layout, row: int) -> str:
    return f"{layout.inputs[0]} = {layout.text(row)}:  " if layout.inputs[0] else ""


def _meanings(layout: Layout, identity: Identity, reach: Reach) -> str:
    names: dict[int, dict[int, str]] = {row: defaultdict(str) for row in reach.states}
    for row, states in reach.states.items():
        for message, owed in sorted({(each.message, abs(each.owed)) for each in states}):
            names[row][owed] += symbol(message)
    values = sorted({owed for each in names.values() for owed in each})
    width = 2 + max(len(each) for row in names.values() for each in row.values())
    rows = {identity.meaning: list(map(str, values))}
    rows |= {_label(layout, row) or "message": [each[owed] for owed in values] for row, each in names.items()}
    lines = [f"  {label:<12}{''.join(f'{cell:<{width}}' for cell in cells)}".rstrip() for label, cells in rows.items()]
    formula = identity.formula.format(base=layout.base)
    return "\n".join(["What each message means, found by following", f"{formula}:", *lines])


def _machines(layout: Layout, machines: dict[int, list[list[int]]]) -> str:
    total = sum(map(len, machines.values()))
    lines = [f"The smallest equivalent machine has {total} states. Messages in one state do the same on every input."]
    for row, groups in machines.items():
        lines.append(f"  {_label(layout, row)}{' '.join(map(_state, groups))}")
    return "\n".join(lines)


def _state(group: list[int]) -> str:
    return f"[{''.join(map(symbol, group))}]"


def _diagram(
    table: Table, layout: Layout, identity: Identity, reach: Reach, machines: dict[int, list[list[int]]]
) -> str:
    """Of the largest machine that is small enough to follow."""
    row = max(machines, key=lambda each: (len(machines[each]) <= _MOST_STATES_DRAWN, len(machines[each]), each))
    groups, meant = machines[row], meanings(reach.states[row], identity)
    where = f" for {layout.inputs[0]} = {layout.text(row)}" if layout.inputs[0] else ""
    lines = [f"Its diagram{where}. Each arrow has its number of inputs, and one of them with the digit written."]
    for group in groups:
        x, y = inputs(table, max((each.y_digits for each in reach.states[row] if each.message in group), default=1))
        entries = (table.context(row, x, y) + group[-1])[identity.goes_on(x)]
        lines.append(f"  {_state(group)} {meant.get(group[-1], '')}".rstrip())
        for target in groups:
            if (taken := entries[np.isin(table.message[entries], target)]).size:
                example = taken[len(taken) // 2]
                digits = zip(layout.inputs[1:], np.unravel_index(example, table.shape)[1:3], strict=True)
                read = ", ".join(f"{name} = {layout.text(int(digit))}" for name, digit in digits if name)
                written = layout.text(table.digit[example])
                lines.append(f"    +--{len(taken):->4} --> {_state(target):<7} {read} writes {written}")
    return "\n".join(lines)
