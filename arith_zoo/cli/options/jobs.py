"""The flags that say where independent jobs run."""

import logging
from collections.abc import Mapping
from contextlib import AbstractContextManager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from absl import flags

from arith_zoo.core.errors import InputError
from arith_zoo.engine.training.recipe import Recipe
from arith_zoo.entries import runs
from arith_zoo.entries.cluster import jobs as cluster
from arith_zoo.entries.cluster.connecting import connect, has_loopback
from arith_zoo.entries.own_code import OwnCode

if TYPE_CHECKING:
    from distributed import Client

log = logging.getLogger(__name__)


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("scheduler", None, "The address of a Dask scheduler to run the jobs on.", values)
    text = "How many local processes run the jobs. 0: this one. Default with Dask: one a core, or one if they use GPUs."
    flags.DEFINE_integer("workers", None, text, lower_bound=0, upper_bound=1024, flag_values=values)


def asked_for(values: flags.FlagValues) -> bool:
    return bool(values.scheduler or values.workers)


def connection(
    values: flags.FlagValues, *, by_default: bool, use_gpus: bool = True
) -> AbstractContextManager["Client"] | None:
    """A Dask client, or None if the jobs run in this process."""
    if values.scheduler and values.workers is not None:
        raise InputError("--workers starts local processes, and --scheduler brings its own; give one of them")
    if not (asked_for(values) or (by_default and values.workers is None and find_spec("distributed"))):
        return None
    if not (values.scheduler or has_loopback()):
        log.info("Local workers need a loopback address, which this machine lacks, so all jobs run in this process.")
        return None
    return connect(values.scheduler, values.workers, use_gpus=use_gpus)


def finish(values: flags.FlagValues, recipes: Mapping[Path, Recipe], own: OwnCode) -> None:
    """Start or resume each recipe's run in its folder, unless it is finished."""
    unfinished = {
        folder: recipe for folder, recipe in recipes.items() if not runs.is_finished(own.entry(recipe), folder)
    }
    if unfinished and (opened := connection(values, by_default=True)):
        with opened as client:
            cluster.train(client, unfinished, own)
    else:
        for folder, recipe in unfinished.items():
            runs.train(own.entry(recipe), folder)
