"""Pieces of Lean that several kinds of proof write."""

from typing import NamedTuple

from arith_zoo.models.scan.prove.identities import Carrying, written_sum
from arith_zoo.models.scan.prove.laws.forms import Polynomial
from arith_zoo.models.scan.prove.laws.kind import LeanStatement
from arith_zoo.models.scan.spec.plan import Feed
from arith_zoo.models.scan.spec.wiring import Scan


def naturals(**numbers: int) -> str:
    return "\n".join(f"def {name} : Nat := {number}" for name, number in numbers.items())


def weights(scan: Scan, identity: Carrying) -> list[str]:
    return [
        f"def xWeight (row : Nat) : Int := {identity.row_x} * row + {identity.x_weight}\n"
        f"def yWeight : Int := {identity.y_weight}",
        "/-- A bound on x in the cells after the first. -/\n"
        + naturals(laterXs=1 if scan.wiring.digit_at_ones else scan.base),
    ]


def answer(scan: Scan) -> str:
    return f"scan {' '.join(f'(digits {name})' for name in scan.wiring.operands)}"


def equals(scan: Scan, law: str) -> LeanStatement:
    """The statement that the answer's value is `law`. In another base it also says that the answer has its digits."""
    row, base = answer(scan), scan.answer_base
    if base == scan.base:
        return LeanStatement(f"value ({row}) = {law}", {law: "exact"})
    return LeanStatement(f"valueIn {base} ({row}) = {law} ∧ ∀ d ∈ {row}, d < {base}", {law: "exact.1"})


def divides(scan: Scan, dividend: str, divisor: str) -> LeanStatement:
    quotient, remainder = f"{dividend} / {divisor}", f"{dividend} % {divisor}"
    text = f"value ({answer(scan)}).1 = {quotient} ∧ value ({answer(scan)}).2 = {remainder}"
    return LeanStatement(text, {quotient: "exact.1", remainder: "exact.2"})


def sides(law: Polynomial) -> tuple[str, str]:
    """The sum of the positive terms, and the sum of the negative terms without their signs."""
    terms = [(law.ab, "a * b"), (law.aa, "a * a"), (law.a, "a"), (law.b, "b"), (law.constant, "")]
    added = [(max(weight, 0), name) for weight, name in terms]
    taken = [(max(-weight, 0), name) for weight, name in terms]
    return written_sum(added, " * "), written_sum(taken, " * ")


def bracketed(total: str) -> str:
    return f"({total})" if "+" in total else total


class SinglePass(NamedTuple):
    """What a wiring with one pass reads, as Lean terms."""

    inputs: str
    row: str
    row_is_in_table: str
    y_has_digits: str
    unfolding: str
    hypotheses: dict[str, str]


SINGLE_PASSES = {
    (Feed.ZERO, Feed.A, Feed.ZERO): SinglePass("0 a []", "0", "(by decide)", ".nil", "rw [scan]", {}),
    (Feed.ZERO, Feed.A, Feed.B): SinglePass("0 a b", "0", "(by decide)", "(digits_digits b)", "rw [scan]", {}),
    (Feed.ROW_DIGIT, Feed.A, Feed.ZERO): SinglePass(
        "(b.headD 0) a []", "b", "small", ".nil", "rw [scan, one_digit small]", {"small": "b < base"}
    ),
}


def single_pass(scan: Scan) -> SinglePass:
    return SINGLE_PASSES[scan.plan.row, scan.plan.x, scan.plan.y]
