"""A board or end-to-end network as a `Solver`."""

from dataclasses import replace
from functools import partial
from typing import Any

import keras
import numpy as np

from arith_zoo.board.drawing import draw_board
from arith_zoo.board.rollout import record, roll_out
from arith_zoo.board.screen import surely_right
from arith_zoo.board.tasks import BoardTask
from arith_zoo.core.digits import BLANK, Array, Tensor, from_digits, one_hot, place_values, to_digits
from arith_zoo.core.domain import Columns
from arith_zoo.core.metrics import Rate, Report
from arith_zoo.core.replay import Replay
from arith_zoo.core.solver import Answer, Endpoint, Solver, tally
from arith_zoo.core.trace import Trace
from arith_zoo.runtime.compiled import compile_function, in_batches
from arith_zoo.runtime.devices import gpus
from arith_zoo.runtime.saved_model import checked

_BATCH = 1024
UNREADABLE = -1
"""The SavedModel's answer where the network left a cell of the answer blank."""


def _as_answers(parts: Array) -> list[Answer]:
    """From (problems, parts of an answer)."""
    return [None if UNREADABLE in row else tuple(row) if len(row) > 1 else row[0] for row in parts.tolist()]


class BoardSolver(Solver):
    def __init__(self, name: str, task: BoardTask, model: keras.Model, *, screened: bool = False) -> None:
        """`screened` promises a model that `surely_right` can read."""
        super().__init__(name, task.domain, model)
        self._screened = screened and not gpus()
        self._task = task
        self._roll_out = compile_function(model, partial(roll_out, task, model))
        self._record = compile_function(model, partial(record, task, model))
        self._confidence = compile_function(model, model)

    def _opening(self, columns: Columns) -> Array:
        """Boards that hold the operands alone. No worked trace is in reach of the rollout."""
        boards = np.full((len(columns[0]), *self._task.layout.written_at.shape), BLANK, np.int8)
        boards[:, :2] = to_digits(np.array(columns).T, self._task.width)
        return boards

    def _read(self, boards: Array) -> list[Answer]:
        digits = boards[:, self._task.answer_rows]
        return _as_answers(np.where((digits == BLANK).any(axis=-1), UNREADABLE, from_digits(digits)))

    def _answer(self, columns: Columns) -> list[Answer]:
        return self._read(in_batches(self._roll_out, [self._opening(columns)], _BATCH))

    def _work(self, columns: Columns) -> tuple[Trace, Array, Array]:
        """The written method's trace, the network's boards, and which of its steps went wrong in which cells."""
        boards, writes = in_batches(self._record, [self._opening(columns)], _BATCH)
        trace = self._task.trace(*np.array(columns))
        return trace, boards, np.stack([writes[:, step] != trace.written(step) for step in range(self._task.steps)], 1)

    def first_wrong_steps(self, columns: Columns) -> list[int | None]:
        return [int(steps.argmax()) if steps.any() else None for steps in np.any(self._work(columns)[2], axis=(2, 3))]

    def trace(self, a: int, b: int) -> Replay:
        task, columns = self._task, self.domain.check(self.name, ([a], [b]))
        board, steps = self._opening(columns), []
        for written in self._record(board)[1][0]:
            confidence = np.zeros(written.shape)
            confidence[task.output_rows] = self._confidence(one_hot(board[:, task.input_rows]))[0].max(axis=-1)
            steps.append((written, confidence))
            board = np.where(written == BLANK, board, written)
        title = f"{self.name}: {a} {task.operation.symbols[0]} {b}"
        return Replay.of(title, task.trace(*np.array(columns)), steps, self._read(board)[0])

    def grade(self, columns: Columns) -> Report:
        task = self._task
        pairs: Array = np.array(columns)
        wrong_digits = np.zeros((len(columns[0]), len(task.operation.parts), task.width), bool)
        wrong_steps = np.zeros((len(columns[0]), task.steps), bool)
        doubtful = np.ones(len(columns[0]), bool)
        if self._screened:
            doubtful = ~surely_right(self.model.get_weights(), task.trace(*pairs))
        if doubtful.any():
            trace, boards, mistakes = self._work(tuple(pairs[:, doubtful].tolist()))
            wrong_digits[doubtful] = (boards != trace.board)[:, task.answer_rows]
            wrong_steps[doubtful] = np.any(mistakes, axis=(2, 3))
        failed = np.any(wrong_steps, axis=1)
        first_mistakes = np.bincount(wrong_steps[failed].argmax(axis=1), minlength=task.steps)
        reached = len(failed) - np.cumsum(first_mistakes) + first_mistakes
        report = tally(
            columns,
            np.any(wrong_digits, axis=(1, 2)).tolist(),
            any_step=Rate(int(failed.sum()), len(failed)),
            per_digit=Rate(int(wrong_digits.sum()), wrong_digits.size),
        )
        return replace(report, by_step=dict(enumerate(map(Rate, first_mistakes.tolist(), reached.tolist()))))

    def show(self, a: int, b: int) -> str:
        trace, boards, mistakes = self._work(self.domain.check(self.name, ([a], [b])))
        return draw_board(trace, boards[0], mistakes[0], self._task.operation)

    def endpoint(self) -> Endpoint:
        import tensorflow as tf

        task = self._task
        places = place_values(task.width)

        def solve(a: Tensor, b: Tensor) -> dict[str, Tensor]:
            (pairs,) = checked(self.domain.holds(a, b), f"operands must be {self.domain}", tf.stack([a, b], axis=1))
            operands = tf.cast(pairs[..., None] // places % 10, tf.int8)
            board = tf.pad(operands, [(0, 0), (0, len(task.layout.roles) - 2), (0, 0)], constant_values=BLANK)
            digits = tf.cast(roll_out(task, self.model, board)[:, task.answer_rows], tf.int64)
            readable = tf.reduce_all(digits != BLANK, axis=2)
            numbers = tf.where(readable, tf.reduce_sum(digits * places, axis=2), UNREADABLE)
            return {part: numbers[:, index] for index, part in enumerate(task.operation.parts)}

        return Endpoint(solve, [tf.TensorSpec([None], tf.int64, name) for name in "ab"])

    def answer_with(self, saved_model: Any, columns: Columns) -> list[Answer]:
        numbers = saved_model.solve(*np.array(columns))
        return _as_answers(np.stack([numbers[part] for part in self._task.operation.parts], axis=1))
