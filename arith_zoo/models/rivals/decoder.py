"""A decoder-only transformer. Its layers are wired three ways: for a whole text, for training, and token by token."""

from itertools import count

import keras
import numpy as np
from keras import layers, ops

from arith_zoo.core.digits import BLANK, Array, Tensor
from arith_zoo.models.rivals.method import Method, at, cross_entropy, lengths
from arith_zoo.models.rivals.problems import Pair, bins
from arith_zoo.models.rivals.recipes import DecoderRecipe
from arith_zoo.models.rivals.texts import END, EQUALS, PAD, START, ZERO, Cursor, Text, text_of, tokens_of

_HIDDEN = -1e9
_EMBEDDING_SCALE = 0.1

Cache = tuple[tuple[Tensor, Tensor], ...]
"""The keys and values of each block, at the tokens so far."""


def _layers(recipe: DecoderRecipe, text: Text) -> list[keras.Layer]:
    seeds, width = count(1000 * recipe.seed), recipe.hidden_units

    def embedding(name: str, size: int) -> keras.Layer:
        first = keras.initializers.RandomNormal(stddev=_EMBEDDING_SCALE, seed=next(seeds))
        return layers.Embedding(size, width, embeddings_initializer=first, name=name)

    def dense(name: str, units: int, activation: str | None = None) -> keras.Layer:
        first = keras.initializers.VarianceScaling(1 / 3, seed=next(seeds))
        return layers.Dense(units, activation, use_bias=False, kernel_initializer=first, name=name)

    made = [embedding(name, size) for name, size in {"token": text.vocabulary, **text.position_sizes}.items()]
    for block in range(recipe.hidden_layers):
        made += [layers.LayerNormalization(epsilon=1e-5, name=f"{name}_{block}") for name in ("read", "think")]
        made += [dense(f"{name}_{block}", recipe.heads * recipe.head_units) for name in ("query", "key", "value")]
        made += [dense(f"{name}_{block}", width) for name in ("attended", "narrow")]
        made += [dense(f"gate_{block}", recipe.feed_forward_units, "silu")]
        made += [dense(f"wide_{block}", recipe.feed_forward_units)]
    return [*made, layers.LayerNormalization(epsilon=1e-5, name="last"), dense("logits", text.vocabulary)]


