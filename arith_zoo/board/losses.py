"""Binary cross-entropy summed over a board, from target digits and logits, for each kind of output."""

from keras import ops

from arith_zoo.board.networks import encode
from arith_zoo.core.digits import Tensor

_BOARD_AXES = (1, 2, 3)


def _cross_entropy(target: Tensor, confidence: Tensor) -> Tensor:
    return -ops.sum(ops.log(ops.maximum(1 - ops.abs(confidence - target), 1e-7)), _BOARD_AXES)


def sigmoid_loss(digits: Tensor, logits: Tensor) -> Tensor:
    """The gradient is given in closed form, confidence - target.

    That is exact where the clipped logarithm is flat, and cheaper than differentiating it.
    """
    target, confidence = encode(digits), ops.stop_gradient(ops.sigmoid(logits))
    slope = ops.sum((confidence - target) * logits, _BOARD_AXES)
    return _cross_entropy(target, confidence) + (slope - ops.stop_gradient(slope))


def softmax_loss(digits: Tensor, logits: Tensor) -> Tensor:
    """The paper's literal loss. Keras's own would skip the softmax and apply a sigmoid to the logits."""
    return _cross_entropy(encode(digits), ops.softmax(logits, axis=-1))


LOSSES = {"sigmoid": sigmoid_loss, "softmax": softmax_loss}
