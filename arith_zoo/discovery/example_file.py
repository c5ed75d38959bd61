"""Examples of an unknown function, from a file or from rows: operands of either sign, and their answers."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from arith_zoo.core.digits import MAX_DIGITS
from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.parsing.expressions import PLAIN_SIGNS
from arith_zoo.core.parsing.fields import Notation, bare_numbers, is_comment
from arith_zoo.core.tables.cells import CellValue, text_in
from arith_zoo.core.tables.columns import parse_roles
from arith_zoo.core.tables.containers import Container, FileTable
from arith_zoo.discovery.example_columns import (
    MOST_OPERANDS,
    OPERAND_ROLES,
    ExampleColumns,
    are_names,
    are_places,
    choose_columns,
    has_usual_names,
)
from arith_zoo.discovery.values import TOO_LARGE, parts_of, whole_number

Roles = str | Mapping[str, str | int] | None
"""The columns that a user names, as in "a:x,b:y,answer:z"."""
Row = Sequence[int | Sequence[int]]
FileOrRows = str | os.PathLike[str] | Iterable[Row]

_TWO_OPERANDS = re.compile(r"\s*+(-?[0-9][0-9.,]*+)\s*+[^\s0-9=,;.]+?\s*+(-?[0-9][0-9.,]*+)[\s=]*+")
_WITH_REMAINDER = re.compile(r"(?<=[0-9])\s*+[Rr]\s*+(?=[-0-9])")
_NUMBER_START = re.compile(r"[-+.\N{MINUS SIGN}]?[0-9]")
_DECIMAL = Notation()


@dataclass(frozen=True)
class GivenExamples:
    rows: list[tuple[int, ...]]
    """Each has the operands, and then the parts of the answer."""
    operands: int
    places: Sequence[int]
    """The number by which the user knows each row: its line in a file, or its place from 1."""
    reading: str
    """A sentence that says how they were read."""
    file: str | None = None
    """The file's name as it was given, which is "-" for standard input."""
    unit: str = "row"
    """What `places` counts."""

    def where(self, index: int) -> str:
        """The place of a row, for a message."""
        return f"{self.unit} {self.places[index]}"


def read_examples(given: FileOrRows, columns: Roles = None) -> GivenExamples:
    """The examples in a sequence of rows, in a file of any form that `containers` reads, or in standard input for "-".

    Raises:
        InputError: there are no examples, or a row is not whole numbers. The message names its place.
    """
    if isinstance(given, (str, os.PathLike)):
        return _of_file(os.fspath(given), parse_roles(columns))
    if columns is not None:
        raise InputError("columns says how to read a file, and none is given")
    if not isinstance(given, Iterable):
        raise InputError(f"examples are a file's name or a sequence of rows; got {excerpt(given)}")
    return _of_rows(given)


def _of_rows(given: Iterable[Row]) -> GivenExamples:
    rows: list[tuple[int, ...]] = []
    forms = set()
    for place, row in enumerate(given, start=1):
        is_row = isinstance(row, (tuple, list)) or (isinstance(row, np.ndarray) and row.ndim == 1)
        if not is_row or not 1 < len(row) <= MOST_OPERANDS + 1 or not (answer := parts_of(row[-1])):
            raise InputError(
                f"row {place} must be 1 to {MOST_OPERANDS} operands and then the answer, as in (3, 4, 12)."
                " An answer of several parts is a tuple, as in (17, 5, (3, 2))"
            )
        operands = len(row) - 1
        forms.add((operands, len(answer)))
        if len(forms) > 1:
            raise InputError(f"row {place} must have the form of the rows before it")
        rows.append(tuple(_number_in_row(place, value) for value in [*row[:-1], *answer]))
    if not rows:
        raise InputError("there are no examples")
    parts = "the answer" if len(answer) == 1 else f"an answer in {len(answer)} parts"
    reading = f"Read {len(rows):,} rows, each as {', '.join(OPERAND_ROLES[:operands])} and {parts}."
    return GivenExamples(rows, operands, range(1, len(rows) + 1), reading)


def _number_in_row(place: int, value: object) -> int:
    try:
        number = whole_number(value)
    except InputError as error:
        raise InputError(f"row {place} has {error}") from None
    if number is None or abs(number) >= TOO_LARGE:
        limits = f"whole numbers of at most {MAX_DIGITS:,} digits"
        raise InputError(f"row {place} has {excerpt(value)}, and examples are {limits}")
    return number


def _of_file(file: str, stated: Mapping[str, str]) -> GivenExamples:
    container = Container(file)
    roles: list[str] = []
    rows, places = [], []
    with container.naming_the_place():
        for cells, choice in _records(container, stated):  # noqa: B007
            roles = roles or list(cells)
            if list(cells) != roles:
                raise InputError(f"it gives {', '.join(cells)}, and the lines before it {', '.join(roles)}")
            rows.append(tuple(map(_DECIMAL.number, cells.values())))
            places.append(container.place)
    if not rows:
        raise InputError(f"{container.name} holds no example")
    operands = sum(role in OPERAND_ROLES for role in roles)
    return GivenExamples(rows, operands, places, _sentence(container, choice, roles, len(rows)), file, container.unit)


