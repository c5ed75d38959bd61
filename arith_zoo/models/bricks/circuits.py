"""The paper's circuits, as functional models of stock layers.

Each takes signed digits, most significant first, and gives whole numbers in float64. A brick is applied
over whole axes at once, which keeps the graphs shallow enough to reload quickly.
"""

from collections.abc import Mapping
from functools import partial, reduce

import keras
from keras import ops

from arith_zoo.core.digits import Tensor
from arith_zoo.models.bricks.guards import FLOAT, are_operands, or_nan, total_size
from arith_zoo.models.bricks.table import BRICKS, CIRCUIT_DIGITS


class _Circuits:
    def __init__(self, bricks: Mapping[str, keras.Model]) -> None:
        self._bricks = bricks
        self.numbers: list[Tensor] = []
        """All that were put together from digits. No other value in a circuit is larger than their total size."""

    def _use(self, name: str, *inputs: Tensor) -> Tensor:
        """The brick at every position of inputs that have one shape."""
        return self._use_on_last_axis(name, ops.stack(inputs, axis=-1))

    def _use_on_last_axis(self, name: str, inputs: Tensor) -> Tensor:
        output = self._bricks[name](ops.reshape(inputs, (-1, inputs.shape[-1])))
        classes = BRICKS[name].classes
        answers = ops.cast(ops.argmax(output, axis=-1), FLOAT) if classes else output
        return ops.reshape(answers, (-1, *inputs.shape[1:-1], *classes[:-1]))

    def _number(self, digits: Tensor) -> Tensor:
        self.numbers.append(reduce(partial(self._use, "place_value"), ops.unstack(digits, axis=-1)))
        return self.numbers[-1]

    def _sign(self, digits: Tensor) -> Tensor:
        return self._use("input_sign", self._number(digits))

    def _rows(self, a: Tensor, b: Tensor) -> Tensor:
        """The number a times each digit of b: digit products, with carries through the separator."""
        a, b = ops.expand_dims(a, -2), ops.expand_dims(b, -1)
        products = self._use("digit_multiply", ops.repeat(a, b.shape[-2], axis=-2), ops.repeat(b, a.shape[-1], axis=-1))
        digits: list[Tensor] = []
        for product in reversed(ops.unstack(products, axis=-1)):
            total = self._use("add", product, digits[0]) if digits else product
            digits[:1] = ops.unstack(self._use("separator", total), axis=-1)
        return self._number(ops.stack(digits, axis=-1))

    def add(self, a: Tensor, b: Tensor) -> Tensor:
        return self._use("add", self._number(a), self._number(b))

    def subtract(self, a: Tensor, b: Tensor) -> Tensor:
        return self._use("subtract", self._number(a), self._number(b))

    def multiply(self, a: Tensor, b: Tensor) -> Tensor:
        # Folding the rows through the place-value brick both shifts and adds them.
        magnitude = self._number(self._rows(self._use("absolute", a), self._use("absolute", b)))
        return self._use("sign_multiply", self._use("output_sign", self._sign(a), self._sign(b)), magnitude)

    def divide(self, a: Tensor, b: Tensor) -> Tensor:
        """Quotient and remainder. It brings down one digit at a time, from a remainder of 0."""
        factors = ops.concatenate([ops.pad(b[:, :0], [(0, 0), (0, 1)], constant_values=k) for k in range(10)], axis=1)
        multiples = self._rows(self._use("absolute", b), factors)
        quotient, remainder = [], factors[:, 0]
        for digit in ops.unstack(self._use("absolute", a), axis=-1):
            chunk = ops.expand_dims(self._use("place_value", remainder, digit), -1)
            differences = self._use("subtract", ops.repeat(chunk, 10, axis=-1), multiples)
            quotient.append(self._use_on_last_axis("smallest_remainder", differences))
            chosen = ops.cast(ops.expand_dims(quotient[-1], -1), "int32")
            remainder = ops.take_along_axis(differences, chosen, axis=-1)[:, 0]
        a_sign = self._sign(a)
        signs = ops.stack([self._use("output_sign", a_sign, self._sign(b)), a_sign], axis=-1)
        magnitudes = ops.stack([self._number(ops.stack(quotient, axis=-1)), remainder], axis=-1)
        return self._use("sign_multiply", signs, magnitudes)

    def cross(self, a: Tensor, b: Tensor) -> Tensor:
        """Six multiplications and three subtractions."""
        after, before = [1, 2, 0], [2, 0, 1]
        products = self.multiply(_components(a, after + before), _components(b, before + after))
        return self._use("subtract", products[..., :3], products[..., 3:])

    def plane_normal(self, p: Tensor, q: Tensor, r: Tensor) -> Tensor:
        """(q - p) x (r - p), as p x q + q x r + r x p: a difference could have a digit too many to multiply."""
        crosses = self.cross(ops.stack([p, q, r], axis=1), ops.stack([q, r, p], axis=1))
        return reduce(partial(self._use, "add"), ops.unstack(crosses, axis=1))


def _components(vectors: Tensor, order: list[int]) -> Tensor:
    components = ops.unstack(vectors, axis=-2)
    return ops.stack([components[index] for index in order], axis=-2)


def build_circuit(key: str, operands: str, size: int | None, bricks: Mapping[str, keras.Model]) -> keras.Model:
    """The circuit `key`, with an input for each letter of `operands`: a number, or a vector of `size` numbers."""
    shape = (size, CIRCUIT_DIGITS) if size else (CIRCUIT_DIGITS,)
    inputs = [keras.Input(shape, dtype=FLOAT, name=name) for name in operands]
    circuits = _Circuits(bricks)
    answer = getattr(circuits, key)(*inputs)
    is_valid = are_operands(inputs, divides=key == "divide")
    return keras.Model(inputs, or_nan(answer, is_valid, total_size(circuits.numbers)), name=f"circuit_{key}")
