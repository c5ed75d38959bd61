"""The flags that say how to read a problem file."""

from collections.abc import Collection
from dataclasses import fields

from absl import flags

from arith_zoo.core.errors import InputError
from arith_zoo.core.tables.columns import ROLES, parse_roles
from arith_zoo.evaluation.problem_files.problems import Reading


def define(values: flags.FlagValues) -> None:
    text = (
        "Name a file's columns, as in problem:question,prediction:output.text, or give their places from 1. "
        f"The roles: {', '.join(ROLES)}; c, d, ... for further operands; answer_1, answer_2, ... for several results."
    )
    flags.DEFINE_string("columns", None, text, values)
    text = 'State the wording of the prompts, as in "Multiply {a} by {b}." Repeat it for several wordings.'
    flags.DEFINE_multi_string("template", None, text, flag_values=values)
    flags.DEFINE_string("op", None, "The operator, for a --template or for numbers that have none.", values)
    text = "The base of a file's numbers, from 2 to 16. With a --model and its --task, the task's base. Default: 10."
    flags.DEFINE_integer("base", None, text, flag_values=values)
    flags.DEFINE_string("reversed", None, "What the file writes ones first: answer, or all.", values)
    flags.DEFINE_bool("strict", False, "Count a reply only if it is a plain integer, or 3 R 2, and no more.", values)
    text = "Each reply begins inside the model's thinking. Default: if most replies end one that they did not begin."
    flags.DEFINE_bool("starts_thinking", None, text, values)
    flags.DEFINE_bool("skip_unreadable", False, "Count and list the lines that cannot be served, and go on.", values)


def of(values: flags.FlagValues) -> Reading:
    given = {field.name: values[field.name].value for field in fields(Reading) if field.name != "columns"}
    return Reading(parse_roles(values.columns), **given)


def require_unused(values: flags.FlagValues, allowed: Collection[str] = ()) -> None:
    """Refuse these flags where no file is read, but for those that are `allowed` to mean something else."""
    for field in fields(Reading):
        if values[field.name].present and field.name not in allowed:
            raise InputError(f"--{field.name} says how to read a file, and none is given")
