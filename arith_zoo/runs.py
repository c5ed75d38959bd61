"""A run folder: one recipe, trained and checkpointed."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from arith_zoo import provenance
from arith_zoo.core.errors import InputError
from arith_zoo.core.files import parse_json, reading, write_json
from arith_zoo.recipes import Recipe

FORMAT_VERSION = 1
RUN = "run.json"


def _start_or_resume(recipe: Recipe, folder: Path) -> dict[str, Any]:
    """The run's record: its recipe, and where it began."""
    path = folder / RUN
    if not path.exists():
        origin = {"commit": provenance.commit(), "libraries": provenance.libraries(), "hardware": provenance.hardware()}
        write_json(path, FORMAT_VERSION, {"recipe": asdict(recipe), **origin})
    with reading(path):
        record = parse_json(path.read_bytes(), FORMAT_VERSION)
        stored = asdict(type(recipe)(**record["recipe"]))
    if stored != asdict(recipe):
        raise InputError(f"{folder} holds a run of another recipe")
    return record


def train(recipe: Recipe, folder: Path) -> None:
    from arith_zoo.board.course import BoardCourse
    from arith_zoo.training.loop import run_course

    folder.mkdir(parents=True, exist_ok=True)
    _start_or_resume(recipe, folder)
    run_course(BoardCourse(recipe), folder, recipe.name)
