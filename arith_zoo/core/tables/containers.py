"""A user's file as headings and numbered rows, whatever holds them: text, CSV, JSON, Parquet or a workbook."""

import csv
import io
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer

from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.storage import user_path
from arith_zoo.core.tables import limits, nested
from arith_zoo.core.tables.cells import CellValue, Lost, plain_name, without_first_index
from arith_zoo.core.tables.limits import require_within

_PARQUET, _ZIP, _OLD_WORKBOOK, _GZIP = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"
_TITLE_LINES = 100
# Arithmetic looks like no language, so judging samples of it would misread it. The last four settings turn that off.
_DECODING: dict[str, Any] = {
    "cp_isolation": ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"],
    "steps": 1,
    "chunk_size": 1,
    "threshold": math.inf,
    "preemptive_behaviour": False,
}

Record = str | Sequence[CellValue] | InputError
"""A line of plain text, the wanted cells of a row, or why a row cannot be read."""
IsHeader = Callable[[Sequence[str]], bool]
_Object = nested.NamedCells | str | InputError


@dataclass(frozen=True)
class FileTable:
    """A file's contents. The headings are known before any row is read, so columns are chosen once."""

    headings: Sequence[str]
    """The names of the columns in any row. Plain text has none."""
    records: Callable[[tuple[str, ...]], Iterator[Record]]
    """From the plain names of the wanted columns to the file's records. Each call starts again at the first."""
    has_places: bool = False
    """Whether every row has its columns in one order, so that a number can name one."""
    is_schema: bool = False
    """Whether the headings come from a schema, which names the items of a list without their indices."""


