"""Parquet files and workbooks. Both are compressed, so the limits hold for what they unpack to."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from arith_zoo.core.errors import InputError
from arith_zoo.files.nested import Lost, as_text

PARQUET, ZIP, OLD_WORKBOOK = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_ROWS_A_BATCH = 256
_EXACT_IN_FLOAT32 = 2**24
_MOST_CELLS = 20_000_000


@contextmanager
def _or_refused(cause: str) -> Iterator[None]:
    """A damaged file can make these libraries raise nearly anything."""
    try:
        yield
    except InputError:
        raise
    except Exception:
        raise InputError(cause) from None


def _require_within(size: int, most_bytes: int, rows: int, most_rows: int) -> None:
    if size > most_bytes or rows > most_rows:
        raise InputError(f"it unpacks to more than the limit of {most_bytes // 10**6} MB or {most_rows:,} rows")


def parquet_rows(content: bytes, most_bytes: int, most_rows: int) -> Iterator[dict[str, Any]]:
    import pyarrow.parquet

    with _or_refused("it is a damaged Parquet file"):
        file, size = pyarrow.parquet.ParquetFile(io.BytesIO(content)), 0
        stored = sum(file.metadata.row_group(index).total_byte_size for index in range(file.num_row_groups))
        _require_within(stored, most_bytes, file.metadata.num_rows, most_rows)
        narrow = [each.name for each in file.schema_arrow if str(each.type) == "float"]
        for batch in file.iter_batches(_ROWS_A_BATCH):
            size += batch.nbytes
            _require_within(size, most_bytes, 0, most_rows)
            for row in batch.to_pylist():
                for name in narrow:
                    if abs(row[name] or 0) >= _EXACT_IN_FLOAT32:
                        row[name] = Lost(f"{row[name]:.5e} is stored as a float32, which has lost digits")
                yield row


def sheets(content: bytes, most_bytes: int, most_rows: int) -> dict[str, list[list[str]]]:
    import openpyxl

    with _or_refused("it is no .xlsx workbook that can be read; save it as CSV"), warnings.catch_warnings():
        # It warns of styles and extensions that it does not know.
        warnings.simplefilter("ignore")
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _require_within(sum(each.file_size for each in archive.infolist()), most_bytes, 0, most_rows)
        found: dict[str, list[list[str]]] = {}
        cells = 0
        for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
            # Some programs write a wrong size for a sheet.
            sheet.reset_dimensions()
            found[sheet.title] = rows = []
            for row in sheet.iter_rows(values_only=True):
                if (cells := cells + len(row) + 1) > _MOST_CELLS:
                    raise InputError(f"it has more than the limit of {_MOST_CELLS:,} cells; split it")
                # A spreadsheet keeps every number as a float, however it writes it.
                rows.append([as_text(float(each) if type(each) is int else each) for each in row])
        return found
