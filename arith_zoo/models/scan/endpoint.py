"""A wiring as TensorFlow loops, so that a SavedModel solves a whole problem with no Python.

Numbers are tensors of shape (digits, problems), ones first, whichever way a pass runs.
"""

from collections.abc import Sequence
from typing import Any

import keras

from arith_zoo.core.digits import Tensor
from arith_zoo.core.domain import Domain
from arith_zoo.engine.backend.saved_model import Endpoint, checked, digit_rows
from arith_zoo.models.scan.operands import is_negative, without_leading_zeros
from arith_zoo.models.scan.prove.laws import DigitSum, Law, Polynomial
from arith_zoo.models.scan.run.networks import on_entries, scores_of, table_shape
from arith_zoo.models.scan.spec.table import OPENING
from arith_zoo.models.scan.spec.wiring import Scan


class _Cell:
    """The network's output on every entry. It is part of the graph, so it follows the weights."""

    def __init__(self, model: keras.Model, scan: Scan) -> None:
        import tensorflow as tf

        self._tf, self._shape, self._from_top = tf, table_shape(model, scan), scan.wiring.from_top
        entries = [tf.reshape(axis, [-1]) for axis in tf.meshgrid(*map(tf.range, self._shape), indexing="ij")]
        outputs = on_entries(model, scan, entries)
        self._digit = tf.argmax(outputs["digit"], -1, tf.int32)
        self._message = tf.argmax(outputs["next_message"], -1, tf.int32)
        self.scores = scores_of({name: tf.reshape(logits, [*self._shape, -1]) for name, logits in outputs.items()})

    def run_pass(self, row: Tensor | int, x: Tensor, y: Tensor | int) -> tuple[Tensor, Tensor]:
        """The digits that a pass writes, and its last message."""
        tf, (_, x_values, y_values, messages) = self._tf, self._shape
        contexts = ((row * x_values + x) * y_values + y) * messages

        def run_cell(previous: tuple[Tensor, Tensor], context: Tensor) -> tuple[Tensor, Tensor]:
            _, message = previous
            return tf.gather(self._digit, context + message), tf.gather(self._message, context + message)

        zeros = tf.zeros_like(contexts[0])
        digits, handed_on = tf.scan(run_cell, contexts, (zeros, zeros + OPENING), reverse=self._from_top)
        return digits, handed_on[0 if self._from_top else -1]


