"""A run's whole state in one file, replaced atomically."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

import keras
import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.core.errors import InputError
from arith_zoo.core.storage import parse_json, reading, replacing
from arith_zoo.engine.training.trainer import EpochLog

FORMAT_VERSION = 2


@dataclass
class TrainingProgress:
    history: list[EpochLog] = field(default_factory=list)
    """One row for each finished epoch. The last one holds the sampler's weights."""
    seconds: float = 0.0


def _made_unique(names: Iterable[str]) -> list[str]:
    """The names, made unique: a name's second use becomes `name#2`."""
    uses: Counter[str] = Counter()
    unique = []
    for name in names:
        uses[name] += 1
        unique.append(name if uses[name] == 1 else f"{name}#{uses[name]}")
    return unique


def _variables(model: keras.Model) -> dict[str, keras.Variable]:
    # The optimizer's variables include its update count, which is the position in the schedule.
    variables = [*model.variables, *model.optimizer.variables]
    names = [variable.path for variable in model.variables]
    # The optimizer's own name differs between releases of Keras, so it is left out.
    names += [f"optimizer/{variable.name}" for variable in model.optimizer.variables]
    return dict(zip(_made_unique(names), variables, strict=True))


def _unnumbered(names: Iterable[str]) -> list[str]:
    """Keras numbers unnamed layers by how many the process has made, so `dense_3` may come back as `dense_7`."""
    return _made_unique(re.sub(r"[_#]\d+", "", name) for name in names)


def save_checkpoint(path: Path, model: keras.Model, progress: TrainingProgress) -> None:
    record = json.dumps({"format_version": FORMAT_VERSION, **asdict(progress)}).encode()
    arrays = {name: keras.ops.convert_to_numpy(variable.value) for name, variable in _variables(model).items()}
    with replacing(path) as partial:
        np.savez(partial, **arrays, progress=record)


def load_checkpoint(path: Path, model: keras.Model) -> TrainingProgress:
    with reading(path), np.load(path, allow_pickle=False) as stored:
        arrays = dict(stored)
        record = arrays.pop("progress").item()
        progress = TrainingProgress(**parse_json(record, FORMAT_VERSION))
    variables = _variables(model)
    if json.loads(record)["format_version"] == 1:
        # Version 1 named its arrays arr_0, arr_1 and so on, in this order.
        in_order = [*model.weights, *model.optimizer.variables]
        variables = {f"arr_{index}": variable for index, variable in enumerate(in_order)}
    elif variables.keys() != arrays.keys():
        variables = dict(zip(_unnumbered(variables), variables.values(), strict=True))
        arrays = dict(zip(_unnumbered(arrays), arrays.values(), strict=True))
    _require_match(path, variables, arrays)
    for name, variable in variables.items():
        variable.assign(arrays[name])
    return progress


def _require_match(path: Path, variables: dict[str, keras.Variable], arrays: dict[str, Array]) -> None:
    for name in {**variables, **arrays}:
        there, here = (tuple(side[name].shape) if name in side else "missing" for side in (arrays, variables))
        if there != here:
            raise InputError(
                f"{path} is of another network ({name} is {there} there and {here} here); choose another folder"
            )
