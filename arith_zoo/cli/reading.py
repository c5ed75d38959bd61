"""The flags that say how to read a problem file."""

from dataclasses import fields

from absl import flags

from arith_zoo.core.errors import InputError
from arith_zoo.files.columns import ROLES, parse_roles
from arith_zoo.files.problems import Reading


def define(values: flags.FlagValues) -> None:
    text = f"Name a file's columns, as in problem:question,prediction:output.text. The roles: {', '.join(ROLES)}."
    flags.DEFINE_string("columns", None, text, values)
    flags.DEFINE_string("op", None, "The operator, for a file with columns a and b alone.", values)
    flags.DEFINE_string("reversed", None, "What the file writes ones first: answer, or all.", values)
    flags.DEFINE_bool("strict", False, "Count a reply only if it is a plain integer and nothing else.", values)
    flags.DEFINE_bool("skip_unreadable", False, "Count and list the lines that cannot be served, and go on.", values)


def of(values: flags.FlagValues) -> Reading:
    return Reading(parse_roles(values.columns), values.op, values.reversed, values.strict, values.skip_unreadable)


def require_unused(values: flags.FlagValues) -> None:
    for field in fields(Reading):
        if values[field.name].present:
            raise InputError(f"--{field.name} says how to read a file, and none is given")
