"""How fast the published networks answer. Each baseline's answers are compared with the fast path's.

A time is the median of five warm runs, or of three for the longest product and the grids. A grid's baseline calls the
network at every step, instead of looking its outputs up in a table. Each timed problem is new, but only the first after
loading pays for filling the table.
"""

import itertools
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce

import keras
import numpy as np

import arith_zoo
from arith_zoo.core.digits import Array, from_digits, one_hot, to_digits
from arith_zoo.core.operations import Answer
from arith_zoo.engine.backend.compiled import compile_function, in_batches
from arith_zoo.engine.backend.encoding import decode
from arith_zoo.models.bricks.networks import unguarded
from arith_zoo.models.grid.locality import reach_of
from arith_zoo.models.grid.pruning import InputGroups, OnWindows
from arith_zoo.models.grid.rollout import GridRollout
from arith_zoo.models.grid.settling import TabledRule
from arith_zoo.models.grid.table import WindowTable, as_bytes
from arith_zoo.models.scan.run.passes import Passes, as_digits
from arith_zoo.models.scan.solver import ScanSolver
from arith_zoo.tasks.built_in import BOARD_TASKS, GRID_TASKS
from arith_zoo.tasks.grid import GridTask
from arith_zoo.tasks.task import read_parts
from benchmarks.timing import Comparison, medians, numbers, times

_PYTHON_PRODUCTS = 1000


def plain_rollout(model: keras.Model, a: Array, b: Array) -> list[int | None]:
    """One `predict` call for each step."""
    task = BOARD_TASKS["mul7"]
    board = one_hot(task.trace(a, b).before(0))
    for _ in range(task.steps):
        confidence = model.predict(board, batch_size=len(board), verbose=0)
        sure = confidence.max(axis=-1) > 0.5
        board[sure] = one_hot(confidence[sure].argmax(axis=-1))
    return [int(from_digits(row.argmax(axis=-1))) if row.any(axis=-1).all() else None for row in board[:, -1]]


def board() -> Iterator[Comparison]:
    solver = arith_zoo.load("mul7.active")
    for count, label, target in [(1, "one problem", 20), (4096, "4,096 problems", 2)]:
        a, b = np.random.default_rng(0).integers(0, 3163, (2, count))
        jobs = partial(solver.solve, a, b), partial(plain_rollout, solver.model, a, b)
        assert jobs[0]() == jobs[1]()
        ours, plain = medians(*jobs)
        figures = f"{ours * 1e3:,.1f} ms", f"35 `predict` calls: {plain * 1e3:,.0f} ms", times(plain / ours)
        yield Comparison(f"Board rollout, {label}", *figures, f"{target}x", plain / ours >= target)


def eager_multiply(bricks: dict[str, keras.Model], a: int, b: int) -> int:
    """The wiring of `circuit.multiply`, with one eager call for each use of a brick."""

    def use(name: str, *inputs: Array) -> Array:
        output = np.asarray(bricks[name](np.array([inputs], np.float64)))[0]
        return output[0] if output.size == 1 else output.argmax(axis=-1)

    number = partial(reduce, partial(use, "place_value"))
    a_digits, b_digits = (to_digits(np.array(abs(operand)), 7) * np.sign(operand) for operand in (a, b))
    sign = use("output_sign", use("input_sign", number(a_digits)), use("input_sign", number(b_digits)))
    magnitudes, rows = [use("absolute", digit) for digit in a_digits], []
    for factor in (use("absolute", digit) for digit in b_digits):
        digits: list[Array] = []
        for digit in reversed(magnitudes):
            product = use("digit_multiply", digit, factor)
            digits[:1] = use("separator", use("add", product, digits[0]) if digits else product)
        rows.append(number(digits))
    return int(use("sign_multiply", sign, number(rows)))


