"""A scan as one Lean 4 file: its table, its wiring, and the theorem that it keeps its law at every length.

The files in `proofs/` hold an induction for each kind of wiring. This module writes the data before them, and the
theorem after them.
"""

from collections.abc import Iterable, Sequence
from importlib import resources
from typing import NamedTuple

import numpy as np

from arith_zoo.core.errors import InputError
from arith_zoo.models.scan.prove.certificate import Claim, ReachableStates, explore
from arith_zoo.models.scan.prove.identities import Carrying, Dividing, written_sum
from arith_zoo.models.scan.prove.laws import DigitSum, Division, Law, Polynomial, SquareRoot, law_of
from arith_zoo.models.scan.run.passes import chosen_shift
from arith_zoo.models.scan.spec.table import Table
from arith_zoo.models.scan.spec.wiring import GROWTH_DIGITS, Scan, table_row

LEAN_VERSION = "4.33.0"

_HEADER = f"""\
/-! # A scan that is exact at every length

arith-zoo wrote this file from a network's weights. Check it with `lean FILE`; it needs no library.
Files of this form were checked with Lean {LEAN_VERSION}.

The claim is the last theorem, `scan_is_exact`. Only `table` and any `shift` or `scores` come from the network. The
bases, the widths and the definitions that `scan` uses are its wiring. The other data are hints, which Lean checks.
-/

set_option linter.unusedVariables false
set_option linter.unusedSimpArgs false
set_option synthInstance.maxSize 1024
"""

_TABLE = """\
/-- For each row digit, a number for each message. From the right it has four figures for each x and, within that,
each y: two for the digit that the cell writes, then two for the message that it passes on. -/"""

_HINTS = "/-- For each row digit, a group of figures for each message, from the right: what it owes, plus `bias`. -/"
_SHIFT = "/-- 0 to 3: a cell reads the row before two columns lower, one lower, in its own column, or one higher. -/"
_SCORES = "/-- For each trial digit, the rank of each last message's score. -/"
_ENDINGS = "/-- For each trial digit, the last messages that can arise. -/"


class _Proof(NamedTuple):
    """All that differs between the kinds of wiring."""

    data: list[str]
    files: list[str]
    scan: str
    """The body of the definition of `scan`."""
    statement: str
    steps: list[str]
    hypotheses: Sequence[str] = ()


def lean_file(scan: Scan, table: Table, claim: Claim) -> str:
    """The text of a file that Lean accepts only if the table keeps the claim's law."""
    law = law_of(scan, *claim)
    if law is None:
        raise InputError("no law of a known form follows from the cell's identity, so there is no theorem to write")
    reach = explore(scan, table, claim)
    proof = _proof(scan, table, claim, law, reach)
    sizes = _naturals(base=scan.base, answerBase=scan.answer_base, yDigits=scan.sizes[2], spare=scan.wiring.spare)
    folder = resources.files(__package__) / "proofs"
    inductions = [(folder / f"{name}.lean").read_text("utf-8") for name in ["digits", *proof.files]]
    sections = [_HEADER, sizes, _table(table), *_hints(scan, table, reach), *proof.data, *inductions]
    return "\n\n".join(section.strip() for section in [*sections, _theorem(scan, proof)]) + "\n"


def _naturals(**numbers: int) -> str:
    return "\n".join(f"def {name} : Nat := {number}" for name, number in numbers.items())


def _list(comment: str, name: str, item_type: str, items: Iterable[object]) -> str:
    return f"{comment}\ndef {name} : List {item_type} := [\n" + ",\n".join(f"  {item}" for item in items) + "]"


def _packed(numbers: Sequence[int], figures: int) -> str:
    """One numeral with the first number on the right. Lean's kernel takes it apart faster than it searches a list."""
    return "_".join(f"{number:0{figures}}" for number in reversed(numbers))


def _table(table: Table) -> str:
    outputs = (table.digit * 100 + table.message).reshape(table.shape[0], -1, table.messages)
    rows = ["[" + ",\n   ".join(_packed(line, 4) for line in row.T.tolist()) + "]" for row in outputs]
    return _list(_TABLE, "table", "(List Nat)", rows)


