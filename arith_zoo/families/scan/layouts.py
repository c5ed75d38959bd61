"""The wiring: the order of the passes, and where digits go in and come out. It knows no arithmetic.

Numbers are arrays of shape (digits, problems), ones first.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from arith_zoo.core.digits import Array, digit_text
from arith_zoo.families.scan.table import Table

SHIFTS = ("one column to the right", "in its own column", "one column to the left")
"""Where a multiplier's cell may read the row before, with the ones on the right."""
_RULED_OUT = 5.0
"""A shift whose logit is this far behind has less than a hundredth of the chance."""


class Problems(NamedTuple):
    """All that a trainer is handed. Each number is of shape (digits, problems), ones first."""

    a: Array
    b: Array
    answer: Sequence[Array]

    def only(self, indices: Array) -> "Problems":
        return Problems(self.a[:, indices], self.b[:, indices], [part[:, indices] for part in self.answer])


class LastPass(NamedTuple):
    """The pass that writes digits of the answer, after the cell itself has worked any rows before it."""

    contexts: Array
    """Of shape (shifts, columns, problems)."""
    digits: Array
    """The answer's digit at each cell."""
    shifts: Sequence[int] = (0,)
    """Those that a multiplier has not yet ruled out, the likeliest first."""
    trials: Array | None = None
    """A divider's last message for each digit that it tried, by problem."""


def fitted(digits: Array, width: int) -> Array:
    """Cut, or filled with leading zeros."""
    result = np.zeros((width, digits.shape[1]), np.intp)
    result[: len(digits)] = digits[:width]
    return result


@dataclass(frozen=True)
class Layout(ABC):
    inputs: ClassVar[tuple[str | None, str, str | None]]
    """What the cell reads as its row's digit, as x and as y."""
    choice: ClassVar[str | None] = None
    """The name of the network's third output."""
    rows_follow: ClassVar[int | None] = None
    """The operand that has a row for each digit. None if there is only ever one row."""
    from_the_ones: ClassVar[bool] = True
    reading: ClassVar[str] = "The last line is the answer."

    base: int

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(self.base if name else 1 for name in self.inputs)

    def text(self, digit: int) -> str:
        """An input as one character. The one past the digits is the end mark."""
        return "$" if digit == self.base else digit_text(digit)

    @abstractmethod
    def passes(self, table: Table, a: Array, b: Array) -> Iterator[Array]:
        """The entries of each row's cells, in the order in which they run."""

    @abstractmethod
    def answer(self, table: Table, a: Array, b: Array) -> list[Array]:
        """The digits of each part of the answer."""

    @abstractmethod
    def last_pass(self, table: Table, a: Array, b: Array, answer: Sequence[Array]) -> LastPass: ...


class Columns(Layout):
    """One pass over both operands, from the ones, and a spare column of zeros."""

    inputs = (None, "a", "b")

    def _contexts(self, table: Table, a: Array, b: Array) -> Array:
        width = max(len(a), len(b)) + 1
        return table.context(0, fitted(a, width), fitted(b, width))

    def passes(self, table: Table, a: Array, b: Array) -> Iterator[Array]:
        yield table.run(self._contexts(table, a, b))[0]

    def answer(self, table: Table, a: Array, b: Array) -> list[Array]:
        (entries,) = self.passes(table, a, b)
        return [table.digit[entries]]

    def last_pass(self, table: Table, a: Array, b: Array, answer: Sequence[Array]) -> LastPass:
        contexts = self._contexts(table, a, b)
        return LastPass(contexts[None], fitted(answer[0], len(contexts)))


