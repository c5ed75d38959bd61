"""Every zoo entry's recipe, changing its settings, and joining it with a task and a network."""

import numbers
from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields, replace
from functools import partial
from typing import Any

from arith_zoo.core.errors import InputError, excerpt, look_up, unknown
from arith_zoo.families.baselines.entries import SequenceEntry, UnitEntry
from arith_zoo.families.baselines.recipes import SequenceRecipe, UnitRecipe
from arith_zoo.families.board.entries import BoardEntry, TunedEntry
from arith_zoo.families.board.recipe import BoardRecipe, TunedRecipe
from arith_zoo.families.bricks.entries import WIRINGS, BrickEntry, CircuitEntry, LearnedBrickEntry, LongEntry
from arith_zoo.families.bricks.recipes import BrickRecipe, CircuitRecipe, LearnedBrickRecipe, LongRecipe
from arith_zoo.families.bricks.table import BRICKS
from arith_zoo.families.entry import Builder, Entry
from arith_zoo.families.grid.entries import GridEntry
from arith_zoo.families.grid.recipe import GridRecipe
from arith_zoo.families.scan.entries import ScanEntry
from arith_zoo.families.scan.layouts import LAYOUTS
from arith_zoo.families.scan.recipe import ScanRecipe
from arith_zoo.families.sequence.entries import DecoderEntry, NeuralGpuEntry
from arith_zoo.families.sequence.recipes import RIVALS, DecoderRecipe, NeuralGpuRecipe
from arith_zoo.tasks import built_in
from arith_zoo.tasks.task import Task
from arith_zoo.training.recipe import Recipe, StepRecipe

_ENTRIES: dict[type[Recipe], Any] = {
    BoardRecipe: BoardEntry,
    TunedRecipe: TunedEntry,
    GridRecipe: GridEntry,
    ScanRecipe: ScanEntry,
    DecoderRecipe: DecoderEntry,
    NeuralGpuRecipe: NeuralGpuEntry,
    BrickRecipe: BrickEntry,
    LearnedBrickRecipe: LearnedBrickEntry,
    CircuitRecipe: CircuitEntry,
    LongRecipe: LongEntry,
    SequenceRecipe: SequenceEntry,
    UnitRecipe: UnitEntry,
}
FAMILIES = {kind.family: kind for kind in _ENTRIES}


def _three_methods(task: str, hidden_layers: int, epochs: int) -> list[BoardRecipe]:
    """The rows of the paper's Table I, with one network size and one budget of examples."""
    recipe = partial(BoardRecipe, hidden_layers=hidden_layers, epochs=epochs)
    return [
        recipe(f"{task}.end_to_end", task=f"{task}_end_to_end", curiosity=0.0),
        recipe(f"{task}.uniform", task=task, curiosity=0.0),
        recipe(f"{task}.active", task=task, curiosity=0.5),
    ]


_attending = partial(
    TunedRecipe,
    slots=8,
    hidden_units=128,
    last_units=96,
    batch_size=256,
    learning_rate=0.01,
    decay_power=2,
    weight_decay=0.002,
    replay_share=0.3,
)

DENSE_BEST = TunedRecipe("mul7.best", task="mul7", epochs=1000, learning_rate=0.004, every_pair=True)
"""Runs of `mul7.best` that store no `slots` began with this, and resume with it."""

RECIPES: dict[str, Recipe] = {
    recipe.name: recipe
    for recipe in [
        *_three_methods("add7", hidden_layers=1, epochs=80),
        *_three_methods("mul7", hidden_layers=3, epochs=240),
        _attending("mul7.best", task="mul7", epochs=200, every_pair=True),
        BoardRecipe("sub7.active", task="sub7", hidden_layers=1, epochs=80, curiosity=0.5),
        TunedRecipe("div7.active", task="div7", epochs=120, test_pairs=50_000),
        _attending("div7.best", task="div7", epochs=300),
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
        *(ScanRecipe(f"scan.{key}") for key in LAYOUTS),
        *RIVALS,
    ]
}