def _hints(scan: Scan, table: Table, reach: ReachableStates) -> list[str]:
    """In a table that keeps its identity, the messages after the first cell each stand for one amount in a row."""
    owed = {
        (table_row(scan, row_digit), state.message): state.owed
        for row_digit, states in reach.states.items()
        for state in states
        if not state.opens
    }
    # The bias makes every hint positive, which leaves 0 for a message that does not arise.
    bias = 1 - min([0, *owed.values()])
    # Lean cannot read a numeral that opens with "0_", so a group has at least two figures.
    figures = len(str(bias + max([10, *owed.values()])))
    rows = [
        _packed([owed.get((row, message), -bias) + bias for message in range(table.messages)], figures)
        for row in range(table.shape[0])
    ]
    return [_list(_HINTS, "hints", "Nat", rows), _naturals(bias=bias, hintSpan=10**figures)]


def _theorem(scan: Scan, proof: _Proof) -> str:
    operands = " ".join(scan.wiring.operands)
    result = "List Nat × List Nat" if scan.parts == 2 else "List Nat"
    one_digit = ["(small : b < base)"] if scan.wiring.b_is_one_digit else []
    binders = " ".join([f"({operands} : Nat)", *proof.hypotheses, *one_digit])
    return "\n".join(
        [
            "/-! ## The scan and its law -/\n",
            f"def scan ({operands} : List Nat) : {result} := {proof.scan}\n",
            f"theorem scan_is_exact {binders} :\n    {proof.statement} := by",
            *(f"  {step}" for step in proof.steps),
            "\n#print axioms scan_is_exact",
        ]
    )


def _proof(scan: Scan, table: Table, claim: Claim, law: Law, reach: ReachableStates) -> _Proof:
    identity = claim.identity
    if isinstance(identity, Dividing):
        assert isinstance(law, Division)
        return _from_the_top(scan, identity, law)
    if isinstance(law, Division | SquareRoot):
        return _trials(scan, table, identity, reach)
    if isinstance(law, DigitSum) or scan.wiring.digit_at_ones:
        return _digit_rows(scan, table, identity, law)
    if scan.wiring.reads_earlier_rows:
        return _earlier_rows(scan, table, identity, law)
    return _column_rows(scan, table, identity, law) if scan.wiring.has_many_rows else _one_pass(scan, identity, law)


def _answer(scan: Scan) -> str:
    return f"scan {' '.join(f'(digits {name})' for name in scan.wiring.operands)}"


def _equals(scan: Scan, law: str) -> str:
    """The statement that the answer's value is `law`. In another base it also says that the answer has its digits."""
    answer = _answer(scan)
    if scan.answer_base == scan.base:
        return f"value ({answer}) = {law}"
    return f"valueIn {scan.answer_base} ({answer}) = {law} ∧ ∀ d ∈ {answer}, d < {scan.answer_base}"


def _divides(scan: Scan, dividend: str, divisor: str) -> str:
    answer = _answer(scan)
    return f"value ({answer}).1 = {dividend} / {divisor} ∧ value ({answer}).2 = {dividend} % {divisor}"


def _sides(law: Polynomial) -> tuple[str, str]:
    """The sum of the positive terms, and the sum of the negative terms without their signs."""
    terms = [(law.ab, "a * b"), (law.aa, "a * a"), (law.a, "a"), (law.b, "b"), (law.constant, "")]
    added = [(max(weight, 0), name) for weight, name in terms]
    taken = [(max(-weight, 0), name) for weight, name in terms]
    return written_sum(added, " * "), written_sum(taken, " * ")


def _bracketed(total: str) -> str:
    return f"({total})" if "+" in total else total


def _weights(scan: Scan, identity: Carrying) -> list[str]:
    return [
        f"def xWeight (row : Nat) : Int := {identity.row_x} * row + {identity.x_weight}\n"
        f"def yWeight : Int := {identity.y_weight}",
        "/-- A bound on x in the cells after the first. -/\n"
        + _naturals(laterXs=1 if scan.wiring.digit_at_ones else scan.base),
    ]


