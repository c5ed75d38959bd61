"""Publishing zoo entries again with the weights that they have, after the code around those weights has changed.

usage: python -m arith_zoo.entries.refreshing NAME ...
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from arith_zoo.entries import store
from arith_zoo.entries.publishing import publish
from arith_zoo.runtime.keras_files import write_keras


def refresh(name: str) -> None:
    """Write the entry's graph, certificate and SavedModel afresh. Its card keeps the record of its training."""
    with tempfile.TemporaryDirectory() as folder:
        run = Path(shutil.copytree(store.locate(name), Path(folder, name)))
        stored = store.load(name).model
        if (rebuilt := store.entry(name).rebuilt(stored)) is not stored:
            write_keras(rebuilt, run / store.MODEL)
        certificate, card = store.load(run).certify(), store.card(run)
        if certificate is not None:
            replace(card, certificate=certificate.to_json()).write(run)
        publish(run)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        refresh(argument)
