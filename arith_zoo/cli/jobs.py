"""The flags that say where independent jobs run."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from absl import flags

from arith_zoo.core.errors import InputError
from arith_zoo.core.recipe import Recipe
from arith_zoo.workflows import cluster, runs


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("scheduler", None, "The address of a Dask scheduler to run the jobs on.", values)
    text = "How many local processes run the jobs. 0: this one. Default: one for each core, if Dask is installed."
    flags.DEFINE_integer("workers", None, text, lower_bound=0, upper_bound=1024, flag_values=values)


def asked_for(values: flags.FlagValues) -> bool:
    return bool(values.scheduler or values.workers)


def connection(values: flags.FlagValues, *, by_default: bool) -> AbstractContextManager[Any] | None:
    """A Dask client, or None if the jobs run in this process."""
    if values.scheduler and values.workers is not None:
        raise InputError("--workers starts local processes, and --scheduler brings its own; give one of them")
    if asked_for(values) or (by_default and values.workers is None and find_spec("distributed")):
        return cluster.connect(values.scheduler, values.workers)
    return None


def finish(values: flags.FlagValues, recipes: Mapping[Path, Recipe]) -> None:
    """Start or resume each recipe's run in its folder, unless it is finished."""
    unfinished = {folder: recipe for folder, recipe in recipes.items() if not runs.is_finished(recipe, folder)}
    if unfinished and (opened := connection(values, by_default=True)):
        with opened as client:
            cluster.train(client, unfinished)
    else:
        for folder, recipe in unfinished.items():
            runs.train(recipe, folder)
