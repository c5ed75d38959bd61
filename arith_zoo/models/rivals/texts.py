"""What a decoder reads and writes: tokens, with every number ones first, and the positions that go with them.

With position coupling, all digits of one place share a position. We also give the plus sign the position just past the
operands' highest digit. In a scratchpad, a token's positions are its place, its line and its field in the line. They
follow from the text so far, and so give no hint about the answer. Decoding is greedy, and a text that never ends, or
whose answer is not all digits, gives `None`.
"""

import re
from abc import ABC, abstractmethod
from types import ModuleType

import numpy as np

from arith_zoo.core.digits import Array, IntOrTensor, Tensor, to_text
from arith_zoo.models.rivals.recipes import DecoderRecipe
from arith_zoo.tasks.scratchpads import multiplication

_SIGNS = "_^$=+*,\n#"
TOKENS = _SIGNS + "0123456789ABCDEF"
PAD, START, END, EQUALS, PLUS, TIMES, COMMA, NEW_LINE, MARK, ZERO = range(len(_SIGNS) + 1)

_AS_TOKENS = bytes.maketrans(TOKENS.encode(), bytes(range(len(TOKENS))))
_NUMBER = re.compile("[0-9A-F]+")

_A, _B, _COPY_OF_A, _DIGIT, _PARTIAL, _TOTAL, _SHIFTED, _SUM, _ANSWER = range(9)
"""The fields of a prompt, of each line of a scratchpad, and of its end."""

Cursor = tuple[Tensor, Tensor, Tensor]
"""Where a token stands: the digits of its number so far, its line and its field."""


def tokens_of(texts: list[str]) -> Array:
    return np.frombuffer("".join(texts).encode().translate(_AS_TOKENS), np.uint8).reshape(len(texts), -1)


