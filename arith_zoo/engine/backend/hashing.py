"""The hash by which cards and proofs name a model's weights."""

import hashlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import keras


def weights_hash(model: "keras.Model") -> str:
    """The SHA-256 of a model's weights. The file's own would not repeat, because archives hold timestamps."""
    digest = hashlib.sha256()
    for weight in model.get_weights():
        digest.update(f"{weight.dtype.name}{weight.shape}".encode())
        digest.update(weight.astype(weight.dtype.newbyteorder("<")).tobytes())
    return digest.hexdigest()
