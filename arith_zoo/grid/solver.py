"""A grid rule as a `Solver`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import keras
import numpy as np

from arith_zoo.core.digits import BLANK, Array, Tensor, digit_counts, read_signed_digits, to_text
from arith_zoo.core.domain import Columns
from arith_zoo.core.errors import InputError
from arith_zoo.core.operations import DIVIDE
from arith_zoo.core.replay import Replay
from arith_zoo.core.solver import Answer, Endpoint, Solver
from arith_zoo.core.trace import Trace
from arith_zoo.grid.drawing import draw_grid
from arith_zoo.grid.layout import OFF, on_canvas
from arith_zoo.grid.networks import decode, encode, live_inputs, window_scores
from arith_zoo.grid.rollout import PlainRollout, Rollout, SkippingRollout, convolve_once, convolve_until_settled
from arith_zoo.grid.tasks import GridTask, by_lengths
from arith_zoo.grid.working import work
from arith_zoo.runtime.compiled import bucket, compile_function, in_batches
from arith_zoo.runtime.saved_model import checked

_CELLS_A_BATCH = 4_000_000
_WINDOWS_A_BATCH = 1024
MOST_CELLS_SHOWN = 5000

Group = tuple[list[int], Array, Array, Array]
"""Problems with one size of board: their indices, the kinds of the board's cells, and the digits of a and b."""


def _read(parts: Sequence[Array]) -> list[Answer]:
    """The answers, from the rows of digits of each part. A blank leaves none."""
    readable = np.all([(part != BLANK).all(axis=1) for part in parts], axis=0)
    numbers: list[Any] = list(zip(*map(read_signed_digits, parts), strict=True))
    return [(each if len(each) > 1 else each[0]) if ok else None for each, ok in zip(numbers, readable, strict=True)]