class Text(ABC):
    """A format of text. `xp` is NumPy where training lays out whole texts, and `keras.ops` in decoding."""

    sign: int
    answer_mark: int
    """The token after whose last use the answer stands."""

    def __init__(self, recipe: DecoderRecipe) -> None:
        self._recipe = recipe
        self.vocabulary = ZERO + recipe.base

    def widths(self, xp: ModuleType, a_digits: IntOrTensor, b_digits: IntOrTensor) -> tuple[IntOrTensor, IntOrTensor]:
        """The widths to which the operands are padded with zeros."""
        return a_digits, b_digits

    def prompt_length(self, digits: IntOrTensor) -> IntOrTensor:
        """The most tokens in a prompt whose operands have that many digits."""
        return 2 * digits + 3

    @abstractmethod
    def completion_length(self, digits: IntOrTensor) -> IntOrTensor: ...

    @abstractmethod
    def completion(self, a: int, b: int, width: int) -> str:
        """The text that the decoder is trained to write, when a is padded to `width`."""

    @abstractmethod
    def _coupled(self, xp: ModuleType, cursor: Cursor, past_a: Tensor) -> list[Tensor]:
        """A token's coupled positions. `past_a` is 0, but at a plus sign it is the place after a's last."""

    @property
    @abstractmethod
    def _coupled_sizes(self) -> dict[str, int]: ...

    @property
    def position_sizes(self) -> dict[str, int]:
        """The number of values of each kind of position."""
        longest = self._recipe.longest
        if self._recipe.coupled:
            return self._coupled_sizes
        return {"index": self.prompt_length(longest) + self.completion_length(longest)}

    def example(self, a: int, b: int) -> tuple[str, str]:
        x, y = (to_text(operand, self._recipe.base)[::-1] for operand in (a, b))
        a_width, b_width = self.widths(np, len(x), len(y))
        return f"^{x:0<{a_width}}{TOKENS[self.sign]}{y:0<{b_width}}=", self.completion(a, b, a_width) + "$"

    def advance(self, xp: ModuleType, cursor: Cursor, token: Tensor) -> tuple[Cursor, Tensor]:
        """The cursor at `token`, and its positions. They follow from the text so far, so decoding needs no help."""
        count, line, field = cursor
        if not self._recipe.coupled:
            return (count + xp.minimum(token, 1), line, field), count[:, None]
        is_sign = (token > START) & (token < ZERO)
        opens_line = (token == NEW_LINE) | (is_sign & (field == _B))
        field = xp.where(is_sign, xp.minimum(field + 1, _ANSWER), field)
        field = xp.where(opens_line, _COPY_OF_A, xp.where(token == MARK, _ANSWER, field))
        cursor = xp.where(token >= ZERO, count + 1, 0), xp.where(opens_line, line + 1, line), field
        return cursor, xp.stack(self._coupled(xp, cursor, xp.where(token == PLUS, count + 1, 0)), axis=-1)

    def positions(self, tokens: Array, rng: np.random.Generator) -> Array:
        """The positions for training. They start at random, so that short problems teach every one of them."""
        cursor: Cursor = (np.zeros(len(tokens), np.int32),) * 3
        columns = []
        for token in tokens.T:
            cursor, position = self.advance(np, cursor, token)
            columns.append(position)
        positions = np.stack(columns, axis=1) * (tokens != PAD)[..., None]
        for level, (name, size) in enumerate(self.position_sizes.items()):
            if name in ("place", "line"):
                room = size - positions[..., level].max(axis=1)
                # Decoding starts at 0, which would otherwise be the rarest start.
                start = np.clip(rng.integers(-room // 16, room + room // 16), 0, room - 1)
                positions[..., level] += start[:, None]
        return np.asarray(positions)


class Sum(Text):
    """Digits of one place share a position (Cho et al.). Without that, a fixed width keeps each place where it was."""

    sign, answer_mark = PLUS, EQUALS

    def widths(self, xp: ModuleType, a_digits: IntOrTensor, b_digits: IntOrTensor) -> tuple[IntOrTensor, IntOrTensor]:
        width = xp.maximum(xp.maximum(a_digits, b_digits), 1 if self._recipe.coupled else self._recipe.digits)
        return width, width

    def completion_length(self, digits: IntOrTensor) -> IntOrTensor:
        return digits + 2

    def completion(self, a: int, b: int, width: int) -> str:
        return to_text(a + b, self._recipe.base)[::-1].ljust(width + 1, "0")

    def _coupled(self, xp: ModuleType, cursor: Cursor, past_a: Tensor) -> list[Tensor]:
        # The plus sign marks where the operands end, which is far easier to find than that nothing is there.
        return [cursor[0] + past_a]

    @property
    def _coupled_sizes(self) -> dict[str, int]:
        return {"place": self._recipe.longest + 2}


class Scratchpad(Text):
    """A digit's place is the one that it has in the product, and each digit of b shares the line that uses it."""

    sign, answer_mark = TIMES, MARK

    def completion_length(self, digits: IntOrTensor) -> IntOrTensor:
        return digits * (5 * digits + 10) + 3 * digits * (digits - 1) // 2 + 2 * digits + 2

    def completion(self, a: int, b: int, width: int) -> str:
        base = self._recipe.base
        text = "\n".join([*multiplication(a, b, base), "#" + to_text(a * b, base)])
        return _NUMBER.sub(lambda number: number[0][::-1], text.replace(" ", ""))

    def _coupled(self, xp: ModuleType, cursor: Cursor, past_a: Tensor) -> list[Tensor]:
        count, line, field = cursor
        place = xp.where(field > _PARTIAL, count + 1, count + line)
        return [xp.where((field == _B) | (field == _DIGIT), 0, place), xp.where(field == _B, count, line), field]

    @property
    def _coupled_sizes(self) -> dict[str, int]:
        return {"place": 2 * self._recipe.longest + 2, "line": self._recipe.longest + 2, "field": _ANSWER + 1}


def text_of(recipe: DecoderRecipe) -> Text:
    return {"add": Sum, "multiply": Scratchpad}[recipe.key](recipe)
