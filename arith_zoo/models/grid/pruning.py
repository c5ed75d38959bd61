"""A local network at the centre of each window, with a penalty that makes it choose among its inputs."""

from typing import Any

import keras
import numpy as np
from keras import ops

from arith_zoo.core.digits import Array, Tensor
from arith_zoo.engine.backend.encoding import encode
from arith_zoo.engine.backend.graphs import run_graph, stock_name
from arith_zoo.models.grid.locality import ReceptiveField, in_window


class InputGroups:
    """The weights of the wide convolutions, in a group for each channel of each cell of the window.

    Channels that the network mixes before a convolution can only be kept or dropped together, and share a group.
    """

    def __init__(self, reach: ReceptiveField) -> None:
        sources = sorted({tuple(row) for table in reach.convolutions.values() for row in table.tolist()}, reverse=True)
        self.count = len(sources)
        self._group_of_feature = {
            layer: np.array([sources.index(tuple(row)) for row in table.tolist()], np.int32)
            for layer, table in reach.convolutions.items()
        }

    def squared_norms(self) -> Tensor:
        """The sum of the squares of each group's weights, as (3, 3, groups)."""
        total = ops.zeros((3, 3, self.count))
        for layer, groups in self._group_of_feature.items():
            squares = ops.matmul(
                ops.sum(ops.square(ops.convert_to_tensor(layer.kernel)), -1),
                np.eye(self.count, dtype=np.float32)[groups],
            )
            margins = [(part.start, part.start) for part in in_window(layer)]
            total = total + ops.pad(squares, [*margins, (0, 0)])
        return total

    def norms(self) -> Array:
        return np.asarray(np.sqrt(ops.convert_to_numpy(self.squared_norms())))

    def mask(self, layer: keras.layers.Conv2D, kept: Tensor) -> Tensor:
        """The factor for the layer's kernel that zeroes every group that is not `kept`, of shape (3, 3, groups, 1)."""
        return ops.take(kept[in_window(layer)], self._group_of_feature[layer], axis=2)

    def zero_all_but(self, kept: Array) -> None:
        for layer in self._group_of_feature:
            layer.kernel.assign(ops.where(self.mask(layer, kept) > 0, ops.convert_to_tensor(layer.kernel), 0))


class OnWindows(keras.layers.Layer):
    """From windows of symbols to the network's output at their centres, which is a ninth of its work on them.

    What pruning changes is held in weights, so that checkpoints keep it.
    """

    def __init__(self, network: keras.Model, groups: InputGroups, alphabet: Array, penalty: float) -> None:
        super().__init__(name="pruning")
        self.network = network
        self._groups, self._alphabet = groups, alphabet
        self.penalty = self.add_weight((), keras.initializers.Constant(penalty), trainable=False, name="penalty")
        self.kept = self.add_weight((3, 3, groups.count, 1), "ones", trainable=False, name="kept")

    def call(self, windows: Tensor) -> Tensor:
        # The small constant gives a group of zeros a gradient.
        norms = ops.sqrt(self._groups.squared_norms() + 1e-12)
        # A plain lasso spreads weight over inputs that say the same thing. The logarithm makes one of them win.
        self.add_loss(self.penalty * ops.sum(ops.log1p(norms)))
        return _centre(run_graph(self.network, encode(windows, self._alphabet), self._apply))[:, 0, 0]

    def _apply(self, operation: keras.Operation, *arguments: Any, **options: Any) -> Any:
        if stock_name(operation) == "Conv2D":
            return self._convolved(operation, *arguments)
        sizes = {x.shape[1] for x in keras.tree.flatten(arguments) if ops.is_tensor(x)}
        if len(sizes) > 1:
            arguments = keras.tree.map_structure(lambda x: _centre(x) if ops.is_tensor(x) else x, arguments)
        # The graph recorded `training=False`, which would switch dropout off.
        return operation(*arguments)

    def _convolved(self, layer: keras.layers.Conv2D, x: Tensor) -> Tensor:
        """On one window a convolution is a matrix product."""
        size, kernel = x.shape[1], ops.convert_to_tensor(layer.kernel)
        if layer.kernel_size != (1, 1):
            size, kernel = 1, kernel * self._groups.mask(layer, ops.convert_to_tensor(self.kept))
            x = x[:, *in_window(layer)]
        kernel = ops.reshape(kernel, (-1, layer.filters))
        output = ops.matmul(ops.reshape(x, (-1, kernel.shape[0])), kernel)
        output = layer.activation(output + layer.bias if layer.use_bias else output)
        return ops.reshape(output, (-1, size, size, layer.filters))


def _centre(x: Tensor) -> Tensor:
    return x[:, 1:2, 1:2] if x.shape[1] == 3 else x