class Rectangle(Layout):
    """A pass over a for each digit of b, from b's highest. The last row is the answer."""

    inputs = ("b", "a", "before")
    choice = "shift"
    rows_follow = 1

    def _contexts(self, table: Table, a: Array, digit: Array, before: Array, shift: int) -> Array:
        return table.context(digit, a, np.pad(before, [(1, 1), (0, 0)])[shift : shift + len(a)])

    def passes(self, table: Table, a: Array, b: Array) -> Iterator[Array]:
        a = fitted(a, len(a) + len(b))
        before = np.zeros_like(a)
        for digit in b[::-1]:
            entries, _ = table.run(self._contexts(table, a, digit, before, int(table.scores.argmax())))
            before = table.digit[entries]
            yield entries

    def _last_row(self, table: Table, a: Array, b: Array, shift: int) -> Array:
        """All rows run at once, each `shift` columns behind the one before, and so just after the cell it reads."""
        last = np.zeros_like(a)
        if not len(b):
            return last
        row_part, column_part = table.context(b[::-1], 0, 0), table.context(0, a, 0)
        as_before = table.context(0, 0, table.digit)
        before, message = np.zeros_like(row_part), np.zeros_like(row_part)
        lags = shift * np.arange(len(b))
        for step in range(len(a) + lags[-1]):
            columns = step - lags
            column = column_part.take(columns, axis=0, mode="clip") if shift else column_part[step]
            entries = row_part + column + before + message
            before[1:], message = as_before[entries[:-1]], table.message[entries]
            if shift:
                waiting = (columns < 0) | (columns >= len(a))
                before[1:][waiting[:-1]] = message[waiting] = 0
            if step >= lags[-1]:
                last[step - lags[-1]] = table.digit[entries[-1]]
        return last

    def answer(self, table: Table, a: Array, b: Array) -> list[Array]:
        return [self._last_row(table, fitted(a, len(a) + len(b)), b, int(table.scores.argmax()))]

    def last_pass(self, table: Table, a: Array, b: Array, answer: Sequence[Array]) -> LastPass:
        a = fitted(a, len(a) + len(b))
        open_shifts = int((table.scores > table.scores.max() - _RULED_OUT).sum())
        shifts = np.argsort(-table.scores)[:open_shifts].tolist()
        contexts = [self._contexts(table, a, b[0], self._last_row(table, a, b[1:], each), each) for each in shifts]
        return LastPass(np.stack(contexts), fitted(answer[0], len(a)), shifts)


class Downward(Layout):
    """One pass over a, from its highest digit, and a last cell that reads an end mark and writes the remainder."""

    inputs = ("b", "a", None)
    from_the_ones = False
    reading = "The last line is the quotient and, under the end mark $, the remainder."

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.base, self.base + 1, 1

    def _contexts(self, table: Table, a: Array, b: Array) -> Array:
        return table.context(b[0], np.pad(a[::-1], [(0, 1), (0, 0)], constant_values=self.base), 0)

    def passes(self, table: Table, a: Array, b: Array) -> Iterator[Array]:
        yield table.run(self._contexts(table, a, b))[0]

    def answer(self, table: Table, a: Array, b: Array) -> list[Array]:
        (entries,) = self.passes(table, a, b)
        written = table.digit[entries[::-1]]
        return [written[1:], written[:1]]

    def last_pass(self, table: Table, a: Array, b: Array, answer: Sequence[Array]) -> LastPass:
        quotient, remainder = answer
        digits = np.concatenate([fitted(quotient, len(a))[::-1], remainder[:1]])
        return LastPass(self._contexts(table, a, b)[None], digits)


class Trials(Layout):
    """Each row brings down a digit of a, and makes a pass over b for every digit that the quotient could take.

    The pass whose last message scores highest is kept. The last one kept is the remainder.
    """

    inputs = ("trial", "b", "before")
    choice = "score"
    rows_follow = 0
    reading = "The kept trials spell the quotient. The last line is the remainder."

    def _trials(self, table: Table, b: Array, digit: Array, before: Array) -> Array:
        """Contexts of shape (columns, trials, problems)."""
        width = len(b) + 1
        columns = table.context(0, fitted(b, width), np.concatenate([digit[None], before[: width - 1]]))
        return columns[:, None] + table.context(np.arange(self.base)[:, None], 0, 0)

    def passes(self, table: Table, a: Array, b: Array) -> Iterator[Array]:
        before = np.zeros_like(b)
        for digit in a[::-1]:
            entries, messages = table.run(self._trials(table, b, digit, before))
            best = np.take_along_axis(table.scores, messages, axis=1).argmax(axis=0)
            kept = entries[:, best, np.arange(len(best))]
            before = table.digit[kept]
            yield kept

    def answer(self, table: Table, a: Array, b: Array) -> list[Array]:
        quotient, remainder = np.zeros_like(a), np.zeros_like(b)
        for row, entries in enumerate(self.passes(table, a, b)):
            quotient[-1 - row] = table.row_of(entries[0])
            remainder = table.digit[entries]
        return [quotient, remainder]

    def last_pass(self, table: Table, a: Array, b: Array, answer: Sequence[Array]) -> LastPass:
        """Each row keeps the trial that the answer's quotient names, since scores mean nothing until trials do."""
        quotient, remainder = answer
        before, problems = np.zeros_like(b), np.arange(a.shape[1])
        for place in reversed(range(len(a))):
            trials = self._trials(table, b, a[place], before)
            kept = trials[:, quotient[place], problems]
            before = table.digit[table.run(kept)[0]]
        return LastPass(kept[None], fitted(remainder, len(kept)), trials=table.run(trials)[1].T)


LAYOUTS: dict[str, type[Layout]] = {
    "add": Columns,
    "subtract": Columns,
    "multiply": Rectangle,
    "short_divide": Downward,
    "divide": Trials,
}
