"""Changing a recipe's settings, from Python values or from `key=value` text."""

import numbers
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any, TypeVar

from arith_zoo.core.errors import InputError, excerpt, look_up
from arith_zoo.engine.training.recipe import Recipe
from arith_zoo.engine.training.settings import declared_settings

R = TypeVar("R", bound=Recipe)

_KINDS = {int: "a whole number", float: "a number", bool: "true or false, or 1 or 0", str: "text"}
_SWITCHES = {"0": False, "1": True, "false": False, "true": True}


def changed(recipe: R, settings: Iterable[str]) -> R:
    """The recipe with each `key=value` of `settings` applied."""
    values = {}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError(f"a setting is written key=value; got {excerpt(setting)}")
        values[key] = text
    return with_settings(recipe, values)


def with_settings(recipe: R, settings: Mapping[str, object]) -> R:
    """The recipe with other values for some settings. A value may have its setting's type, or be text."""
    kinds = {name: kind for name, (kind, _) in declared_settings(type(recipe)).items()}
    if settings and not kinds:
        raise InputError(f"{recipe.name} learns nothing, so it has no settings and no seed")
    if "base" in settings and "base" not in kinds:
        raise InputError(f"{recipe.name} is decimal; boards, grids, scans and rivals take another base")
    typed = {key: _typed(key, look_up("setting", key, kinds), value) for key, value in settings.items()}
    return type(recipe)(**asdict(recipe) | typed)


def _typed(key: str, kind: type, value: object) -> Any:
    try:
        if kind is bool:
            return _SWITCHES[str(value).lower()]
        accepted = {int: numbers.Integral, float: numbers.Real, str: str}[kind]
        if isinstance(value, (str, accepted)) and not isinstance(value, bool):
            return kind(value)
    except (KeyError, ValueError):
        pass
    raise InputError(f"{key} must be {_KINDS[kind]}; got {excerpt(value)}")
