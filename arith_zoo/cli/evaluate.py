"""Measure a model's errors in free rollout, as k of n with 95% Wilson intervals.

usage: arith-zoo evaluate --model=NAME_OR_FOLDER [--json]

With no flag that selects problems, it repeats the first result of the model's card.
"""

import json
from dataclasses import fields, replace
from typing import Any

from absl import flags

from arith_zoo import cluster, store
from arith_zoo.catalogue import as_flags
from arith_zoo.cli import jobs
from arith_zoo.core.errors import InputError
from arith_zoo.core.metrics import Report
from arith_zoo.core.recipe import Recipe
from arith_zoo.core.selection import Selection
from arith_zoo.evaluation import measure

_LENGTHS_SHOWN = 64


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("model", None, "A zoo name or a run folder.", values)
    flags.DEFINE_bool("json", False, "Print one JSON object.", values)
    flags.DEFINE_string("split", None, "train, validation or test. Default: test, if the model has splits.", values)
    flags.DEFINE_list("digits", None, "The exact length of the operands: 7, or 20,10.", values)
    flags.DEFINE_bool("exhaustive", False, "Every problem of the domain, in place of a sample.", values)
    for name, text in {
        "count": "How many problems to draw.",
        "max_operand": "The largest magnitude of an operand.",
        "max_digits": "Give each operand its own length, uniform on 1..max_digits.",
        "hard": "The classic hard cases at this many digits, in place of a sample.",
        "seed": "The seed of the sample.",
    }.items():
        flags.DEFINE_integer(name, None, text, flag_values=values)
    jobs.define(values)


def run(values: flags.FlagValues) -> int:
    if values.model is None:
        raise InputError("evaluate needs a --model: a zoo name or a run folder")
    recipe = store.card(values.model).recipe
    selection = _selection(values, recipe)
    # A selection that the model cannot serve is refused before anything slow starts.
    next(selection.batches(recipe.domain))
    if connection := jobs.connection(values, by_default=values.exhaustive):
        with connection as client:
            report = cluster.measure(client, values.model, selection)
    else:
        from arith_zoo.runtime import devices

        solver = store.load(values.model)
        devices.announce()
        report = measure(solver, selection)
    if values.json:
        print(json.dumps({"model": values.model, "selection": selection.changed(), **report.to_json()}))
    else:
        print(f"{values.model} {as_flags(selection)}\n{_as_text(report)}")
    return 0


def _selection(values: flags.FlagValues, recipe: Recipe) -> Selection:
    given: dict[str, Any] = {
        field.name: values[field.name].value for field in fields(Selection) if values[field.name].present
    }
    headline = next(iter(recipe.measures.values()))
    if "digits" in given:
        try:
            given["digits"] = tuple(map(int, given["digits"]))
        except ValueError:
            raise InputError("digits must be whole numbers, as in --digits=20,10") from None
    if given.keys() <= {"count", "seed", "split"}:
        return replace(headline, **{"exhaustive": headline.exhaustive and "count" not in given, **given})
    # A sample keeps to the test split; a complete list stays complete.
    complete = given.get("exhaustive") or "hard" in given
    return Selection(**{"split": None if complete else headline.split, **given})


def _as_text(report: Report) -> str:
    lines = [f"{name.replace('_', ' ') + ' error':<20}{rate}" for name, rate in report.errors.items()]
    if len(report.by_step) > 1:
        lines += ["", "First mistakes by step, of the problems still right there"]
        lines += [f"{step:>9}  {rate}" for step, rate in report.by_step.items()]
    lengths = sorted(report.by_length)
    if len(lengths) > _LENGTHS_SHOWN:
        lengths = [length for length in lengths if report.by_length[length].k][:_LENGTHS_SHOWN]
    lines += ["", "Whole-answer error by the operands' digits"]
    lines += [f"{' x '.join(map(str, length)):>9}  {report.by_length[length]}" for length in lengths]
    if omitted := len(report.by_length) - len(lengths):
        lines.append(f"and {omitted:,} more pairs of lengths, which --json gives")
    return "\n".join(lines)
