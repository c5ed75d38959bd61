"""What the benchmarks share: a result's row, and the median of several timings."""

import random
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

REPEATS = 5


@dataclass(frozen=True)
class Comparison:
    """One row of a benchmark's results, in the words that the manual prints."""

    work: str
    ours: str
    baseline: str
    result: str
    target: str = ""
    met: bool | None = None


def medians(
    *jobs: Callable[[], object], repeats: int = REPEATS, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """The seconds of each job once warm. They take turns, so that a busy moment slows all of them."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(repeats + 1):
        for job, taken in zip(jobs, times, strict=True):
            started = clock()
            job()
            taken.append(clock() - started)
    return [statistics.median(taken[1:]) for taken in times]


def times(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 10 else f"{ratio:.2f}x"


def numbers(digits: int, count: int = 1, seed: int = 0) -> list[int]:
    """Random numbers of exactly this many digits, the same ones for the same arguments."""
    rng = random.Random(f"{digits} {seed}")
    return [rng.randrange(10 ** (digits - 1), 10**digits) for _ in range(count)]
