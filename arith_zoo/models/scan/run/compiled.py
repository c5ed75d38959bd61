"""A scan's table in a compiled loop. It gives the digits of `Passes`, many times sooner."""

from collections.abc import Sequence

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.core.errors import require
from arith_zoo.models.scan.run.passes import chosen_shift
from arith_zoo.models.scan.spec.plan import Feed
from arith_zoo.models.scan.spec.table import Table
from arith_zoo.models.scan.spec.wiring import Scan

_ZERO = b"\0"
_OPERANDS = {"a": 0, "b": 1}


class CompiledScan:
    """Runs a copy of `table`. It checks no domain, and a digit that is out of range counts as the highest."""

    def __init__(self, scan: Scan, table: Table) -> None:
        # Numba takes a while to import, so only a program that solves waits for it.
        from arith_zoo.models.scan.run import kernel

        _require_fit(scan, table)
        plan = self._plan = scan.plan
        settings = kernel.Settings(
            base=scan.base,
            y_values=scan.sizes[2],
            messages=table.messages,
            row_values=scan.sizes[0],
            marks=len(plan.marks),
            shift=chosen_shift(scan, table),
            passes_a_row=plan.passes_a_row,
            brought_down=plan.brought_down,
            cell_step=plan.cell_step,
            row_step=plan.row_step,
            row_operand=_OPERANDS.get(plan.row_operand, -1),
            x_operand=_OPERANDS.get(plan.x, -1),
            y_operand=_OPERANDS.get(plan.y, -1),
            x_is_row_digit=plan.x is Feed.ROW_DIGIT_AT_ONES,
            x_is_earlier=plan.x is Feed.EARLIER,
        )
        # With the row's digit next to the message, all trials of a column read entries that lie close together.
        outputs = np.stack([table.digit, table.message]).astype(np.uint8).reshape(2, *table.shape)
        digit, message = np.ascontiguousarray(outputs.transpose(0, 2, 3, 1, 4)).reshape(2, -1)
        self._run = kernel.run
        self._fixed = np.array(settings, np.int64), digit, message, table.scores.astype(np.float64).ravel()

    def __call__(self, *operands: bytes) -> tuple[bytes, ...]:
        """Each part of the answer to one problem. A number is its digits, ones first, with no leading zeros."""
        a, b = operands[0] or _ZERO, operands[-1] or _ZERO
        width, found = self._work(a, b, len(a), len(b), 1)
        digits = found.tobytes()
        sources = digits[:width], digits[width:]
        return tuple([sources[part.in_kept_trials][part.start : part.stop].rstrip(_ZERO) for part in self._plan.parts])

    def answer(self, operands: Sequence[Array]) -> list[Array]:
        """The same for a batch, as `Passes.answer` gives it. Numbers have the shape (digits, problems)."""
        a, b = (digits.T.astype(np.uint8).tobytes() for digits in (operands[0], operands[-1]))
        width, found = self._work(a, b, len(operands[0]), len(operands[-1]), operands[0].shape[1])
        sources = found.T[:width], found.T[width:]
        return [sources[part.in_kept_trials][part.places].astype(np.intp) for part in self._plan.parts]

    def _work(self, a: bytes, b: bytes, a_length: int, b_length: int, problems: int) -> tuple[int, Array]:
        """The width of a pass, and for each problem the digits of its last row and then its kept trials."""
        width = self._plan.width(a_length, b_length, max(a_length, b_length))
        return width, self._run(*self._fixed, a, b, problems, width, self._plan.row_count(a_length, b_length))


def _require_fit(scan: Scan, table: Table) -> None:
    """The loop checks no index, so a table of another shape must never reach it."""
    entries, plan = (*scan.sizes, table.messages), scan.plan
    fits = table.digit_logits.shape == (*entries, scan.answer_base)
    fits &= table.message_logits.shape == (*entries, table.messages) and table.messages <= 256
    if plan.row is Feed.TRIAL:
        fits &= table.scores.shape == (plan.passes_a_row, table.messages)
    require(fits, "the table", "that of a cell for this scan")
