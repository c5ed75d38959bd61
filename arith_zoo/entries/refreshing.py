"""Publishing zoo entries again with no training, after the code around their weights has changed.

usage: python -m arith_zoo.entries.refreshing NAME ...
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from arith_zoo.core.errors import InputError
from arith_zoo.engine.backend.hashing import weights_hash
from arith_zoo.engine.backend.keras_files import write_keras
from arith_zoo.engine.backend.seeding import require_model
from arith_zoo.entries import provenance, store
from arith_zoo.entries.card import Card
from arith_zoo.entries.publishing import publish


def refresh(name: str) -> None:
    """Write the entry's graph, certificate and SavedModel afresh. Its card keeps its results, which cannot change."""
    with tempfile.TemporaryDirectory() as folder:
        run = Path(shutil.copytree(store.locate(name), Path(folder, name)))
        card, stored = store.card(run), store.load(run).model
        if card.bricks:
            _rewire(card, run)
        elif (rebuilt := store.entry(run).rebuilt(stored)) is not stored:
            write_keras(rebuilt, run / store.MODEL)
        if (certificate := store.load(run).certify()) is not None:
            replace(store.card(run), certificate=certificate.to_json()).write(run)
        publish(run)


def _rewire(card: Card, run: Path) -> None:
    """Build a certified circuit from today's bricks. It is published only if still exact, so no answer changes."""
    if card.status != "certified":
        raise InputError(f"{card.recipe.name} has no certificate, so train --publish must measure it again")
    bricks = {name: store.load(name).model for name in card.bricks}
    model = require_model(store.entry(run).begin(bricks))
    write_keras(model, run / store.MODEL)
    replace(
        card,
        commit=provenance.commit(),
        libraries=provenance.libraries(),
        parameters=model.count_params(),
        weights_sha256=weights_hash(model),
        bricks={name: weights_hash(brick) for name, brick in bricks.items()},
    ).write(run)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        refresh(argument)