def circuit() -> Iterator[Comparison]:
    solver, count = arith_zoo.load("circuit.multiply"), 65_536
    bricks = {layer.name: layer for layer in solver.model.layers if isinstance(layer, keras.Model)}
    a, b = numbers(7, count), [-number for number in numbers(7, count, seed=1)]
    assert [eager_multiply(bricks, a[0], b[0])] == solver.solve(a[:1], b[:1])
    ours, plain = medians(partial(solver.solve, a, b), partial(eager_multiply, bricks, a[0], b[0]))
    ratio = count / ours * plain
    figures = f"{count / ours:,.0f} a second", f"an eager call for each brick: {1 / plain:.1f} a second", times(ratio)
    yield Comparison("`circuit.multiply`, 7 x 7 digits", *figures, "2,000x", ratio >= 2000)


def _python_products(a: int, b: int) -> None:
    """One product is over too soon for the clock, and would be timed with a cold cache."""
    for _ in range(_PYTHON_PRODUCTS):
        a * b


def long() -> Iterator[Comparison]:
    """The one benchmark that reports the time of `long.multiply` at 1,000 digits, and all that is compared with it.

    Machines differ up to threefold in speed, so a second benchmark would give that product a second time.
    """
    multiply, divide, learned = map(arith_zoo.load, ("long.multiply", "long.divide", "scan.multiply"))
    brick = unguarded(arith_zoo.load("brick.digit_multiply").model)
    products = compile_function(brick, lambda pairs: keras.ops.argmax(brick(pairs), axis=-1), float64=True)
    pairs = np.random.default_rng(0).integers(0, 10, (1_000_000, 2)).astype(np.float64)
    a, b = numbers(1000), numbers(1000, seed=1)
    assert multiply.solve(a, b) == learned.solve(a, b) == [a[0] * b[0]]
    ours, division, scanned, python, *alone = medians(
        partial(multiply.solve, a, b),
        partial(divide.solve, numbers(2000), b),
        partial(learned.solve, a, b),
        partial(_python_products, a[0], b[0]),
        # The baseline gets whichever batch size suits it best.
        *(lambda batches=batches: list(map(products, np.split(pairs, batches))) for batches in (1000, 250, 50)),
    )
    (tenfold,) = medians(partial(multiply.solve, numbers(10_000), numbers(10_000, seed=1)), repeats=3)
    work, share = "`long.multiply`, 1,000 x 1,000 digits", min(alone) / ours
    yield Comparison(work, f"{ours:.2f} s", "Python's integers", f"{times(ours / python * _PYTHON_PRODUCTS)} slower")
    yield Comparison(work, "", "`scan.multiply`", f"{times(ours / scanned)} slower", "5x", ours / scanned >= 5)
    figures = f"{1 / ours:.1f}M digit products a second", f"the digit brick alone: {1 / min(alone):.1f}M"
    yield Comparison(work, *figures, f"{share:.0%}", "40%", share >= 0.4)
    for longer_work, seconds, most in [
        ("`long.multiply`, 10x the digits", tenfold, 150),
        ("`long.divide`, 2,000 by 1,000 digits", division, 30),
    ]:
        ratio = f"{times(seconds / ours)} the time"
        yield Comparison(longer_work, f"{seconds:.2f} s", work, ratio, f"at most {most}x", seconds / ours <= most)


class _NoTable(WindowTable):
    """The same loop, but with one call of the network, at the centres of the windows, in every step."""

    def __init__(self, model: keras.Model, task: GridTask) -> None:
        reach = reach_of(model, len(task.layout.channels), len(task.alphabet))
        super().__init__(model, reach, task)
        centres = OnWindows(model, InputGroups(reach), task.alphabet, penalty=0)
        self._run = compile_function(centres, lambda windows: decode(centres(windows), task.alphabet))

    def look_up(self, keys: Sequence[bytes]) -> list[bytes]:
        return as_bytes(in_batches(self._run, [self.windows(keys)], 1024))


def _without_table(model: keras.Model, task: GridTask) -> Callable[[list[int], list[int]], list[Answer]]:
    rule = TabledRule(_NoTable(model, task))
    return lambda a, b: GridRollout(task, model, rule, task.opening((a, b))[1]).run().answers()


