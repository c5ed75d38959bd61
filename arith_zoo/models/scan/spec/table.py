"""A cell's output on every input, and running it along a row."""

import math
import string
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arith_zoo.core.digits import Array

OPENING = 0
"""The message that the first cell of every row reads."""

LETTERS = string.ascii_uppercase[6:] + string.ascii_lowercase[2:]
"""The messages' names. None of them is a digit of base 16, or the name of an operand."""


def letter(message: int) -> str:
    return LETTERS[message]


def _leads(logits: Array) -> Array:
    """How far the highest logit of each entry is ahead of the next."""
    return np.ravel(np.diff(np.sort(logits)[..., -2:]))


@dataclass(frozen=True)
class Table:
    """A cell reads its row's digit, two digits x and y of its column, and a message. Together they are an entry."""

    digit_logits: Array
    """The shape is (row digits, x digits, y digits, messages, digits of the answer)."""
    message_logits: Array
    """The same, with the messages on the last axis."""
    scores: Array
    """The logit of each shift, or the score of each trial digit and last message, if the wiring has such a choice."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.digit_logits.shape[:-1]

    @property
    def answer_base(self) -> int:
        return int(self.digit_logits.shape[-1])

    @property
    def messages(self) -> int:
        return self.shape[-1]

    @cached_property
    def digit(self) -> Array:
        """What the cell writes, by entry."""
        return np.ravel(self.digit_logits.argmax(axis=-1))

    @cached_property
    def message(self) -> Array:
        """What the cell passes on, by entry."""
        return np.ravel(self.message_logits.argmax(axis=-1))

    @cached_property
    def digit_margin(self) -> Array:
        return _leads(self.digit_logits)

    @cached_property
    def margin(self) -> Array:
        """By entry: the smaller of the digit's and the message's lead over the next best."""
        return np.asarray(np.minimum(self.digit_margin, _leads(self.message_logits)))

    def logits_of(self, entries: Array) -> list[Array]:
        """The logits of the digit and those of the message, with a row for each of `entries`."""
        return [logits.reshape(-1, logits.shape[-1])[entries] for logits in (self.digit_logits, self.message_logits)]

    def context(self, row: Array | int, x: Array | int, y: Array | int) -> Array:
        """The entry of these digits with message 0. Adding a message to it gives that message's entry."""
        _, x_digits, y_digits, messages = self.shape
        return np.asarray(((row * x_digits + x) * y_digits + y) * messages)

    def row_of(self, entries: Array) -> Array:
        return np.asarray(entries // math.prod(self.shape[1:]))

    def reads_zeros(self, contexts: Array) -> Array:
        """Whether both digits in each cell's column are 0, whatever the row's digit is."""
        return np.asarray(contexts == self.context(self.row_of(contexts), 0, 0))

    def run(self, contexts: Array) -> tuple[Array, Array]:
        """Along the first axis: the entry of each cell, and the last cell's message."""
        entries, message = np.empty_like(contexts), np.asarray(OPENING)
        for column, context in enumerate(contexts):
            entries[column] = context + message
            message = self.message[entries[column]]
        return entries, message