def _shift(scan: Scan, table: Table, multiplier: int) -> list[str]:
    return [f"{_SHIFT}\n{_naturals(shift=chosen_shift(scan, table) + 2)}", _naturals(multiplier=multiplier)]


def _opening(scan: Scan, identity: Carrying) -> str:
    """What is owed at the first cell, as a quadratic in the row's digit."""
    first, second = identity.owed_at_first(0), identity.owed_at_first(1 if scan.wiring.rows else 0)
    square = identity.row_x // 2 if scan.wiring.reads_earlier_rows else 0
    return (
        f"def square : Int := {square}\ndef linear : Int := {second - first - square}\n"
        f"def opening (row : Nat) : Int := (square * row + linear) * row + {first}"
    )


def _polynomial(scan: Scan, identity: Carrying, law: Polynomial, wiring: _Proof) -> _Proof:
    """Finishes a proof whose steps leave an equation between the identity's weights and the law."""
    data = [*_weights(scan, identity), _opening(scan, identity), *wiring.data]
    added, taken = _sides(law)
    rewrites = "xWeight, yWeight, opening, square, linear, value_digits, valueIn"
    if law.can_be_negative:
        wiring = wiring._replace(hypotheses=[f"(ordered : {taken} ≤ {added})"])
        added, rewrites = f"{added} - {_bracketed(taken)}", f"{rewrites}, Int.natCast_sub ordered"
    steps = [*wiring.steps, f"simp only [{rewrites}] <;> grind"]
    return wiring._replace(data=data, statement=_equals(scan, added), steps=steps)


class _SinglePass(NamedTuple):
    """What a wiring with one pass reads, as Lean terms."""

    inputs: str
    row: str
    row_is_in_table: str
    y_has_digits: str
    unfolding: str


def _single_pass(scan: Scan) -> _SinglePass:
    if scan.wiring.rows:
        return _SinglePass("(b.headD 0) a []", "b", "small", ".nil", "rw [scan, one_digit small]")
    if scan.wiring.columns == "ab":
        return _SinglePass("0 a b", "0", "(by decide)", "(digits_digits b)", "rw [scan]")
    return _SinglePass("0 a []", "0", "(by decide)", ".nil", "rw [scan]")


def _one_pass(scan: Scan, identity: Carrying, law: Polynomial) -> _Proof:
    reads = _single_pass(scan)
    steps = [reads.unfolding, f"refine onePass_exact {reads.row_is_in_table} {reads.y_has_digits} ?_"]
    wiring = _Proof([], ["carrying", "room", "one_pass"], f"onePass {reads.inputs}", "", steps)
    return _polynomial(scan, identity, law, wiring)


def _column_rows(scan: Scan, table: Table, identity: Carrying, law: Polynomial) -> _Proof:
    files, body = ["carrying", "room", "rows", "column_rows"], f"columnRows {scan.wiring.columns} {scan.wiring.rows}"
    wiring = _Proof(_shift(scan, table, scan.base), files, body, "", ["refine columnRows_exact ?_"])
    return _polynomial(scan, identity, law, wiring)


def _earlier_rows(scan: Scan, table: Table, identity: Carrying, law: Polynomial) -> _Proof:
    files, steps = ["carrying", "rows", "earlier_rows"], ["refine earlierRows_exact ?_"]
    wiring = _Proof(_shift(scan, table, scan.base**2), files, "earlierRows a", "", steps)
    return _polynomial(scan, identity, law, wiring)


