"""Guessing the messages that the answers leave open: the E step of stochastic expectation maximisation.

Along the last pass the digits read and written are known, so the messages form a hidden Markov chain. A path is
drawn from its posterior under the cell's present probabilities, by filtering forward and sampling backward.
"""

from typing import NamedTuple

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.models.scan.run.passes import LastPass
from arith_zoo.models.scan.spec.table import OPENING, Table

NO_TARGET = -1

# However sure the cell is, an answer can still overrule it, and an idle message can still be tried.
_DIGIT_DOUBT, _MESSAGE_DOUBT = 1e-3, 1e-2


class Cells(NamedTuple):
    """Examples for the network: the cells of one pass after another."""

    context: Array
    digit: Array
    """What the cell should write."""
    message: Array
    """The message that it is guessed to read."""
    opens: Array
    """Whether it is the first of its pass."""

    @classmethod
    def of_passes(cls, contexts: Array, digits: Array, messages: Array) -> "Cells":
        """Each array has a column for each pass, with the pass's first cell at the top."""
        opens = np.indices(contexts.shape)[0] == 0
        return cls(*(array.T.ravel() for array in (contexts, digits, messages, opens)))

    @property
    def closes(self) -> Array:
        """Whether each cell is the last of its pass."""
        return np.roll(self.opens, -1)

    @property
    def passed_on(self) -> Array:
        return np.where(self.closes, NO_TARGET, np.roll(self.message, -1))


def softmax(logits: Array) -> Array:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


def _drawn(weights: Array, rng: np.random.Generator) -> Array:
    """An index for each row, in proportion to its weights."""
    totals = weights.cumsum(axis=-1)
    return np.asarray((totals[:, :-1] < rng.random((len(totals), 1)) * totals[:, -1:]).sum(axis=-1))


class Guesser:
    def __init__(self, table: Table, rng: np.random.Generator) -> None:
        self._table, self._rng, messages = table, rng, table.messages
        writes = softmax(table.digit_logits).reshape(-1, messages, table.answer_base) + _DIGIT_DOUBT / table.answer_base
        self._writes = np.ascontiguousarray(writes.swapaxes(1, 2))
        """By context and digit: the chance of that digit after each message."""
        self._passes = softmax(table.message_logits).reshape(-1, messages, messages) + _MESSAGE_DOUBT / messages

    def guess(self, last: LastPass) -> tuple[Cells, Array, float]:
        """The cells of every problem, the shift drawn for each, and the answers' mean negative log likelihood."""
        shifts, contexts = np.array(last.shifts), last.contexts // self._table.messages
        by_shift = [self._forward(shifted, last.digits) for shifted in contexts]
        filtered, evidence = map(np.stack, zip(*by_shift, strict=True))
        if len(shifts) > 1:
            evidence += np.log(softmax(self._table.scores[shifts]))[:, None]
        chosen, problems = _drawn(softmax(evidence.T), self._rng), np.arange(evidence.shape[1])
        contexts = contexts[chosen, :, problems].swapaxes(0, 1)
        filtered = filtered[chosen, :, problems].swapaxes(0, 1)
        cells = Cells.of_passes(contexts * self._table.messages, last.digits, self._backward(contexts, filtered))
        return cells, shifts[chosen], -float(np.logaddexp.reduce(evidence).mean())

    def _forward(self, contexts: Array, digits: Array) -> tuple[Array, Array]:
        """The chance of each message at each cell, given the digits so far, and the log chance of all the digits."""
        filtered = np.zeros((*contexts.shape, self._table.messages), np.float32)
        filtered[0, :, OPENING] = 1
        evidence = np.zeros(contexts.shape[1])
        for column, belief in enumerate(filtered):
            if column:
                belief[:] = (filtered[column - 1][:, None] @ self._passes[contexts[column - 1]])[:, 0]
            belief *= self._writes[contexts[column], digits[column]]
            total = belief.sum(axis=-1)
            belief /= total[:, None]
            evidence += np.log(total)
        return filtered, evidence

    def _backward(self, contexts: Array, filtered: Array) -> Array:
        read = np.full(contexts.shape, OPENING)
        read[-1] = _drawn(filtered[-1], self._rng)
        for column in range(len(contexts) - 2, 0, -1):
            read[column] = _drawn(filtered[column] * self._passes[contexts[column], :, read[column + 1]], self._rng)
        return read
