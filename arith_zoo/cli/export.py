"""Write problems with their answers, or their worked steps, for use without TensorFlow.

usage: arith-zoo export --task=multiply --digits=20,20 --format=plain|reversed|scratchpad|chat --out=test.jsonl
       arith-zoo export --task=mul7 --split=train --count=1000 --out=train.jsonl

add, subtract, multiply and divide are text for language models, as JSON Lines. The other tasks are worked boards:
a name that ends in .jsonl gives JSON Lines, and one that ends in .npz gives NumPy arrays.
"""

import logging
import shlex
import sys
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import IO

from absl import flags

from arith_zoo.cli.options import own, selecting
from arith_zoo.core.errors import InputError
from arith_zoo.core.selection import Selection
from arith_zoo.core.storage import is_stream, user_path, write_text, writing
from arith_zoo.core.sweeps import selections_of
from arith_zoo.evaluation.writers import exporting
from arith_zoo.evaluation.writers.harness import HarnessTask
from arith_zoo.tasks import text
from arith_zoo.tasks.built_in import TASKS
from arith_zoo.tasks.task import Task

log = logging.getLogger(__name__)


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("task", None, f"One of {', '.join([*text.OPERATIONS, *TASKS])}, or of --module.", values)
    flags.DEFINE_string(
        "format", None, f"How a text task is written: {', '.join(text.FORMATS)}. Default: plain.", values
    )
    flags.DEFINE_integer("base", None, "The base of a built-in task, from 2 to 16. Default: 10.", flag_values=values)
    flags.DEFINE_string("split", None, "train, validation or test. Default: train, but hard cases are whole.", values)
    flags.DEFINE_string("out", "-", "The file to write. Default: JSON Lines on standard output.", values)
    flags.DEFINE_string("lm_eval", None, "Also write a .yaml task over --out, for lm-evaluation-harness.", values)
    selecting.define(values)
    own.define(values)


def run(values: flags.FlagValues) -> int:
    if values.task is None:
        raise InputError("export needs a --task, such as --task=multiply or --task=mul7")
    code = own.code(values)
    selecting.warn_of_unused(values)
    if values.task in text.OPERATIONS and values.task not in [task.name for task in code.tasks()]:
        _text(values)
    else:
        _boards(values, code.task(values.task, values.base))
    return 0


def _lines(values: flags.FlagValues, endings: str) -> AbstractContextManager[IO[str]]:
    if values.out == "-":
        return nullcontext(sys.stdout)
    path = user_path(values.out)
    if path.suffix != ".jsonl" and not is_stream(path):
        raise InputError(f"--out must end in {endings}")
    return writing(path, text=True)


def _say_command(values: flags.FlagValues, first: Selection) -> None:
    """Log the command that makes this export again, with its defaults written out."""
    settings = {name: values[name].value for name in values if values[name].present}
    if values.lengths is None:
        settings |= first.changed()
    settings |= {"count": first.count, "seed": values.seed or 0} if first.is_sample else {}
    settings |= {"split": first.split} if first.split else {}
    joined = {
        name: ",".join(map(str, value)) if isinstance(value, (list, tuple)) else value
        for name, value in settings.items()
    }
    command = ["arith-zoo", "export", *(f"--{name}={value}" for name, value in joined.items())]
    log.info("To make it again: %s", shlex.join(command))


def _text(values: flags.FlagValues) -> None:
    task = text.TextTask.named(values.task, values.format or "plain", 10 if values.base is None else values.base)
    selections = selections_of(task.domain, task.usual_problems("train"), values.lengths, **selecting.given(values))
    data, yaml = user_path(values.out), None if values.lm_eval is None else user_path(values.lm_eval)
    if yaml and (values.out == "-" or is_stream(data) or yaml.suffix != ".yaml"):
        raise InputError("--lm_eval names a .yaml file, and needs an --out file for the problems")
    harness = HarnessTask(task, selections[0].split) if yaml else None
    with _lines(values, ".jsonl") as file:
        exporting.write_examples(task, selections, file, harness)
        if yaml and harness:
            # The harness reads every task file under a folder, so the file usually gets a new one.
            yaml.parent.mkdir(parents=True, exist_ok=True)
            write_text(yaml, harness.as_yaml(data))
    _say_command(values, selections[0])
    backwards = ["--reversed=answer"] if task.format == "reversed" else []
    command = ["arith-zoo", "evaluate", f"--predictions={values.out}", *backwards]
    log.info('To score replies, add each to its line as "reply", and run: %s', shlex.join(command))
    if yaml and harness:
        command = ["lm_eval", f"--include_path={yaml.parent}", f"--tasks={harness.name}"]
        log.info("To run the harness, add your model to: %s", shlex.join(command))


def _boards(values: flags.FlagValues, task: Task) -> None:
    given = selecting.given(values)
    if values.format or values.lm_eval:
        raise InputError(f"--format and --lm_eval are for the text tasks: {', '.join(text.OPERATIONS)}")
    domain = task.domain
    if values.lengths or given.keys() & {"digits", "max_digits", "hard"}:
        # A long pair, too, must be in one split only.
        domain = replace(domain, trained_to=max(span.high for span in domain.spans))
    selections = selections_of(domain, task.usual_problems("train"), values.lengths, **given)
    if values.out != "-" and (path := user_path(values.out)).suffix == ".npz":
        with writing(path) as archive:
            exporting.write_arrays(task, domain, selections, archive)
    else:
        with _lines(values, ".jsonl or .npz") as file:
            exporting.write_lines(task, domain, selections, file)
    _say_command(values, selections[0])
