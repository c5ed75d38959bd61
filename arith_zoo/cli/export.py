"""Write a task's worked problems for use without TensorFlow.

usage: arith-zoo export --task=mul7 --split=train --count=1000 --out=train.jsonl

A name that ends in .jsonl gives JSON Lines, and one that ends in .npz gives NumPy arrays.
"""

import sys
from dataclasses import replace

from absl import flags

from arith_zoo.cli import own
from arith_zoo.core.errors import InputError
from arith_zoo.core.storage import is_stream, user_path, writing
from arith_zoo.files.exporting import write_arrays, write_lines
from arith_zoo.tasks.built_in import TASKS


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("task", None, f"One of {', '.join(TASKS)}, or of --module.", values)
    flags.DEFINE_integer("base", None, "The base of a built-in task, from 2 to 16. Default: 10.", flag_values=values)
    flags.DEFINE_string("split", "train", "train, validation or test. Default: train.", values)
    flags.DEFINE_integer("count", 10_000, "How many problems. Default: 10,000.", flag_values=values)
    flags.DEFINE_integer("seed", 0, "The seed of the sample.", flag_values=values)
    flags.DEFINE_string("out", "-", "The file to write. Default: JSON Lines on standard output.", values)
    own.define(values)


def run(values: flags.FlagValues) -> int:
    if values.task is None:
        raise InputError("export needs a --task, such as --task=mul7")
    task, path = own.code(values).task(values.task, values.base), user_path(values.out)
    selection = replace(task.usual_problems(values.split), count=values.count, seed=values.seed)
    if values.out == "-":
        write_lines(task, selection, sys.stdout)
    elif path.suffix == ".npz":
        with writing(path) as file:
            write_arrays(task, selection, file)
    elif path.suffix == ".jsonl" or is_stream(path):
        with writing(path, text=True) as file:
            write_lines(task, selection, file)
    else:
        raise InputError("--out must end in .jsonl or .npz")
    return 0
