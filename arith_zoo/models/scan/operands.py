"""What a scan's SavedModel does around its loops, so that it takes the problems that the solver takes, as it does.

Numbers are tensors of shape (digits, problems), ones first.
"""

from collections.abc import Callable, Sequence

from arith_zoo.core.digits import Tensor
from arith_zoo.models.scan.prove.laws import Polynomial

Loops = Callable[[list[Tensor]], list[Tensor]]
"""From the digits of each operand to those of each part of the answer."""


def is_negative(law: Polynomial, base: int, operands: Sequence[Tensor]) -> Tensor:
    """Whether the law is negative on each problem. This only refuses problems, and has no part in any answer."""
    import tensorflow as tf

    a, b = (tf.cast(digits, tf.int64) for digits in (operands[0], operands[-1]))
    width = tf.shape(a)[0] + tf.maximum(tf.shape(a)[0], tf.shape(b)[0])

    def columns_of(digits: Tensor) -> Tensor:
        return tf.pad(digits, [[0, width - tf.shape(digits)[0]], [0, 0]])

    def times_a(multiplier: Tensor) -> Tensor:
        def add_row(totals: Tensor, digit: Tensor) -> Tensor:
            return tf.roll(totals, 1, axis=0) + digit * columns_of(a)

        return tf.foldr(add_row, multiplier, tf.zeros_like(columns_of(a)))

    totals = law.a * columns_of(a) + law.b * columns_of(b)
    for coefficient, multiplier in [(law.ab, b), (law.aa, a)]:
        if coefficient:
            totals += coefficient * times_a(multiplier)
    # Each column keeps a digit that is not negative, so the last carry has the sign of the whole.
    last_carry = tf.foldl(lambda carry, total: (carry + total) // base, totals, tf.zeros_like(a[0]) + law.constant)
    return last_carry < 0


def without_leading_zeros(loops: Loops, parts: int, operands: list[Tensor]) -> list[Tensor]:
    """Run `loops` on each problem alone, at its own length. The answers are padded with zeros to one width."""
    import tensorflow as tf

    def trimmed(digits: Tensor) -> Tensor:
        length = tf.reduce_max(tf.where(digits != 0, tf.range(tf.size(digits)) + 1, 1))
        return digits[:length, None]

    def answer(problem: list[Tensor]) -> list[Tensor]:
        return [tf.reshape(part, [-1]) for part in loops([trimmed(digits) for digits in problem])]

    any_length = [tf.RaggedTensorSpec([None], tf.int32, ragged_rank=0)] * parts
    answers = tf.map_fn(answer, [tf.transpose(digits) for digits in operands], fn_output_signature=any_length)
    return [tf.transpose(part.to_tensor()) for part in answers]
