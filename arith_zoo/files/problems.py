"""Problem files: text, CSV and JSON Lines. A file is read whole before any of it is answered."""

import csv
import io
import json
import math
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer

from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.storage import user_path
from arith_zoo.files import fields

MAX_BYTES = 200_000_000
MAX_LINE = 200_000
MAX_LINES = 5_000_000
_TITLE_LINES = 100
_DECODING: dict[str, Any] = {
    "cp_isolation": ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"],
    # Arithmetic looks like no language, so judging samples of it would misread UTF-8. This turns that off.
    "steps": 1,
    "chunk_size": 1,
    "threshold": math.inf,
    "preemptive_behaviour": False,
}

_REQUIRED = ("a", "op", "b")
_COLUMNS = (*_REQUIRED, "answer", "prediction")
_OP_HEADING = re.compile(r'(?:^|[,;\t])[^\S\t]*+"?[^\S\t]*+op[^\S\t]*+"?[^\S\t]*+(?:[,;\t]|$)', re.IGNORECASE)

Record = tuple[str, str, str, str, str | None]
"""The text under each of `_COLUMNS`. The last is None where the file has no such column."""


@dataclass
class Problems:
    """Each list has an item for each problem, in the file's order."""

    source: str
    lines: list[int] = field(default_factory=list)
    a: list[int] = field(default_factory=list)
    symbols: list[str] = field(default_factory=list)
    b: list[int] = field(default_factory=list)
    stated: list[int | None] = field(default_factory=list)
    predicted: list[int | None] = field(default_factory=list)
    """Empty unless the file was read as predictions."""

    def __len__(self) -> int:
        return len(self.lines)


