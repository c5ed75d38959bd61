"""Choosing a recipe, and joining it with a task and a network into the entry of its family."""

from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any

from arith_zoo.core.errors import InputError, unknown
from arith_zoo.engine.entry import Builder, Entry
from arith_zoo.engine.training.recipe import Recipe, StepRecipe
from arith_zoo.entries.recipes import RECIPES, UNPUBLISHED
from arith_zoo.entries.settings import changed
from arith_zoo.models.board.entries import BoardEntry, TunedEntry
from arith_zoo.models.board.recipe import BoardRecipe, TunedRecipe
from arith_zoo.models.bricks.entries import BrickEntry, CircuitEntry, LearnedBrickEntry, LongEntry
from arith_zoo.models.bricks.recipes import BrickRecipe, CircuitRecipe, LearnedBrickRecipe, LongRecipe
from arith_zoo.models.grid.entries import GridEntry
from arith_zoo.models.grid.recipe import GridRecipe
from arith_zoo.models.rivals.entries import (
    AlignedEntry,
    DecoderEntry,
    NeuralGpuEntry,
    RowGruEntry,
    SequenceEntry,
    UnitEntry,
)
from arith_zoo.models.rivals.recipes import (
    AlignedRecipe,
    DecoderRecipe,
    NeuralGpuRecipe,
    RowGruRecipe,
    SequenceRecipe,
    UnitRecipe,
)
from arith_zoo.models.scan.discovered.entry import DiscoveryEntry
from arith_zoo.models.scan.discovered.finding import DiscoveryRecipe
from arith_zoo.models.scan.entries import ScanEntry
from arith_zoo.models.scan.spec.recipe import ScanRecipe
from arith_zoo.tasks import built_in
from arith_zoo.tasks.task import Task

_ENTRIES: dict[type[Recipe], type[Entry[Any]]] = {
    BoardRecipe: BoardEntry,
    TunedRecipe: TunedEntry,
    GridRecipe: GridEntry,
    ScanRecipe: ScanEntry,
    DiscoveryRecipe: DiscoveryEntry,
    DecoderRecipe: DecoderEntry,
    NeuralGpuRecipe: NeuralGpuEntry,
    AlignedRecipe: AlignedEntry,
    RowGruRecipe: RowGruEntry,
    BrickRecipe: BrickEntry,
    LearnedBrickRecipe: LearnedBrickEntry,
    CircuitRecipe: CircuitEntry,
    LongRecipe: LongEntry,
    SequenceRecipe: SequenceEntry,
    UnitRecipe: UnitEntry,
}
FAMILIES = {kind.family: kind for kind in _ENTRIES}


_FOR_ANY_TASK: dict[str, StepRecipe] = {
    "board": BoardRecipe("", task="", hidden_layers=3, epochs=80, curiosity=0.5),
    "grid": GridRecipe("", epochs=40),
}


def _for_task(task: Task) -> StepRecipe:
    """The settings of the zoo's untuned entry for a task of that name, or else the usual ones of its family."""
    usual = _FOR_ANY_TASK[task.family]
    alike = [recipe for recipe in RECIPES.values() if isinstance(recipe, StepRecipe) and recipe.family == usual.family]
    return next((recipe for recipe in reversed(alike) if recipe.task == task.name), usual)


def choose(name: str | None, task: Task | None) -> Recipe:
    """The recipe called `name`, or the usual one, set to learn `task`. A built-in task's name is a recipe too."""
    if name in built_in.TASKS and task is None:
        name, task = None, built_in.TASKS[str(name)]
    named = RECIPES | UNPUBLISHED
    if name is not None and name not in named:
        raise unknown("recipe", name, named)
    if task is None:
        return named[str(name)]
    recipe = _for_task(task) if name is None else named[name]
    if not isinstance(recipe, StepRecipe):
        raise InputError(f"{name} learns no worked steps, so it takes no task")
    same = name is not None and task.name == recipe.task and built_in.is_built_in(task)
    return replace(recipe, name=recipe.name if same else task.name, task=task.name, base=task.base)


def entry(recipe: Recipe, task: Task | None = None, network: Builder | None = None) -> Entry[Any]:
    """The entry of the recipe's family. It takes a task if its class has the field `task`, and a network if `builder`.

    Without `task`, the recipe's is looked up among the built-in ones.
    """
    entry_class = _ENTRIES[type(recipe)]
    takes = {field.name for field in fields(entry_class)}
    if task is not None and "task" not in takes:
        raise InputError(f"{recipe.name} learns no worked steps, so it takes no task")
    if network is not None and "builder" not in takes:
        raise InputError(f"{recipe.name} takes no network; an operation's name, such as add, is a recipe that does")
    arguments: dict[str, Any] = {"builder": network} if "builder" in takes else {}
    if isinstance(recipe, StepRecipe):
        arguments["task"] = _task_of(recipe, task)
    return entry_class(recipe, **arguments)


def _task_of(recipe: StepRecipe, given: Task | None) -> Task:
    task = built_in.task(given or recipe.task, recipe.base)
    if task.name != recipe.task:
        raise InputError(f"the setting task is {recipe.task}, and the task given is {task.name}")
    if not isinstance(recipe, type(_FOR_ANY_TASK[task.family])):
        raise InputError(f"{task.name} is a {task.family} task, and the recipe is of the {recipe.family} family")
    return task


def resolve(name: str, settings: Iterable[str] = ()) -> Recipe:
    """The recipe called `name`, with each "key=value" of `settings` applied."""
    return changed(choose(name, None), settings)
