"""A grid as a person would set it out, with a sentence for each kind of cell."""

from collections.abc import Callable, Mapping, Sequence

from arith_zoo.core.sheets.formulas import Term, pick, say, value, values
from arith_zoo.core.sheets.phrases import write_and_pass
from arith_zoo.core.sheets.sheet import Job, Line, Pattern, PatternRow, Place, Sheet, Spot
from arith_zoo.tasks import grid_methods
from arith_zoo.tasks.layout import Cell, Layout

_LinesOfRow = Callable[[int, int, Sequence[Cell]], list[Line]]
"""A function that gives the lines which draw a row, from its band's index, its index in the band, and its cells."""

_ROLES = {"a": "copy of a", "b": "copy of b", "rest": "remainder", "fits": "verdict"}


def pattern(layout: Layout, base: int) -> Pattern:
    """How a layout is drawn. The built-in ones have their own designs; a user's gets a line for each shown channel."""
    ours = {
        grid_methods.addition(base): _addition,
        grid_methods.subtraction(base): _subtraction,
        grid_methods.multiplication(base): _multiplication,
        grid_methods.division(base): _division,
    }
    return ours.get(layout, _by_channel)(layout, base)


def _place(layout: Layout, channel: str, down: int = 0, right: int = 0) -> Place:
    return down * len(layout.channels) + layout.channels.index(channel), right


def _spot(layout: Layout, cell: Cell, channel: str, style: str = "", corner: Spot | None = None) -> Spot | None:
    if channel not in [*cell.given, *cell.writes]:
        return None
    return Spot(_place(layout, channel), f"{style} answer" if channel in cell.answer else style, corner=corner)


def _pattern(
    layout: Layout,
    blank: Sheet,
    lines: _LinesOfRow,
    sentences: Mapping[str, Term],
    about: Mapping[str, Sequence[Place]] | None = None,
) -> Pattern:
    """`sentences`, and the further cells that they are `about`, are listed by the name of a cell's step."""

    def jobs(cell: Cell) -> list[Job]:
        reads = [_place(layout, channel, *offset) for offset, channel in cell.reads]
        writes = [_place(layout, channel) for channel in cell.writes]
        if not writes:
            return []
        if not sentences:
            return [Job(reads, writes)]
        rules = cell.rule(*values(len(reads)))
        return [Job(reads, writes, sentences[cell.step], rules, (about or {}).get(cell.step, ()))]

    bands = [
        [PatternRow(lines(band, row, cells), list(map(jobs, cells))) for row, cells in enumerate(rows)]
        for band, rows in enumerate(layout.bands)
    ]
    return Pattern(blank, bands)


def _blank(layout: Layout, base: int, summary: str, *key: str) -> Sheet:
    roles = [_ROLES.get(channel, channel) for channel in layout.channels]
    return Sheet(base, roles, [], [], summary, key, {"verdict": [["no", "yes"]]})


def _by_channel(layout: Layout, base: int) -> Pattern:
    def is_drawn(cell: Cell, channel: str) -> bool:
        is_operand = isinstance(cell.given.get(channel), str)
        return is_operand or channel in cell.answer or channel in (layout.shown or layout.channels)

    def lines(band: int, row: int, cells: Sequence[Cell]) -> list[Line]:
        found: list[Line] = []
        for channel in layout.channels:
            style = "ruled" if (band or row) and not found else ""
            spots = [_spot(layout, cell, channel, style) if is_drawn(cell, channel) else None for cell in cells]
            if any(spots):
                found.append(Line(channel, spots))
        return found

    return _pattern(layout, Sheet(base, layout.channels, [], []), lines, {})


def _one_row(layout: Layout, base: int, sign: str, summary: str, sentences: Mapping[str, Term]) -> Pattern:
    a, b, passed, answer = layout.channels

    def lines(band: int, row: int, cells: Sequence[Cell]) -> list[Line]:
        styles = {a: "", b: "", passed: "carry ruled", answer: ""}
        labels = {a: "", b: sign, answer: "="}
        return [
            Line(labels.get(channel, channel), [_spot(layout, cell, channel, style) for cell in cells])
            for channel, style in styles.items()
        ]

    key = f"A {passed} stands in the column that makes it, and the column to its left reads it."
    return _pattern(layout, _blank(layout, base, summary, key), lines, sentences)


