"""The kind of proof in which one pass from the top divides by a constant, or by the one digit of b."""

from arith_zoo.models.scan.prove.identities import Dividing
from arith_zoo.models.scan.prove.laws.forms import Division, Polynomial
from arith_zoo.models.scan.prove.laws.kind import LeanProof, ProofKind
from arith_zoo.models.scan.prove.laws.lean_terms import (
    SINGLE_PASSES,
    bracketed,
    divides,
    equals,
    naturals,
    sides,
    single_pass,
)
from arith_zoo.models.scan.spec.wiring import Scan


def _law(scan: Scan, identity: Dividing, shift: int) -> Division | None:
    dividend = Polynomial(a=identity.x_weight, b=identity.y_weight, constant=identity.offset)
    if dividend.can_be_negative or (identity.divisor is not None and identity.divisor < 1):
        return None
    if not identity.writes_quotient:
        return Division(dividend, identity.divisor, quotient=False, remainder=True) if scan.answers_at_the_end else None
    if scan.base != scan.answer_base or identity.offset or (scan.wiring.end_marks > 0) != (scan.parts == 2):
        return None
    return Division(dividend, identity.divisor, quotient=True, remainder=scan.parts == 2)


def _lean(scan: Scan, identity: Dividing, law: Division) -> LeanProof:
    reads = single_pass(scan)
    dividend, divisor = bracketed(sides(law.dividend)[0]), str(law.divisor or "b")
    body, writes_digits = f"fromTheTop {reads.inputs}", "fromTheTop_digits _ _ _"
    if law.quotient and law.remainder:
        statement, result = divides(scan, dividend, divisor), "⟨columns, ends (by decide)⟩"
    elif law.quotient:
        body, writes_digits = f"({body}).1", f"({writes_digits}).1"
        statement, result = equals(scan, f"{dividend} / {divisor}"), "columns"
    else:
        body, writes_digits = f"joined ({body})", "joined_digits _ _ _"
        statement, result = equals(scan, f"{dividend} % {divisor}"), "(joined_value columns).trans (ends (by decide))"
        if scan.answer_base != scan.base:
            result = f"⟨{result}, {writes_digits}⟩"
    return LeanProof(
        data=[
            naturals(endMarks=scan.wiring.end_marks),
            naturals(xWeight=identity.x_weight, yWeight=identity.y_weight, offset=identity.offset),
            f"def divisor (row : Nat) : Nat := {law.divisor or 'row'}\n"
            f"def writesQuotient : Bool := {str(law.quotient).lower()}",
        ],
        files=["from_the_top"],
        scan=body,
        writes_digits=writes_digits,
        hypotheses=({} if law.divisor else {"positive": "0 < b"}) | reads.hypotheses,
        statement=statement,
        steps=[
            f"have ⟨columns, ends⟩ := fromTheTop_exact (row := {reads.row}) (a := a) (dividend := {dividend})",
            f"  {reads.row_is_in_table} {'(Nat.succ_pos _)' if law.divisor else 'positive'} {reads.y_has_digits}",
            "  (by simp only [xWeight, yWeight, offset, value_digits, valueIn] <;> omega)",
            reads.unfolding,
            f"exact {result}",
        ],
    )


FROM_THE_TOP = ProofKind(
    identity=Dividing,
    feeds=list(SINGLE_PASSES),
    from_top=True,
    changes_base=True,
    law=_law,
    lean=_lean,
)
