"""The four written methods, each laid out so that a cell needs only its neighbours.

For operands of m and n digits, a sum or a difference takes one row, a product n + 1 rows of m + 2 cells, and a
division 19 m + 1 rows of n + 3. The limits on length only bound time and memory.
"""

from dataclasses import replace
from functools import cache

from arith_zoo.tasks.layout import Cell, Layout

HERE, LEFT, RIGHT, ABOVE, BELOW = (0, 0), (0, -1), (0, 1), (-1, 0), (1, 0)
UPPER_RIGHT, LOWER_LEFT = (-1, 1), (1, -1)


@cache
def addition(base: int) -> Layout:
    """One row, with a column to spare for the last carry."""
    column = Cell(
        "add",
        given={"a": "a", "b": "b"},
        reads=[(HERE, "a"), (HERE, "b"), (RIGHT, "carry")],
        writes=["carry", "sum"],
        rule=lambda a, b, carry: divmod(a + b + carry, base),
        answer={"sum": 0},
    )
    row = [column, Cell(given={"carry": 0})]
    return Layout(("a", "b", "carry", "sum"), [[row]], lambda m, n, longer: ([1], [longer + 1, 1]), ("carry", "sum"))


@cache
def subtraction(base: int) -> Layout:
    column = Cell(
        "subtract",
        given={"a": "a", "b": "b"},
        reads=[(HERE, "a"), (HERE, "b"), (RIGHT, "borrow")],
        writes=["borrow", "difference"],
        rule=lambda a, b, borrow: (a < b + borrow, (a - b - borrow) % base),
        answer={"difference": 0},
    )
    channels = ("a", "b", "borrow", "difference")
    return Layout(channels, [[[column, Cell(given={"borrow": 0})]]], lambda m, n, longer: ([1], [longer, 1]), channels)


@cache
def multiplication(base: int) -> Layout:
    """a lies along the bottom and b down the right edge, and the work spreads from the corner of their ones.

    Each row adds a times one digit of b to the running sum below it, shifted one place. The product runs along
    the top row and then down the column of a's ones.
    """
    product = Cell(
        "multiply and add",
        reads=[(BELOW, "a"), (RIGHT, "b"), (RIGHT, "carry"), (LOWER_LEFT, "sum")],
        writes=["a", "b", "carry", "sum"],
        rule=lambda a, b, carry, total=0: (a, b, *divmod(a * b + carry + total, base)),
    )
    overflow = replace(product, step="bring down the last carry", reads=product.reads[:3])
    final, final_overflow = (replace(cell, answer={"sum": 0}) for cell in (product, overflow))
    a, b = Cell(given={"a": "a", "sum": 0}), Cell(given={"b": "b", "carry": 0})
    bands = [
        [[final_overflow, final, final, b]],
        [[overflow, product, final, b]],
        [[Cell(given={"a": 0, "sum": 0}), a, a, Cell()]],
    ]
    return Layout(
        ("a", "b", "carry", "sum"), bands, lambda m, n, longer: ([1, n - 1, 1], [1, m - 1, 1, 1]), ("carry", "sum")
    )


@cache
def division(base: int) -> Layout:
    """Restoring division. For each digit of a: a row that brings it down, then base - 1 attempts to take b away.

    An attempt is two rows. In the first, borrows run left and find whether b fits in the remainder. In the
    second that verdict runs right, b is subtracted if it fits, and the right edge counts the successes.
    The `mark` channel rules the paper: it says which of these jobs a cell has, and never when to do it.
    """
    shift = Cell(
        "bring down",
        given={"mark": 1},
        reads=[(UPPER_RIGHT, "rest"), (ABOVE, "b")],
        writes=["rest", "b"],
        rule=lambda rest, b: (rest, b),
    )
    compare = Cell(
        "compare",
        given={"mark": 2},
        reads=[(ABOVE, "rest"), (ABOVE, "b"), (RIGHT, "borrow")],
        writes=["rest", "b", "borrow"],
        rule=lambda rest, b, borrow: (rest, b, rest < b + borrow),
    )
    decide = Cell("decide", {"mark": 3}, [(UPPER_RIGHT, "borrow")], ["fits"], lambda borrow: [1 - borrow])
    subtract = Cell(
        "subtract if it fits",
        given={"mark": 4},
        reads=[(ABOVE, "rest"), (ABOVE, "b"), (UPPER_RIGHT, "borrow"), (LEFT, "fits")],
        writes=["rest", "b", "fits"],
        rule=lambda rest, b, borrow, fits: ((rest - fits * (b + borrow)) % base, b, fits),
    )
    keep = Cell("keep the count", {"mark": 5, "borrow": 0}, [(ABOVE, "count")], ["count"], lambda count: [count])
    count = Cell(
        "count", {"mark": 6}, [(ABOVE, "count"), (LEFT, "fits")], ["count"], lambda count, fits: [count + fits]
    )
    empty = Cell()

    # Each attempt has counters of its own kind, so that the certificate can see that a count is one digit.
    attempts = []
    for _ in range(base - 1):
        attempts += [[empty, compare, replace(keep)], [decide, subtract, replace(count)]]
    rows = [[empty, shift, Cell(given={"count": 0})], *attempts[:-1]]
    quotient = replace(count, answer={"count": 0})
    bands = [
        [[empty, Cell(given={"rest": 0, "b": "b"}), Cell(given={"rest": "a"})]],
        [*rows, [decide, subtract, replace(quotient, given={"mark": 6, "rest": "a"})]],
        [*rows, [decide, replace(subtract, answer={"rest": 1}), quotient]],
    ]
    # The remainder needs a column more than b. That one has kinds of its own too, since its b is always 0.
    spare = {row[1]: replace(row[1]) for band in bands for row in band}
    spare[bands[0][0][1]] = Cell(given={"rest": 0, "b": 0})
    bands = [[[left, spare[middle], middle, right] for left, middle, right in band] for band in bands]
    channels = ("mark", "rest", "b", "borrow", "fits", "count")
    return Layout(channels, bands, lambda m, n, longer: ([1, m - 1, 1], [1, 1, n, 1]), ("rest",))
