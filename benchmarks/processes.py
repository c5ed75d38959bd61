"""Memory and start-up, each in a process of its own.

The rows on files, export, Ctrl-C and memory are single runs, each in a fresh process.
"""

import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.timing import REPEATS, Comparison

_SOLVE = """
import sys, arith_zoo
from benchmarks.timing import numbers
solver = arith_zoo.load(sys.argv[1])
count, m, n = map(int, sys.argv[2:])
assert len(solver.solve(numbers(m, count), numbers(n, count, seed=1))) == count
"""


def _run(*arguments: object) -> tuple[float, float]:
    """Run Python with these arguments. The result is its seconds, and the peak of its resident memory in GB."""
    started = time.perf_counter()
    # Linux carries a parent's peak over to the program that it starts, so a small process goes between.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = subprocess.check_output([sys.executable, "-c", measure, sys.executable, *map(str, arguments)])
    return time.perf_counter() - started, int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e9


def memory() -> Iterator[Comparison]:
    """Peak memory alone, which a busy machine does not change. Other benchmarks give the times."""
    jobs = [(f"long.{name}", 1, 10_000, 10_000) for name in ("add", "subtract", "multiply", "divide")]
    jobs += [(name, 1_000_000, 3, 3) for name in ("mul7.active", "circuit.multiply", "long.multiply", "grid.add")]
    for name, count, m, n in jobs:
        _, peak = _run("-c", _SOLVE, name, count, m, n)
        work = f"`{name}`, {'a million problems' if count > 1 else 'one problem'} of {m:,} digits"
        yield Comparison(work, f"{peak:.2f} GB", "", "", "under 4 GB", peak < 4)


def files() -> Iterator[Comparison]:
    rng = random.Random(0)
    for symbols, highest, kind in [("+-*/", 999, "+ - * / on 1..999"), ("/", 9_999_999, "7-digit division")]:
        with tempfile.TemporaryDirectory() as folder:
            path, operand = Path(folder, "problems.txt"), partial(rng.randint, 1, highest)
            path.write_text("".join(f"{operand()}{rng.choice(symbols)}{operand()}\n" for _ in range(10**6)))
            seconds, peak = _run("-m", "arith_zoo", "solve", f"--file={path}")
        work = f"`solve --file`, a million lines of {kind}"
        yield Comparison(work, f"{seconds:.0f} s, {peak:.2f} GB", "", "", "under 60 s", seconds < 60)


def exports() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        command = "-m", "arith_zoo", "export", "--task=grid_divide", "--count=1000"
        arrays, lines = (_run(*command, f"--out={folder}/x.{suffix}")[0] for suffix in ("npz", "jsonl"))
    figures = f"{arrays:.1f} s", f"as JSON Lines: {lines:.1f} s", f"{arrays / lines:.2f}x the time"
    yield Comparison("`export`, 1,000 grid divisions as `.npz`", *figures)


def _seconds_to_stop(arguments: list[str], after: float, folder: str) -> float:
    # A shell starts background jobs with Ctrl-C ignored.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    command, quiet = [sys.executable, "-m", "arith_zoo", *arguments], subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet, preexec_fn=heed) as process:
        time.sleep(after)
        assert process.poll() is None
        started = time.perf_counter()
        process.send_signal(signal.SIGINT)
        process.wait()
        return time.perf_counter() - started


def stopping() -> Iterator[Comparison]:
    """Each command is stopped while it imports, while it loads or compiles, and at work."""
    long = f"{'9' * 10_000}*{'7' * 10_000}"
    commands = [
        ["solve", long],
        ["solve", "--file=long.txt"],
        ["evaluate", "--model=mul7.active", "--exhaustive"],
        ["export", "--task=div7", "--count=2000000", "--out=x.npz"],
        ["train", "--recipe=mul7.active"],
        ["check"],
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "long.txt").write_text(f"{long}\n" * 8)
        seconds = [_seconds_to_stop(command, after, folder) for command in commands for after in (2, 8, 20)]
    work = f"Ctrl-C, on {len(commands)} commands at 3 moments each"
    yield Comparison(work, f"at worst {max(seconds):.1f} s", "", "", "within 2 s", max(seconds) <= 2)


def start_up() -> Iterator[Comparison]:
    for work, arguments in {
        "import arith_zoo": ["-c", "import arith_zoo"],
        "arith-zoo --help": ["-m", "arith_zoo", "--help"],
        "arith-zoo list": ["-m", "arith_zoo", "list"],
    }.items():
        seconds = median(_run(*arguments)[0] for _ in range(REPEATS))
        baseline = median(_run("-c", "import keras")[0] for _ in range(REPEATS))
        log = subprocess.run([sys.executable, "-X", "importtime", *arguments], capture_output=True, text=True).stderr
        light = not re.search(r"\| +(keras|tensorflow)$", log, re.MULTILINE)
        times = f"{seconds:.2f} s", f"`import keras`: {baseline:.1f} s", f"{baseline / seconds:.1f}x"
        yield Comparison(f"`{work}`", *times, "no Keras or TensorFlow import", light)