class GridSolver(Solver):
    def __init__(self, name: str, task: GridTask, model: keras.Model) -> None:
        super().__init__(name, task.domain, model)
        self._layout = task.layout
        self._rule = compile_function(model, lambda windows: decode(window_scores(model, encode(windows))))
        self._probabilities = compile_function(model, lambda boards: model(encode(boards)))

    def rollout(self, boards: Array) -> Rollout:
        live = np.any(live_inputs(self.model), axis=-1)
        return SkippingRollout(boards, lambda windows: in_batches(self._rule, [windows], _WINDOWS_A_BATCH), live)

    def _batches(self, columns: Columns) -> Iterator[list[Group]]:
        """Boards of about one size share a canvas, and so each step's call of the rule."""
        waiting: dict[tuple[int, int], list[Group]] = defaultdict(list)
        for members, a, b in by_lengths(*columns):
            kinds = self._layout.kinds(a.shape[1], b.shape[1])
            size = bucket(kinds.shape[0]), bucket(kinds.shape[1])
            most = max(1, _CELLS_A_BATCH // (size[0] * size[1]))
            for part in (slice(start, start + most) for start in range(0, len(members), most)):
                waiting[size].append((members[part], kinds, a[part], b[part]))
                if sum(len(group[0]) for group in waiting[size]) >= most:
                    yield waiting.pop(size)
        yield from waiting.values()

    def _answer(self, columns: Columns) -> list[Answer]:
        answers: list[Answer] = [None] * len(columns[0])
        for groups in self._batches(columns):
            rollout = self.rollout(on_canvas([self._layout.opening(*group[1:]) for group in groups]))
            for _ in rollout:
                pass
            settled = np.where(rollout.within_cap[:, None, None, None], rollout.boards, np.int8(BLANK))
            start = 0
            for members, kinds, _, _ in groups:
                boards = settled[start : (start := start + len(members)), : kinds.shape[0], : kinds.shape[1]]
                found = _read([boards[:, places] for places in self._layout.answer_places(kinds)])
                for index, answer in zip(members, found, strict=True):
                    answers[index] = answer
        return answers

    def _worked(self, a: int, b: int) -> tuple[Array, Trace, Rollout]:
        """One small problem: the kinds of its cells, the written method's trace, and a rollout not yet run."""
        ((_, *digits),) = by_lengths(*self.domain.check(self.name, ([a], [b])))
        kinds = self._layout.kinds(*(each.shape[1] for each in digits))
        if kinds.size > MOST_CELLS_SHOWN:
            raise InputError(f"this board has {kinds.size:,} cells, and at most {MOST_CELLS_SHOWN:,} are drawn")
        return kinds, work(self._layout, *digits), self.rollout(self._layout.opening(kinds, *digits))

    def show(self, a: int, b: int) -> str:
        kinds, trace, rollout = self._worked(a, b)
        steps = sum(1 for _ in rollout)
        return draw_grid(
            self._layout, kinds, rollout.boards[0], trace.board[0], steps if rollout.within_cap[0] else None
        )

    def _confidence(self, board: Array, changed: Array) -> Array:
        """Of the likeliest symbol, at least in the `changed` cells. Their surroundings alone decide it."""
        padded, confidence = np.pad(board, [(1, 1), (1, 1), (0, 0)], constant_values=OFF), np.zeros(board.shape)
        windows = np.stack([padded[row : row + 3, column : column + 3] for row, column in np.argwhere(changed)])
        confidence[changed] = in_batches(self._probabilities, [windows], _WINDOWS_A_BATCH)[:, 1, 1].max(axis=-1)
        return confidence

    def trace(self, a: int, b: int) -> Replay:
        _, trace, rollout = self._worked(a, b)

        def steps() -> Iterator[tuple[Array, Array]]:
            before = rollout.boards[0].copy()
            for _ in rollout:
                changed = rollout.boards[0] != before
                yield np.where(changed, rollout.boards[0], BLANK), self._confidence(before, np.any(changed, axis=-1))
                before = rollout.boards[0].copy()

        title = f"{self.name}: {to_text(int(a))} {self.domain.operation.symbols[0]} {to_text(int(b))}"
        return Replay.of(title, trace, steps(), self.solve([a], [b])[0])

    def first_wrong_steps(self, columns: Columns) -> list[int | None]:
        """None also for a board too large to draw."""
        small = (
            self._layout.kinds(*each).size <= MOST_CELLS_SHOWN for each in zip(*map(digit_counts, columns), strict=True)
        )
        return [self.trace(a, b).first_wrong_step if fits else None for a, b, fits in zip(*columns, small, strict=True)]

    def endpoint(self) -> Endpoint:
        import tensorflow as tf

        xp, layout = tf.experimental.numpy, self._layout

        def is_number(digits: Tensor) -> Tensor:
            return tf.reduce_all((digits >= 0) & (digits <= 9)) & (tf.shape(digits)[1] > 0)

        def is_at_least(a: Tensor, b: Tensor) -> Tensor:
            width = tf.maximum(tf.shape(a)[1], tf.shape(b)[1])
            a, b = (tf.pad(each, [[0, 0], [width - tf.shape(each)[1], 1]]) for each in (a, b))
            first = tf.reduce_min(tf.where(a != b, tf.range(width + 1), width), axis=1)
            return tf.gather(a >= b, first, batch_dims=1)

        def solve(a: Tensor, b: Tensor) -> dict[str, Tensor]:
            valid = is_number(a) & is_number(b) & (tf.shape(a)[0] == tf.shape(b)[0])
            a, b = checked(valid, "a and b need equally many rows of digits 0..9", a, b)
            if self.domain.ordered:
                a, b = checked(is_at_least(a, b), "a must be at least b; long.subtract covers the rest", a, b)
            if self.domain.operation is DIVIDE:
                a, b = checked(tf.reduce_any(b != 0, axis=1), "division by zero", a, b)
            kinds = layout.kinds(tf.shape(a)[1], tf.shape(b)[1], xp)
            opening = layout.opening(kinds, tf.cast(a, tf.int8), tf.cast(b, tf.int8), xp)
            opening = tf.ensure_shape(opening, [None, None, None, len(layout.channels)])
            boards, settled = convolve_until_settled(self.model, opening)
            boards = tf.where(settled[:, None, None, None], tf.cast(boards, tf.int32), BLANK)
            masks = (tf.ensure_shape(each, [None] * 3) for each in layout.answer_places(kinds, xp))
            return dict(
                zip(self.domain.operation.parts, (tf.boolean_mask(boards, each, axis=1) for each in masks), strict=True)
            )

        return Endpoint(solve, [tf.TensorSpec([None, None], tf.int32, name) for name in "ab"])

    def answer_with(self, saved_model: Any, columns: Columns) -> list[Answer]:
        answers: dict[int, Answer] = {}
        for members, a, b in by_lengths(*columns):
            outputs = saved_model.solve(a.astype(np.int32), b.astype(np.int32))
            answers.update(
                zip(members, _read([outputs[name].numpy() for name in self.domain.operation.parts]), strict=True)
            )
        return [answers[index] for index in range(len(answers))]


class PlainGridSolver(GridSolver):
    """For a model whose design, and so whose reach, is not known."""

    def __init__(self, name: str, task: GridTask, model: keras.Model) -> None:
        super().__init__(name, task, model)
        self._step = compile_function(model, partial(convolve_once, model))

    def rollout(self, boards: Array) -> Rollout:
        return PlainRollout(boards, self._step)

    def _confidence(self, board: Array, changed: Array) -> Array:
        return np.asarray(self._probabilities(board[None])[0].max(axis=-1))