class _Text:
    """A file's lines. `line` follows whoever reads them, so that any error can name its place."""

    def __init__(self, source: str | Path) -> None:
        self.name, self.line = "standard input" if source == "-" else str(source), 0
        if source == "-" and (sys.stdin is None or sys.stdin.closed):
            raise InputError("standard input is closed, so there is nothing to read")
        with nullcontext(sys.stdin.buffer) if source == "-" else user_path(source).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"{self.name} is larger than the limit of {MAX_BYTES // 10**6} MB; split it")
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise InputError(f"{self.name} is a workbook or an archive; save it as CSV")
        text = charset_normalizer.from_bytes(content, **_DECODING).best()
        self.lines = list(islice(io.StringIO(str(text), newline=None), MAX_LINES + 1))
        if len(self.lines) > MAX_LINES:
            raise InputError(f"{self.name} has more than the limit of {MAX_LINES:,} lines; split it")
        for number, line in enumerate(self.lines, 1):
            if len(line) > MAX_LINE and len(line.removesuffix("\n")) > MAX_LINE:
                self.line = number
                raise self.refusal(f"the line is longer than the limit of {MAX_LINE:,} characters")

    def refusal(self, cause: object) -> InputError:
        return InputError(f"{self.name}, line {self.line}: {cause}")

    def filled(self) -> Iterator[str]:
        for self.line, line in enumerate(self.lines, 1):  # noqa: B020
            if stripped := line.strip():
                yield stripped

    def records(self, own_signs: str) -> Iterator[Record]:
        if next(self.filled(), "").startswith(("{", "[")):
            return map(_from_json, self.filled())
        for line in islice(self.filled(), _TITLE_LINES):
            # The sniffer sees only the surroundings of one heading, since a title or a note could mislead it.
            if (heading := _OP_HEADING.search(line)) and re.search(r"(?i)\b[ab]\b", line):
                return self._rows(csv.Sniffer().sniff(heading[0].replace('"', ""), ",;\t").delimiter)
        return ((*fields.split(line, own_signs), None) for line in self.filled())

    def _rows(self, delimiter: str) -> Iterator[Record]:
        start = self.line
        rows = csv.reader(self.lines[start - 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
        header = next(rows)
        places = _places(header)
        # A problem above the header is not a title, and must not be passed over.
        for self.line, line in enumerate(self.lines[: start - 1], 1):  # noqa: B020
            if len(cells := line.split(delimiter)) >= len(header) and _is_problem(_record(cells, places)):
                raise InputError("a problem stands above the header")
        self.line = start + rows.line_num
        for row in rows:
            if any(map(str.strip, row[len(header) :])):
                raise InputError("more cells than the header has; a comma in a number, as in 1,234, is ambiguous")
            if any(map(str.strip, row)):
                yield _record(row + [""] * (len(header) - len(row)), places)
            self.line = start + rows.line_num


def _places(headings: Iterable[str]) -> list[int | None]:
    names = [each.strip().lower() for each in headings]
    for name in _COLUMNS:
        if names.count(name) > 1 or (name in _REQUIRED and name not in names):
            raise InputError(f"{name!r} is {'given twice' if name in names else 'missing'}; a, op and b are needed")
    return [names.index(name) if name in names else None for name in _COLUMNS]


def _record(cells: list[str], places: list[int | None]) -> Record:
    a, op, b, answer, prediction = ("" if place is None else cells[place] for place in places)
    return a, op, b, answer, None if places[-1] is None else prediction


def _is_problem(record: Record) -> bool:
    return _prediction(record[0]) is not None and _prediction(record[2]) is not None


def _from_json(line: str) -> Record:
    try:
        # Numbers stay text, so that none is rounded and all are read one way.
        pairs: Any = json.loads(line, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        pairs = None
    if not isinstance(pairs, tuple):
        raise InputError(f"{excerpt(line)} is not one JSON object, as each line of JSON Lines must be")
    cells = [value if isinstance(value, str) else "" if value is None else excerpt(value) for _, value in pairs]
    return _record(cells, _places(key for key, _ in pairs))


def _prediction(text: str) -> int | None:
    """What is not a plain integer is a model's failure to answer, and no fault of the file."""
    try:
        return fields.answer(text)
    except InputError:
        return None


def read_problems(source: str | Path, *, as_predictions: bool = False, own_signs: str = "") -> Problems:
    """The problems of a file, or of standard input for "-".

    With `as_predictions`, the `prediction` column, or else the answer, is some model's output.
    `own_signs` are those of a user's operation.
    """
    text = _Text(source)
    problems = Problems(text.name)
    # The limit is the host program's too, so it is put back.
    cell_limit = csv.field_size_limit(MAX_LINE)
    try:
        for a, op, b, stated, predicted in text.records(own_signs):
            problems.lines.append(text.line)
            problems.a.append(fields.number(a))
            problems.symbols.append(fields.symbol(op, own_signs))
            problems.b.append(fields.number(b))
            if problems.b[-1] == 0 and problems.symbols[-1] in "/%":
                raise InputError("division by zero")
            if as_predictions:
                stated, predicted = ("", stated) if predicted is None else (stated, predicted)
                problems.predicted.append(_prediction(predicted))
            problems.stated.append(fields.answer(stated) if stated.strip() else None)
    except (InputError, csv.Error) as error:
        raise text.refusal(error) from None
    finally:
        csv.field_size_limit(cell_limit)
    if not problems:
        raise InputError(f"{text.name} holds no problem")
    return problems


def read_answers(source: str | Path, problems: Problems) -> list[int | None]:
    """One answer a line, for each of `problems` in order. An empty line is a problem left unanswered."""
    text = _Text(source)
    first = next(text.filled(), "")
    if first.startswith("{") or _OP_HEADING.search(first) or re.match(r"[-+\s(]*+[0-9]++[\s)]*+[^=]*=", first):
        raise InputError(f"{text.name} holds problems as well as answers; give it without --problems")
    lines = text.lines
    # Empty lines anywhere else could hide a shift, and so make the count wrong.
    while len(lines) > len(problems) and not lines[-1].strip():
        lines.pop()
    if len(lines) != len(problems):
        raise InputError(
            f"{text.name} has {len(lines):,} lines for the {len(problems):,} problems of {problems.source}"
        )
    return list(map(_prediction, lines))