class Container:
    """An open file. `place` follows whoever reads its records, so that any error can name the line."""

    def __init__(self, source: str | Path) -> None:
        self.name, self.unit, self.place = "standard input" if source == "-" else str(source), "line", 0
        self.sheet: str | None = None
        """The sheet that is read, if the file is a workbook."""
        self.is_unicode = True
        self.list_name = ""
        """The list that is read, if it lies inside a JSON object."""
        self.titles: list[tuple[int, Sequence[CellValue]]] = []
        """The rows above a header, with their places."""
        if source == "-" and (sys.stdin is None or sys.stdin.closed):
            raise InputError("standard input is closed, so there is nothing to read")
        with nullcontext(sys.stdin.buffer) if source == "-" else user_path(source).open("rb") as file:
            self._content = file.read(limits.MAX_BYTES + 1)
        if len(self._content) > limits.MAX_BYTES:
            raise InputError(f"{self.name} is larger than the limit of {limits.MAX_BYTES // 10**6} MB; split it")

    @contextmanager
    def naming_the_place(self) -> Iterator[None]:
        """Around all reading: puts the file's name and the current line before any refusal."""
        # The limit is the host program's too, so it is put back.
        cell_limit = csv.field_size_limit(limits.MAX_RECORD)
        try:
            yield
        except (InputError, csv.Error) as error:
            place = f", {self.unit} {self.place}" if self.place else ""
            raise InputError(f"{self.name}{place}: {error}") from None
        finally:
            csv.field_size_limit(cell_limit)

    @property
    def is_text(self) -> bool:
        return not self._content.startswith((_PARQUET, _ZIP, _OLD_WORKBOOK, _GZIP))

    def text(self) -> str:
        decoded = charset_normalizer.from_bytes(self._content, **_DECODING)[0]
        self.is_unicode = decoded.encoding.startswith("utf")
        return str(decoded)

    def lines(self, text: str) -> list[str]:
        lines = list(islice(io.StringIO(text, newline=None), limits.MAX_ROWS + 1))
        require_within(len(lines), limits.MAX_ROWS, "lines")
        self._require_short(lines, limits.MAX_RECORD)
        return lines

    def table(self, is_header: IsHeader, headerless_width: int = 0, column: str = "") -> FileTable:
        """`headerless_width`, unless it is 0, is the least number of columns in a table that has no header.

        A `column` such as `test.question` chooses among the lists of a JSON file.
        """
        if self._content.startswith(_GZIP):
            raise InputError("it is compressed with gzip; unpack it")
        if self._content.startswith(_PARQUET):
            return self._parquet()
        if not self.is_text:
            return self._workbook(is_header, headerless_width)
        text = self.text()
        if document := nested.document_items(text, is_header, column):
            self.list_name, items = document
            require_within(len(items), limits.MAX_ROWS, "items")
            return self._of_objects(lambda: self._counted("item", map(_flattened_item, items)))
        lines = self.lines(text)
        first = next(filter(str.strip, lines), "")
        # Under a comment or a code fence, objects must still not be taken for prompts.
        if first.lstrip().startswith("{") or _has_objects(lines):
            if not self._content[-1:].isascii():
                # Half a character makes the whole file invalid UTF-8, so skipping its line would not be enough.
                raise InputError("its last line is cut short, perhaps inside a character; delete that line")
            return self._of_objects(lambda: map(nested.json_line, self._filled(lines)))
        if header := _find_header(lines, is_header):
            start, delimiter = header
            self.titles = list(enumerate((line.rstrip("\n").split(delimiter) for line in lines[: start - 1]), 1))
            rows = partial(self._delimited, lines, start, delimiter)
            return _of_rows([cell or "" for cell in next(rows())], lambda: islice(rows(), 1, None))
        if headerless_width and first:
            widths = {mark: len(next(csv.reader(filter(str.strip, lines), delimiter=mark))) for mark in "\t;,"}
            delimiter = next((mark for mark, width in widths.items() if width >= max(headerless_width, 2)), "\t")
            return _of_rows(_places(widths[delimiter]), partial(self._delimited, lines, 1, delimiter))
        self._require_short(lines, limits.MAX_LINE)
        return FileTable((), lambda wanted: self._filled(lines))

    def _require_short(self, lines: list[str], limit: int) -> None:
        for number, line in enumerate(lines if max(map(len, lines), default=0) > limit else [], 1):
            if len(line.removesuffix("\n")) > limit:
                self.place = number
                raise InputError(f"the line is longer than the limit of {limit:,} characters")

    def _filled(self, lines: Iterable[str]) -> Iterator[str]:
        for self.place, line in enumerate(lines, 1):
            if stripped := line.strip():
                yield stripped

    def _counted(self, unit: str, rows: Iterable[_Object]) -> Iterator[_Object]:
        self.unit = unit
        for self.place, row in enumerate(rows, 1):
            yield row

    def _delimited(self, lines: list[str], start: int, delimiter: str) -> Iterator[Sequence[str | None]]:
        reader = csv.reader(lines[start - 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
        self.place = start
        for row in reader:
            yield row
            self.place = start + reader.line_num

    def _of_objects(self, objects: Callable[[], Iterator[_Object]]) -> FileTable:
        """Objects may differ in their keys, so a first pass gathers the headings of all."""
        keys: dict[str, CellValue] = {}
        for cells in objects():
            if not isinstance(cells, (str, InputError)):
                keys.update(cells)
        headings: dict[str, str] = {}
        for key in keys:
            headings.setdefault(plain_name(key), key)
        self.place = 0
        return FileTable(list(headings.values()), lambda wanted: (_picked(cells, wanted) for cells in objects()))

    def _parquet(self) -> FileTable:
        from arith_zoo.core.tables.parquet import ParquetTable

        file = ParquetTable(self._content)

        def records(wanted: tuple[str, ...]) -> Iterator[Record]:
            return (_picked(cells, wanted) for cells in self._counted("row", file.rows(wanted)))

        return FileTable(file.headings, records, is_schema=True)

    def _workbook(self, is_header: IsHeader, headerless_width: int) -> FileTable:
        from arith_zoo.core.tables.workbooks import visible_sheets

        sheets = {title: rows for title, rows in visible_sheets(self._content).items() if any(map(any, rows))}
        starts = {title: _header_row(rows, is_header) for title, rows in sheets.items()}
        titles = [title for title, start in starts.items() if start] or list(sheets)
        if len(titles) > 1:
            raise InputError(f"the problems could be on the sheets {excerpt(', '.join(titles))}; keep one to a file")
        if not titles:
            raise InputError("no visible sheet holds a problem")
        self.unit, self.sheet = "row", titles[0]
        rows, start = sheets[self.sheet], starts[self.sheet]
        # One stored text can fill any number of cells.
        require_within(sum(sum(map(len, filter(None, row))) for row in rows), limits.MAX_BYTES, "characters")

        def numbered() -> Iterator[Sequence[str | None]]:
            return (row for self.place, row in enumerate(rows, 1) if self.place > start)

        if start:
            self.titles, self.place = list(enumerate(rows[: start - 1], 1)), start
            return _of_rows([cell or "" for cell in rows[start - 1]], numbered)
        if headerless_width:
            return _of_rows(_places(max(map(len, rows))), numbered)
        return FileTable((), lambda wanted: (_as_line(row) for row in numbered() if not _is_blank(row)))


def _has_objects(lines: list[str]) -> bool:
    """Whether an early line is a JSON object. In a cell of a CSV file, its quotes would be doubled."""
    return any(re.match(r'\{"[^"].*\}\s*$', line) for line in lines[:_TITLE_LINES])


def _flattened_item(item: object) -> _Object:
    return item if isinstance(item, str) else nested.flattened(item)


def _picked(cells: _Object, wanted: tuple[str, ...]) -> Record:
    if isinstance(cells, (str, InputError)):
        return cells
    headings, values = zip(*cells, strict=True)
    try:
        return [None if place is None else values[place] for place in _places_among(headings, wanted)]
    except InputError as error:
        return error


@lru_cache(64)
def _places_among(headings: tuple[str, ...], wanted: tuple[str, ...]) -> list[int | None]:
    """Where an object with these headings has each wanted cell. Most objects of a file have the same headings."""
    names = list(map(plain_name, headings))
    spellings = [name if name in names else without_first_index(name) for name in wanted]
    if repeated := [name for name in spellings if names.count(name) > 1]:
        raise InputError(f"{repeated[0]!r} is given twice")
    return [names.index(name) if name in names else None for name in spellings]


def _places(count: int) -> list[str]:
    return [str(place) for place in range(1, count + 1)]


def _is_blank(row: Sequence[str | None]) -> bool:
    return not "".join(filter(None, row)).strip()


def _of_rows(headings: list[str], rows: Callable[[], Iterator[Sequence[str | None]]]) -> FileTable:
    """The table of a CSV file or a sheet. An empty cell has no value."""

    def records(wanted: tuple[str, ...]) -> Iterator[Record]:
        names = [plain_name(heading) for heading in headings]
        places = [names.index(name) if name in names else int(name) - 1 for name in wanted]
        for row in rows():
            if len(row) > len(headings) and not _is_blank(row[len(headings) :]):
                yield InputError("more cells than the header has; a comma in a number, as in 1,234, is ambiguous")
            elif not _is_blank(row):
                yield [row[place] or None if place < len(row) else None for place in places]

    return FileTable(headings, records, has_places=True)


def _as_line(row: Sequence[str | None]) -> str | InputError:
    lost = [cell for cell in row if isinstance(cell, Lost)]
    return InputError(lost[0]) if lost else ";".join(filter(None, row)).strip()


def _header_row(rows: Iterable[Sequence[str | None]], is_header: IsHeader) -> int:
    """The header's row from 1, or 0 for none. A title may be one word such as "Question", so more cells win."""
    filled = [list(filter(None, row)) for row in islice(rows, _TITLE_LINES)]
    widths = {place: len(cells) for place, cells in enumerate(filled, 1) if is_header(cells)}
    return max(widths, key=lambda place: widths[place] > 1, default=0)


def _find_header(lines: list[str], is_header: IsHeader) -> tuple[int, str] | None:
    """The header's line, and its delimiter: the one that parts it into the most headings."""
    filled = list(islice(((place, line) for place, line in enumerate(lines, 1) if line.strip()), _TITLE_LINES))
    chosen = []
    for _, line in filled:
        start = line[: limits.MAX_LINE]
        splits = {mark: [cell.replace('"', "").strip() for cell in start.split(mark)] for mark in ",;\t"}
        chosen.append(max(splits.items(), key=lambda split: (is_header(split[1]), len(split[1]))))
    if row := _header_row((cells for _, cells in chosen), is_header):
        return filled[row - 1][0], chosen[row - 1][0]
    return None