_FOR_ANY_TASK: dict[str, StepRecipe] = {
    "board": BoardRecipe("", task="", hidden_layers=3, epochs=80, curiosity=0.5),
    "grid": GridRecipe("", epochs=40),
}

_KINDS = {int: "a whole number", float: "a number", bool: "true or false, or 1 or 0", str: "text"}
_SWITCHES = {"0": False, "1": True, "false": False, "true": True}


def _for_task(task: Task) -> StepRecipe:
    """The settings of the zoo's untuned entry for a task of that name, or else the usual ones of its family."""
    usual = _FOR_ANY_TASK[task.family]
    alike = [each for each in RECIPES.values() if isinstance(each, StepRecipe) and each.family == usual.family]
    return next((each for each in reversed(alike) if each.task == task.name), usual)


def choose(name: str | None, task: Task | None) -> Recipe:
    """The recipe called `name`, or the usual one, set to learn `task`. A built-in task's name is a recipe too."""
    if name in built_in.TASKS and task is None:
        name, task = None, built_in.TASKS[str(name)]
    if name is not None and name not in RECIPES:
        raise unknown("recipe", name, RECIPES)
    if task is None:
        return RECIPES[str(name)]
    recipe = _for_task(task) if name is None else RECIPES[name]
    if not isinstance(recipe, StepRecipe):
        raise InputError(f"{name} learns no worked steps, so it takes no task")
    same = name is not None and task.name == recipe.task and built_in.is_built_in(task)
    return replace(recipe, name=recipe.name if same else task.name, task=task.name, base=task.base)


def entry(recipe: Recipe, task: Task | None = None, network: Builder | None = None) -> Entry[Any]:
    """Without `task`, the recipe's is looked up among the built-in ones."""
    make = _ENTRIES[type(recipe)]
    if not isinstance(recipe, StepRecipe):
        if task or network:
            raise InputError(f"{recipe.name} learns no worked steps, so it takes no task and no network")
        return make(recipe)
    task = built_in.task(task or recipe.task, recipe.base)
    if task.name != recipe.task:
        raise InputError(f"the setting task is {recipe.task}, and the task given is {task.name}")
    if not isinstance(recipe, type(_FOR_ANY_TASK[task.family])):
        raise InputError(f"{task.name} is a {task.family} task, and the recipe is of the {recipe.family} family")
    return make(recipe, task, not built_in.is_built_in(task), network)


def resolve(name: str, settings: Iterable[str] = ()) -> Recipe:
    """The recipe called `name`, with each "key=value" of `settings` applied."""
    return changed(choose(name, None), settings)


def changed(recipe: Recipe, settings: Iterable[str]) -> Recipe:
    values = {}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError(f"a setting is written key=value; got {excerpt(setting)}")
        values[key] = text
    return with_settings(recipe, values)


def with_settings(recipe: Recipe, settings: Mapping[str, Any]) -> Recipe:
    """A value may be of the setting's type, or text."""
    kinds = {each.name: each.type for each in fields(recipe) if each.name != "name"}
    if settings and not kinds:
        raise InputError(f"{recipe.name} learns nothing, so it has no settings and no seed")
    if "base" in settings and "base" not in kinds:
        raise InputError(f"{recipe.name} is decimal; boards, grids, scans and rivals take another base")
    typed = {key: _typed(key, look_up("setting", key, kinds), value) for key, value in settings.items()}
    return type(recipe)(**asdict(recipe) | typed)


def _typed(key: str, kind: Any, value: Any) -> Any:
    try:
        if kind is bool:
            return _SWITCHES[str(value).lower()]
        accepted = {int: numbers.Integral, float: numbers.Real, str: str}[kind]
        if isinstance(value, (str, accepted)) and not isinstance(value, bool):
            return kind(value)
    except (KeyError, ValueError):
        pass
    raise InputError(f"{key} must be {_KINDS[kind]}; got {excerpt(value)}")