def grid() -> Iterator[Comparison]:
    """Every timed problem is new to the solver."""
    seeds = itertools.count()

    def fresh(solve: Callable[..., list[Answer]], digits: int) -> Callable[[], object]:
        return lambda: solve(*(numbers(digits, seed=next(seeds)) for _ in "ab"))

    for operation, digits, target in [("divide", 20, 30), ("multiply", 1000, 10)]:
        solver, task = arith_zoo.load(f"grid.{operation}"), GRID_TASKS[f"grid_{operation}"]
        plain_solve, small = _without_table(solver.model, task), (numbers(6), numbers(3))
        started = time.perf_counter()
        fresh(solver.solve, digits)()
        first = time.perf_counter() - started
        assert plain_solve(*small) == solver.solve(*small)
        ours, plain = medians(fresh(solver.solve, digits), fresh(plain_solve, digits), repeats=3)
        figures = f"{ours:.2f} s; the first after loading, {first:.1f} s", f"without the table: {plain:.1f} s"
        work = f"`grid.{operation}`, {digits:,} and {digits:,} digits"
        yield Comparison(work, *figures, times(plain / ours), f"{target}x", plain / ours >= target)
    for name, digits, most in [("grid.multiply", 100, 5), ("grid.divide", 200, 60)]:
        (seconds,) = medians(fresh(arith_zoo.load(name).solve, digits), repeats=3)
        yield Comparison(
            f"`{name}`, {digits} and {digits} digits", f"{seconds:.2f} s", "", "", f"under {most} s", seconds < most
        )


def _peak_bytes(job: Callable[[], object]) -> int:
    tracemalloc.start()
    job()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def _with_passes(solver: ScanSolver, a: list[int], b: list[int]) -> list[Answer]:
    """The same table in the NumPy passes that training uses."""
    parts = Passes(solver.scan, solver.table(), [as_digits(a, 10), as_digits(b, 10)]).answer()
    return read_parts([part[::-1].T for part in parts], 10)


def scan() -> Iterator[Comparison]:
    """The compiled loop runs on one core, so it is timed in CPU seconds."""
    timed = partial(medians, clock=time.process_time)
    multiply, divide = arith_zoo.load("scan.multiply"), arith_zoo.load("scan.divide")
    assert isinstance(divide, ScanSolver)
    a, b, long_a = numbers(1000), numbers(1000, seed=1), numbers(10_000)
    short_job, long_job = partial(multiply.solve, a, b), partial(multiply.solve, long_a, numbers(10_000, seed=1))
    assert short_job() == [a[0] * b[0]]
    ours, tenfold, python = timed(short_job, long_job, partial(_python_products, a[0], b[0]))
    python /= _PYTHON_PRODUCTS
    work = "`scan.multiply`, 1,000 x 1,000 digits"
    figures = f"{ours * 1e3:.0f} ms", f"Python's integers: {python * 1e6:.0f} µs", f"{times(ours / python)} slower"
    yield Comparison(work, *figures)
    figures = f"{tenfold:.2f} s", work, f"{times(tenfold / ours)} the time"
    yield Comparison("`scan.multiply`, 10x the digits", *figures, "at most 150x", tenfold / ours <= 150)
    less, more = _peak_bytes(short_job), _peak_bytes(long_job)
    figures = f"{more / 1e6:.1f} MB", f"1,000 x 1,000: {less / 1e6:.2f} MB", f"{times(more / less)} the memory"
    yield Comparison("`scan.multiply`, 10x the digits", *figures, "at most 15x", more / less <= 15)

    jobs = partial(divide.solve, a, numbers(500)), partial(_with_passes, divide, a, numbers(500))
    assert jobs[0]() == jobs[1]() == [divmod(a[0], numbers(500)[0])]
    ours, plain = timed(*jobs, repeats=3)
    figures = f"{ours * 1e3:.1f} ms", f"the NumPy passes: {plain * 1e3:,.0f} ms", times(plain / ours)
    yield Comparison("`scan.divide`, 1,000 by 500 digits", *figures, "20x", plain / ours >= 20)
    (seconds,) = timed(partial(divide.solve, long_a, numbers(5000)), repeats=1)
    yield Comparison("`scan.divide`, 10,000 by 5,000 digits", f"{seconds:.2f} s", "", "")
