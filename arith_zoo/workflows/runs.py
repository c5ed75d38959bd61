"""A run folder: one recipe, trained, measured and written down. The card comes last and marks it finished."""

import csv
import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import filelock

from arith_zoo.core.errors import InputError
from arith_zoo.core.files import parse_json, reading, replacing, write_json, write_text
from arith_zoo.core.recipe import Recipe
from arith_zoo.entries import provenance, store
from arith_zoo.entries.card import CARD, Card, Result, weights_hash
from arith_zoo.workflows.evaluation import measure

FORMAT_VERSION = 1
_LOCK = ".lock"


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Keeps other processes out of `folder`. The system drops the lock if this one dies."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; a run needs a folder")
    if not (folder / store.RUN).exists() and any(not each.name.startswith(".") for each in folder.glob("*")):
        raise InputError(f"{folder} holds files that are not a run; choose a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"another process is training in {folder}") from None
    try:
        yield
    finally:
        lock.release()


def stored_run(recipe: Recipe, folder: Path) -> dict[str, Any] | None:
    """The record of the run in `folder`, if there is one. It must be a run of `recipe`."""
    path = folder / store.RUN
    if not path.exists():
        return None
    with reading(path):
        record = parse_json(path.read_bytes(), FORMAT_VERSION)
        stored = record.pop("recipe")
        if stored["name"] == recipe.name:
            stored = asdict(type(recipe)(**stored))
    for key, wanted in asdict(recipe).items():
        if stored[key] != wanted:
            raise InputError(
                f"{folder} holds a run of a different recipe ({key} is {stored[key]} there and {wanted} here);"
                " choose another folder"
            )
    return record


def is_finished(recipe: Recipe, folder: Path) -> bool:
    return stored_run(recipe, folder) is not None and (folder / CARD).exists()


def train(recipe: Recipe, folder: Path, *, tensorboard: bool = False, pause_after: float = math.inf) -> None:
    """Start or resume the run of `recipe` in `folder`. It finishes, unless it trains for `pause_after` seconds."""
    with claimed(folder):
        if is_finished(recipe, folder):
            raise InputError(f"{folder} holds a finished run, which training never overwrites; choose another folder")
        _make(recipe, folder, tensorboard, pause_after)


def _make(recipe: Recipe, folder: Path, tensorboard: bool, pause_after: float) -> None:
    import keras

    from arith_zoo.runtime import devices
    from arith_zoo.runtime.compiled import precision
    from arith_zoo.training.loop import run_course

    devices.announce()
    origin = stored_run(recipe, folder)
    if origin is None:
        origin = {"commit": provenance.commit(), "libraries": provenance.libraries(), "hardware": devices.describe()}
        write_json(folder / store.RUN, FORMAT_VERSION, {"recipe": asdict(recipe), **origin})
    bricks = {name: store.load(name).model for name in recipe.bricks}
    with precision(recipe.float64):
        with devices.training_scope():
            made = recipe.begin(bricks)
        model, history, seconds = made, [], 0.0
        if not isinstance(made, keras.Model):
            progress = run_course(made, folder, recipe.name, tensorboard=tensorboard, pause_after=pause_after)
            if len(progress.history) < made.epochs:
                return
            model, history, seconds = made.network, progress.history, progress.seconds
        with replacing(folder / store.MODEL) as partial:
            model.save(partial)
    write_text(folder / store.HISTORY, _as_csv(history))

    # Measure what users will load, not what is in memory.
    model = store.read_model(folder, recipe)
    solver = recipe.solver(model)
    certificate = recipe.certify(model)
    card = Card(
        recipe,
        **origin,
        training_seconds=round(seconds, 1),
        parameters=model.count_params(),
        weights_sha256=weights_hash(model),
        bricks={name: weights_hash(brick) for name, brick in bricks.items()},
        certificate={"holds": certificate.holds, **asdict(certificate)} if certificate else None,
        results={label: Result(each, measure(solver, each).to_json()) for label, each in recipe.measures.items()},
    )
    card.write(folder)


def _as_csv(history: list[dict[str, float]]) -> str:
    text = io.StringIO()
    # The last row has every column, even in a run that an older release began.
    writer = csv.DictWriter(text, list(history[-1]) if history else ["epoch"], lineterminator="\n")
    writer.writeheader()
    for row in history:
        writer.writerow({name: value if isinstance(value, int) else f"{value:.5g}" for name, value in row.items()})
    return text.getvalue()
