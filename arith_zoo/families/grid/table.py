"""A local network as a table: it is run once on each distinct input, and again only if its weights change."""

import threading
from collections.abc import Sequence

import keras
import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.families.grid.locality import Reach
from arith_zoo.runtime.compiled import compile_function, in_batches
from arith_zoo.runtime.encoding import decode, encode
from arith_zoo.tasks.layout import OFF

_WINDOWS_A_BATCH = 256
_MOST_ROWS = 1_000_000
"""About 150 MB. A pruned rule has far fewer inputs than this, and an unpruned one starts its table afresh."""


class Table:
    """From a window's live inputs to what the network writes at its centre, both as bytes, one for each symbol."""

    def __init__(self, model: keras.Model, reach: Reach, alphabet: Array) -> None:
        self._model, self._reach = model, reach
        self._write = compile_function(model, lambda x: decode(model(encode(x, alphabet))[:, 1, 1], alphabet))
        self._weights: list[bytes] | None = None
        self.lock = threading.Lock()
        """Held by whoever reads or fills the table."""
        self.live = reach.live_inputs()
        self.rows: dict[bytes, bytes] = {}

    def follow_weights(self) -> None:
        weights = [each.tobytes() for each in self._model.get_weights()]
        if weights == self._weights:
            return
        self._weights, self.live = weights, self._reach.live_inputs()
        self.rows.clear()
        # A weight of zero hides an input only while all else is finite.
        if not all(np.isfinite(each).all() for each in self._model.get_weights()):
            self.live[:] = True
        # A cell must be looked at once even if the network reads nothing, and that needs a key.
        self.live[1, 1, 0] |= not self.live.any()

    def look_up(self, keys: Sequence[bytes]) -> list[bytes]:
        try:
            return list(map(self.rows.__getitem__, keys))
        except KeyError:
            self._fill(keys)
            return list(map(self.rows.__getitem__, keys))

    def _fill(self, keys: Sequence[bytes]) -> None:
        if len(self.rows) > _MOST_ROWS:
            self.rows.clear()
        missing = [key for key in set(keys) if key not in self.rows]
        windows = np.full((len(missing), *self.live.shape), OFF, np.int8)
        windows[:, self.live] = np.frombuffer(b"".join(missing), np.int8).reshape(len(missing), -1)
        written = in_batches(self._write, [windows], _WINDOWS_A_BATCH)
        self.rows.update(zip(missing, as_bytes(written), strict=True))


def as_bytes(rows: Array) -> list[bytes]:
    keys: list[bytes] = np.ascontiguousarray(rows).view(f"V{rows.shape[1]}").ravel().tolist()
    return keys
