"""Parquet files. Only the needed columns are read, and each batch is measured before it is unpacked."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import cycle

import pyarrow
import pyarrow.compute
import pyarrow.parquet
from pyarrow import types

from arith_zoo.core.errors import InputError
from arith_zoo.core.tables import limits, nested
from arith_zoo.core.tables.cells import Lost, plain_name, without_indices
from arith_zoo.core.tables.limits import refused_as, require_within

_DAMAGED = "it is a damaged Parquet file, or a needed column has a type that holds no text or number"
_ROWS_READ_AT_ONCE = 65_536
_ROWS_UNPACKED_AT_ONCE = 1024
_BYTES_AN_ITEM = 50
"""About what Python needs for an item of a list, however small it is."""
_LIST_LEVEL = re.compile(r"\.(?:list|bag)\.(?:element|item|array_element|array)\b|\.key_value\.(?:key|value)$")
_CHAT_ROLE = re.compile(rf"(?:{_LIST_LEVEL.pattern})\.role$")
_PART_TYPE = re.compile(rf"(?:{_LIST_LEVEL.pattern})\.type$")
_INEXACT_FROM = {pyarrow.float16(): 2**11, pyarrow.float32(): 2**24}


class ParquetTable:
    """The names of a file's columns, which its schema gives, and the rows of any of them."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        with refused_as(_DAMAGED):
            self._metadata = pyarrow.parquet.read_metadata(io.BytesIO(content))
            paths = [self._metadata.schema.column(index).path for index in range(self._metadata.num_columns)]
        chats = {_LIST_LEVEL.sub("", path).removesuffix(".role") for path in paths if _CHAT_ROLE.search(path)}
        parts = {_LIST_LEVEL.sub("", path).removesuffix(".type") for path in paths if _PART_TYPE.search(path)}
        self._names = {path: _names_of(_LIST_LEVEL.sub("", path), chats, parts) for path in paths}
        self.headings = list(dict.fromkeys(name for names in self._names.values() for name in names))

    def rows(self, wanted: Sequence[str]) -> Iterator[nested.NamedCells | InputError]:
        """Each row's cells, among which are those with the `wanted` plain names."""
        unindexed = {*wanted, *map(without_indices, wanted)}
        paths = [path for path, names in self._names.items() if unindexed & set(map(plain_name, names))]
        size = 0
        with refused_as(_DAMAGED):
            for batch in self._batches(paths):
                size += sum(map(_unpacked_bytes, batch.columns))
                require_within(size, limits.MAX_BYTES, "bytes once it is unpacked")
                for start in range(0, len(batch), _ROWS_UNPACKED_AT_ONCE):
                    part = batch.slice(start, _ROWS_UNPACKED_AT_ONCE)
                    for values in zip(*map(_python_values, part.columns), strict=True):
                        yield nested.flattened(tuple(zip(part.schema.names, values, strict=True)))

    def _batches(self, paths: list[str]) -> Iterator[pyarrow.RecordBatch]:
        groups = [self._metadata.row_group(index) for index in range(self._metadata.num_row_groups)]
        places = [place for place, path in enumerate(self._names) if path in paths]
        chunks = [group.column(place) for group in groups for place in places]
        require_within(self._metadata.num_rows, limits.MAX_ROWS, "rows")
        require_within(sum(chunk.num_values for chunk in chunks), limits.MAX_CELLS, "values in the needed columns")
        stored = sum(chunk.total_uncompressed_size for chunk in chunks)
        # A value of fixed length is unpacked in full, however it is stored.
        lengths = [max(self._metadata.schema.column(place).length, 0) for place in places]
        stored += sum(length * chunk.num_values for length, chunk in zip(cycle(lengths), chunks))
        require_within(stored, limits.MAX_BYTES, "bytes once it is unpacked")

        # Two encodings let one stored text stand for many. A dictionary is left packed until it has been measured.
        # Delta encoding cannot be, so a batch has few enough rows to fit even if each is as long as its column.
        deltas = [chunk for chunk in chunks if any(name.endswith("BYTE_ARRAY") for name in chunk.encodings)]
        packed = set(paths) - {chunk.path_in_schema for chunk in deltas}
        fitting = [limits.MAX_BYTES // max(chunk.total_uncompressed_size, 1) for chunk in deltas]
        file = pyarrow.parquet.ParquetFile(io.BytesIO(self._content), read_dictionary=list(packed))
        for index in range(len(groups)):
            yield from file.iter_batches(min([_ROWS_READ_AT_ONCE, *fitting]), row_groups=[index], columns=paths)


def _names_of(name: str, chats: set[str], parts: set[str]) -> list[str]:
    """The cells to which a stored column contributes. A chat's roles and contents make its last two turns,
    and a list of parts makes one text.
    """
    for chat in chats:
        if name == f"{chat}.role" or name.startswith(f"{chat}.content"):
            return [f"{chat}.user", f"{chat}.assistant"]
    return [name, *(message for message in parts if name in (f"{message}.type", f"{message}.text"))]


def _is_list(kind: pyarrow.DataType) -> bool:
    return types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind)


def _unpacked_bytes(array: pyarrow.Array) -> int:
    if types.is_dictionary(array.type):
        lengths = pyarrow.compute.binary_length(array.dictionary).take(array.indices)
        return pyarrow.compute.sum(lengths).as_py() or 0
    if types.is_struct(array.type):
        return sum(map(_unpacked_bytes, array.flatten()))
    if types.is_map(array.type):
        return _unpacked_bytes(array.keys) + _unpacked_bytes(array.items)
    if _is_list(array.type):
        return _unpacked_bytes(items := array.flatten()) + _BYTES_AN_ITEM * len(items)
    return array.nbytes


def _python_values(array: pyarrow.Array) -> list[object]:
    if types.is_dictionary(array.type):
        return array.dictionary_decode().to_pylist()
    if types.is_integer(array.type):
        return array.cast(pyarrow.string()).to_pylist()
    return [_as_in_json(value, array.type) for value in array.to_pylist()]


def _as_in_json(value: object, kind: pyarrow.DataType) -> object:
    """`value` in the shapes that `nested` reads, with any number marked that its narrow type may have rounded."""
    if isinstance(value, dict):
        return tuple((field.name, _as_in_json(value[field.name], field.type)) for field in kind)
    if isinstance(value, list) and types.is_map(kind):
        return tuple((str(key), _as_in_json(item, kind.item_type)) for key, item in value)
    if isinstance(value, list):
        return [_as_in_json(item, kind.value_type) for item in value]
    if isinstance(value, float) and kind in _INEXACT_FROM and abs(value) >= _INEXACT_FROM[kind]:
        return Lost(f"{value:.5e} is stored as a float{kind.bit_width}, which has lost digits")
    return value
