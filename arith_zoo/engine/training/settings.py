"""The types of settings. Each carries its range, as in `rounds: Annotated[int, between(1, 10_000)] = 25`."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Annotated, Any, get_args, get_type_hints

from arith_zoo.core.digits import BASES


@dataclass(frozen=True)
class Constraint:
    """What a setting's value must be. `wording` completes the sentence "epochs must be ..."."""

    wording: str
    allows: Callable[[Any], bool]


def between(least: float, most: float) -> Constraint:
    return Constraint(f"between {least:,} and {most:,}", lambda value: least <= value <= most)


def one_of(*choices: str) -> Constraint:
    return Constraint(" or ".join(choices), lambda value: value in choices)


_BASE = Constraint(f"a whole number from {BASES[0]} to {BASES[-1]}", lambda base: type(base) is int and base in BASES)

Base = Annotated[int, _BASE]
Seed = Annotated[int, Constraint("0 or more", lambda seed: seed >= 0)]
LearningRate = Annotated[float, Constraint("positive and finite", lambda rate: 0 < rate < math.inf)]
Strength = Annotated[float, Constraint("0 or more, and finite", lambda strength: 0 <= strength < math.inf)]
Share = Annotated[float, between(0, 1)]

# These limits keep a run within a few gigabytes of memory.
Layers = Annotated[int, between(1, 16)]
Units = Annotated[int, between(1, 4096)]
Epochs = Annotated[int, between(1, 100_000)]
ExampleCount = Annotated[int, between(1, 5_000_000)]
BatchSize = Annotated[int, between(1, 65_536)]
ValidationPairs = Annotated[int, between(1, 100_000)]


def declared_settings(recipe_class: type) -> dict[str, tuple[type, tuple[Constraint, ...]]]:
    """The plain type and the rules of each setting of a recipe. A recipe's name is not a setting."""
    hints = get_type_hints(recipe_class, include_extras=True)
    declared = {}
    for field in fields(recipe_class):
        kind, *rules = get_args(hints[field.name]) or [hints[field.name]]
        declared[field.name] = kind, tuple(rules)
    del declared["name"]
    return declared
