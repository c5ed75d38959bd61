"""A board of any size as a pattern of a few kinds of cell. It is index work alone, in NumPy or TensorFlow."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from arith_zoo.core.digits import BLANK, Array, Tensor
from arith_zoo.core.errors import InputError, look_up, require

T = TypeVar("T", bound=Tensor)

OFF = -2
"""The symbol of a cell outside the board. The network sees all zeros there."""

A, B = -3, -4
"""The marks in `Layout.given` for a cell that holds the next digit of a, or of b."""

_MARKS: dict[int | str, int] = {"a": A, "b": B}

Offset = tuple[int, int]
"""Rows down and columns right."""


@dataclass(frozen=True, eq=False)
class Cell:
    """A kind of cell. Once all of `reads` are filled, the written method fills `writes` with `rule(*reads)`.

    The rule makes training examples and is what `verify` compares the network with. Solving never calls it.
    """

    step: str = "leave alone"
    """The name of its job. Training draws each job by its own weight, and the certificate reports each apart."""
    given: Mapping[str, int | str] = field(default_factory=dict)
    """The channels that are filled at the start: with a digit, or for "a" or "b" with that operand's next digit."""
    reads: Sequence[tuple[Offset, str]] = ()
    """What the rule reads: an offset (rows down, columns right), both -1, 0 or 1, and a channel of the cell there."""
    writes: Sequence[str] = ()
    rule: Callable[..., Sequence[Any]] = tuple
    """A function that takes a NumPy array for each of `reads`, and returns one for each of `writes`."""
    answer: Mapping[str, int] = field(default_factory=dict)
    """The channels that hold a digit of the answer, each with its part: 0, or 1 for a remainder."""

    def __post_init__(self) -> None:
        for value in self.given.values():
            require(value in _MARKS or value in range(36), "a given value", 'a digit, "a" or "b"')
        for offset, _ in self.reads:
            neighbour = len(offset) == 2 and all(distance in (-1, 0, 1) for distance in offset)
            require(neighbour, f"each place that {self.step!r} reads", "a neighbour: (down, right), each -1, 0 or 1")
        require(not set(self.given) & set(self.writes), f"a channel of {self.step!r}", "given or written, not both")

    def apply(self, reads: Sequence[Array]) -> Sequence[Any]:
        """The values that the rule writes, given those that it reads."""
        # Cells are bytes, and arithmetic on bytes would overflow unseen.
        values = self.rule(*(digits.astype(np.int32) for digits in reads))
        if not isinstance(values, (tuple, list)) or len(values) != len(self.writes):
            raise InputError(f"the rule of {self.step!r} must give a tuple: a value for each channel that it writes")
        return values


