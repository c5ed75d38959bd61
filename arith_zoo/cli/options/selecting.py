"""The flags that choose problems, which `evaluate` and `export` share."""

import logging
from dataclasses import fields

from absl import flags

from arith_zoo.core.errors import InputError
from arith_zoo.core.selection import LISTS, Selection

log = logging.getLogger(__name__)


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_list("digits", None, "The exact length of the operands: 7, or 20,10.", values)
    text = "--count problems at each length, by default 200: 1..40, or 1,2,5, or 1..20,1..20 for every pair."
    flags.DEFINE_string("lengths", None, text, values)
    for name, text in {
        "count": "How many problems to draw.",
        "max_digits": "Give each operand its own length, uniform on 1..max_digits.",
        "hard": "The classic hard cases at this many digits, in place of a sample.",
        "seed": "The seed of the sample.",
    }.items():
        flags.DEFINE_integer(name, None, text, flag_values=values)


def warn_of_unused(values: flags.FlagValues) -> None:
    """A complete list of problems has no size or seed to choose."""
    chosen = given(values)
    for complete in chosen.keys() & {"hard", "operands", "exhaustive"}:
        for unused in sorted(chosen.keys() & {"count", "seed"}) if chosen[complete] else []:
            log.warning("warning: --%s gives all of its problems, so --%s is ignored", complete, unused)


def given(values: flags.FlagValues) -> dict[str, object]:
    """The fields of a `Selection` that the user set."""
    names = [field.name for field in fields(Selection) if field.name in values and values[field.name].present]
    found = {name: values[name].value for name in names}
    for key in found.keys() & LISTS:
        try:
            found[key] = tuple(map(int, found[key]))
        except ValueError:
            raise InputError(f"{key} must be whole numbers, as in --{key}=20,10") from None
    return found
