"""The search for formulas, on tables made from random ones.

`python -m benchmarks.formulas SEED COUNT SECONDS` lists each formula with what was found.
"""

import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from arith_zoo.composition.search.finding import find_formula
from arith_zoo.composition.search.formulas import NAMES, FormulaTree, evaluate, size, text
from benchmarks.timing import Comparison

ROWS = 50
_OPERATIONS = ("+", "-", "*") * 3 + ("//", "%") * 2 + ("min", "max", "gcd", "abs", "**")


@dataclass(frozen=True)
class Trial:
    formula: FormulaTree
    digits: int
    found: str | None
    seconds: float


def random_formula(rng: random.Random, operations: int, operands: int) -> FormulaTree:
    """A tree in which half the leaves beside an operand or a subtree are constants, a tenth of them negative."""
    if operations == 0:
        return rng.choice(NAMES[:operands])
    operation = rng.choice(_OPERATIONS)
    if operation in ("abs", "**"):
        inner = random_formula(rng, operations - 1, operands)
        return ("abs", inner) if operation == "abs" else ("**", inner, rng.choice((2, 3)))
    smaller = rng.randrange(operations)
    smaller = min(smaller, operations - 1 - smaller)
    pair = [random_formula(rng, count, operands) for count in (operations - 1 - smaller, smaller)]
    if smaller == 0 and rng.random() < 0.5:
        pair[1] = rng.randint(1, 100) * (-1 if rng.random() < 0.1 else 1)
    return (operation, *(reversed(pair) if rng.random() < 0.25 else pair))


def _shortenings(formula: FormulaTree) -> Iterator[FormulaTree]:
    """The formula with one operation replaced by one of its arguments."""
    if isinstance(formula, tuple):
        for place, argument in enumerate(formula[1:], 1):
            yield argument
            yield from ((*formula[:place], short, *formula[place + 1 :]) for short in _shortenings(argument))


def random_table(rng: random.Random, operations: int) -> tuple[FormulaTree, int, list[list[int]]]:
    """A formula, its operands' digits and its rows. Every operation matters, and no answer fills four rows in five."""
    while True:
        operands, digits, signed = rng.randint(1, 4), rng.choice((2, 3, 6, 12, 30)), rng.random() < 0.5
        formula = random_formula(rng, operations, operands)
        lowest = 1 - 10**digits if signed else 1
        problems = [[rng.randrange(lowest, 10**digits) for _ in range(operands)] for _ in range(2 * ROWS)]
        rows = [[*each, answer] for each in problems if (answer := evaluate(formula, each)) is not None][:ROWS]
        if len(rows) < ROWS or max(Counter(row[-1] for row in rows).values()) >= 0.8 * ROWS:
            continue
        if not any(all(evaluate(short, row) == row[-1] for row in rows) for short in _shortenings(formula)):
            return formula, digits, rows


def trials(seed: int, count: int, seconds: float) -> Iterator[Trial]:
    """Of every five formulas, one has two operations, one has three, and three have four."""
    rng = random.Random(seed)
    for number in range(count):
        formula, digits, rows = random_table(rng, min(2 + number % 5, 4))
        started = time.process_time()
        found = find_formula(rows, len(rows[0]) - 1, seconds / 60)
        yield Trial(formula, digits, found.formula, time.process_time() - started)


def formulas() -> Iterator[Comparison]:
    """The search was tuned on seed 1."""
    results = list(trials(seed=2, count=60, seconds=60))
    for operations in (2, 3, 4):
        tried = [trial for trial in results if size(trial.formula) == operations]
        seconds = [trial.seconds for trial in tried if trial.found]
        work = f"Random formulas of {operations} operations, from {ROWS} rows"
        times = f"median {median(seconds):.1f} s, slowest {max(seconds):.0f} s" if seconds else ""
        share = f"{len(seconds)} of {len(tried)} found"
        yield Comparison(work, share, "", times, "all, each within a minute", len(seconds) == len(tried))


if __name__ == "__main__":
    for trial in trials(*map(int, sys.argv[1:])):
        line = f"{trial.seconds:.1f} s", f"{trial.digits} digits", text(trial.formula), trial.found
        print(size(trial.formula), *line, sep=" | ", flush=True)
