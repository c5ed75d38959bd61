"""How fast the published compositions answer, in processor time. Every answer is compared with Python's."""

import math
import random
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product

import numba
import numpy as np

import arith_zoo
from arith_zoo.core.digits import Array, to_text
from arith_zoo.models.composed.run.machine import NetworkCall
from arith_zoo.models.composed.solver import ComposedSolver
from arith_zoo.models.scan.run.compiled import CompiledScan
from arith_zoo.models.scan.solver import ScanSolver
from benchmarks.timing import Comparison, medians, numbers, times

TIERS = [
    (3, 32),
    (8, 48),
    (16, 64),
    (32, 96),
    (64, 128),
    (128, 256),
    (256, 512),
    (512, 1024),
    (1024, 2048),
    (2048, 4096),
]
"""The most bits of the prime, and of a and b, in each tier of the SAIR Modular Arithmetic Challenge."""

Problems = Sequence[tuple[int, ...]]

_timed = partial(medians, repeats=3, clock=time.process_time)


def _load(name: str) -> ComposedSolver:
    solver = arith_zoo.load(name)
    assert isinstance(solver, ComposedSolver)
    return solver


def _prime(bits: int, rng: random.Random) -> int:
    """A random number of that many bits that passes Fermat's test."""
    while True:
        number = rng.getrandbits(bits) | 2 ** (bits - 1) | 1
        has_no_small_factor = bits < 16 or math.gcd(number, math.factorial(2000)) == 1
        if has_no_small_factor and pow(2, number - 1, number) == pow(3, number - 1, number) == 1:
            return number


def tier_problems() -> list[tuple[int, int, int]]:
    """100 problems for each tier, at its greatest sizes, with one prime. Four have an operand of 0 or 1."""
    rng, problems = random.Random(0), []
    for prime_bits, bits in TIERS:
        prime, draw = _prime(prime_bits, rng), partial(rng.getrandbits, bits)
        pairs = [(0, draw()), (draw(), 0), (1, draw()), (draw(), 1), *((draw(), draw()) for _ in range(96))]
        problems += [(a, b, prime) for a, b in pairs]
    return problems


