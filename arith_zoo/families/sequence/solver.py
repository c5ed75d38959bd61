"""A rival as a `Solver`. The same graph answers here and in the SavedModel."""

from collections.abc import Callable
from typing import Any

import numpy as np

from arith_zoo.core.digits import Array, Tensor, signed_digits
from arith_zoo.core.domain import Columns, Domain
from arith_zoo.core.lengths import by_length, chosen, in_parts
from arith_zoo.core.operations import Answer
from arith_zoo.display.progress import progress
from arith_zoo.families.sequence.method import Method
from arith_zoo.runtime.compiled import compile_function, in_batches
from arith_zoo.runtime.saved_model import Endpoint, checked, digit_rows
from arith_zoo.solving.solver import Solver
from arith_zoo.tasks.task import read_parts

_LEAST_WIDTH = 8
_PROBLEMS_A_BATCH = 16
"""A larger batch falls out of the processor's cache."""


class RivalSolver(Solver):
    def __init__(self, name: str, domain: Domain, method: Method, longest: int) -> None:
        super().__init__(name, domain, method.model)
        self._method, self._longest = method, longest
        self._solve = compile_function(method.model, lambda a, b: method.solve(a[:, ::-1], b[:, ::-1])[:, ::-1])

    def _width(self, *lengths: int) -> int:
        """Rounded up to 8, 12, 16, 24 and so on, since each width is compiled anew."""
        digits = max(*lengths, self._method.least_width, _LEAST_WIDTH)
        step = 1 << (digits.bit_length() - 2)
        return min(-(-digits // step) * step, self._longest)

    def _by_rows(self, columns: Columns, solve: Callable[[Array, Array], Array]) -> list[Answer]:
        base = self.domain.base
        answers: dict[int, Answer] = {}
        with progress(self.name, len(columns[0]), "problems") as bar:
            for width, members in by_length(columns, base, self._width).items():
                for batch in in_parts(members, _PROBLEMS_A_BATCH):
                    rows = [signed_digits(each, width, base).astype(np.int32) for each in chosen(columns, batch)]
                    found = in_batches(solve, rows, _PROBLEMS_A_BATCH)
                    answers.update(zip(batch, read_parts([found], base), strict=True))
                    bar.update(len(batch))
        return [answers[index] for index in range(len(answers))]

    def _answer(self, columns: Columns) -> list[Answer]:
        return self._by_rows(columns, self._solve)

    def endpoint(self) -> Endpoint:
        import tensorflow as tf

        # Only XLA can update a decoder's cache in place.
        compiled = tf.function(self._method.solve, jit_compile=True, autograph=False)

        def solve(a: Tensor, b: Tensor) -> dict[str, Tensor]:
            a, b = digit_rows(self.domain, a, b)
            width = tf.reduce_max([tf.shape(a)[1], tf.shape(b)[1], self._method.least_width])
            a, b = checked(width <= self._longest, f"a row has at most {self._longest} digits", a, b)
            a, b = (tf.pad(each[:, ::-1], [[0, 0], [0, width - tf.shape(each)[1]]]) for each in (a, b))
            return {self.domain.operation.parts[0]: compiled(a, b)[:, ::-1]}

        return Endpoint(solve, [tf.TensorSpec([None, None], tf.int32, name) for name in "ab"])

    def answer_with(self, saved_model: Any, columns: Columns) -> list[Answer]:
        return self._by_rows(columns, lambda a, b: saved_model.solve(a, b)[self.domain.operation.parts[0]].numpy())