def _addition(layout: Layout, base: int) -> Pattern:
    a, b, carry = values(3)
    summary = "Every column has the same rule: wait for the carry from the right, then add."
    return _one_row(layout, base, "+", summary, {"add": write_and_pass(a + b + carry, base, "carry")})


def _subtraction(layout: Layout, base: int) -> Pattern:
    a, b, borrow = values(3)
    summary = "Every column has the same rule: wait for the borrow from the right, then subtract."
    return _one_row(layout, base, "−", summary, {"subtract": write_and_pass(a - b - borrow, base, "borrow")})


def _multiplication(layout: Layout, base: int) -> Pattern:
    def lines(band: int, row: int, cells: Sequence[Cell]) -> list[Line]:
        if band == len(layout.bands) - 1:
            return [Line("a", [_spot(layout, cell, "a", "ruled") for cell in cells])]
        sums = [_spot(layout, cell, "sum", corner=_spot(layout, cell, "carry", "carry")) for cell in cells[:-1]]
        spots = [*sums, _spot(layout, cells[-1], "b", "apart")]
        return [Line(say("× {}", value(0)), spots, [_place(layout, "b", right=-1)], corners="carry")]

    a, b, carry, total = values(4)
    sentences = {
        "multiply and add": write_and_pass(a * b + carry + total, base, "carry"),
        "bring down the last carry": say("The row's last carry is {}: write it.", carry),
    }
    blank = _blank(
        layout,
        base,
        "The work spreads from the bottom right corner. The product runs along the top row, and then down the side.",
        "a lies along the bottom, and b down the right edge.",
        "A cell multiplies its digits of a and b, and adds the carry on its right and the digit at its lower left.",
        "A small digit is the carry for the cell to its left.",
    )
    return _pattern(layout, blank, lines, sentences)


def _division(layout: Layout, base: int) -> Pattern:
    digit_of_a = _place(layout, "rest", down=-1, right=-1)

    def lines(band: int, row: int, cells: Sequence[Cell]) -> list[Line]:
        """A try takes two rows of the board, and is drawn with the second."""
        middle, count = cells[1:-1], _place(layout, "count")
        if not band:
            return [Line("b", [None, *(_spot(layout, cell, "b") for cell in middle), None], pinned=True)]
        if not row:
            spots = [None, *[Spot(_place(layout, "rest"))] * 2, Spot(count, "apart")]
            heading = say("Bring down {}", value(0))
            return [Line("start", spots, [digit_of_a], heading)]
        if row % 2:
            return []
        rest = Spot(_place(layout, "rest"), corner=Spot(_place(layout, "borrow", down=-1), "carry"))
        fits = _place(layout, "fits")
        spots = [Spot(fits, symbols="verdict"), rest, rest, Spot(count, "apart")]
        found = [Line(f"try {row // 2}", spots, [fits], shown=pick(value(0) < 1, 1, 0))]
        if cells[-1].answer:
            left = [_spot(layout, cell, "rest", "ruled") for cell in middle]
            found.append(Line("left", [None, *left, _spot(layout, cells[-1], "count", "ruled apart")]))
        return found

    # These are the first four cells that a job reads. They are named for "subtract if it fits", which reads all four.
    first, b, borrow, fits = values(4)
    stays = say("b does not fit, so the {} stays.", first)
    sentences = {
        # This job reads two cells and writes two, so the digit of a that it is about is its fifth value.
        "bring down": say("To bring the {} down, each digit moves down and one place to the left.", value(4)),
        "compare": say(
            "Compare: {} − {} − {} {}.", first, b, borrow, pick(first < b + borrow, "needs no borrow", "needs a borrow")
        ),
        "decide": pick(first, "No borrow is left over, so b fits.", "A borrow is left over, so b does not fit."),
        "subtract if it fits": pick(fits, stays, say("b fits. {}", write_and_pass(first - b - borrow, base, None))),
        "keep the count": say("The count is {} so far.", first),
        "count": pick(
            value(1), say("b did not fit: the count stays {}.", first), say("b fitted: count {}.", first + 1)
        ),
    }
    blank = _blank(
        layout,
        base,
        f"For each digit of a: bring it down, try {base - 1} times to take b away, and count the tries that fit.",
        "Yes or no says whether b fits. A try that fails is folded away once it is done.",
        "The middle columns are what is left of a. A small digit is a borrow.",
        "The right column is the count. Each group's last count is a digit of the quotient.",
        "What is left at the very end is the remainder.",
    )
    return _pattern(layout, blank, lines, sentences, about={"bring down": [digit_of_a]})
