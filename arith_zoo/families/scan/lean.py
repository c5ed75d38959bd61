"""A scan as one Lean 4 file: its table, the wiring, and the theorem that it is exact at every length."""

from collections.abc import Mapping, Sequence
from importlib import resources
from typing import Any

import numpy as np

from arith_zoo.families.scan.certificate import Reach
from arith_zoo.families.scan.identities import Identity
from arith_zoo.families.scan.layouts import Layout
from arith_zoo.families.scan.table import Table

_HEADER = """\
/-! # A scan that is exact at every length

`arith-zoo verify --lean` wrote this file from a network's weights. Check it with `lean FILE`; it needs no library.
The claim is the last theorem, `scan_is_exact`. Only `base`, `yDigits`, `table` and any `shift` or `scores` come from
the network. The other data are hints, which Lean checks.
-/

set_option linter.unusedVariables false
set_option synthInstance.maxSize 1024
"""

_TABLE = """\
/-- For each row digit, a number for each message that can arise. From the right it has four figures for each x and,
within that, each y: two for the digit that the cell writes, then two for the message that it passes on. -/"""

_REACHED = "/-- For each row digit, its states: a message, what is owed, and a bound on the next y. -/"


def lean_file(table: Table, layout: Layout, identity: Identity, reach: Reach) -> str:
    """Lean accepts it only if the table is exact."""
    lines = {row: _lines(table, row, [each.message for each in states]) for row, states in reach.states.items()}
    reached = {row: _listed(map(tuple, states)) for row, states in reach.states.items()}
    data = [
        f"def base : Nat := {table.base}\n\ndef yDigits : Nat := {table.shape[2]}",
        _by_row(_TABLE, "table", "Nat × Nat", lines),
        _by_row(_REACHED, "reached", "Nat × Int × Nat", reached),
        *_choice(table, layout, reach),
    ]
    proofs = ["digits", identity.proof]
    if identity.weights:
        x, y = identity.weights
        data.append(f"def xWeight (row : Nat) : Int := {x}\n\ndef yWeight : Int := {y}")
        proofs.insert(1, "pass")
    texts = [(resources.files(__package__) / "proofs" / f"{name}.lean").read_text("utf-8") for name in proofs]
    return "\n\n".join(each.strip() for each in [_HEADER, *data, *texts, "#print axioms scan_is_exact"]) + "\n"


def _listed(items: Any) -> str:
    return str(list(items))


def _by_row(comment: str, name: str, kind: str, lists: Mapping[int, str]) -> str:
    rows = ",\n".join(f"  ({row}, {items})" for row, items in lists.items())
    return f"{comment}\ndef {name} : List (Nat × List ({kind})) := [\n{rows}]"


def _lines(table: Table, row: int, messages: Sequence[int]) -> str:
    outputs = (table.digit * 100 + table.message).reshape(table.shape)[row].reshape(-1, table.messages)
    numerals = {message: "_".join(f"{each:04}" for each in outputs[::-1, message]) for message in sorted(messages)}
    return "[" + ",".join(f"\n    ({message}, {numeral})" for message, numeral in numerals.items()) + "]"


def _choice(table: Table, layout: Layout, reach: Reach) -> list[str]:
    if layout.choice == "shift":
        comment = "/-- 0, 1 or 2: a cell reads the row before one column lower, in its own, or one higher. -/"
        return [f"{comment}\ndef shift : Nat := {table.scores.argmax()}"]
    if layout.choice is None:
        return []
    ranks = np.unique(table.scores, return_inverse=True)[1].reshape(table.scores.shape)
    scores = {trial: _listed(map(int, ranks[trial])) for trial in range(table.base)}
    endings = {row: _listed(sorted(ends)) for row, ends in reach.ends.items()}
    return [
        _by_row("/-- For each trial digit, the rank of each last message's score. -/", "scores", "Nat", scores),
        _by_row("/-- The last messages that can arise, each with what is owed. -/", "endings", "Nat × Int", endings),
    ]
