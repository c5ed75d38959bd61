"""Write a task's worked problems for use without TensorFlow.

usage: arith-zoo export --task=mul7 --split=train --count=1000 --out=train.jsonl

A name that ends in .jsonl gives JSON Lines, and one that ends in .npz gives NumPy arrays.
"""

import sys
from dataclasses import replace
from pathlib import Path

from absl import flags

from arith_zoo.core.errors import InputError, look_up
from arith_zoo.core.files import replacing
from arith_zoo.tasks import ALL_TASKS, usual_problems
from arith_zoo.workflows.exporting import write_arrays, write_lines


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("task", None, f"One of {', '.join(ALL_TASKS)}.", values)
    flags.DEFINE_string("split", "train", "train, validation or test. Default: train.", values)
    flags.DEFINE_integer("count", 10_000, "How many problems. Default: 10,000.", flag_values=values)
    flags.DEFINE_integer("seed", 0, "The seed of the sample.", flag_values=values)
    flags.DEFINE_string("out", "-", "The file to write. Default: JSON Lines on standard output.", values)


def run(values: flags.FlagValues) -> int:
    if values.task is None:
        raise InputError("export needs a --task, such as --task=mul7")
    task, path = look_up("task", values.task, ALL_TASKS), Path(values.out).expanduser()
    selection = replace(usual_problems(task, values.split), count=values.count, seed=values.seed)
    if values.out == "-":
        write_lines(task, selection, sys.stdout)
    elif path.suffix == ".npz":
        with replacing(path) as partial:
            write_arrays(task, selection, partial)
    elif path.suffix == ".jsonl":
        with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
            write_lines(task, selection, file)
    else:
        raise InputError("--out must end in .jsonl or .npz")
    return 0
