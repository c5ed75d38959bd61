"""Turning a finished run into a zoo entry."""

import shutil
from dataclasses import asdict
from pathlib import Path

import filelock

from arith_zoo.core.errors import InputError
from arith_zoo.core.storage import sync_tree, write_text
from arith_zoo.engine.backend import saved_model
from arith_zoo.engine.backend.hashing import weights_hash
from arith_zoo.engine.backend.keras_files import portable
from arith_zoo.engine.backend.tf32 import full_float32
from arith_zoo.engine.training.recipe import Recipe
from arith_zoo.entries import catalogue, store
from arith_zoo.entries.card import CARD, Card
from arith_zoo.entries.recipes import RECIPES

_CHECKED_PROBLEMS = 64


def require_publishable(recipe: Recipe, own_task: str | None, own_network: str | None) -> None:
    """Refuse any run but that of a zoo recipe just as the code defines it, which anyone can then repeat."""
    if own_task or own_network or recipe.name not in RECIPES:
        raise InputError("--publish replaces a zoo entry, so it needs that recipe's own task and network")
    for setting, usual in asdict(RECIPES[recipe.name]).items():
        if (given := getattr(recipe, setting, None)) != usual:
            raise InputError(
                f"--publish replaces the zoo's {recipe.name}, so it takes only that recipe's own settings, and "
                f"{setting} is {given} in place of {usual}. Without --publish, the run's folder serves as a --model"
            )
    saved_model.require_tensorflow()


def _require_no_worse(new: Card, run: Path) -> None:
    """Training gives other weights on another machine, and they may be poor ones."""
    name = new.recipe.name
    if name not in store.names():
        return
    old = store.card(name)
    if old.status == "certified" and new.status != "certified":
        fault = "is not certified"
    elif new.headline.wrong.interval()[0] > old.headline.wrong.interval()[1]:
        fault = f"is wrong on {new.headline.wrong}"
    else:
        return
    raise InputError(
        f"nothing was published: the run in {run} {fault}, which is worse than the zoo's {name}. "
        "To replace that all the same, move its folder out of the zoo first"
    )


def publish(run: Path) -> Path:
    """Stage the entry, reload and check both of its artifacts, and only then swap it in."""
    card = Card.read(run)
    require_publishable(card.recipe, card.own_task, card.own_network)
    _require_no_worse(card, run)
    name = card.recipe.name
    entry, old, staged = store.ZOO / name, store.retired(name), store.ZOO / f".new.{name}"
    with filelock.FileLock(store.ZOO / ".lock"):
        shutil.rmtree(staged, ignore_errors=True)
        try:
            _stage(run, staged)
            # Between these two renames the store serves the old entry from where it was moved.
            if entry.exists():
                shutil.rmtree(old, ignore_errors=True)
                entry.rename(old)
            staged.rename(entry)
        finally:
            shutil.rmtree(staged, ignore_errors=True)
        shutil.rmtree(old, ignore_errors=True)
        write_text(store.ZOO / "README.md", catalogue.readme())
    return entry


def _stage(run: Path, staged: Path) -> None:
    staged.mkdir()
    (staged / store.MODEL).write_bytes(portable(store.model_file(run)))
    for file in (store.HISTORY, CARD):
        shutil.copyfile(run / file, staged / file)
    solver, card = store.load(staged), Card.read(staged)
    for brick, digest in card.bricks.items():
        if weights_hash(store.load(brick).model) != digest:
            raise InputError(f"nothing was published: the run holds another {brick} than the zoo does")
    exported = saved_model.export(solver.model, solver.endpoint(), staged / store.SAVED_MODEL)
    (problems,) = card.headline.selection.sample(_CHECKED_PROBLEMS).batches(solver.domain)
    with full_float32():
        exported_answers = solver.answer_with(exported, problems)
    if exported_answers != solver.solve(*problems):
        raise InputError(f"nothing was published: the SavedModel and {store.MODEL} give different answers")
    sync_tree(staged)
