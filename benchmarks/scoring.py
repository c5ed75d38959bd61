"""Scoring a file of replies, beside the least that any scorer must do."""

import json
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import arith_zoo
from benchmarks.timing import Comparison, medians, numbers, times

_LINES = 50_000


def _count_wrong_lines(path: Path) -> int:
    with path.open() as lines:
        rows = (map(int, line.replace("=", "*").split("*")) for line in lines)
        return sum(a * b != reply for a, b, reply in rows)


def _count_wrong_objects(path: Path) -> int:
    with path.open() as lines:
        rows = ((*map(int, row["question"][:-1].split()[2::2]), row["reply"]) for row in map(json.loads, lines))
        return sum(a * b != int(reply) for a, b, reply in rows)


def replies() -> Iterator[Comparison]:
    pairs = zip(numbers(7, _LINES), numbers(7, _LINES, seed=1), strict=True)
    rows = [(a, b, a * b + (a % 10 == 0)) for a, b in pairs]
    asked = [{"question": f"What is {a} times {b}?", "reply": str(reply)} for a, b, reply in rows]
    for form, lines, count_wrong in [
        ("`a*b=c`", [f"{a}*{b}={reply}" for a, b, reply in rows], _count_wrong_lines),
        ("JSON with a prompt in words", map(json.dumps, asked), _count_wrong_objects),
    ]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "replies")
            path.write_text("\n".join(lines))
            jobs = partial(arith_zoo.evaluate, predictions=path), partial(count_wrong, path)
            ours, loop = medians(*jobs, clock=time.process_time)
        figures = (
            f"{ours:.2f} s of CPU",
            f"a loop that only counts errors: {loop:.2f} s",
            f"{times(ours / loop)} the time",
        )
        yield Comparison(f"`evaluate --predictions`, {_LINES:,} lines of {form}", *figures)
