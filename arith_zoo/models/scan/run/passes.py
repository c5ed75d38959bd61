"""Running a table along a wiring, in NumPy. It knows no arithmetic.

Numbers are arrays of shape (digits, problems), ones first. The cells of a pass are in the order in which they run.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from arith_zoo.core.digits import Array, signed_digits, to_text
from arith_zoo.models.scan.spec.table import Table
from arith_zoo.models.scan.spec.wiring import Scan

_RULED_OUT = 5.0
"""A shift whose logit is this far behind has less than a hundredth of the chance."""


class DigitBatch(NamedTuple):
    """All that a trainer is handed: the digits of each operand, and of each part of the final answer."""

    operands: Sequence[Array]
    answer: Sequence[Array]
    before: Array | None = None
    """If it is given, the final answer to the same problem without its last row. It stands in for the row before."""

    @property
    def size(self) -> int:
        return int(self.operands[0].shape[1])

    def only(self, indices: Array) -> "DigitBatch":
        operands = [digits[:, indices] for digits in self.operands]
        before = None if self.before is None else self.before[:, indices]
        return DigitBatch(operands, [part[:, indices] for part in self.answer], before)


class LastPass(NamedTuple):
    """The pass that writes the answer, after the cell itself has worked any rows before it."""

    contexts: Array
    """The shape is (shifts, cells, problems)."""
    digits: Array
    """The digit of the true answer at each cell."""
    shifts: Sequence[int] = (0,)
    """The indices in `Wiring.shifts` that the network has not yet ruled out, the likeliest first."""
    trial_messages: Array | None = None
    """The last message of each trial, by problem."""


def fitted(digits: Array, width: int) -> Array:
    """The same numbers with `width` digits: cut, or filled with leading zeros."""
    result = np.zeros((width, digits.shape[1]), np.intp)
    result[: len(digits)] = digits[:width]
    return result


def as_digits(numbers: Sequence[int], base: int, width: int = 0) -> Array:
    """Python integers as an array of digits, `width` long or else as long as the longest of them."""
    rows = signed_digits(numbers, width or len(to_text(max(numbers), base)), base)
    return np.ascontiguousarray(rows.T[::-1], np.intp)


def chosen_shift(scan: Scan, table: Table) -> int:
    """Where the cell reads the row before. It is 0 if there is only one row."""
    shifts = scan.wiring.shifts or (0,)
    return shifts[int(table.scores.argmax())] if scan.wiring.learns_shift else shifts[0]


class Passes:
    """The passes of one table over a batch of problems."""

    def __init__(self, scan: Scan, table: Table, operands: Sequence[Array]) -> None:
        self._scan, self._wiring, self._table = scan, scan.wiring, table
        digits = dict(zip(scan.wiring.operands, operands, strict=True))
        a_length, b_length = len(operands[0]), len(operands[-1])
        self.width = scan.width(a_length, b_length, max(a_length, b_length))
        self._zeros = np.zeros((self.width, operands[0].shape[1]), np.intp)

        self.row_digits = self._zeros[:1]
        """The operand's digit for each row, in the order in which the rows run. A pair of digits is one number."""
        if scan.wiring.has_many_rows:
            rows, taken = scan.row_count(a_length, b_length), scan.wiring.digits_a_row
            by_row = fitted(digits[scan.wiring.rows], rows * taken).reshape(rows, taken, -1)
            self.row_digits = self._in_row_order((scan.base ** np.arange(taken)) @ by_row)
        elif scan.wiring.rows:
            self.row_digits = digits[scan.wiring.rows][:1]

        columns = [self._as_cells(digits[name]) for name in scan.wiring.column_operands]
        x, y = [*columns, self._zeros, self._zeros][:2]
        if marks := scan.wiring.end_marks:
            x[-marks:] = scan.base + np.arange(marks)[:, None]
        self._operand_contexts = table.context(0, x, y)

    def _in_row_order(self, digits: Array) -> Array:
        return digits[::-1] if self._wiring.rows_from_top else digits

    def _in_pass_order(self, digits: Array) -> Array:
        """It is its own inverse, so it also puts the cells of a pass back with the ones first."""
        return digits[::-1] if self._wiring.from_top else digits

    def _as_cells(self, digits: Array) -> Array:
        """An operand's digit at each cell, with zeros where the end marks will stand."""
        marks = self._wiring.end_marks
        return self._in_pass_order(np.concatenate([self._zeros[:marks], fitted(digits, self.width - marks)]))

    @property
    def _ones_cell(self) -> int:
        return self.width - 1 if self._wiring.from_top else 0

    def _cells_ahead(self, shift: int) -> int:
        """A shift counted along the pass, where a wiring counts it in places."""
        return -shift if self._wiring.from_top else shift

    def contexts(self, row_digit: Array, before: Array, shift: int, earlier: Sequence[Array] | Array) -> Array:
        """What each cell of a row reads. With trials, it is trial 0.

        `before` has the digits that the row before wrote, and `earlier` the digit or kept trial of each earlier row.
        """
        wiring, table = self._wiring, self._table
        contexts = self._operand_contexts.copy()
        if wiring.has_many_rows:
            start = 2 + self._cells_ahead(shift)
            contexts += table.context(0, 0, np.pad(before, [(2, 2), (0, 0)])[start : start + self.width])
        if wiring.reads_earlier_rows:
            contexts += table.context(0, self._as_cells(np.array([self._zeros[0], *earlier[::-1]])), 0)
        if wiring.trials:
            base, ones_first = self._scan.base, self._in_pass_order(contexts)
            for place in range(wiring.digits_a_row):
                ones_first[place] += table.context(0, 0, row_digit // base**place % base)
        elif wiring.digit_at_ones:
            contexts[self._ones_cell] += table.context(0, row_digit, 0)
        else:
            contexts += table.context(row_digit, 0, 0)
        return contexts

    def run_trials(self, contexts: Array) -> tuple[Array, Array]:
        """The entries of every trial, of shape (cells, trials, problems), and the last message of each."""
        trials = self._table.context(np.arange(self._scan.base)[:, None], 0, 0)
        return self._table.run(contexts[:, None] + trials)

    def best_trial(self, contexts: Array) -> Array:
        """The entries of the trial whose last message scores highest."""
        entries, messages = self.run_trials(contexts)
        best = np.take_along_axis(self._table.scores, messages, axis=1).argmax(axis=0)
        return entries[:, best, np.arange(len(best))]

    def __iter__(self) -> Iterator[Array]:
        """The entries of each row's cells."""
        return self._row_by_row(self.row_digits, chosen_shift(self._scan, self._table))

    def _row_by_row(self, row_digits: Array, shift: int) -> Iterator[Array]:
        table, before = self._table, self._zeros
        earlier: list[Array] = []
        for row_digit in row_digits:
            contexts = self.contexts(row_digit, before, shift, earlier)
            entries = self.best_trial(contexts) if self._wiring.trials else table.run(contexts)[0]
            before = table.digit[entries]
            earlier.append(table.row_of(entries[0]))
            yield entries

    def _last_of_rows(self, row_digits: Array, shift: int) -> Array:
        """The digits that the last of these rows writes."""
        if len(row_digits) and not self._wiring.reads_earlier_rows:
            return self._side_by_side(row_digits, shift)
        written = self._zeros
        for entries in self._row_by_row(row_digits, shift):
            written = self._table.digit[entries]
        return written

    def _side_by_side(self, row_digits: Array, shift: int) -> Array:
        """A quicker way to the last row's digits, for rows whose columns are all the same.

        Row by row, a long product would take a NumPy call for each cell. So all rows run side by side, each just far
        enough behind the row before that the digit which it reads was written in the previous step.
        """
        table, at_ones = self._table, self._wiring.digit_at_ones
        written = self._zeros.copy()
        lag = 1 + self._cells_ahead(shift)
        delays = lag * np.arange(len(row_digits))
        row_contexts = table.context(0, row_digits, 0) if at_ones else table.context(row_digits, 0, 0)
        digit_as_context = table.context(0, 0, table.digit)
        before, messages = np.zeros_like(row_contexts), np.zeros_like(row_contexts)
        for step in range(self.width + delays[-1]):
            cells = step - delays
            if at_ones:
                contexts = row_contexts * (cells == self._ones_cell)[:, None]
            else:
                contexts = row_contexts + self._operand_contexts.take(cells if lag else step, axis=0, mode="clip")
            entries = contexts + before + messages
            handed_down, messages = digit_as_context[entries], table.message[entries]
            if lag:
                # A row that has not begun, or has ended, hands down zeros and keeps the opening message.
                is_idle = (cells < 0) | (cells >= self.width)
                handed_down[is_idle] = 0
                messages[is_idle] = 0
            before[1:] = handed_down[:-1]
            if cells[-1] >= 0:
                written[cells[-1]] = table.digit[entries[-1]]
        return written

    def answer(self) -> list[Array]:
        """The digits of each part of the network's answer."""
        table = self._table
        if self._wiring.has_many_rows and not self._wiring.trials:
            return self.read(self._last_of_rows(self.row_digits, chosen_shift(self._scan, table)))
        kept_trials = []
        for entries in self:
            kept_trials.append(table.row_of(entries[0]))
        return self.read(table.digit[entries], kept_trials)

    def read(self, last_row: Array, kept_trials: Sequence[Array] = ()) -> list[Array]:
        """The parts of the answer, from the digits that the last pass wrote and the trial that each row kept."""
        written, marks = self._in_pass_order(last_row), self._wiring.end_marks
        if self._wiring.trials:
            return [self._in_row_order(np.array(kept_trials)), written]
        return [written[marks:], written[:marks]] if self._scan.parts == 2 else [written]

    def last_pass(self, problems: DigitBatch) -> LastPass:
        wiring, table, answer = self._wiring, self._table, problems.answer
        given = None if problems.before is None else self._in_pass_order(fitted(problems.before, self.width))
        if wiring.trials:
            return self._last_trial(answer[0], answer[1], given)
        if self._scan.parts == 2:
            answer = [np.concatenate([fitted(answer[1], wiring.end_marks), answer[0]])]
        digits = self._in_pass_order(fitted(answer[0], self.width))

        open_shifts = [0]
        if wiring.learns_shift:
            likeliest_first = np.argsort(-table.scores).tolist()
            open_shifts = [index for index in likeliest_first if table.scores[index] > table.scores.max() - _RULED_OUT]
        contexts = []
        for index in open_shifts:
            shift = (wiring.shifts or (0,))[index]
            before = self._last_of_rows(self.row_digits[:-1], shift) if given is None else given
            contexts.append(self.contexts(self.row_digits[-1], before, shift, self.row_digits[:-1]))
        return LastPass(np.stack(contexts), digits, open_shifts)

    def named_trials(self, first_part: Array) -> Array:
        """The trial that the true answer names for each row."""
        return self._in_row_order(fitted(first_part, len(self.row_digits)))

    def _last_trial(self, first_part: Array, second_part: Array, given: Array | None) -> LastPass:
        """Each row keeps the trial that the true answer names, since scores mean nothing until trials do."""
        table, trials = self._table, self.named_trials(first_part)
        before, first_row = (self._zeros, 0) if given is None else (given, len(trials) - 1)
        for row in range(first_row, len(trials)):
            contexts = self.contexts(self.row_digits[row], before, self._wiring.shifts[0], trials[:row])
            kept = contexts + table.context(trials[row], 0, 0)
            before = table.digit[table.run(kept)[0]]
        digits = self._in_pass_order(fitted(second_part, self.width))
        return LastPass(kept[None], digits, trial_messages=self.run_trials(contexts)[1].T)


def wrong_digits(scan: Scan, table: Table, problems: DigitBatch) -> Array:
    """For each problem, in how many digits the network's answer differs from the given one."""
    wrong = np.zeros(problems.size, int)
    for found, given in zip(Passes(scan, table, problems.operands).answer(), problems.answer, strict=True):
        width = max(len(found), len(given))
        wrong += (fitted(found, width) != fitted(given, width)).sum(axis=0)
    return wrong