class _Loops:
    """The passes of one cell over a batch of problems."""

    def __init__(self, cell: _Cell, scan: Scan, operands: Sequence[Tensor]) -> None:
        import tensorflow as tf

        self._tf, self._cell, self._scan, self._wiring = tf, cell, scan, scan.wiring
        self._operands = dict(zip(scan.wiring.operands, operands, strict=True))
        a_length, b_length = tf.shape(operands[0])[0], tf.shape(operands[-1])[0]
        self._width = scan.width(a_length, b_length, tf.maximum(a_length, b_length))
        self._zeros = tf.zeros([self._width, tf.shape(operands[0])[1]], tf.int32)

    def answer(self) -> list[Tensor]:
        """The digits of each part of the network's answer."""
        if self._wiring.trials:
            return self._rows_of_trials()
        written = self._rows() if self._wiring.has_many_rows else self._one_pass()
        marks = self._wiring.end_marks
        return [written[marks:], written[:marks]] if self._scan.parts == 2 else [written]

    def _in_columns(self, name: str) -> Tensor:
        """An operand with a digit for every column. Zeros stand above it, and below it where the end marks go."""
        digits, marks = self._operands[name], self._wiring.end_marks
        return self._tf.pad(digits, [[marks, self._width - marks - self._tf.shape(digits)[0]], [0, 0]])

    def _at_the_ones(self, digits: Tensor) -> Tensor:
        return self._tf.pad(digits, [[0, self._width - self._tf.shape(digits)[0]], [0, 0]])

    def _in_row_order(self, digits: Tensor) -> Tensor:
        return digits[::-1] if self._wiring.rows_from_top else digits

    def _shifted(self, before: Tensor) -> Tensor:
        """The digit of the row before that each column reads."""
        tf, shifts = self._tf, self._wiring.shifts
        shift = tf.gather(shifts, tf.argmax(self._cell.scores)) if self._wiring.learns_shift else shifts[0]
        return tf.gather(tf.pad(before, [[2, 2], [0, 0]]), tf.range(self._width) + 2 + shift)

    def _first_x(self) -> Tensor:
        """What the columns of the first row read, unless its digit comes in at the ones."""
        return self._in_columns(self._wiring.columns) if self._wiring.column_operands else self._zeros

    def _next_x(self, x: Tensor, row: Tensor) -> Tensor:
        """What the columns read after a row whose cells read the digit or trial `row`."""
        if not self._wiring.reads_earlier_rows:
            return x
        return self._tf.pad((x + self._at_the_ones(row[None]))[:-1], [[1, 0], [0, 0]])

    def _one_pass(self) -> Tensor:
        tf, wiring = self._tf, self._wiring
        row = self._operands[wiring.rows][0] if wiring.rows else 0
        x = self._in_columns(wiring.columns[0])
        y = self._in_columns("b") if wiring.columns == "ab" else 0
        if marks := wiring.end_marks:
            last_mark_first = self._scan.base + tf.range(marks)[::-1, None]
            x += tf.pad(last_mark_first, [[0, self._width - marks], [0, 0]])
        return self._cell.run_pass(row, x, y)[0]

    def _rows(self) -> Tensor:
        """The digits that the last row writes."""
        tf, wiring = self._tf, self._wiring

        def run_row(previous: tuple[Tensor, Tensor], row_digit: Tensor) -> tuple[Tensor, Tensor]:
            before, in_columns = previous
            row, x = (0, self._at_the_ones(row_digit[None])) if wiring.digit_at_ones else (row_digit, in_columns)
            return self._cell.run_pass(row, x, self._shifted(before))[0], self._next_x(in_columns, row_digit)

        return tf.foldl(run_row, self._in_row_order(self._operands[wiring.rows]), (self._zeros, self._first_x()))[0]

    def _rows_of_trials(self) -> list[Tensor]:
        """The trial that each row keeps, and the digits that the last row writes."""
        tf, base = self._tf, self._scan.base
        digits, taken = self._operands[self._wiring.rows], self._wiring.digits_a_row
        digits = tf.pad(digits, [[0, -tf.shape(digits)[0] % taken], [0, 0]])
        row_count = tf.shape(digits)[0] // taken
        brought_down = self._in_row_order(tf.reshape(digits, [row_count, taken, tf.shape(digits)[1]]))

        def run_row(row: Tensor, kept_trials: Any, before: Tensor, x: Tensor) -> tuple[Any, ...]:
            y = self._shifted(before) + self._at_the_ones(brought_down[row])
            # The trials run side by side, on a last axis.
            written, last_messages = self._cell.run_pass(tf.range(base), x[..., None], y[..., None])
            scores = tf.gather(self._cell.scores, tf.transpose(last_messages), batch_dims=1)
            best = tf.argmax(scores, 0, tf.int32)
            kept = tf.reduce_sum(written * tf.one_hot(best, base, dtype=tf.int32), axis=-1)
            return row + 1, kept_trials.write(row, best), tf.ensure_shape(kept, [None, None]), self._next_x(x, best)

        start = 0, tf.TensorArray(tf.int32, row_count), self._zeros, self._first_x()
        _, kept_trials, last_row, _ = tf.while_loop(lambda row, *_: row < row_count, run_row, start)
        return [self._in_row_order(kept_trials.stack()), last_row]


def scan_endpoint(model: keras.Model, scan: Scan, domain: Domain, law: Law | None, *, is_proved: bool) -> Endpoint:
    """The SavedModel's `solve`. Each operand, and each part of the answer, is rows of digits, highest first."""
    import tensorflow as tf

    # Without XLA each cell costs tens of microseconds, and a product of 10,000 digits has 200 million.
    @tf.function(jit_compile=True, autograph=False)
    def loops(operands: list[Tensor]) -> list[Tensor]:
        return _Loops(_Cell(model, scan), scan, operands).answer()

    def solve(a: Tensor, b: Tensor | None = None) -> dict[str, Tensor]:
        operands = [tf.transpose(rows)[::-1] for rows in digit_rows(domain, a, b)]
        if isinstance(law, Polynomial) and law.can_be_negative and not domain.ordered:
            operands = checked(~is_negative(law, scan.base, operands), f"{law} must not be negative", *operands)
        # Only a proof shows that leading zeros change nothing, and a sum over digits counts them like any other digit.
        ignores_zeros = is_proved and not isinstance(law, DigitSum)
        parts = loops(operands) if ignores_zeros else without_leading_zeros(loops, scan.parts, operands)
        return {name: tf.transpose(part[::-1]) for name, part in zip(domain.operation.parts, parts, strict=True)}

    sizes = zip((*scan.inputs, "message"), table_shape(model, scan), strict=True)
    symbols = {name: size for name, size in sizes if name}
    return Endpoint(solve, [tf.TensorSpec([None, None], tf.int32, name) for name in scan.wiring.operands], symbols)
