"""How much a file may hold. A compressed file is held to the same limits once it is unpacked."""

from collections.abc import Iterator
from contextlib import contextmanager

from arith_zoo.core.errors import InputError

MAX_BYTES = 200_000_000
MAX_ROWS = 5_000_000
MAX_CELLS = 20_000_000
"""The cells of a workbook, or the values in the needed columns of a Parquet file."""
MAX_LINE = 200_000
"""The characters in a line of plain text."""
MAX_RECORD = 5_000_000
"""The characters in a record of a table, which may hold a long key and a longer reply."""


def require_within(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(f"it holds more than the limit of {limit:,} {unit}; split it")


@contextmanager
def refused_as(cause: str) -> Iterator[None]:
    """Around a library that reads a binary file, since a damaged file can make it raise nearly anything."""
    try:
        yield
    except InputError:
        raise
    except Exception:
        raise InputError(cause) from None
