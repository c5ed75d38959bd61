"""A cell's identity as formulas, which Python and a browser both work out. They mark and tell a cell's work."""

from dataclasses import dataclass

from arith_zoo.core.sheets.formulas import Formula, Term, pick, say, values
from arith_zoo.models.scan.prove.identities import Carrying, Dividing, Identity
from arith_zoo.models.scan.spec.wiring import Scan

_NO_DIGIT = -1


@dataclass(frozen=True)
class Marking:
    """What is due along a pass. The formulas are worked out on the row's digit, x, y and what is owed."""

    opening: list[int | None]
    """What is owed at the first cell, by the row's digit. It is None for a row of which the identity says nothing."""
    digit: Term
    """The digit that keeps the identity. Where this is no digit of the answer's base, nothing is due."""
    next_owed: Term


def marking(scan: Scan, identity: Identity) -> Marking:
    row, x, y, owed = values(4)
    rows = identity.row_digits(scan)
    opening = [identity.owed_at_first(digit) if digit in rows else None for digit in range(rows.stop)]
    if isinstance(identity, Carrying):
        total = _carried_total(scan, identity, row, x, y, owed)
        return Marking(opening, pick(x < scan.base, _NO_DIGIT, total % scan.answer_base), total // scan.answer_base)

    divisor = identity.divisor or row
    quotient, remainder = divmod(_dividend(scan, identity, x, y, owed), divisor)
    places = reversed(range(scan.wiring.end_marks))
    at_marks = [(owed + identity.offset) % divisor // scan.answer_base**place % scan.answer_base for place in places]
    digit = pick(x < scan.base, pick(x - scan.base, *at_marks, _NO_DIGIT), quotient if identity.writes_quotient else 0)
    return Marking(opening, digit, pick(x < scan.base, owed, remainder))


def _carried_total(scan: Scan, identity: Carrying, row: Formula, x: Formula, y: Formula, owed: Formula) -> Formula:
    weight = identity.row_x * row + identity.x_weight if scan.inputs[0] else identity.x_weight
    return weight * x + identity.y_weight * y + owed


def _dividend(scan: Scan, identity: Dividing, x: Formula, y: Formula, owed: Formula) -> Formula:
    return scan.base * owed + identity.x_weight * x + identity.y_weight * y


def cell_sum(scan: Scan, identity: Identity, cell: list[Formula], owed: Formula, *, borrows: bool) -> Formula:
    """One cell's sum in the words of a lesson. `cell` is the row's digit, x and y."""
    row, x, y = cell
    if isinstance(identity, Carrying):
        return _column(scan, identity, cell, owed, borrows=borrows)
    dividend, divisor = _dividend(scan, identity, x, y, owed), identity.divisor or row
    divided = say("{} ÷ {} leaves {}", dividend, divisor, dividend % divisor)
    if identity.writes_quotient:
        divided = say("{} ÷ {} = {}, remainder {}", dividend, divisor, *divmod(dividend, divisor))
    asked = (
        say("The end mark asks for it, with {} added", identity.offset)
        if identity.offset
        else "The end mark asks for it"
    )
    return pick(x < scan.base, asked, divided)


def _column(scan: Scan, identity: Carrying, cell: list[Formula], owed: Formula, *, borrows: bool) -> Formula:
    """Such as "6 × 7 + 0 + 4 = 46". A sum that falls short borrows: "13 − 7 − 1 = 5"."""
    row, x, y = cell
    total, base = _carried_total(scan, identity, row, x, y, owed), scan.answer_base
    lent = pick(total < 0, 0, base * abs(total // base))
    weighted = [(identity.row_x if scan.inputs[0] else 0, [row, x]), (identity.x_weight, [x]), (identity.y_weight, [y])]
    terms = [(weight < 0, _factors(weight, digits)) for weight, digits in weighted if weight]
    # A sum reads best when it opens with a positive term.
    terms.sort(key=lambda term: term[0])

    opening: Term
    if not terms or terms[0][0]:
        opening = lent
    elif len(terms[0][1]) == 1:
        opening = lent + terms.pop(0)[1][0]
    else:
        opening = say("{}{}", pick(total < 0, "", say("{} + ", lent)), _product(terms.pop(0)[1]))
    for is_negative, factors in terms:
        opening = say("{} − {}" if is_negative else "{} + {}", opening, _product(factors))
    column = say("{} {} {} = {}", opening, "−" if borrows else pick(owed < 0, "+", "−"), abs(owed), total + lent)
    if scan.base == base:
        return column
    return pick(total < 0, say("{}, which is {} × {} + {}", column, total // base, base, total % base), column)


def _factors(weight: int, digits: list[Formula]) -> list[Term]:
    return [*([] if abs(weight) == 1 else [abs(weight)]), *digits]


def _product(factors: list[Term]) -> Formula:
    return say(" × ".join(["{}"] * len(factors)), *factors)
