"""Binary cross-entropy summed over a board, from target digits, for each kind of output."""

from collections.abc import Callable

from keras import ops

from arith_zoo.core.digits import Array, Tensor
from arith_zoo.engine.backend.encoding import encode

_BOARD_AXES = (1, 2, 3)


def confidence_loss(digits: Tensor, confidence: Tensor, alphabet: Array) -> Tensor:
    right = 1 - ops.abs(confidence - encode(digits, alphabet))
    return -ops.sum(ops.log(ops.maximum(right, 1e-7)), _BOARD_AXES)


def sigmoid_loss(digits: Tensor, logits: Tensor, alphabet: Array) -> Tensor:
    """The gradient is given in closed form, confidence - target.

    That is exact where the clipped logarithm is flat, and cheaper than differentiating it.
    """
    confidence = ops.stop_gradient(ops.sigmoid(logits))
    slope = ops.sum((confidence - encode(digits, alphabet)) * logits, _BOARD_AXES)
    return confidence_loss(digits, confidence, alphabet) + (slope - ops.stop_gradient(slope))


def softmax_loss(digits: Tensor, logits: Tensor, alphabet: Array) -> Tensor:
    """The paper's literal loss. Keras's own would skip the softmax and apply a sigmoid to the logits."""
    return confidence_loss(digits, ops.softmax(logits, axis=-1), alphabet)


LOSSES: dict[str | None, Callable[..., Tensor]] = {"sigmoid": sigmoid_loss, "softmax": softmax_loss}
