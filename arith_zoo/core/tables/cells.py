"""What one cell of a file holds, whether the file is CSV, JSON, Parquet or a workbook."""

import re
from decimal import Decimal
from functools import lru_cache

from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.tables import limits

_EXACT_IN_A_FLOAT = 1e15


class Lost(str):
    """Why a cell no longer holds what was typed. It refuses its row, but only if the cell is read."""


CellValue = str | list["CellValue"] | None
"""A text, a list of several items, or None where the row has no value. A number is kept as text."""


def as_text(value: object) -> str | None:
    """A stored value as the text that was typed, or as `Lost` if that can no longer be told."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        if abs(value) >= _EXACT_IN_A_FLOAT:
            return Lost(f"{value:.5e} is stored as a floating-point number, which has lost digits; store it as text")
        if value != value:
            return None
        return f"{value:.0f}" if value.is_integer() else str(value)
    if isinstance(value, Decimal):
        return f"{value.to_integral_value() if value == value.to_integral_value() else value:f}"
    if isinstance(value, int):
        return str(value)
    return Lost(f"{excerpt(str(value))} is stored as a {type(value).__name__}, not as text or a number")


def text_in(cell: CellValue) -> str:
    """The text of a cell that must hold one value. An empty cell gives an empty text."""
    if type(cell) is str and len(cell) <= limits.MAX_RECORD:
        return cell
    if isinstance(cell, Lost):
        raise InputError(cell)
    if isinstance(cell, list):
        raise InputError(f"a list of {len(cell):,} items stands where one value is expected")
    if cell is not None:
        raise InputError(f"a cell is longer than the limit of {limits.MAX_RECORD:,} characters")
    return ""


@lru_cache(4096)
def plain_name(heading: str) -> str:
    """A column's name without the differences of case and spacing that do not matter."""
    return "_".join(heading.lower().split())


def without_first_index(name: str) -> str:
    """`choices.text` for `choices.0.text`. A list of one item is flattened without its index."""
    return re.sub(r"\.0\b", "", name) if ".0" in name else name


def without_indices(name: str) -> str:
    """`choices.text` for `choices.3.text`."""
    return re.sub(r"\.[0-9]+\b", "", name)
