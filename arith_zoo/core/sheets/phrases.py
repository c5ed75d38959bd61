"""A column's arithmetic in the words of a lesson."""

from arith_zoo.core.sheets.formulas import Formula, Term, pick, say

SIGNS = {"+": "+", "-": "−", "*": "×", "/": "÷"}


def _written_out(total: Formula, lent: Term) -> Formula:
    """The text of the sum `total`, with the borrowed amount `lent` added to its first number."""
    if total.operator not in SIGNS:
        return total + lent
    left, right = total.terms
    form = "{} {} ({})" if total.operator == "-" and right.operator == "+" else "{} {} {}"
    return say(form, _written_out(left, lent), SIGNS[total.operator], _written_out(right, 0))


def column(total: Formula, base: int) -> Formula:
    """A column's sum, such as "7 × 6 + 1 = 43". A difference that falls short borrows: "13 − 7 − 1 = 5"."""
    lent = pick(total < 0, 0, base * abs(total // base))
    return say("{} = {}", _written_out(total, lent), total + lent)


def write_and_pass(total: Formula, base: int, passes: str | None) -> Formula:
    """A column's sentence, such as "7 × 6 + 1 = 43: write 3, carry 4."

    `passes` is "carry" or "borrow", or None where the board has no place for one.
    """
    passed = say(", {} {}", passes, abs(total // base)) if passes else ""
    return say("{}: write {}{}.", column(total, base), total % base, passed)
