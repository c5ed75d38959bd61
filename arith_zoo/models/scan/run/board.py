"""One problem of a scan on a board, and the steps that work it, one cell at a time.

A board has the shape (channels, columns), with the ones on the right and the end marks' columns after them. It holds
the whole state of the work, so the steps can go on from any board. Its channels are:

    a, b      the operands, with blanks above their highest digits
    begun     with many rows, a 1 for each row that has been laid out, with the row of the ones on the right
    before    with many rows, the digit of the row before that each cell reads
    digit     the digit that each cell of the present row wrote
    message   the message that each cell of the present row handed on

With trials, every trial has its own "digit 0", "message 0" and so on, and "kept" holds the trial that each row kept.
"""

from collections.abc import Iterator

import numpy as np

from arith_zoo.core.digits import BLANK, Array
from arith_zoo.core.errors import InputError
from arith_zoo.models.scan.run.passes import chosen_shift
from arith_zoo.models.scan.spec.table import OPENING, Table
from arith_zoo.models.scan.spec.wiring import Scan, table_row


def pass_channels(scan: Scan) -> list[tuple[str, str]]:
    """The channels of the digits and of the messages, for each pass of a row."""
    if scan.wiring.trials:
        return [(f"digit {trial}", f"message {trial}") for trial in range(scan.base)]
    return [("digit", "message")]


def channel_sizes(scan: Scan, messages: int) -> dict[str, int]:
    """The channels in order, and how many symbols each can hold beside the blank."""
    sizes = dict.fromkeys(scan.wiring.operands, scan.base)
    if scan.wiring.has_many_rows:
        sizes |= {"begun": 2, "before": scan.answer_base}
    if scan.wiring.trials:
        sizes["kept"] = scan.base
    for digit, message in pass_channels(scan):
        sizes |= {digit: scan.answer_base, message: messages}
    return sizes


