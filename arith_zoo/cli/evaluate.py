"""Measure a model's errors in free rollout, as k of n with 95% Wilson intervals.

usage: arith-zoo evaluate --model=NAME_OR_FOLDER [--json] [--failures=FILE]
       arith-zoo evaluate --model=mine.keras --task=mul7
       arith-zoo evaluate --problems=FILE [--model=NAME_OR_FOLDER | --predictions=ANSWERS]
       arith-zoo evaluate --predictions=FILE

With no flag that selects problems, it repeats the first result of the model's card.
"""

import json
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields
from functools import partial
from typing import Any

from absl import flags

from arith_zoo.calculator.batches import name_lines
from arith_zoo.cli import jobs, own
from arith_zoo.cluster import jobs as cluster
from arith_zoo.core.domain import Domain
from arith_zoo.core.errors import InputError
from arith_zoo.core.metrics import Report
from arith_zoo.core.selection import LISTS, Selection
from arith_zoo.core.storage import is_stream, same_file, user_path
from arith_zoo.entries import store
from arith_zoo.entries.catalogue import as_flags
from arith_zoo.evaluation.functions import load_file
from arith_zoo.evaluation.scoring import score_file
from arith_zoo.files.expressions import own_signs
from arith_zoo.files.failures import FailureLog, failure_log
from arith_zoo.files.problems import read_answers, read_problems
from arith_zoo.solving.measuring import measure
from arith_zoo.solving.solver import Solver
from arith_zoo.tasks.built_in import TASKS

_LENGTHS_SHOWN = 64

_NOTES = {
    "outside_domain": "Outside the model's domain, and not scored",
    "wrong_stated_answer": "Wrong answers in the file, which count against no model",
    "unreadable_prediction": "Predictions that are not an integer, which count as wrong",
}


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("model", None, "A zoo name, a run folder, or a .keras file with --task.", values)
    flags.DEFINE_string("task", None, "The task of a .keras file or of --predictions, such as mul7.", values)
    flags.DEFINE_integer("base", None, "The base of a built-in --task. Default: 10.", flag_values=values)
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
    own.define(values)
    jobs.define(values)


def run(values: flags.FlagValues) -> int:
    if (values.failures or values.task or values.problems or values.predictions) and jobs.asked_for(values):
        raise InputError("--failures, --task, --problems and --predictions run in one process, without Dask")
    if values.base is not None and not values.task:
        raise InputError("--base goes with --task; a run folder knows its own")
    with _failure_log(values) as failures:
        result, text = (_on_file if values.problems or values.predictions else _on_selection)(values, failures)
    print(json.dumps({"model": values.model, **result}) if values.json else text)
    return 0


def _failure_log(values: flags.FlagValues) -> AbstractContextManager[FailureLog | None]:
    if values.failures is None:
        return nullcontext()
    path, inputs = user_path(values.failures), filter(None, [values.problems, values.predictions, values.model])
    if not is_stream(path) and any(same_file(path, user_path(each)) for each in inputs):
        raise InputError("--failures would overwrite a file that is being read; choose another name")
    return failure_log(path)


def _load(values: flags.FlagValues) -> Solver:
    if values.task:
        solver = load_file(user_path(values.model), own.code(values).task(values.task, values.base))
    else:
        solver = store.load(values.model, own.code(values).tasks())

    from arith_zoo.runtime import devices

    devices.announce()
    return solver


def _usual(values: flags.FlagValues) -> tuple[Domain, Selection]:
    """The model's domain, and the problems that it is measured on unless flags say otherwise."""
    if values.model is None:
        raise InputError("evaluate needs a --model (a zoo name or a run folder), --problems or --predictions")
    if values.task:
        task = own.code(values).task(values.task, values.base)
        return task.domain, task.usual_problems()
    if values.model.endswith(".keras"):
        raise InputError(f"a .keras file needs a --task: one of {', '.join(TASKS)}")
    entry = store.entry(values.model, own.code(values).tasks())
    return entry.domain, next(iter(entry.measures.values()))


def _on_file(values: flags.FlagValues, failures: FailureLog | None) -> tuple[dict[str, Any], str]:
    if given := _given(values):
        raise InputError(f"--{next(iter(given))} selects problems, and so does the file; give one of them")
    if values.predictions and values.model:
        raise InputError("--predictions are scored as they are, without a --model")
    operation = None
    if values.predictions and values.task:
        operation = own.code(values).task(values.task, values.base).operation
    elif values.model or values.task:
        operation = _usual(values)[0].operation
    signs = own_signs(operation) if operation else ""
    problems = read_problems(values.problems or values.predictions, as_predictions=not values.problems, own_signs=signs)
    if values.problems and values.predictions:
        problems.predicted = read_answers(values.predictions, problems)
    scored = score_file(problems, _load(values) if values.model else None, failures, operation)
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
            report = cluster.measure(client, values.model, own.code(values), selection)
    else:
        solver = _load(values)
        report = measure(solver, selection, partial(failures.add_graded, solver) if failures else None)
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
    return headline.narrowed(**given)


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
