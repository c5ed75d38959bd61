"""Guessing the states that a finite-state machine passes through, when only the last state of each string is known.

The strings are merged into a tree, with one node for each different beginning. The machine's moves are fitted by
expectation maximisation on that tree, as the Baum-Welch method fits them on a chain.
"""

from collections import defaultdict

import numpy as np

from arith_zoo.core.digits import Array

_ROOT = 0
_ITERATIONS = 100
_DOUBT = 0.02
"""The chance that a string's known state is a mistake."""
_PRIOR_COUNT = 0.5
"""Added to the moves counted for each state and symbol, so that no move is ruled out."""
_STAYING = 0.25
"""The first chance of staying in a state. It lets the last state say something about those long before it."""


def _normalised(weights: Array) -> Array:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


class PrefixTree:
    def __init__(self, symbols: Array, is_zero: Array) -> None:
        """Both arrays have a column for each string. Zeros at the start of a string are padding, and are skipped."""
        alphabet, numbered = np.unique(symbols, return_inverse=True)
        self._alphabet_size = len(alphabet)
        numbered = numbered.reshape(symbols.shape)
        has_begun = np.logical_or.accumulate(~is_zero, axis=0)

        self._paths = np.full(symbols.shape, _ROOT)
        children: dict[tuple[int, int], int] = {}
        edges = defaultdict(list)
        for string in range(symbols.shape[1]):
            node = _ROOT
            for depth, place in enumerate(np.flatnonzero(has_begun[:, string])):
                parent, symbol = node, int(numbered[place, string])
                if (parent, symbol) not in children:
                    children[parent, symbol] = len(children) + 1
                    edges[depth, symbol].append((parent, len(children)))
                node = self._paths[place, string] = children[parent, symbol]
        self._size = len(children) + 1
        self._edges = [(symbol, *np.array(pairs).T) for (_, symbol), pairs in sorted(edges.items())]
        """From the root down: a symbol, the nodes of one depth that read it, and the nodes to which it leads them."""

    def likeliest_states(self, first_state: int, last_states: Array, rng: np.random.Generator) -> Array:
        """The state after each symbol of each string, in the shape of the symbols."""
        states = last_states.max() + 1
        evidence = np.ones((self._size, states))
        evidence[self._paths[-1]] = np.eye(states)[last_states] + _DOUBT / states
        evidence[_ROOT] = np.eye(states)[first_state]

        # Exactly even chances would never change, so the moves start a little apart.
        uneven = _normalised(rng.uniform(1, 2, (self._alphabet_size, states, states)))
        moves = _STAYING * np.eye(states) + (1 - _STAYING) * uneven
        for _ in range(_ITERATIONS):
            beliefs, counts = self._expected(moves, evidence)
            moves = _normalised(counts + _PRIOR_COUNT / states)
        return np.asarray(beliefs.argmax(axis=1)[self._paths])

    def _expected(self, moves: Array, evidence: Array) -> tuple[Array, Array]:
        """The chance of each state at each node, and how often each move is expected to be made."""
        # By state: how well it explains what is known at and below a node, and what a node tells its parent of that.
        below, told = evidence.copy(), np.ones_like(evidence)
        for symbol, parents, nodes in reversed(self._edges):
            told[nodes] = below[nodes] @ moves[symbol].T
            below[parents] = _normalised(below[parents] * told[nodes])

        beliefs, counts = _normalised(below), np.zeros_like(moves)
        for symbol, parents, nodes in self._edges:
            from_elsewhere = beliefs[parents] / told[nodes]
            beliefs[nodes] = (from_elsewhere @ moves[symbol]) * below[nodes]
            counts[symbol] += moves[symbol] * (from_elsewhere.T @ below[nodes])
        return beliefs, counts
