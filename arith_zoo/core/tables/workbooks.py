"""The visible sheets of an .xlsx workbook, as rows of text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from functools import lru_cache

import openpyxl
from openpyxl.utils.escape import unescape

from arith_zoo.core.errors import InputError
from arith_zoo.core.tables import limits
from arith_zoo.core.tables.cells import Lost, as_text
from arith_zoo.core.tables.limits import refused_as, require_within

_NOT_A_WORKBOOK = "it is no .xlsx workbook that can be read; save it as CSV"
_OTHER_ARCHIVES = {
    r"header\.json|_journal/.*|samples/.*\.json": (
        "it is an Inspect log, which is a zip archive; `inspect log dump` prints it as JSON, which can be read"
    ),
    r"model\.weights\..*": "it is a Keras model, and holds no problems; give it as --model, with its --task",
    r"mimetype": "it is an OpenDocument file; save it as .xlsx or CSV",
}
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_STORED_RESULT = re.compile(rb"</(?:\w+:)?f>\s*<(?:\w+:)?v>[^<]")
_NEVER_CALCULATED = re.compile(rb"fullCalcOnLoad=.(?:1|true)")
_NO_RESULT = Lost("a formula with no stored result; open the workbook in a spreadsheet program and save it again")

_FREE_ELEMENTS = 1_000_000
_ELEMENTS_A_BYTE = 2
"""A workbook as programs write it has under one XML element for each byte of the file, since its cells are numbered."""

Rows = list[list[str | None]]


def visible_sheets(content: bytes) -> dict[str, Rows]:
    """The rows of each sheet that is not hidden, under its title."""
    with refused_as(_NOT_A_WORKBOOK), warnings.catch_warnings():
        # openpyxl warns of styles and extensions that it does not know.
        warnings.simplefilter("ignore")
        has_formulas, is_calculated = _inspect(content)
        # A shared string may fill many cells, which should share its text too.
        text_of = lru_cache(4096, typed=True)(_text)
        sheets: dict[str, Rows] = {}
        for title, values in _rows(content, results=True):
            sheets.setdefault(title, []).append([None if value is None else text_of(value) for value in values])
        if has_formulas:
            results = (row for rows in sheets.values() for row in rows)
            for row, (_, typed) in zip(results, _rows(content, results=False), strict=True):
                _mark_missing_results(row, typed, is_calculated)
        return sheets


def _inspect(content: bytes) -> tuple[bool, bool]:
    """Whether the workbook has formulas, and whether a program has calculated them.

    This also refuses what is no workbook or is too large, far sooner than openpyxl would.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        if "[Content_Types].xml" not in names:
            causes = [
                cause for name, cause in _OTHER_ARCHIVES.items() if any(re.fullmatch(name, part) for part in names)
            ]
            raise InputError(causes[0] if causes else "it is a zip archive, and no workbook; unpack it")
        unpacked = sum(member.file_size for member in archive.infolist())
        require_within(unpacked, limits.MAX_BYTES, "bytes once it is unpacked")
        elements, has_formulas, has_results, is_stale = 0, False, False, False
        for part in map(archive.read, names):
            elements += part.count(b"<") - part.count(b"</")
            require_within(elements, _FREE_ELEMENTS + _ELEMENTS_A_BYTE * len(content), "XML elements for its size")
            has_formulas |= bool(_FORMULA.search(part))
            has_results |= bool(_STORED_RESULT.search(part))
            is_stale |= bool(_NEVER_CALCULATED.search(part))
    return has_formulas, has_results and not is_stale


def _rows(content: bytes, *, results: bool) -> Iterator[tuple[str, Sequence[object]]]:
    """Each visible sheet's title with each of its rows, in which a formula stands as its stored result or as typed."""
    cells = rows = 0
    for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=results).worksheets:
        if sheet.sheet_state != "visible":
            continue
        # Some programs write a wrong size for a sheet.
        sheet.reset_dimensions()
        for row in sheet.iter_rows(values_only=True):
            cells, rows = cells + len(row), rows + 1
            require_within(cells, limits.MAX_CELLS, "cells")
            require_within(rows, limits.MAX_ROWS, "rows")
            yield sheet.title, row


def _text(value: object) -> str | None:
    if isinstance(value, str):
        # A carriage return is stored as _x000D_.
        return unescape(value)
    # A spreadsheet keeps every number as a float, however it writes it.
    return as_text(float(value) if type(value) is int else value)


def _mark_missing_results(row: list[str | None], typed: Sequence[object], is_calculated: bool) -> None:
    """A library that writes a formula does not calculate it, and stores no result or a 0 in its place."""
    for place, value in enumerate(typed):
        is_formula = value.startswith("=") if isinstance(value, str) else hasattr(value, "ref")
        if is_formula and not is_calculated and row[place] in (None, "0"):
            row[place] = _NO_RESULT
