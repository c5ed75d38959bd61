"""A file of examples of an unknown function: one or two operands and their answer, in decimal."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.parsing.fields import Notation, bare_numbers, is_comment
from arith_zoo.core.tables.cells import CellValue, text_in
from arith_zoo.core.tables.columns import parse_roles
from arith_zoo.core.tables.containers import Container, FileTable
from arith_zoo.discovery.example_columns import ExampleColumns, are_names, are_places, choose_columns, has_usual_names

Roles = str | Mapping[str, str | int] | None
"""The columns that a user names, as in "a:x,b:y,answer:z"."""

_TWO_OPERANDS = re.compile(r"\s*+(-?[0-9][0-9.,]*+)\s*+[^\s0-9=,;.]+?\s*+(-?[0-9][0-9.,]*+)[\s=]*+")
_WITH_REMAINDER = re.compile(r"(?<=[0-9])\s*+[Rr]\s*+(?=[-0-9])")
_NUMBER_START = re.compile(r"[-+.\N{MINUS SIGN}]?[0-9]")
_NUMBER = re.compile(r"\s*+[-+\N{MINUS SIGN}]?[0-9][0-9.,eE+\s]*+")
_DECIMAL = Notation()


@dataclass(frozen=True)
class ExampleFile:
    """Every list has one item for each row of the file."""

    operands: tuple[list[int], ...]
    """The column a, and b if there is one."""
    answers: tuple[list[int], ...]
    """The one column of answers, or the quotients and the remainders."""
    lines: list[int]
    """Each row's line in the file, from 1."""
    reading: str
    """A sentence that says how the columns were read."""
    below_zero: int
    """How many rows of a sequence were left out for their negative index."""


def is_below_zero(operands: Sequence[int]) -> bool:
    """Whether a row is a term of a sequence at a negative index. No scan reads those, so they are left out."""
    return len(operands) == 1 and operands[0] < 0


def read_examples(source: str | Path, columns: Roles = None) -> ExampleFile:
    """The examples in a file of any form that `containers` reads, or in standard input for "-".

    Raises:
        InputError: the file has no examples, or a row is not non-negative whole numbers. The message names the line.
    """
    container, stated = Container(source), parse_roles(columns)
    roles: list[str] = []
    rows: list[list[int]] = []
    lines: list[int] = []
    below_zero = 0
    with container.naming_the_place():
        for cells, choice in _rows(container, stated):  # noqa: B007
            roles = roles or list(cells)
            if list(cells) != roles:
                raise InputError(f"it gives {', '.join(cells)}, and the lines before it {', '.join(roles)}")
            numbers, count = list(map(_DECIMAL.number, cells.values())), 2 if "b" in roles else 1
            if is_below_zero(numbers[:count]):
                below_zero += 1
            elif min(numbers) < 0:
                text = list(cells.values())[numbers.index(min(numbers))].strip()
                raise InputError(f"{excerpt(text)} is negative, and examples are whole numbers from 0 up")
            else:
                rows.append(numbers)
                lines.append(container.place)
    if not rows:
        raise InputError(f"{container.name} holds no example")
    by_role = tuple(map(list, zip(*rows, strict=True)))
    reading = _sentence(container, choice, roles, len(rows))
    return ExampleFile(by_role[:count], by_role[count:], lines, reading, below_zero)


def _table(container: Container, stated: Mapping[str, str]) -> FileTable:
    """A title can look like a header, so a line of other names serves as one only where none has the usual names."""
    table = container.table(lambda cells: has_usual_names(cells, stated))
    if are_places(table.headings):
        table = container.table(are_names)
    _refuse_examples_above(container)
    return table


def _rows(container: Container, stated: Mapping[str, str]) -> Iterator[tuple[dict[str, str], ExampleColumns | None]]:
    """The texts of each row's numbers under their roles, and the columns that they came from if those have names."""
    table = _table(container, stated)
    choice = choose_columns(table.headings, stated, has_places=table.has_places) if table.headings else None
    is_first = True
    for record in table.records(choice.names if choice else ()):
        if isinstance(record, InputError):
            raise record
        if not isinstance(record, str):
            assert choice is not None
            yield _of_row(record, choice), choice
        elif not is_comment(record):
            if is_first and not choice and are_names(record.split()):
                # A header whose names are parted by spaces.
                choice = choose_columns(record.split(), stated)
            else:
                yield _of_line(record, choice, stated), choice
            is_first = False


def _refuse_examples_above(container: Container) -> None:
    for place, cells in container.titles:
        if len(texts := list(filter(None, cells))) > 1 and all(str(text).strip().isdigit() for text in texts):
            container.place = place
            raise InputError("an example stands above the header")


def _of_row(row: Sequence[CellValue], choice: ExampleColumns) -> dict[str, str]:
    """`row` has a cell for each of `choice.names`."""
    for place, cell in zip(choice.unexplained, row[len(choice.places) :], strict=True):
        if isinstance(cell, str) and _NUMBER.fullmatch(cell):
            raise choice.refusal_of(place)
    cells = dict(zip(choice.places, map(text_in, row), strict=False))
    if (problem := cells.pop("problem", None)) is None:
        return cells
    operands = _TWO_OPERANDS.fullmatch(problem)
    return ({"a": operands[1], "b": operands[2]} if operands else {"a": problem}) | cells


def _of_line(line: str, choice: ExampleColumns | None, stated: Mapping[str, str]) -> dict[str, str]:
    """A line of plain text. A sign between two operands is passed over."""
    problem, _, answer = line.partition("=")
    if answer and not stated and (operands := _TWO_OPERANDS.fullmatch(problem)):
        parts = _WITH_REMAINDER.split(answer, maxsplit=1)
        names = ["quotient", "remainder"] if parts[1:] else ["answer"]
        return {"a": operands[1], "b": operands[2], **dict(zip(names, parts, strict=True))}
    texts = bare_numbers(line)
    if not (choice or stated):
        if len(texts) not in (2, 3) or not _NUMBER_START.match(texts[0]):
            raise InputError(f"{excerpt(line)} is not two or three numbers; --columns says which of more to read")
        return dict(zip(["a", "answer"] if len(texts) == 2 else ["a", "b", "answer"], texts, strict=True))
    choice = choice or choose_columns([str(place) for place in range(1, len(texts) + 1)], stated)
    if len(texts) != len(choice.headings):
        raise InputError(f"{excerpt(line)} has {len(texts)} cells, and the header has {len(choice.headings)}")
    return _of_row([texts[place] for place in [*choice.places.values(), *choice.unexplained]], choice)


def _sentence(container: Container, choice: ExampleColumns | None, roles: list[str], count: int) -> str:
    listed_roles = f"{', '.join(roles[:-1])} and {roles[-1]}"
    start = f"Read {count:,} example{'' if count == 1 else 's'} from {container.name}"
    if choice is None or are_places(choice.headings):
        return f"{start}, which has no header: the numbers of each {container.unit} are taken as {listed_roles}."
    return f"{start}, as {listed_roles}{choice.remarks}."