class Board:
    """The work on one problem. Its steps change `cells` in place, and columns are counted from the right."""

    def __init__(self, scan: Scan, labels: list[str], cells: Array) -> None:
        self._scan, self._wiring = scan, scan.wiring
        self._channel = dict(zip(labels, cells[:, ::-1], strict=True))
        self._passes = [(self._channel[digit], self._channel[message]) for digit, message in pass_channels(scan)]

        lengths = {name: self._length(name) for name in scan.wiring.operands}
        a_length, b_length = lengths["a"], lengths.get("b", lengths["a"])
        self._width = scan.width(a_length, b_length, max(a_length, b_length))
        if self._width > cells.shape[1]:
            raise InputError(f"these operands need a board of {self._width} columns; this one has {cells.shape[1]}")
        if scan.wiring.b_is_one_digit and b_length > 1:
            raise InputError("b must be a single digit")

        self._row_count = scan.row_count(a_length, b_length)
        self._rows_begun = self._count_rows_begun() if scan.wiring.has_many_rows else 1

    def _length(self, operand: str) -> int:
        is_digit, marks = self._channel[operand] != BLANK, self._wiring.end_marks
        length = int(is_digit.sum())
        if not length or is_digit[marks : marks + length].sum() < length:
            raise InputError(f"the digits of {operand} must stand side by side, with the ones in column {-1 - marks}")
        return length

    def _count_rows_begun(self) -> int:
        is_begun = self._channel["begun"] == 1
        count = int(is_begun.sum())
        if count > self._row_count or not is_begun[[self._column_of_row(row) for row in range(count)]].all():
            raise InputError(f"the channel begun must mark the digits of {self._wiring.rows} in the order of the rows")
        if count and BLANK in self._channel["before"][: self._width]:
            raise InputError(
                f"once a row has begun, the channel before needs a digit in its last {self._width} columns"
            )
        return count

    def _column_of_row(self, row: int) -> int:
        """Where a row is marked. If it takes one digit, that is where the digit stands in its operand."""
        place = self._row_count - 1 - row if self._wiring.rows_from_top else row
        return place + self._wiring.end_marks

    @property
    def _row_column(self) -> int:
        return self._column_of_row(self._rows_begun - 1)

    @property
    def _row_digit(self) -> int:
        return int(self._channel[self._wiring.rows][self._row_column]) if self._wiring.rows else 0

    def _written(self) -> Array:
        """The digits of the present row. With trials they are those of the kept trial."""
        kept = self._channel["kept"][self._row_column] if self._wiring.trials else 0
        return self._passes[kept][0][: self._width]

    def steps(self, table: Table) -> Iterator[list[int]]:
        """Take the steps that are left. Each yields the entries that it read: one for each pass, if it ran a cell."""
        if self._rows_begun:
            yield from self._finish_row(table)
        while self._rows_begun < self._row_count:
            self._lay_out_row(chosen_shift(self._scan, table))
            yield []
            yield from self._finish_row(table)

    def _lay_out_row(self, shift: int) -> None:
        written = self._written() if self._rows_begun else np.zeros(self._width, int)
        self._channel["before"][: self._width] = np.pad(written, 2)[2 + shift : 2 + shift + self._width]
        for digits, messages in self._passes:
            digits[:] = messages[:] = BLANK
        self._rows_begun += 1
        self._channel["begun"][self._row_column] = 1
        if self._wiring.trials:
            taken = self._wiring.digits_a_row
            brought_down = self._channel[self._wiring.rows][taken * self._row_column :][:taken]
            self._channel["before"][:taken] = np.pad(np.maximum(brought_down, 0), (0, taken - len(brought_down)))

    def _contexts(self, table: Table) -> Array:
        """What each column of the present row reads beside its message. The shape is (columns, passes)."""
        wiring, width = self._wiring, self._width
        read = [np.maximum(self._channel[name][:width], 0).astype(int) for name in wiring.column_operands]
        if wiring.reads_earlier_rows:
            earlier = self._channel["kept" if wiring.trials else wiring.rows][self._row_column + 1 : self._row_count]
            read.append(np.pad(np.maximum(earlier, 0).astype(int), (1, width - 1 - len(earlier))))
        if wiring.digit_at_ones:
            read.append(np.pad([self._row_digit], (0, width - 1)))
        read.append(self._channel["before"][:width] if wiring.has_many_rows else np.zeros(width, int))
        x, y = read[:2]
        x[: wiring.end_marks] = self._scan.base + np.arange(wiring.end_marks)[::-1]
        rows = np.arange(self._scan.base) if wiring.trials else table_row(self._scan, self._row_digit)
        return table.context(rows, x[:, None], y[:, None])

    def _finish_row(self, table: Table) -> Iterator[list[int]]:
        """A cell runs if its digit or its message is blank, and fills only the blanks."""
        contexts = self._contexts(table)
        columns = np.arange(self._width)[:: -1 if self._wiring.from_top else 1]
        has_blank = (np.array(self._passes) == BLANK).any(axis=(0, 1))
        for cell in np.flatnonzero(has_blank[columns]).tolist():
            column, entries = columns[cell], []
            for (digits, messages), context in zip(self._passes, contexts[column].tolist(), strict=True):
                entry = context + (int(messages[columns[cell - 1]]) if cell else OPENING)
                if digits[column] == BLANK:
                    digits[column] = table.digit[entry]
                if messages[column] == BLANK:
                    messages[column] = table.message[entry]
                entries.append(entry)
            yield entries

        if self._wiring.trials and self._channel["kept"][self._row_column] == BLANK:
            scores = [table.scores[trial, messages[columns[-1]]] for trial, (_, messages) in enumerate(self._passes)]
            self._channel["kept"][self._row_column] = np.argmax(scores)
            yield []

    def answer(self) -> list[Array] | None:
        """The digits of each part of the answer, ones first, blanks included. None before the last row is reached."""
        if self._rows_begun < self._row_count:
            return None
        if self._wiring.trials:
            return [self._channel["kept"][: self._row_count], self._written()]
        written, marks = self._written(), self._wiring.end_marks
        return [written[marks:], written[:marks]] if self._scan.parts == 2 else [written]
