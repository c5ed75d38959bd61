"""Every zoo entry's recipe, and changing its settings from text."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import partial

from arith_zoo.baselines.recipes import SequenceRecipe, UnitRecipe
from arith_zoo.board.recipe import BoardRecipe, TunedRecipe
from arith_zoo.bricks.recipes import WIRINGS, BrickRecipe, CircuitRecipe, LearnedBrickRecipe, LongRecipe
from arith_zoo.bricks.table import BRICKS
from arith_zoo.core.errors import InputError, excerpt, look_up
from arith_zoo.core.recipe import Recipe
from arith_zoo.grid.recipe import GridRecipe

_ZOO_FAMILIES = (BoardRecipe, TunedRecipe, BrickRecipe, LearnedBrickRecipe, CircuitRecipe, LongRecipe, GridRecipe)
FAMILIES: dict[str, type[Recipe]] = {kind.family: kind for kind in (*_ZOO_FAMILIES, SequenceRecipe, UnitRecipe)}


def _three_methods(task: str, hidden_layers: int, epochs: int) -> list[BoardRecipe]:
    """The rows of the paper's Table I, with one network size and one budget of examples."""
    recipe = partial(BoardRecipe, hidden_layers=hidden_layers, epochs=epochs)
    return [
        recipe(f"{task}.end_to_end", task=f"{task}_end_to_end", curiosity=0.0),
        recipe(f"{task}.uniform", task=task, curiosity=0.0),
        recipe(f"{task}.active", task=task, curiosity=0.5),
    ]


RECIPES: dict[str, Recipe] = {
    recipe.name: recipe
    for recipe in [
        *_three_methods("add7", hidden_layers=1, epochs=80),
        *_three_methods("mul7", hidden_layers=3, epochs=240),
        TunedRecipe("mul7.best", task="mul7", epochs=1000, learning_rate=0.004, every_pair=1),
        BoardRecipe("sub7.active", task="sub7", hidden_layers=1, epochs=80, curiosity=0.5),
        TunedRecipe("div7.active", task="div7", epochs=120, test_pairs=50_000),
        *(BrickRecipe(f"brick.{key}") for key, brick in BRICKS.items() if brick.constructed),
        LearnedBrickRecipe("brick.digit_multiply", epochs=10),
        LearnedBrickRecipe("brick.separator", epochs=40),
        LearnedBrickRecipe("brick.quotient_selector", epochs=30),
        *((LongRecipe if name.startswith("long.") else CircuitRecipe)(name) for name in WIRINGS),
        GridRecipe("grid.add", epochs=30),
        GridRecipe("grid.subtract", epochs=30),
        GridRecipe("grid.multiply", epochs=160),
        # Seed 0 is certified too, but keeps two inputs that it does not need.
        GridRecipe("grid.divide", epochs=80, seed=1),
    ]
}

_KINDS = {int: "a whole number", float: "a number"}


def resolve(name: str, settings: Iterable[str] = ()) -> Recipe:
    """The recipe called `name`, with each "key=value" of `settings` applied."""
    return changed(look_up("recipe", name, RECIPES), settings)


def changed(recipe: Recipe, settings: Iterable[str]) -> Recipe:
    current = {key: value for key, value in asdict(recipe).items() if key != "name"}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError(f"a setting is written key=value; got {excerpt(setting)}")
        if not current:
            raise InputError(f"{recipe.name} learns nothing, so it has no settings and no seed")
        kind = type(look_up("setting", key, current))
        try:
            current[key] = kind(text)
        except ValueError:
            raise InputError(f"{key} must be {_KINDS[kind]}; got {excerpt(text)}") from None
    return replace(recipe, **current)