@dataclass(frozen=True, eq=False)
class Layout:
    """The pattern of cells that makes a grid's board, for operands of any length.

    Operands go in and answers come out in reading order, with leading zeros in any places to spare.
    """

    channels: tuple[str, ...]
    bands: Sequence[Sequence[Sequence[Cell]]]
    """Bands of rows, from the top. Every row has one cell for each group of columns."""
    repeats: Callable[[Any, Any, Any], tuple[Sequence[Any], Sequence[Any]]]
    """A function of the lengths of a, of b and of the longer, which may be integers, tensors or formulas.

    It returns how often each band repeats, and how often each group of columns does.
    """
    shown: tuple[str, ...] = ()
    """The channels that a person would write down. Default: all."""

    def __post_init__(self) -> None:
        widths = {len(row) for band in self.bands for row in band}
        bands, columns = self.repeats(1, 1, 1)
        require(len(bands) == len(self.bands), "the first list of repeats", "one count for each band")
        require(widths == {len(columns)}, "every row", "one cell for each group of columns that repeats counts")
        require(any(cell.answer for cell in self.cells), "some cell", "marked as holding a digit of the answer")
        for cell in self.cells:
            for channel in [*cell.given, *cell.writes, *cell.answer, *(name for _, name in cell.reads), *self.shown]:
                look_up("channel", channel, dict.fromkeys(self.channels))

    @cached_property
    def cells(self) -> list[Cell]:
        """The different cells of the layout. A cell's kind is its index in this list."""
        return list(dict.fromkeys(cell for band in self.bands for row in band for cell in row))

    @cached_property
    def parts(self) -> int:
        return 1 + max(part for cell in self.cells for part in cell.answer.values())

    @cached_property
    def given(self) -> Array:
        """(kinds, channels): a digit, `A`, `B` or `BLANK`."""
        values = [[cell.given.get(channel, BLANK) for channel in self.channels] for cell in self.cells]
        return np.array([[_MARKS.get(value, value) for value in row] for row in values], np.int8)

    @cached_property
    def answer_part(self) -> Array:
        """(kinds, channels): the part of the answer that has a digit there, or -1."""
        return np.array([[cell.answer.get(name, -1) for name in self.channels] for cell in self.cells], np.int8)

    @cached_property
    def read_masks(self) -> Array:
        """(kinds, 3, 3, channels): whether the written method reads that input of the cell's window."""
        masks = np.zeros((len(self.cells), 3, 3, len(self.channels)), bool)
        for kind, cell in enumerate(self.cells):
            for (down, right), channel in cell.reads:
                masks[kind, 1 + down, 1 + right, self.channels.index(channel)] = True
        return masks

    @cached_property
    def _band_kinds(self) -> list[Array]:
        return [np.array([list(map(self.cells.index, row)) for row in band], np.int32) for band in self.bands]

    def shape(self, a_length: int, b_length: int) -> tuple[int, int]:
        """The rows and columns of the board for operands of these lengths."""
        bands, columns = self.repeats(a_length, b_length, max(a_length, b_length))
        return sum(len(band) * count for band, count in zip(self.bands, bands, strict=True)), sum(columns)

    def kinds(self, a_length: int | Tensor, b_length: int | Tensor, xp: ModuleType = np) -> Any:
        """(rows, columns): the kind of each cell. `xp` is NumPy, or TensorFlow's copy of its interface."""
        bands, columns = self.repeats(a_length, b_length, xp.maximum(a_length, b_length))
        rows = [xp.tile(kinds, [count, 1]) for kinds, count in zip(self._band_kinds, bands, strict=True)]
        groups = [xp.full([count], group) for group, count in enumerate(columns)]
        return xp.take(xp.concatenate(rows, 0), xp.concatenate(groups, 0), axis=1)

    def opening(self, kinds: T, a: T, b: T, xp: ModuleType = np) -> T:
        """(problems, rows, columns, channels): boards of `kinds` that hold the rows of digits `a` and `b`."""
        given = xp.take(self.given, kinds, axis=0)
        boards: T = given[None]
        for mark, digits in ((A, a), (B, b)):
            here = xp.equal(given, mark)
            places = xp.asarray(xp.any(here, axis=2), "int32")
            in_rows_below = xp.sum(places) - xp.cumsum(xp.sum(places, axis=1), axis=0)
            to_the_right = xp.sum(places, axis=1)[:, None] - xp.cumsum(places, axis=1)
            # A place past the operand's first digit is clipped to this zero.
            from_the_ones = xp.concatenate([digits[:, ::-1], xp.zeros_like(digits[:, :1])], 1)
            laid = xp.take(from_the_ones, in_rows_below[:, None] + to_the_right, axis=1, mode="clip")
            boards = xp.where(here, laid[..., None], boards)
        return boards

    def answer_places(self, kinds: Tensor, xp: ModuleType = np) -> list[Tensor]:
        """For each part of the answer, a mask of (rows, columns, channels)."""
        return [xp.equal(xp.take(self.answer_part, kinds, axis=0), part) for part in range(self.parts)]


def on_canvas(boards: Sequence[Array], size: Sequence[int] | None = None) -> Array:
    """Batches of boards of different sizes as one batch, each in the top left corner of a canvas that is `OFF`."""
    height, width = size or np.max([batch.shape[1:3] for batch in boards], axis=0)
    padded = []
    for batch in boards:
        margins = [(0, 0), (0, height - batch.shape[1]), (0, width - batch.shape[2]), (0, 0)]
        padded.append(np.pad(batch, margins, constant_values=OFF))
    return np.concatenate(padded)


def framed(boards: Array) -> tuple[Array, Array]:
    """The boards with a border that is `OFF`, as (cells, channels), and the (3, 3) distances to a cell's neighbours."""
    padded = np.pad(boards, [(0, 0), (1, 1), (1, 1), (0, 0)], constant_values=OFF)
    around = np.arange(-1, 2)
    return padded.reshape(-1, padded.shape[-1]), around[:, None] * padded.shape[2] + around
