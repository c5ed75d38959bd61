"""Measure a model's errors in free rollout, as k of n with 95% Wilson intervals.

usage: arith-zoo evaluate --model=NAME_OR_FOLDER [--json] [--failures=FILE]
       arith-zoo evaluate --model=mine.keras --task=mul7
       arith-zoo evaluate --problems=FILE [--model=NAME_OR_FOLDER | --predictions=ANSWERS]
       arith-zoo evaluate --predictions=FILE [--columns=problem:NAME,prediction:NAME] [--reversed=answer]
       arith-zoo evaluate --model=NAME --lengths=1..40 --plot=lengths.png

With no flag that selects problems, it repeats the first result of the model's card.
"""

import json
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

from absl import flags

from arith_zoo.cli import jobs, own, reading, reports, selecting
from arith_zoo.cluster import jobs as cluster
from arith_zoo.core import sweeps
from arith_zoo.core.domain import Domain
from arith_zoo.core.errors import InputError
from arith_zoo.core.metrics import Rate, Report
from arith_zoo.core.selection import Selection
from arith_zoo.core.storage import is_stream, same_file, user_path
from arith_zoo.display.length_plot import require_plot, write_plot
from arith_zoo.entries import store
from arith_zoo.entries.catalogue import as_flags
from arith_zoo.evaluation.file_scoring import score_file
from arith_zoo.evaluation.functions import load_file
from arith_zoo.evaluation.scoring import by_length, read_files
from arith_zoo.files.failures import FailureLog, failure_log
from arith_zoo.solving.measuring import measure
from arith_zoo.solving.solver import Solver
from arith_zoo.tasks import text
from arith_zoo.tasks.built_in import TASKS


@dataclass(frozen=True)
class _Outcome:
    heading: list[str]
    report: Report
    result: dict[str, Any]
    """For --json."""
    strict: Rate | None = None


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("model", None, "A zoo name, a run folder, or a .keras file with --task.", values)
    flags.DEFINE_string("task", None, "The task of a .keras file or of --predictions, such as mul7.", values)
    flags.DEFINE_integer("base", None, "The base of a built-in --task. Default: 10.", flag_values=values)
    flags.DEFINE_string("problems", None, "Score on this file. Without --model, the exact circuits answer.", values)
    about = "Score replies made elsewhere: problems with their replies or, with --problems, one reply a line."
    flags.DEFINE_string("predictions", None, about, values)
    flags.DEFINE_string("failures", None, "Write the wrong answers here, as JSON Lines.", values)
    flags.DEFINE_bool("json", False, "Print one JSON object.", values)
    flags.DEFINE_string("split", None, "train, validation or test. Default: test, if the model has splits.", values)
    flags.DEFINE_string("plot", None, "Draw accuracy by length in this .png, .svg or .pdf file.", values)
    flags.DEFINE_list("operands", None, "Every pair of these numbers, in place of a sample: 0,1,99.", values)
    flags.DEFINE_bool("exhaustive", False, "Every problem of the domain, in place of a sample.", values)
    flags.DEFINE_integer("max_operand", None, "The largest magnitude of an operand.", flag_values=values)
    selecting.define(values)
    reading.define(values)
    own.define(values)
    jobs.define(values)


def run(values: flags.FlagValues) -> int:
    if (values.failures or values.task or values.problems or values.predictions) and jobs.asked_for(values):
        raise InputError("--failures, --task, --problems and --predictions run in one process, without Dask")
    if values.base is not None and not values.task:
        raise InputError("--base goes with --task; a run folder knows its own")
    if values.lengths is not None:
        sweeps.Lengths.of(values.lengths)
    if values.plot is not None:
        require_plot(user_path(values.plot))
    with _failure_log(values) as failures:
        outcome = (_on_file if values.problems or values.predictions else _on_selection)(values, failures)
    result, sweep = {"model": values.model, **outcome.result}, None
    if values.lengths is not None or values.plot is not None:
        sweep = by_length(outcome.report, values.lengths)
        result["sweep"] = sweeps.to_json(sweep)
    if sweep is not None and values.plot is not None:
        title = values.model or values.predictions or "the exact circuits"
        write_plot(sweep, title, user_path(values.plot))
    lines = outcome.heading + reports.errors(outcome.report, sweep, outcome.strict)
    print(json.dumps(result) if values.json else "\n".join(lines))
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


def _on_file(values: flags.FlagValues, failures: FailureLog | None) -> _Outcome:
    if given := selecting.given(values).keys() - {"split"}:
        raise InputError(f"--{min(given)} selects problems, and so does the file; give one of them")
    if values.predictions and values.model:
        raise InputError("--predictions are scored as they are, without a --model")
    operation = None
    if values.predictions and values.task:
        is_text = values.task in text.OPERATIONS and not values.module
        operation = (
            text.OPERATIONS[values.task] if is_text else own.code(values).task(values.task, values.base).operation
        )
    elif values.model or values.task:
        operation = _usual(values)[0].operation
    problems = read_files(values.problems, values.predictions, reading.of(values), operation)
    scored = score_file(problems, _load(values) if values.model else None, failures, operation, values.split)
    scorer = values.model or ("the predictions" if values.predictions else "the exact circuits")
    heading = [f"{scorer} on {problems.source}", *reports.about_file(problems, scored)]
    return _Outcome(heading, scored.report, scored.to_json(), scored.facts.get("strict"))


def _on_selection(values: flags.FlagValues, failures: FailureLog | None) -> _Outcome:
    reading.require_unused(values)
    domain, usual = _usual(values)
    selections = sweeps.selections_of(domain, usual, values.lengths, **selecting.given(values))
    # A selection that the model cannot serve is refused before anything slow starts.
    next(selections[0].batches(domain))
    if connection := jobs.connection(values, by_default=values.exhaustive and not (failures or values.task)):
        with connection as client:
            parts = [cluster.measure(client, values.model, own.code(values), each) for each in selections]
    else:
        solver = _load(values)
        on_failure = partial(failures.add_graded, solver) if failures else None
        parts = [measure(solver, each, on_failure) for each in selections]
    report, selection = sum(parts, Report()), selections[0]
    if values.lengths is None:
        return _Outcome(
            [f"{values.model} {as_flags(selection)}"], report, {"selection": selection.changed(), **report.to_json()}
        )
    shared = Selection(selection.count, selection.split, seed=values.seed or 0)
    result = {"selection": {**shared.changed(), "lengths": values.lengths}, **report.to_json()}
    return _Outcome([f"{values.model} --lengths={values.lengths} {as_flags(shared)}"], report, result)
