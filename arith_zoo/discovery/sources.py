"""A user's examples, from a file, a sequence of rows or a function."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from arith_zoo.core.digits import MAX_DIGITS
from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.discovery.asking import FIRST_ASKED, Asker, Function
from arith_zoo.discovery.example_file import Roles, is_below_zero, read_examples
from arith_zoo.discovery.formulas import TypedFunction
from arith_zoo.discovery.values import TOO_LARGE, parts_of, whole_number
from arith_zoo.models.scan.learn.examples import Examples

Row = Sequence[int | Sequence[int]]
Given = str | os.PathLike[str] | Iterable[Row] | Function


@dataclass(frozen=True)
class DataSource:
    """The examples as they were given, and how more can be had."""

    examples: Examples
    rows: Sequence[int]
    """The number by which the user knows each example: its line in a file, or its place from 1."""
    reading: str
    """A sentence that says how they were read."""
    below_zero: int = 0
    """How many rows of a sequence were left out for their negative index."""
    asker: Asker | None = None

    @property
    def dropped(self) -> dict[str, int]:
        """How many rows or problems have given no example, under the reason for each."""
        if self.asker:
            return self.asker.dropped
        return {"a is negative": self.below_zero} if self.below_zero else {}


def source_of(given: Given, base: int, digits: int, seed: int, columns: Roles = None) -> DataSource:
    if isinstance(given, (str, os.PathLike)):
        file = read_examples(os.fspath(given), columns)
        return DataSource(Examples(file.operands, file.answers), file.lines, file.reading, file.below_zero)
    if columns is not None:
        raise InputError("columns says how to read a file, and none is given")
    if callable(given):
        asker = Asker(given, base, digits, seed)
        examples = asker.sample(FIRST_ASKED)
        name = f"the formula {given.text}" if isinstance(given, TypedFunction) else "the function"
        reading = f"Asked {name} for {FIRST_ASKED:,} examples of up to {asker.digits} digits in base {base}."
        return DataSource(examples, range(1, len(examples) + 1), reading, asker=asker)
    return _of_rows(given)


def _of_rows(given: Iterable[Row]) -> DataSource:
    if not isinstance(given, Iterable):
        raise InputError(f"examples are a file's name, a sequence of rows or a function; got {excerpt(given)}")
    rows, forms = {}, set()
    for place, row in enumerate(given, start=1):
        operands, answer = _read_row(place, row)
        forms.add((len(operands), len(answer)))
        if len(forms) > 1 or len(answer) not in (1, 2):
            raise InputError(f"row {place} must have the form of the rows before it, and an answer of 1 or 2 parts")
        if is_below_zero(operands):
            continue
        rows[place] = (*operands, *answer)
        if outside := [number for number in rows[place] if not 0 <= number < TOO_LARGE]:
            raise _not_an_example(place, outside[0])
    if not rows:
        raise InputError("there are no examples")
    parts = "the answer" if len(answer) == 1 else "an answer in two parts"
    reading = f"Read {len(rows):,} rows, each as {', '.join('ab'[: len(operands)])} and {parts}."
    return DataSource(Examples.of_rows(rows.values(), len(operands)), list(rows), reading, place - len(rows))


def _read_row(place: int, row: Row) -> tuple[list[int], list[int]]:
    """The operands, and the parts of the answer."""
    if not isinstance(row, (tuple, list, np.ndarray)) or len(row) not in (2, 3):
        forms = "as in (3, 4, 12). An answer of two parts is a pair, as in (17, 5, (3, 2))"
        raise InputError(f"row {place} must be one or two operands and then the answer, {forms}")
    numbers = []
    for value in [*row[:-1], *parts_of(row[-1])]:
        try:
            number = whole_number(value)
        except InputError as error:
            raise InputError(f"row {place} has {error}") from None
        if number is None:
            raise _not_an_example(place, value)
        numbers.append(number)
    return numbers[: len(row) - 1], numbers[len(row) - 1 :]


def _not_an_example(place: int, value: object) -> InputError:
    limits = f"whole numbers from 0 up, of at most {MAX_DIGITS:,} digits"
    return InputError(f"row {place} has {excerpt(value)}, and examples are {limits}")
