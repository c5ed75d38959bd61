"""A run's whole state in one file, replaced atomically."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import keras
import numpy as np

from arith_zoo.core.files import parse_json, reading, replacing
from arith_zoo.training.course import Row

FORMAT_VERSION = 1


@dataclass
class Progress:
    history: list[Row] = field(default_factory=list)
    """One row for each finished epoch. The last one holds the sampler's weights."""
    seconds: float = 0.0


def _variables(trainer: keras.Model) -> list[keras.Variable]:
    # The optimizer's include its update count, which is the position in the schedule.
    return [*trainer.weights, *trainer.optimizer.variables]


def save_checkpoint(path: Path, trainer: keras.Model, progress: Progress) -> None:
    record = json.dumps({"format_version": FORMAT_VERSION, **asdict(progress)}).encode()
    with replacing(path) as partial:
        np.savez(partial, *(variable.numpy() for variable in _variables(trainer)), progress=record)


def load_checkpoint(path: Path, trainer: keras.Model) -> Progress:
    with reading(path), np.load(path, allow_pickle=False) as stored:
        progress = Progress(**parse_json(stored["progress"].item(), FORMAT_VERSION))
        for index, variable in enumerate(_variables(trainer)):
            variable.assign(stored[f"arr_{index}"])
    return progress
