"""A run folder: one recipe, trained, measured and written down. The card comes last and marks it finished."""

import csv
import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import filelock

from arith_zoo.core.errors import InputError
from arith_zoo.core.storage import drop_leftovers, parse_json, reading, replacing, write_json, write_text
from arith_zoo.entries import provenance, store
from arith_zoo.entries.card import BUILT_IN, CARD, Card, Result, weights_hash
from arith_zoo.entries.recipes import DENSE_BEST
from arith_zoo.families.board.recipe import TunedRecipe
from arith_zoo.families.entry import Entry
from arith_zoo.solving.measuring import measure
from arith_zoo.training.recipe import Recipe

FORMAT_VERSION = 2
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
        drop_leftovers(folder)
        yield
    finally:
        lock.release()


def _identity(entry: Entry[Any]) -> dict[str, Any]:
    return {"own_task": entry.own_task, "own_network": entry.own_network}


def stored_run(entry: Entry[Any], folder: Path) -> dict[str, Any] | None:
    """Where and with what the run in `folder` began, if there is one. It must be a run of `entry`."""
    path, recipe = folder / store.RUN, entry.recipe
    if not path.exists():
        return None
    with reading(path):
        record = BUILT_IN | parse_json(path.read_bytes(), FORMAT_VERSION)
        stored = record.pop("recipe")
        if stored["name"] == recipe.name:
            # A run of an earlier release lacks the newer settings, which then have their defaults.
            stored = asdict(type(recipe)(**stored))
    stored |= {key: record.pop(key) for key in BUILT_IN}
    for key, wanted in (asdict(recipe) | _identity(entry)).items():
        if stored[key] != wanted:
            what = key.removeprefix("own_") if key in BUILT_IN else "recipe"
            raise InputError(
                f"{folder} holds a run of a different {what} ({key} is {stored[key]} there and {wanted} here);"
                " choose another folder"
            )
    return record


def as_begun(recipe: Recipe, folder: Path) -> Recipe:
    """`recipe`, or the form that it had before attention, if the run or sweep in `folder` began with that."""
    if isinstance(recipe, TunedRecipe) and recipe.slots:
        for path in [*folder.glob(store.RUN), *folder.glob(f"seed-*/{store.RUN}")]:
            with reading(path):
                if "slots" not in parse_json(path.read_bytes(), FORMAT_VERSION)["recipe"]:
                    return replace(DENSE_BEST, name=recipe.name, task=recipe.task, base=recipe.base)
    return recipe


def is_finished(entry: Entry[Any], folder: Path) -> bool:
    return stored_run(entry, folder) is not None and (folder / CARD).exists()


def train(entry: Entry[Any], folder: Path, *, tensorboard: bool = False, pause_after: float = math.inf) -> None:
    """Start or resume the run of `entry` in `folder`. It finishes, unless it trains for `pause_after` seconds."""
    with claimed(folder):
        if is_finished(entry, folder):
            raise InputError(f"{folder} holds a finished run, which training never overwrites; choose another folder")
        _make(entry, folder, tensorboard, pause_after)


def _make(entry: Entry[Any], folder: Path, tensorboard: bool, pause_after: float) -> None:
    import keras

    from arith_zoo.runtime import devices
    from arith_zoo.runtime.compiled import precision
    from arith_zoo.runtime.keras_files import write_keras
    from arith_zoo.training.loop import run_training

    devices.announce()
    bricks = {name: store.load(name).model for name in entry.bricks}
    with precision(entry.float64):
        # A network that is refused here leaves no run behind.
        with devices.training_scope():
            made = entry.begin(bricks)
        origin = stored_run(entry, folder)
        if origin is None:
            origin = {
                "commit": provenance.commit(),
                "libraries": provenance.libraries(),
                "hardware": devices.describe(),
            }
            write_json(
                folder / store.RUN, FORMAT_VERSION, {"recipe": asdict(entry.recipe), **_identity(entry), **origin}
            )
        model, history, seconds = made, [], 0.0
        if not isinstance(made, keras.Model):
            progress = run_training(made, folder, entry.name, tensorboard=tensorboard, pause_after=pause_after)
            if not made.is_finished(progress.history):
                return
            model, history, seconds = made.network, progress.history, progress.seconds
        with replacing(folder / store.MODEL) as partial:
            write_keras(model, partial)
    write_text(folder / store.HISTORY, _as_csv(history))

    # Measure what users will load, not what is in memory.
    model = store.read_model(folder, entry)
    solver = entry.solver(model)
    certificate = solver.certify()
    card = Card(
        entry.recipe,
        **_identity(entry),
        domain=str(entry.domain),
        parts=entry.parts,
        **origin,
        training_seconds=round(seconds, 1),
        parameters=model.count_params(),
        weights_sha256=weights_hash(model),
        bricks={name: weights_hash(brick) for name, brick in bricks.items()},
        certificate=None if certificate is None else {"holds": certificate.holds, **asdict(certificate)},
        results={label: Result(each, measure(solver, each).to_json()) for label, each in entry.measures.items()},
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
