"""A circuit that runs each small learned brick once on its whole domain, and then looks its answers up.

The tables are made from the present weights in every call, so they cannot be stale.
"""

import math
from dataclasses import dataclass
from functools import reduce
from typing import Any

import keras
import numpy as np
from keras import ops

from arith_zoo.core.digits import Tensor
from arith_zoo.engine.backend.graphs import run_graph, stock_name
from arith_zoo.models.bricks.guards import FLOAT
from arith_zoo.models.bricks.table import BRICKS

_MOST_ROWS = 100


@dataclass(frozen=True)
class _Scores:
    """Stands for `table[rows]`. A circuit wants only the highest, and that is far quicker to find in the table."""

    table: Tensor
    rows: Tensor


def _is_small(operation: keras.Operation) -> bool:
    brick = BRICKS.get(operation.name) if isinstance(operation, keras.Model) else None
    return (
        brick is not None and bool(brick.classes) and math.prod(x.high - x.low + 1 for x in brick.spans) <= _MOST_ROWS
    )


def run_tabled(circuit: keras.Model, digits: list[Tensor]) -> tuple[Tensor, Tensor]:
    """The circuit's output, and whether it is valid. It is not if a brick got an input outside its table."""
    inside = [ops.convert_to_tensor(True)]

    def look_up(brick: keras.Model, inputs: Tensor) -> _Scores:
        spans = BRICKS[brick.name].spans
        rows: Any = 0
        for span, values in zip(spans, ops.unstack(inputs, axis=1), strict=True):
            whole = ops.clip(ops.cast(values, "int32"), span.low, span.high)
            inside.append(ops.all(ops.equal(ops.cast(whole, FLOAT), values)))
            rows = rows * (span.high - span.low + 1) + (whole - span.low)
        return _Scores(brick(np.array(BRICKS[brick.name].every_input(), FLOAT)), rows)

    def apply(operation: keras.Operation, *arguments: Any, **options: Any) -> Any:
        if _is_small(operation):
            return look_up(operation, *arguments)
        if isinstance(scores := arguments[0], _Scores):
            assert stock_name(operation) == "Argmax"
            return ops.take(operation(scores.table), scores.rows, axis=0)
        return operation(*arguments, **options)

    output = run_graph(circuit, [ops.cast(operand, FLOAT) for operand in digits], apply, nested=False)
    return output, reduce(ops.logical_and, inside)
