"""The layouts again, as TensorFlow loops, so that a SavedModel solves a whole problem with no Python."""

from typing import Any

import keras

from arith_zoo.core.digits import Tensor
from arith_zoo.core.domain import Domain
from arith_zoo.families.scan.layouts import Columns, Downward, Layout, Rectangle, Trials
from arith_zoo.families.scan.networks import on_entries, scores_of, table_shape
from arith_zoo.families.scan.table import OPENING
from arith_zoo.runtime.saved_model import Endpoint, digit_rows


class _Loops:
    """Numbers are tensors of shape (digits, problems), ones first."""

    def __init__(self, model: keras.Model, layout: Layout) -> None:
        import tensorflow as tf

        self._tf, self._base, self._shape = tf, layout.base, table_shape(model, layout)
        entries = [tf.reshape(each, [-1]) for each in tf.meshgrid(*map(tf.range, self._shape), indexing="ij")]
        outputs = on_entries(model, layout, entries)
        self._digit, self._message = (tf.argmax(outputs[name], -1, tf.int32) for name in ("digit", "next_message"))
        self._scores = scores_of({name: tf.reshape(each, [*self._shape, -1]) for name, each in outputs.items()}, layout)

    def _fitted(self, digits: Tensor, width: Tensor) -> Tensor:
        return self._tf.pad(digits, [[0, width - self._tf.shape(digits)[0]], [0, 0]])

    def _pass(self, row: Tensor, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        """The digits written, and the last message."""
        tf, (_, x_digits, y_digits, messages) = self._tf, self._shape
        contexts = ((row * x_digits + x) * y_digits + y) * messages

        def cell(before: Any, context: Tensor) -> Any:
            entry = context + before[1]
            return tf.gather(self._digit, entry), tf.gather(self._message, entry)

        zeros = tf.zeros_like(contexts[0])
        digits, passed = tf.scan(cell, contexts, (zeros, zeros + OPENING))
        return digits, passed[-1]

    def columns(self, a: Tensor, b: Tensor) -> list[Tensor]:
        width = self._tf.maximum(self._tf.shape(a)[0], self._tf.shape(b)[0]) + 1
        return [self._pass(0, self._fitted(a, width), self._fitted(b, width))[0]]

    def rectangle(self, a: Tensor, b: Tensor) -> list[Tensor]:
        tf = self._tf
        width, shift = tf.shape(a)[0] + tf.shape(b)[0], tf.argmax(self._scores, output_type=tf.int32)
        a, read = self._fitted(a, width), tf.range(width) + shift

        def row(before: Tensor, digit: Tensor) -> Tensor:
            return self._pass(digit, a, tf.gather(tf.pad(before, [[1, 1], [0, 0]]), read))[0]

        return [tf.foldr(row, b, tf.zeros_like(a))]

    def downward(self, a: Tensor, b: Tensor) -> list[Tensor]:
        marked = self._tf.pad(a[::-1], [[0, 1], [0, 0]], constant_values=self._base)
        written = self._pass(b[0], marked, 0)[0][::-1]
        return [written[1:], written[:1]]

    def trials(self, a: Tensor, b: Tensor) -> list[Tensor]:
        tf = self._tf
        b = self._fitted(b, tf.shape(b)[0] + 1)

        def row(place: Tensor, quotient: Any, before: Tensor) -> Any:
            brought_down = tf.reshape(tf.concat([a[place][None], before[:-1]], 0), tf.shape(b))
            written, messages = self._pass(tf.range(self._base), b[..., None], brought_down[..., None])
            scores = tf.gather(self._scores, tf.transpose(messages), batch_dims=1)
            best = tf.argmax(scores, 0, tf.int32)
            kept = tf.reduce_sum(written * tf.one_hot(best, self._base, dtype=tf.int32), axis=-1)
            return place - 1, quotient.write(place, best), tf.ensure_shape(kept, [None, None])

        start = tf.shape(a)[0] - 1, tf.TensorArray(tf.int32, tf.shape(a)[0]), tf.zeros_like(b)
        _, quotient, remainder = tf.while_loop(lambda place, *_: place >= 0, row, start)
        return [quotient.stack(), remainder]


_LOOPS = {Columns: _Loops.columns, Rectangle: _Loops.rectangle, Downward: _Loops.downward, Trials: _Loops.trials}


def scan_endpoint(model: keras.Model, layout: Layout, domain: Domain) -> Endpoint:
    import tensorflow as tf

    # Without XLA each cell costs tens of microseconds, and a product of 10,000 digits has 200 million.
    @tf.function(jit_compile=True, autograph=False)
    def loops(a: Tensor, b: Tensor) -> list[Tensor]:
        return _LOOPS[type(layout)](_Loops(model, layout), a, b)

    def solve(a: Tensor, b: Tensor) -> dict[str, Tensor]:
        parts = loops(*(tf.transpose(each)[::-1] for each in digit_rows(domain, a, b)))
        return {name: tf.transpose(part[::-1]) for name, part in zip(domain.operation.parts, parts, strict=True)}

    return Endpoint(solve, [tf.TensorSpec([None, None], tf.int32, name) for name in "ab"])
