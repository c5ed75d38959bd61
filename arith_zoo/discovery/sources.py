"""A user's examples, from a file, a sequence of rows or a function."""

import inspect
import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from arith_zoo.core.digits import MAX_DIGITS
from arith_zoo.core.domain import is_integer
from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.discovery.formulas import Formula
from arith_zoo.families.scan.examples import Examples
from arith_zoo.families.scan.probing import leaning_numbers
from arith_zoo.files.examples import read_examples

Function = Callable[..., object]
Given = str | os.PathLike[str] | Iterable[Sequence[int | Sequence[int]]] | Function

FIRST_ASKED, MOST_ASKED = 20_000, 200_000
"""How many examples a function gives at first, and in all once a search comes to wirings with the largest cells."""

_TOO_LARGE = 10**MAX_DIGITS


@dataclass(frozen=True)
class DataSource:
    """The examples as they were given, and how more can be had."""

    examples: Examples
    rows: Sequence[int]
    """The number by which the user knows each example: its line in a file, or its place from 1."""
    reading: str
    """A sentence that says how they were read."""
    asker: "Asker | None" = None


def source_of(given: Given, base: int, digits: int, seed: int) -> DataSource:
    if isinstance(given, (str, os.PathLike)):
        file = read_examples(os.fspath(given))
        return DataSource(Examples(file.operands, file.answers), file.lines, file.reading)
    if callable(given):
        asker = Asker(given, base, digits, seed)
        examples = asker.sample(FIRST_ASKED)
        name = f"the formula {given.text}" if isinstance(given, Formula) else "the function"
        reading = f"Asked {name} for {FIRST_ASKED:,} examples of up to {asker.digits} digits in base {base}."
        if len(examples) < FIRST_ASKED:
            reading += f" It gave no whole number from 0 up for {FIRST_ASKED - len(examples):,}, which are left out."
        return DataSource(examples, range(1, len(examples) + 1), reading, asker)
    examples = _of_rows(given)
    answer = "the answer" if len(examples.answers) == 1 else "a quotient and a remainder"
    reading = f"Read {len(examples):,} rows, each as {', '.join('ab'[: len(examples.operands)])} and {answer}."
    return DataSource(examples, range(1, len(examples) + 1), reading)


def _parts(answer: object) -> list[object]:
    return list(answer) if isinstance(answer, (tuple, list)) else [answer]


def _natural(value: object) -> int | None:
    """`value` as a Python integer, if it is a whole number from 0 up. A truth value counts as 0 or 1."""
    if not (is_integer(value) or isinstance(value, (bool, np.bool_))):
        return None
    number = int(value)
    return number if 0 <= number < _TOO_LARGE else None


def _of_rows(given: Iterable[Sequence[int | Sequence[int]]]) -> Examples:
    """A row is a, perhaps b, and the answer. Two parts are a pair in the last place, or the last two of four."""
    if not isinstance(given, Iterable):
        raise InputError(f"examples are a file's name, a sequence of rows or a function; got {excerpt(given)}")
    rows, forms = [], set()
    for place, row in enumerate(given, start=1):
        if not isinstance(row, (tuple, list, np.ndarray)) or len(row) not in (2, 3, 4):
            raise InputError(f"row {place} must be one or two operands and then the answer, as in (3, 4, 12)")
        values, operands = [*row[:-1], *_parts(row[-1])], min(len(row) - 1, 2)
        numbers = list(map(_natural, values))
        if None in numbers:
            limits = f"whole numbers from 0 up, of at most {MAX_DIGITS:,} digits"
            raise InputError(f"row {place} has {excerpt(values[numbers.index(None)])}, and examples are {limits}")
        forms.add((operands, len(values) - operands))
        if len(forms) > 1 or len(values) - operands not in (1, 2):
            raise InputError(f"row {place} must have the form of the rows before it, and an answer of 1 or 2 parts")
        rows.append(tuple(number or 0 for number in numbers))
    if not rows:
        raise InputError("there are no examples")
    return Examples.of_rows(rows, operands)


class Asker:
    """Asks a function for examples."""

    def __init__(self, function: Function, base: int, digits: int, seed: int) -> None:
        self.function, self._base, self._seed = function, base, seed
        self.operands = function.operands if isinstance(function, Formula) else _operand_count(function)
        self.digits = digits or int(5 * math.log(10, base) + 1e-9)
        """The longest operand of a sample. Unless it is given, that holds about as much as five decimal digits."""

    def sample(self, count: int, *, mostly_long: bool = False, salt: int = 0) -> Examples:
        """Each operand has a length of its own: uniform from 1 up or, if `mostly_long`, the greatest of three such.

        Another `salt` gives another sample.
        """
        rng = np.random.default_rng([self._seed, count, *([salt] if salt else [])])
        columns = []
        for _ in range(self.operands):
            drawn = rng.integers(self.digits, size=(3 if mostly_long else 1, count))
            lengths = np.bincount(drawn.max(axis=0), minlength=self.digits)
            numbers = []
            for length, times in enumerate(lengths.tolist(), start=1):
                numbers += leaning_numbers(rng, times, length, self._base)
            columns.append([numbers[index] for index in rng.permutation(count)])
        examples = self.ask(zip(*columns, strict=True))
        if examples is None:
            raise InputError("the function gave no example: its answer must be a whole number from 0 up, or a pair")
        return examples

    def large_sample(self) -> Examples:
        """Mostly long problems, since the rarest inputs come only in the middle of those."""
        count = MOST_ASKED - FIRST_ASKED
        if self.operands == 2:
            return self.sample(count, mostly_long=True)
        examples = self.sample(count // self.digits, mostly_long=True)
        return self.ask(self.with_beginnings(examples.problems)) or examples

    def with_beginnings(self, problems: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
        """A lone operand such as 987 comes with 98 and 9, whose answers tell a trainer what its earlier rows wrote."""
        if self.operands == 2:
            return problems
        numbers = set()
        for (number,) in problems:
            while number not in numbers:
                numbers.add(number)
                number //= self._base
        return [(number,) for number in sorted(numbers)]

    def ask(self, problems: Iterable[tuple[int, ...]]) -> Examples | None:
        return answered_by(self.function, problems)


def answered_by(function: Function, problems: Iterable[tuple[int, ...]]) -> Examples | None:
    """A problem on which the function fails, or gives a negative number, has no example."""
    rows, parts = [], set()
    for problem in problems:
        try:
            answer = list(map(_natural, _parts(function(*problem))))
        except (ArithmeticError, LookupError, MemoryError, RecursionError, ValueError):
            continue
        except Exception as error:
            error.add_note(f"The function was asked for the operands {', '.join(map(excerpt, problem))}.")
            raise
        if None not in answer:
            rows.append((*problem, *(part or 0 for part in answer)))
            parts.add(len(answer))
    if parts not in (set(), {1}, {2}):
        raise InputError("the function's answer must be always one whole number, or always a pair of them")
    return Examples.of_rows(rows, len(problem)) if rows else None


def _operand_count(function: Function) -> int:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        raise InputError("cannot tell how many operands the function takes; write it as lambda a, b: ...") from None
    needed = sum(p.default is p.empty and p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD) for p in parameters)
    if needed not in (1, 2):
        raise InputError(f"a function of examples takes one or two operands, as lambda a, b: ... does; got {needed}")
    return needed
