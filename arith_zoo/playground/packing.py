"""Data as a script. A page that is opened from a file may not fetch data, but it may load scripts."""

import base64
import zlib
from collections.abc import Mapping, Sequence

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.engine.display import pages


def data_script(data: Mapping[str, object]) -> str:
    """A script that hands `data` to loading.js."""
    return f"document.currentScript.data = {pages.as_json(data)};\n"


def packed_bytes(array: Array) -> str:
    return base64.b64encode(zlib.compress(array.astype(np.uint8).tobytes())).decode()


def packed_layers(layers: Mapping[str, Sequence[Array]]) -> dict[str, object]:
    """Every bit of each float32. Bytes of the same rank are stored together, which packs a sixth smaller."""
    flat = np.concatenate([array.ravel() for arrays in layers.values() for array in arrays]).astype("<f4")
    return {
        "shapes": {name: [array.shape for array in arrays] for name, arrays in layers.items()},
        "packed": packed_bytes(flat.view(np.uint8).reshape(-1, 4).T),
    }
