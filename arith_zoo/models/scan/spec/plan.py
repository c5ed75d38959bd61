"""A wiring, resolved: what feeds each input of the cell, in which order cells and rows run, and where the answer lies.

Everything that runs a scan reads its plan. A *place* is a column, counted from the right, end marks included.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol, Self, TypeVar


class _Number(Protocol):
    def __add__(self, other: Self | int, /) -> Self: ...
    def __mul__(self, other: int, /) -> Self: ...
    def __floordiv__(self, other: int, /) -> Self: ...


Length = TypeVar("Length", bound=_Number)
"""A number of digits: an integer, a tensor or a formula."""

FARTHEST_SHIFT = 2
"""No cell reads the row before more than this many places away."""


class Feed(StrEnum):
    """Where one input of the cell comes from."""

    ZERO = "zero"
    A = "a"
    B = "b"
    """The operand's digit in the cell's own column. Its ones stand just above the end marks."""
    ROW_DIGIT = "row digit"
    """The digit that the row takes, in every column."""
    ROW_DIGIT_AT_ONES = "row digit at the ones"
    """The same digit at the ones alone, and 0 in the other columns."""
    TRIAL = "trial"
    """The digit that the pass tries. A row has a pass for each, and keeps the one whose last message scores highest."""
    EARLIER = "earlier"
    """What the earlier rows read as their row's digit, the first of them highest, and then a 0 at the ones."""
    BEFORE = "before"
    """What the row before wrote, moved by the shift. Any digits that the row brings down fill the lowest places."""


@dataclass(frozen=True)
class Extent:
    """A count that grows with an operand: the length of "a", "b" or the "longer", times a fraction, rounded up."""

    of: str
    times: int = 1
    over: int = 1

    def __call__(self, a_length: Length, b_length: Length, longer: Length) -> Length:
        length = a_length if self.of == "a" else b_length if self.of == "b" else longer
        return length if self.times == self.over else (length * self.times + (self.over - 1)) // self.over


@dataclass(frozen=True)
class AnswerPart:
    """Where one part of the answer lies, ones first: in some places of the last row, or in the rows' kept trials."""

    in_kept_trials: bool = False
    start: int = 0
    stop: int | None = None

    @property
    def places(self) -> slice:
        return slice(self.start, self.stop)


@dataclass(frozen=True, kw_only=True)
class Plan:
    """All that an interpreter needs beside the cell's table. It is plain data, and knows no arithmetic."""

    operands: str
    row: Feed
    x: Feed
    y: Feed
    marks: tuple[int, ...]
    """What x is in the lowest places, from the right. These are the end marks, where any other operand reads 0."""
    shifts: tuple[int, ...]
    """How many places higher a cell reads the row before. Of several, the one with the highest score counts."""
    passes_a_row: int
    row_operand: str
    """The operand whose digits the rows take. If it is "", the one row takes a 0."""
    digits_a_row: int
    brought_down: int
    """How many of a row's digits come in through y."""
    cell_step: int
    """1 if a pass runs from the ones, and -1 if from the top. `[::cell_step]` turns places into cells, and back."""
    row_step: int
    """The same for the rows, along the digits of their operand."""
    rows: Extent | None
    """None stands for one row, whatever the operands' lengths."""
    columns: tuple[Extent, ...]
    extra_columns: int
    parts: tuple[AnswerPart, ...]

    def row_count(self, a_length: Length, b_length: Length) -> Length | int:
        # The rows follow one operand, and never the longer of the two.
        return self.rows(a_length, b_length, a_length) if self.rows else 1

    def width(self, a_length: Length, b_length: Length, longer: Length) -> Length:
        """The number of cells in a pass, end marks included. `longer` is the greater of the two lengths."""
        width = self.columns[0](a_length, b_length, longer)
        for extent in self.columns[1:]:
            width = width + extent(a_length, b_length, longer)
        return width + self.extra_columns