class Decoder(Method):
    def __init__(self, recipe: DecoderRecipe, model: keras.Model | None = None) -> None:
        self._recipe, self._text = recipe, text_of(recipe)
        self._layers = {layer.name: layer for layer in (model.layers if model else _layers(recipe, self._text))}
        if model is None:
            tokens = keras.Input((None,), dtype="int32", name="tokens")
            positions = keras.Input((None, len(self._text.position_sizes)), dtype="int32", name="positions")
            model = keras.Model([tokens, positions], self._read(tokens, positions))
        self.model = model
        self.least_width = int(self._text.widths(np, 1, 1)[0])
        self.training_bins = [(run, 1) for run in bins(recipe.digits, 4 if self.least_width == 1 else 1)]

    @property
    def symbols(self) -> dict[str, int]:
        return {"tokens": self._text.vocabulary}

    def _embed(self, tokens: Tensor, positions: Tensor) -> Tensor:
        x = self._layers["token"](tokens)
        for level, (name, size) in enumerate(self._text.position_sizes.items()):
            x = x + self._layers[name](ops.minimum(positions[..., level], size - 1))
        return x

    def _heads(self, name: str, block: int, x: Tensor) -> Tensor:
        """A block's queries, keys or values, of shape (problems, heads, tokens, units)."""
        projected = self._layers[f"{name}_{block}"](self._layers[f"read_{block}"](x))
        return ops.stack(ops.split(projected, self._recipe.heads, axis=-1), axis=1)

    def _block(self, block: int, x: Tensor, keys: Tensor, values: Tensor, visible: Tensor) -> Tensor:
        def layer(name: str) -> keras.Layer:
            return self._layers[f"{name}_{block}"]

        scores = ops.einsum("bhqu,bhku->bhqk", self._heads("query", block, x) * self._recipe.head_units**-0.5, keys)
        weights = ops.softmax(ops.where(ops.expand_dims(visible, 1), scores, _HIDDEN))
        attended = ops.einsum("bhqk,bhku->bhqu", weights, values)
        x = x + layer("attended")(ops.concatenate([attended[:, head] for head in range(self._recipe.heads)], -1))
        normal = layer("think")(x)
        return x + layer("narrow")(layer("gate")(normal) * layer("wide")(normal))

    def _logits(self, x: Tensor) -> Tensor:
        return self._layers["logits"](self._layers["last"](x))

    def _read(self, tokens: Tensor, positions: Tensor, first: int = 0) -> Tensor:
        """The logits of the next token, at each token from the `first`. The last block skips those before it."""
        index = ops.cumsum(ops.ones_like(tokens), axis=1)
        is_earlier = ops.greater_equal(ops.expand_dims(index, 2), ops.expand_dims(index, 1))
        visible = ops.logical_and(is_earlier, ops.expand_dims(ops.not_equal(tokens, PAD), 1))
        x = self._embed(tokens, positions)
        for block in range(self._recipe.hidden_layers):
            keys, values = self._heads("key", block, x), self._heads("value", block, x)
            if first and block == self._recipe.hidden_layers - 1:
                x, visible = x[:, first:], visible[:, first:]
            x = self._block(block, x, keys, values, visible)
        return self._logits(x)

    def optimizer(self, rate: keras.optimizers.schedules.LearningRateSchedule) -> keras.optimizers.Optimizer:
        decay = self._recipe.weight_decay
        optimizer = keras.optimizers.AdamW(rate, decay, beta_2=0.99, epsilon=1e-9, global_clipnorm=1.0)
        optimizer.exclude_from_weight_decay(var_names=["gamma", "beta"])
        return optimizer

    def encode(self, pairs: list[Pair], digits: int, rng: np.random.Generator) -> Array:
        """Every prompt ends at the same token."""
        before, after = self._text.prompt_length(digits), self._text.completion_length(digits)
        examples = (self._text.example(a, b) for a, b in pairs)
        tokens = tokens_of([prompt.rjust(before, "_") + reply.ljust(after, "_") for prompt, reply in examples])
        return np.concatenate([tokens[..., None], self._text.positions(tokens, rng)], axis=-1)

    def loss(self, encoded: Tensor, digits: int, noise: keras.random.SeedGenerator) -> Tensor:
        before = self._text.prompt_length(digits)
        targets = encoded[:, before:, 0]
        return cross_entropy(targets, self._read(encoded[:, :-1, 0], encoded[:, :-1, 1:], before - 1), targets != PAD)

    def solve(self, a: Tensor, b: Tensor) -> list[Tensor]:
        width = ops.shape(a)[1]
        index = ops.arange(self._text.prompt_length(width) + self._text.completion_length(width), dtype="int32")[None]
        return [self._answers(self._continued(self._prompts(a, b, index)), index)]

    def _prompts(self, a: Tensor, b: Tensor, index: Tensor) -> Tensor:
        a_width, b_width = self._text.widths(ops, lengths(a), lengths(b))
        sign, equals = a_width[:, None] + 1, (a_width + b_width)[:, None] + 2
        tokens = ZERO + ops.where(index < sign, at(a, index - 1), at(b, index - sign - 1))
        for place, token in [(0, START), (sign, self._text.sign), (equals, EQUALS)]:
            tokens = ops.where(index == place, token, tokens)
        return ops.where(index > equals, PAD, tokens)

    def _continued(self, tokens: Tensor) -> Tensor:
        """Greedy decoding into the padding, until every text has ended or the padding is used up."""
        recipe, (problems, length) = self._recipe, ops.shape(tokens)
        index = ops.arange(length, dtype="int32")

        def goes_on(now: Tensor, tokens: Tensor, *_: Tensor) -> Tensor:
            return (now < length - 1) & ~ops.all(ops.any(tokens == END, axis=1))

        def step(now: Tensor, tokens: Tensor, cursor: Cursor, cache: Cache) -> tuple[Tensor, Tensor, Cursor, Cache]:
            token, given = ops.take(tokens, now, axis=1), ops.take(tokens, now + 1, axis=1)
            cursor, positions = self._text.advance(ops, cursor, token)
            x, kept = self._embed(token[:, None], positions[:, None]), []
            for block, (keys, values) in enumerate(cache):
                keys = ops.slice_update(keys, (0, 0, now, 0), self._heads("key", block, x))
                values = ops.slice_update(values, (0, 0, now, 0), self._heads("value", block, x))
                x = self._block(block, x, keys, values, (index <= now)[None, None])
                kept.append((keys, values))
            written = ops.where(given == PAD, ops.argmax(self._logits(x)[:, 0], axis=-1), given)
            return now + 1, ops.slice_update(tokens, (0, now + 1), written[:, None]), cursor, tuple(kept)

        empty = ops.zeros((problems, recipe.heads, length, recipe.head_units))
        start = ops.zeros((), "int32"), tokens, (tokens[:, 0] * 0,) * 3, ((empty, empty),) * recipe.hidden_layers
        return ops.while_loop(goes_on, step, start)[1]

    def _answers(self, tokens: Tensor, index: Tensor) -> Tensor:
        """The digits between the last mark and the end token. Any other text gets blanks."""
        length = ops.shape(tokens)[1]
        end = ops.min(ops.where(tokens == END, index, length), axis=1, keepdims=True)
        mark = ops.max(ops.where((tokens == self._text.answer_mark) & (index < end), index, 0), axis=1, keepdims=True)
        digits = ops.where(mark + 1 + index < end, at(tokens, mark + 1 + index) - ZERO, 0)
        return ops.where((end < length) & (mark > 0) & (end > mark + 1) & (digits >= 0), digits, BLANK)
