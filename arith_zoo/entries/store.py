"""Finding and loading models: the zoo's entries, and the folders that training writes."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from arith_zoo.core.errors import InputError, unknown
from arith_zoo.core.files import reading
from arith_zoo.core.recipe import Recipe
from arith_zoo.core.solver import Solver
from arith_zoo.entries.card import CARD, Card, weights_hash
from arith_zoo.entries.recipes import RECIPES

if TYPE_CHECKING:
    import keras

MODEL = "model.keras"
SAVED_MODEL = "saved_model"
HISTORY = "history.csv"
RUN = "run.json"

_PACKAGE = Path(__file__).resolve().parents[1]
ZOO = _PACKAGE / "zoo" if (_PACKAGE / "zoo").is_dir() else _PACKAGE.parent / "zoo"
"""Inside the package when installed, and beside it in a checkout."""

Source = str | os.PathLike[str]


def retired(name: str) -> Path:
    """Where publishing keeps the old entry until the new one is in place."""
    return ZOO / f".old.{name}"


def _entry(name: str) -> Path:
    return retired(name) if retired(name).is_dir() and not (ZOO / name).is_dir() else ZOO / name


def names() -> list[str]:
    """The name of every zoo entry."""
    return [name for name in RECIPES if _entry(name).is_dir()]


def locate(source: Source) -> Path:
    """The folder of a zoo name or of a finished run. A zoo name wins over a folder of that name."""
    if source in names():
        return _entry(str(source))
    folder = Path(source).expanduser()
    if not os.path.isdir(folder):
        if isinstance(source, os.PathLike) or os.sep in source or os.path.exists(folder):
            raise InputError(f"{str(folder)[:200]} is not a folder; give a zoo name or the folder of a run")
        raise unknown("model", source, names())
    if (folder / RUN).exists() and not (folder / CARD).exists():
        raise InputError(f"the run in {folder} has not finished; repeat its train command to resume it")
    if not ((folder / CARD).exists() or (folder / MODEL).exists()):
        raise InputError(f"{folder} holds no model: it has neither {CARD} nor {MODEL}")
    return folder


def card(name: Source) -> Card:
    return Card.read(locate(name))


def path(name: Source) -> Path:
    """The path of a model's `model.keras`, for `keras.models.load_model`."""
    folder = locate(name)
    with reading(folder / MODEL):
        if name in RECIPES and "keras" in sys.modules:
            RECIPES[str(name)].register_layers()
    return folder / MODEL


def read_model(folder: Path, recipe: Recipe) -> "keras.Model":
    """The stored model, whatever its weights."""
    import keras

    from arith_zoo.runtime.compiled import precision

    recipe.register_layers()
    with reading(folder / MODEL), precision(recipe.float64):
        return keras.models.load_model(folder / MODEL, compile=False, safe_mode=True)


def load(name: Source) -> Solver:
    """The solver of a zoo name, or of the folder that a training run wrote."""
    folder = locate(name)
    stored = Card.read(folder)
    model = read_model(folder, stored.recipe)
    if weights_hash(model) != stored.weights_sha256:
        raise InputError(f"{folder / MODEL} is damaged: its weights do not match the hash in {CARD}")
    return stored.recipe.solver(model)