def _table(container: Container, stated: Mapping[str, str]) -> FileTable:
    """A title can look like a header, so a line of other names serves as one only where none has the usual names."""
    table = container.table(lambda cells: has_usual_names(cells, stated))
    if are_places(table.headings):
        table = container.table(are_names)
    _refuse_examples_above(container)
    return table


def _records(container: Container, stated: Mapping[str, str]) -> Iterator[tuple[dict[str, str], ExampleColumns | None]]:
    """The texts of each row's numbers under their roles, and the columns that they came from if those have names."""
    table = _table(container, stated)
    choice = choose_columns(table.headings, stated, has_places=table.has_places) if table.headings else None
    wanted = choice.wanted if choice else {}
    is_first = True
    for record in table.records(tuple(wanted.values())):
        if isinstance(record, InputError):
            raise record
        if isinstance(record, str) and is_comment(record):
            continue
        if isinstance(record, str) and is_first and not choice and are_names(record.split()):
            # A header whose names are parted by spaces.
            choice = choose_columns(record.split(), stated)
        elif isinstance(record, str) and not stated and (cells := _of_equation(record)):
            yield cells, choice
            is_first = False
        elif isinstance(record, str) and not (choice or stated):
            yield _of_bare_numbers(record), None
            is_first = False
        else:
            row = _cells_of_line(record, choice) if isinstance(record, str) else dict(zip(wanted, record, strict=True))
            choice = choice or choose_columns([str(place + 1) for place in row], stated)
            choice = choice.with_further_operands(row) if is_first else choice
            yield _of_row(row, choice), choice
            is_first = False


def _refuse_examples_above(container: Container) -> None:
    for place, cells in container.titles:
        if len(texts := list(filter(None, cells))) > 1 and all(str(text).strip().isdigit() for text in texts):
            container.place = place
            raise InputError("an example stands above the header")


def _of_row(row: Mapping[int, CellValue], choice: ExampleColumns) -> dict[str, str]:
    choice.require_no_stray_number(row)
    cells = {role: text_in(row[place]) for role, place in choice.places.items()}
    if (problem := cells.pop("problem", None)) is None:
        return cells
    return (_operands_in(problem) or {"a": problem}) | cells


def _operands_in(problem: str) -> dict[str, str]:
    """Those of `12 * 34`, whose sign is passed over, or of `12, 34, 7`. Any other text gives none."""
    if ", " in problem and len(texts := problem.split(", ")) <= MOST_OPERANDS:
        return dict(zip(OPERAND_ROLES, texts, strict=False))
    operands = _TWO_OPERANDS.fullmatch(problem.translate(PLAIN_SIGNS))
    return {"a": operands[1], "b": operands[2]} if operands else {}


def _of_equation(line: str) -> dict[str, str]:
    """The numbers of a line such as `12 * 34 = 408` or `17, 5 = 3 R 2`. Any other line gives none."""
    problem, _, answer = line.partition("=")
    if not (answer and (operands := _operands_in(problem))):
        return {}
    if len(parts := _WITH_REMAINDER.split(answer, maxsplit=1)) > 1:
        return operands | {"quotient": parts[0], "remainder": parts[1]}
    if len(parts := answer.split(", ")) > 1:
        return operands | {f"answer_{place}": part for place, part in enumerate(parts, 1)}
    return operands | {"answer": answer}


def _of_bare_numbers(line: str) -> dict[str, str]:
    texts = bare_numbers(line)
    if not 1 < len(texts) <= MOST_OPERANDS + 1 or not _NUMBER_START.match(texts[0]):
        raise InputError(
            f"{excerpt(line)} is not 1 to {MOST_OPERANDS} operands and an answer; --columns says which of more to read"
        )
    return dict(zip(OPERAND_ROLES, texts[:-1], strict=False)) | {"answer": texts[-1]}


def _cells_of_line(line: str, choice: ExampleColumns | None) -> dict[int, CellValue]:
    texts = bare_numbers(line)
    if choice and len(texts) != len(choice.headings):
        raise InputError(f"{excerpt(line)} has {len(texts)} cells, and the header has {len(choice.headings)}")
    return dict(enumerate(texts))


def _sentence(container: Container, choice: ExampleColumns | None, roles: list[str], count: int) -> str:
    listed_roles = f"{', '.join(roles[:-1])} and {roles[-1]}"
    start = f"Read {count:,} example{'' if count == 1 else 's'} from {container.name}"
    if choice is None or (are_places(choice.headings) and list(choice.places.values()) == list(range(len(roles)))):
        return f"{start}, which has no header: the numbers of each {container.unit} are taken as {listed_roles}."
    return f"{start}, as {listed_roles}{choice.remarks}."
