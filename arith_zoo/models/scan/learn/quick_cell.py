"""The usual cell and its optimizer in NumPy, for the search over wirings.

A search trains dozens of tiny cells, and Keras takes longer to compile one than NumPy takes to train it. The weights
are those of `networks.build_cell`, under the same names, and a test holds the two to the same updates.
"""

import math
from collections.abc import Mapping
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.models.scan.learn.guessing import softmax
from arith_zoo.models.scan.spec.recipe import (
    BETA_1,
    BETA_2,
    EPSILON,
    FACTOR_MEAN,
    FACTOR_SPREAD,
    PRODUCT_SCALE,
    ScanRecipe,
)
from arith_zoo.models.scan.spec.table import Table
from arith_zoo.models.scan.spec.wiring import Scan

if TYPE_CHECKING:
    import keras


class QuickCell:
    """Each hidden unit multiplies one learned number for each input. Two linear heads give the logits."""

    def __init__(self, scan: Scan, recipe: ScanRecipe, attempt: int = 0) -> None:
        self._scan, self._recipe = scan, recipe
        self._shape = (*scan.sizes, recipe.messages)
        self._factors = {axis: f"{name}_factor/kernel" for axis, name in enumerate((*scan.inputs, "message")) if name}
        first = self._first_weights(np.random.default_rng([recipe.seed, attempt]))

        # Adam updates all weights in a few operations if they lie in one array, of which each weight is a view.
        flat = np.concatenate([weight.ravel() for weight in first.values()]).astype(np.float32)
        self._state: dict[str, Array] = {"weights": flat, "mean": 0 * flat, "square": 0 * flat, "steps": np.zeros(1)}
        pieces = np.split(flat, np.cumsum([weight.size for weight in first.values()])[:-1])
        self.weights = {name: piece.reshape(first[name].shape) for name, piece in zip(first, pieces, strict=True)}

    def _first_weights(self, rng: np.random.Generator) -> dict[str, Array]:
        scan, units, messages = self._scan, self._recipe.hidden_units, self._recipe.messages
        weights = {
            name: rng.normal(FACTOR_MEAN, FACTOR_SPREAD, (self._shape[axis], units))
            for axis, name in self._factors.items()
        }
        for head, size in [("digit", scan.answer_base), ("next_message", messages)]:
            weights[f"{head}/kernel"] = rng.normal(0, units**-0.5, (units, size))
            weights[f"{head}/bias"] = np.zeros(size)
        if scan.wiring.learns_shift:
            weights["shift/kernel"] = np.zeros((1, len(scan.wiring.shifts)))
        if scan.wiring.trials:
            weights["scores/kernel"] = np.zeros((scan.base, messages))
        return weights

    def get_state(self) -> dict[str, Array]:
        """All that training changes."""
        return {name: values.copy() for name, values in self._state.items()}

    def set_state(self, state: Mapping[str, Array]) -> None:
        for name, values in self._state.items():
            values[:] = state[name]

    @property
    def network(self) -> "keras.Model":
        """A Keras model with these weights."""
        from arith_zoo.models.scan.run.networks import build_cell

        network = build_cell(self._scan, self._recipe)
        for variable in network.weights:
            variable.assign(self.weights[variable.path])
        return network

    def _logits(self, hidden: Array, head: str) -> Array:
        return np.asarray(hidden @ self.weights[f"{head}/kernel"] + self.weights[f"{head}/bias"])

    def table(self) -> Table:
        hidden = np.full((1, self._recipe.hidden_units), PRODUCT_SCALE, np.float32)
        for name in self._factors.values():
            hidden = (hidden[:, None] * self.weights[name]).reshape(-1, hidden.shape[-1])
        digits, messages = (self._logits(hidden, head).reshape(*self._shape, -1) for head in ("digit", "next_message"))
        scores = self.weights.get("scores/kernel", self.weights.get("shift/kernel", np.zeros((1, 1)))[0])
        return Table(digits, messages, scores.copy())

    def learn(self, inputs: Array, targets: Array) -> None:
        """One step of Adam for each batch of these examples."""
        size = self._recipe.batch_size
        for start in range(0, len(inputs), size):
            gradients = self._gradients(inputs[start : start + size], targets[start : start + size])
            self._update(np.concatenate([gradients[name].ravel() for name in self.weights]))

    def _gradients(self, inputs: Array, targets: Array) -> dict[str, Array]:
        """The gradient of the mean cross-entropy, by the name of each weight."""
        weights, gradients = self.weights, {}
        factors = {axis: weights[name][inputs[:, axis]] for axis, name in self._factors.items()}
        hidden = PRODUCT_SCALE * reduce(np.multiply, factors.values())

        at_hidden = np.zeros_like(hidden)
        for index, head in enumerate(("digit", "next_message")):
            at_logits = _cross_entropy_gradient(self._logits(hidden, head), targets[:, index])
            gradients[f"{head}/kernel"], gradients[f"{head}/bias"] = hidden.T @ at_logits, at_logits.sum(axis=0)
            at_hidden += at_logits @ (PRODUCT_SCALE * weights[f"{head}/kernel"].T)
        for axis, name in self._factors.items():
            at_factor = reduce(np.multiply, (factor for other, factor in factors.items() if other != axis), at_hidden)
            gradients[name] = _one_hot(inputs[:, axis], self._shape[axis]).T @ at_factor

        if "shift/kernel" in weights:
            logits = np.repeat(weights["shift/kernel"], len(inputs), axis=0)
            gradients["shift/kernel"] = _cross_entropy_gradient(logits, targets[:, 2]).sum(axis=0)
        if "scores/kernel" in weights:
            scores = weights["scores/kernel"]
            met = np.arange(len(scores)) * self._recipe.messages + inputs[:, 4:]
            at_scores = _cross_entropy_gradient(scores.ravel()[met], targets[:, 2])
            gradients["scores/kernel"] = np.bincount(met.ravel(), at_scores.ravel(), scores.size).astype(np.float32)
        return gradients

    def _update(self, gradient: Array) -> None:
        state = self._state
        state["steps"] += 1
        state["mean"] += (gradient - state["mean"]) * (1 - BETA_1)
        state["square"] += (gradient**2 - state["square"]) * (1 - BETA_2)
        steps = float(state["steps"][0])
        rate = self._recipe.learning_rate * math.sqrt(1 - BETA_2**steps) / (1 - BETA_1**steps)
        state["weights"] -= rate * state["mean"] / (np.sqrt(state["square"]) + EPSILON)


def _one_hot(indices: Array, size: int) -> Array:
    return np.asarray(indices[:, None] == np.arange(size), np.float32)


def _cross_entropy_gradient(logits: Array, targets: Array) -> Array:
    """The gradient of the batch's mean loss at the logits. An example with no target adds nothing."""
    has_target = (targets >= 0)[:, None]
    return np.asarray((softmax(logits) - _one_hot(targets, logits.shape[1])) * has_target / len(logits))
