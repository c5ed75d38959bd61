"""`arith_zoo.compose`: from a program, or from examples of one, to a run."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_lowercase
from types import FunctionType
from typing import TYPE_CHECKING, NoReturn, cast

from arith_zoo.composition import source
from arith_zoo.composition.bricks import BrickSources, take
from arith_zoo.composition.from_examples import Laws, formula_for
from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.storage import user_path
from arith_zoo.discovery.example_file import FileOrRows, Roles
from arith_zoo.entries import runs, store
from arith_zoo.models.composed.entry import ComposedEntry
from arith_zoo.models.composed.language.linking import ZOO_SCANS, link, require_brick_name
from arith_zoo.models.composed.oracle import Oracle
from arith_zoo.models.composed.recipe import ComposedRecipe, ScanBrick, bricks_to_json

if TYPE_CHECKING:
    from arith_zoo.models.composed.solver import ComposedSolver

MINUTES = 1.0


@dataclass(frozen=True)
class NothingFound:
    """What `compose` gives when no formula fits the examples. No run is written."""

    explanation: str
    verdict: str = "not found"
    law: None = None

    def solve(self, *operands: object) -> NoReturn:
        raise InputError("no formula was found for the examples, so there is nothing to answer with")


def compose(
    program: str | FunctionType | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    bricks: BrickSources | None = None,
    examples: FileOrRows | None = None,
    columns: Roles = None,
    minutes: float = MINUTES,
) -> "ComposedSolver | NothingFound":
    """Wire an integer program from frozen, proved scans. Nothing is trained.

    The result is a solver with a `verdict` ("proved" or "not found") and a `law`, which is the program as text.

    Args:
        program: a formula in a, b, c and so on, the text of a `def`, a function, or the `Path` of a Python file.
        out: the run folder, which `arith_zoo.load` opens afterwards.
        bricks: proved runs that the program may call, by name. Each is a run folder, a zoo name or a solver.
        examples: in place of a program, a file or rows of operands and then the answer, whose formula is searched for.
        columns: which columns of that file to read, as in "a:x,b:y,answer:z".
        minutes: the most time for that search.
    """
    if (program is None) == (examples is None) or out is None:
        raise InputError("compose needs a folder as out, and either a program or examples")
    if not (bricks is None or isinstance(bricks, Mapping)):
        raise InputError('bricks gives each run a name, as in bricks={"step": "runs/a"}')
    folder, bricks = user_path(out), bricks or {}
    for name in bricks:
        require_brick_name(name)
    text = "" if program is None else _text(program, bricks)
    taken = {name: take(name, run) for name, run in bricks.items()}
    described = bricks_to_json({name: brick.description for name, brick in taken.items()})
    recipe = ComposedRecipe("composed", program=text, bricks=described)
    if examples is not None:
        found, operands = formula_for(examples, columns, minutes, _laws_of_bricks(recipe))
        explanation = " ".join(found.sentences)
        if found.formula is None:
            return NothingFound(explanation)
        recipe = replace(recipe, program=found.formula, operands=operands, explanation=explanation)
    entry = ComposedEntry(recipe, {key: scan for brick in taken.values() for key, scan in brick.scans.items()})
    if not runs.is_finished(entry, folder):
        run(entry, folder)
    return cast("ComposedSolver", store.load(folder))


def run(entry: ComposedEntry, folder: Path) -> None:
    """Write the entry's run, with its bricks and those of the zoo's scans that it needs."""
    entry.require_an_answer()
    scans = dict(entry.scans)
    for name in ZOO_SCANS.keys() & entry.listing.networks:
        scans |= take(name, name).scans
    runs.train(replace(entry, scans=scans), folder)


def _text(program: object, bricks: BrickSources) -> str:
    if isinstance(program, FunctionType):
        return source.text_of_function(program, bricks)
    if isinstance(program, os.PathLike):
        program = source.text_of_file(user_path(program))
    if not isinstance(program, str):
        raise InputError(f"a program is text, a Path, or a plain def or lambda; got {excerpt(program)}")
    return source.tidied(program)


def _laws_of_bricks(recipe: ComposedRecipe) -> Laws:
    """Each brick's number of operands and its law, for the search to try."""
    laws = {}
    for name, brick in recipe.own_bricks.items():
        count = len(brick.scan.wiring.operands if isinstance(brick, ScanBrick) else link(brick).program.operands)
        call = f"{name}({', '.join(ascii_lowercase[:count])})"
        laws[name] = count, Oracle(link(replace(recipe, program=call))).with_little_work
    return laws