def _near_powers_of_two(tiers: Problems) -> Problems:
    """At each tier, every pair of the neighbours of two powers of two, by its prime and by a power of two less 1."""
    problems: list[tuple[int, ...]] = []
    for (prime_bits, bits), (*_, prime) in zip(TIERS, tiers[::100], strict=True):
        near = [2**power + step for power in (bits // 2, bits - 1) for step in (-1, 0, 1)]
        problems += product(near, near, [prime, 2**prime_bits - 1])
    return problems


def _solve(solver: ComposedSolver, problems: Problems) -> list[object]:
    return list(solver.solve(*zip(*problems, strict=True)))


def _wrong(answers: Sequence[object], right: Callable[..., int], problems: Problems) -> int:
    return sum(answer != right(*problem) for answer, problem in zip(answers, problems, strict=True))


def _mulmod(a: int, b: int, c: int) -> int:
    return a * b % c


@numba.njit
def _look_up(table: Array, rounds: int) -> int:
    """Ten independent chains of look-ups in a table of bytes, and nothing else."""
    a, b, c, d, e, f, g, h, i, j = table[:10]
    for _ in range(rounds):
        a, b, c, d, e = table[a], table[b], table[c], table[d], table[e]
        f, g, h, i, j = table[f], table[g], table[h], table[i], table[j]
    return int(a + b + c + d + e + f + g + h + i + j)


def _look_ups_in(problems: Problems) -> int:
    """A cell for each column of each row of the product, and ten for each of the division."""
    total = 0
    for problem in problems:
        a, b, c, whole = (len(to_text(number)) for number in (*problem, problem[0] * problem[1]))
        total += (a + b) * b + 10 * whole * (c + 1)
    return total


def _challenge() -> Iterator[Comparison]:
    solver, problems = _load("composed.mulmod"), tier_problems()
    table, look_ups = np.random.default_rng(0).permutation(256).astype(np.uint8), _look_ups_in(problems)
    ours, alone = _timed(partial(_solve, solver, problems), partial(_look_up, table, look_ups // 10))
    wrong = _wrong(_solve(solver, problems), _mulmod, problems)
    figures = f"{ours:.1f} s, {wrong} wrong", f"{look_ups / 1e9:.1f} billion bare look-ups: {alone:.1f} s"
    work = "`composed.mulmod`, ten tiers of 100 problems"
    yield Comparison(work, *figures, f"{times(ours / alone)} the time", "0 wrong", wrong == 0)

    hard = _near_powers_of_two(problems)
    wrong = _wrong(_solve(solver, hard), _mulmod, hard)
    work = "`composed.mulmod`, powers of two and their neighbours"
    yield Comparison(work, f"{wrong} wrong of {len(hard)}", "", "", "0 wrong", wrong == 0)


def _growth() -> Iterator[Comparison]:
    solver = _load("composed.mulmod")
    short, long = ([(*numbers(digits, 2), *numbers(digits // 2))] for digits in (1000, 10_000))
    short_time, long_time = _timed(partial(_solve, solver, short * 20), partial(_solve, solver, long))
    ratio, work = 20 * long_time / short_time, "`composed.mulmod`, 10x the digits"
    figures = f"{long_time:.2f} s", f"1,000 digits: {short_time / 20 * 1e3:.1f} ms", f"{times(ratio)} the time"
    yield Comparison(work, *figures, "about 100x", ratio <= 150)

    peaks = []
    for problems in (short, long):
        tracemalloc.start()
        _solve(solver, problems)
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    figures = f"{peaks[1]:.2f} MB", f"1,000 digits: {peaks[0]:.2f} MB", f"{times(peaks[1] / peaks[0])} the memory"
    yield Comparison(work, *figures, "about 10x", peaks[1] / peaks[0] <= 15)


def _powmod() -> Iterator[Comparison]:
    solver, rng = _load("composed.powmod"), random.Random(0)
    problem = tuple(rng.getrandbits(2048) | 2**2047 for _ in range(3))
    calls: list[NetworkCall] = []
    solver.calls(*problem, on_call=calls.append)
    scans = {name: _compiled(name) for name in ("scan.multiply", "scan.divide")}

    started = time.process_time()
    is_right = _solve(solver, [problem]) == [pow(*problem)]
    solved = time.process_time()
    for call in calls:
        scans[str(call.instruction.network)](*call.inputs)
    ours, alone = solved - started, time.process_time() - solved
    figures = f"{ours:.1f} s, {'right' if is_right else 'wrong'}", f"its {len(calls):,} calls alone: {alone:.1f} s"
    work = "`composed.powmod`, 2,048 bits"
    yield Comparison(work, *figures, f"{times(ours / alone)} the time", "at most 2x", is_right and ours <= 2 * alone)


def _compiled(name: str) -> CompiledScan:
    solver = arith_zoo.load(name)
    assert isinstance(solver, ScanSolver)
    return CompiledScan(solver.scan, solver.table())


def _gcd() -> Iterator[Comparison]:
    solver = _load("composed.gcd")
    pairs = list(zip(numbers(100, 1000), numbers(100, 1000, seed=1), strict=True))
    # These take one division each, but for the last.
    mostly_finished = [(a, a) for a, _ in pairs[:-1]] + pairs[-1:]
    started = time.process_time()
    wrong = _wrong(_solve(solver, pairs), math.gcd, pairs)
    ours = time.process_time() - started
    (early,) = _timed(partial(_solve, solver, mostly_finished))
    figures = (
        f"{ours:.1f} s, {wrong} wrong",
        f"if all but one end at once: {early:.2f} s",
        f"{times(ours / early)} the time",
    )
    yield Comparison("`composed.gcd`, 1,000 pairs of 100 digits", *figures, "0 wrong", wrong == 0)


def compose() -> Iterator[Comparison]:
    for part in (_challenge, _growth, _powmod, _gcd):
        yield from part()
