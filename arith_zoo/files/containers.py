"""A user's file as numbered records, whatever holds them: text, CSV, JSON, Parquet or a workbook."""

import csv
import io
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer

from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.storage import user_path
from arith_zoo.files import binary, nested
from arith_zoo.files.nested import Row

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

Record = str | Row | InputError
"""A line of text, cells under their names, or why one record cannot be read."""
IsHeader = Callable[[Sequence[str]], bool]


class Container:
    """`place` follows whoever reads the records, so that any error can name it."""

    def __init__(self, source: str | Path) -> None:
        self.name, self.unit, self.place = "standard input" if source == "-" else str(source), "line", 0
        self.titles: list[tuple[int, Sequence[str]]] = []
        """The rows above a header, with their places."""
        if source == "-" and (sys.stdin is None or sys.stdin.closed):
            raise InputError("standard input is closed, so there is nothing to read")
        with nullcontext(sys.stdin.buffer) if source == "-" else user_path(source).open("rb") as file:
            self._content = file.read(MAX_BYTES + 1)
        if len(self._content) > MAX_BYTES:
            raise InputError(f"{self.name} is larger than the limit of {MAX_BYTES // 10**6} MB; split it")

    def refusal(self, cause: object) -> InputError:
        return InputError(f"{self.name}{f', {self.unit} {self.place}' if self.place else ''}: {cause}")

    @property
    def is_text(self) -> bool:
        return not self._content.startswith((binary.PARQUET, binary.ZIP, binary.OLD_WORKBOOK))

    def text(self) -> str:
        return str(charset_normalizer.from_bytes(self._content, **_DECODING).best())

    def lines(self, text: str) -> list[str]:
        lines = list(islice(io.StringIO(text, newline=None), MAX_LINES + 1))
        if len(lines) > MAX_LINES:
            raise InputError(f"it has more than the limit of {MAX_LINES:,} lines; split it")
        for number, line in enumerate(lines, 1):
            if len(line) > MAX_LINE and len(line.removesuffix("\n")) > MAX_LINE:
                self.place = number
                raise InputError(f"the line is longer than the limit of {MAX_LINE:,} characters")
        return lines

    def records(self, is_header: IsHeader) -> Iterator[Record]:
        if self._content.startswith(binary.PARQUET):
            return self._counted("row", map(nested.flattened, binary.parquet_rows(self._content, MAX_BYTES, MAX_LINES)))
        if not self.is_text:
            return self._sheet(binary.sheets(self._content, MAX_BYTES, MAX_LINES), is_header)
        text = self.text()
        if (items := nested.document_items(text, is_header)) is not None:
            return self._counted("item", (each if isinstance(each, str) else nested.flattened(each) for each in items))
        lines = self.lines(text)
        if next(self._filled(lines), "").startswith("{"):
            return map(nested.json_line, self._filled(lines))
        if header := _find_header(lines, is_header):
            return self._delimited(lines, *header)
        return self._filled(lines)

    def _filled(self, lines: Iterable[str]) -> Iterator[str]:
        for self.place, line in enumerate(lines, 1):
            if stripped := line.strip():
                yield stripped

    def _counted(self, unit: str, records: Iterable[Record]) -> Iterator[Record]:
        self.unit = unit
        for self.place, record in enumerate(records, 1):
            if self.place > MAX_LINES:
                raise InputError(f"there are more than the limit of {MAX_LINES:,} {unit}s; split the file")
            yield record

    def _delimited(self, lines: list[str], start: int, delimiter: str) -> Iterator[Record]:
        self.titles = [(place, line.rstrip("\n").split(delimiter)) for place, line in enumerate(lines[: start - 1], 1)]
        rows = csv.reader(lines[start - 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)

        def numbered() -> Iterator[list[str]]:
            for row in rows:
                yield row
                self.place = start + rows.line_num

        self.place = start
        return _under_header(numbered())

    def _sheet(self, sheets: dict[str, list[list[str]]], is_header: IsHeader) -> Iterator[Record]:
        starts = {name: _header_row(rows, is_header) for name, rows in sheets.items() if any(map(any, rows))}
        names = [name for name, start in starts.items() if start] or list(starts)
        if len(names) > 1:
            raise InputError(f"the problems could be on the sheets {excerpt(', '.join(names))}; keep one to a file")
        self.unit = "row"
        for name in names:
            rows, start = sheets[name], starts[name]
            if not start:
                yield from self._filled(map(_as_line, rows))
                return
            self.titles = list(enumerate(rows[: start - 1], 1))
            yield from _under_header(row for self.place, row in enumerate(rows[start - 1 :], start))


def _as_line(cells: Sequence[str]) -> str:
    return ";".join(each.shown if isinstance(each, nested.Lost) else each for each in cells if each)


def _header_row(rows: Iterable[Sequence[str]], is_header: IsHeader) -> int:
    """From 1, or 0 if there is none. A title may be one word such as "Question", so more cells win."""
    widths = {place: sum(map(bool, row)) for place, row in enumerate(islice(rows, _TITLE_LINES), 1) if is_header(row)}
    return max(widths, key=lambda place: widths[place] > 1, default=0)


def _find_header(lines: list[str], is_header: IsHeader) -> tuple[int, str] | None:
    """Its line and its delimiter: the one that parts it into the most headings."""
    filled = list(islice(((place, line) for place, line in enumerate(lines, 1) if line.strip()), _TITLE_LINES))
    chosen = []
    for _, line in filled:
        splits = {each: [re.sub(r'^[\s"]++|"', "", cell) for cell in line.split(each)] for each in ",;\t"}
        chosen.append(max(splits.items(), key=lambda split: (is_header(split[1]), len(split[1]))))
    if row := _header_row((cells for _, cells in chosen), is_header):
        return filled[row - 1][0], chosen[row - 1][0]
    return None


def _under_header(rows: Iterator[list[str]]) -> Iterator[Record]:
    """The header comes first, with no cells, so that a fault in it is named where it stands."""
    header = tuple(next(rows))
    yield Row(header, ())
    for row in rows:
        if any(map(str.strip, row[len(header) :])):
            yield InputError("more cells than the header has; a comma in a number, as in 1,234, is ambiguous")
        elif any(map(str.strip, row)):
            yield Row(header, row + [""] * (len(header) - len(row)))