def _digit_rows(scan: Scan, table: Table, identity: Carrying, law: Polynomial | DigitSum) -> _Proof:
    if isinstance(law, Polynomial):
        term, multiplier, total = f"{law.a} * d", scan.base, _sides(law)[0]
        closing = "by unfold term; rw [show multiplier = base from rfl, valueIn_times, value_digits] <;> omega"
    else:
        term, multiplier = _term(law), law.multiplier
        terms = "(digits a)" if term == "d" else f"((digits a).map fun d => {term})"
        total = f"{terms}.sum" if multiplier == 1 else f"valueIn {multiplier} {terms}"
        closing = "by unfold term; simp only [multiplier, valueIn_one, List.map_id']"
    data = [
        *_weights(scan, identity),
        *_shift(scan, table, multiplier),
        _naturals(growth=scan.growth, growthDigits=GROWTH_DIGITS),
        f"def term : Nat → Nat := fun d => {term}\ndef opening (d : Nat) : Int := term d - xWeight 0 * d",
    ]
    exact = f"(digitRows_exact a).trans ({closing})"
    steps = [f"exact {exact}" if scan.answer_base == scan.base else f"exact ⟨{exact}, rows_digits _ _ _ _⟩"]
    return _Proof(data, ["carrying", "rows", "digit_rows"], "digitRows a", _equals(scan, total), steps)


def _term(law: DigitSum) -> str:
    for power in range(1, 5):
        if law.terms == tuple(digit**power for digit in range(law.base)):
            return "d" if power == 1 else f"d ^ {power}"
    return f"{list(law.terms)}.getD d 0"


def _trials(scan: Scan, table: Table, identity: Carrying, reach: ReachableStates) -> _Proof:
    ranks = np.unique(table.scores, return_inverse=True)[1].reshape(table.scores.shape)
    endings = [sorted({end.message for end in ends}) for ends in reach.ends.values()]
    data = [
        *_weights(scan, identity),
        _list(_SCORES, "scores", "(List Nat)", [row.tolist() for row in ranks]),
        _list(_ENDINGS, "endings", "(List Nat)", endings),
    ]
    if scan.wiring.reads_earlier_rows:
        root, left = (f"value ({_answer(scan)}).{part}" for part in (1, 2))
        statement, steps = f"{root} ^ 2 + {left} = a ∧ a < ({root} + 1) ^ 2", ["exact earlierTrials_exact a"]
        return _Proof(data, ["carrying", "choosing", "earlier_trials"], "earlierTrials a", statement, steps)
    statement, steps = _divides(scan, "a", "b"), ["exact trials_exact a positive"]
    return _Proof(data, ["carrying", "choosing", "trials"], "trials a b", statement, steps, ["(positive : 0 < b)"])


def _from_the_top(scan: Scan, identity: Dividing, law: Division) -> _Proof:
    data = [
        _naturals(endMarks=scan.wiring.end_marks),
        _naturals(xWeight=identity.x_weight, yWeight=identity.y_weight, offset=identity.offset),
        f"def divisor (row : Nat) : Nat := {law.divisor or 'row'}\n"
        f"def writesQuotient : Bool := {str(law.quotient).lower()}",
    ]
    reads = _single_pass(scan)
    dividend, divisor = _bracketed(_sides(law.dividend)[0]), str(law.divisor or "b")
    positive = "(Nat.succ_pos _)" if law.divisor else "positive"
    steps = [
        f"have ⟨columns, ends⟩ := fromTheTop_exact (row := {reads.row}) (a := a) (dividend := {dividend})",
        f"  {reads.row_is_in_table} {positive} {reads.y_has_digits}",
        "  (by simp only [xWeight, yWeight, offset, value_digits, valueIn] <;> omega)",
        reads.unfolding,
    ]
    body = f"fromTheTop {reads.inputs}"
    if law.quotient and law.remainder:
        statement, result = _divides(scan, dividend, divisor), "⟨columns, ends (by decide)⟩"
    elif law.quotient:
        body, statement, result = f"({body}).1", _equals(scan, f"{dividend} / {divisor}"), "columns"
    else:
        body, statement = f"joined ({body})", _equals(scan, f"{dividend} % {divisor}")
        result = "(joined_value columns).trans (ends (by decide))"
        if scan.answer_base != scan.base:
            result = f"⟨{result}, joined_digits _ _ _⟩"
    hypotheses = [] if law.divisor else ["(positive : 0 < b)"]
    return _Proof(data, ["from_the_top"], body, statement, [*steps, f"exact {result}"], hypotheses)
