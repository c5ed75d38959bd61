"""Measure a model's errors in free rollout, as k of n with 95% Wilson intervals.

usage: arith-zoo evaluate --model=NAME_OR_FOLDER [--json] [--failures=FILE]
       arith-zoo evaluate --model=mine.keras --task=mul7
       arith-zoo evaluate --problems=FILE [--model=NAME_OR_FOLDER | --predictions=ANSWERS]
       arith-zoo evaluate --predictions=FILE

With no flag that selects problems, it repeats the first result of the model's card.
"""

import json
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from absl import flags

from arith_zoo.cli import jobs
from arith_zoo.core.domain import Domain
from arith_zoo.core.errors import InputError, look_up
from arith_zoo.core.metrics import Report
from arith_zoo.core.selection import LISTS, Selection
from arith_zoo.core.solver import Solver
from arith_zoo.entries import store
from arith_zoo.entries.catalogue import as_flags
from arith_zoo.problems.answering import name_lines
from arith_zoo.problems.files import read_answers, read_problems
from arith_zoo.tasks import ALL_TASKS, usual_problems
from arith_zoo.workflows import cluster
from arith_zoo.workflows.evaluation import measure
from arith_zoo.workflows.failures import FailureLog, failure_log
from arith_zoo.workflows.own_models import load_file
from arith_zoo.workflows.scoring import score_file

_LENGTHS_SHOWN = 64

_NOTES = {
    "outside_domain": "Outside the model's domain, and not scored",
    "wrong_stated_answer": "Wrong answers in the file, which count against no model",
    "unreadable_prediction": "Predictions that are not an integer, which count as wrong",
}


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("model", None, "A zoo name, a run folder, or a .keras file with --task.", values)
    flags.DEFINE_string("task", None, "The task of a .keras file, such as mul7.", values)
    flags.DEFINE_string("problems", None, "Score on this file. Without --model, the exact circuits answer.", values)
    text = "Score answers made elsewhere: problems with their answers or, with --problems, one answer a line."
    flags.DEFINE_string("predictions", None, text, values)
    flags.DEFINE_string("failures", None, "Write the wrong answers here, as JSON Lines.", values)
    flags.DEFINE_bool("json", False, "Print one JSON object.", values)
    flags.DEFINE_string("split", None, "train, validation or test. Default: test, if the model has splits.", values)
    flags.DEFINE_list("digits", None, "The exact length of the operands: 7, or 20,10.", values)
    flags.DEFINE_list("operands", None, "Every pair of these numbers, in place of a sample: 0,1,99.", values)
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
    if (values.failures or values.task or values.problems or values.predictions) and jobs.asked_for(values):
        raise InputError("--failures, --task, --problems and --predictions run in one process, without Dask")
    with _failure_log(values) as failures:
        result, text = (_on_file if values.problems or values.predictions else _on_selection)(values, failures)
    print(json.dumps({"model": values.model, **result}) if values.json else text)
    return 0


def _failure_log(values: flags.FlagValues) -> AbstractContextManager[FailureLog | None]:
    if values.failures is None:
        return nullcontext()
    path, inputs = Path(values.failures).expanduser(), filter(None, [values.problems, values.predictions, values.model])
    if path.resolve() in {Path(each).expanduser().resolve() for each in inputs}:
        raise InputError("--failures would overwrite a file that is being read; choose another name")
    return failure_log(path)


def _load(values: flags.FlagValues) -> Solver:
    if values.task:
        solver = load_file(Path(values.model).expanduser(), look_up("task", values.task, ALL_TASKS))
    else:
        solver = store.load(values.model)

    from arith_zoo.runtime import devices

    devices.announce()
    return solver


def _usual(values: flags.FlagValues) -> tuple[Domain, Selection]:
    """The model's domain, and the problems that it is measured on unless flags say otherwise."""
    if values.model is None:
        raise InputError("evaluate needs a --model (a zoo name or a run folder), --problems or --predictions")
    if values.task:
        task = look_up("task", values.task, ALL_TASKS)
        return task.domain, usual_problems(task)
    if values.model.endswith(".keras"):
        raise InputError(f"a .keras file needs a --task: one of {', '.join(ALL_TASKS)}")
    recipe = store.card(values.model).recipe
    return recipe.domain, next(iter(recipe.measures.values()))


def _on_file(values: flags.FlagValues, failures: FailureLog | None) -> tuple[dict[str, Any], str]:
    if given := _given(values):
        raise InputError(f"--{next(iter(given))} selects problems, and so does the file; give one of them")
    if values.predictions and (values.model or values.task):
        raise InputError("--predictions are scored as they are, without a --model")
    if values.model or values.task:
        _usual(values)
    problems = read_problems(values.problems or values.predictions, as_predictions=not values.problems)
    if values.problems and values.predictions:
        problems.predicted = read_answers(values.predictions, problems)
    scored = score_file(problems, _load(values) if values.model else None, failures)
    lines = [
        f"{values.model or ('the predictions' if values.predictions else 'the exact circuits')} on {problems.source}"
    ]
    lines += [f"{_NOTES[name]}: {len(found):,} ({name_lines(found)})" for name, found in scored.notes.items() if found]
    return scored.to_json(), "\n".join([*lines, _as_text(scored.report)])


def _on_selection(values: flags.FlagValues, failures: FailureLog | None) -> tuple[dict[str, Any], str]:
    domain, usual = _usual(values)
    selection = _selection(_given(values), usual)
    # A selection that the model cannot serve is refused before anything slow starts.
    next(selection.batches(domain))
    if connection := jobs.connection(values, by_default=values.exhaustive and not (failures or values.task)):
        with connection as client:
            report = cluster.measure(client, values.model, selection)
    else:
        report = measure(_load(values), selection, failures)
    text = f"{values.model} {as_flags(selection)}\n{_as_text(report)}"
    return {"selection": selection.changed(), **report.to_json()}, text


def _given(values: flags.FlagValues) -> dict[str, Any]:
    return {field.name: values[field.name].value for field in fields(Selection) if values[field.name].present}


def _selection(given: dict[str, Any], headline: Selection) -> Selection:
    for key in given.keys() & LISTS:
        try:
            given[key] = tuple(map(int, given[key]))
        except ValueError:
            raise InputError(f"{key} must be whole numbers, as in --{key}=20,10") from None
    if given.keys() <= {"count", "seed", "split"}:
        return replace(headline, **{"exhaustive": headline.exhaustive and "count" not in given, **given})
    # A sample keeps to the test split; a complete list stays complete.
    complete = given.get("exhaustive") or "hard" in given or "operands" in given
    return Selection(**{"split": None if complete else headline.split, **given})


def _as_text(report: Report) -> str:
    if not report.errors:
        return "No problem is left to score."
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
