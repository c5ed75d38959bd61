"""JSON, and other nested records, as flat rows whose cells are named by their paths."""

import json
import re
from collections.abc import Callable, Iterator, Sequence

from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.tables import messages
from arith_zoo.core.tables.cells import CellValue, as_text, plain_name

_DEEPEST = 8
_LONGEST_KEY = 100
_ITEMS_NAMED = 256
_DOCUMENT = re.compile(r'\s*+(?:\{|\[\s*+[\[{"\]])')
# Numbers stay text, so that none is rounded. An object is a tuple of pairs, so that a repeated key shows.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=tuple)

NamedCells = Sequence[tuple[str, CellValue]]


def _as_cell(value: object, depth: int) -> CellValue:
    if isinstance(value, list) and depth < _DEEPEST:
        return [_as_cell(item, depth + 1) for item in value]
    return None if isinstance(value, (list, tuple)) else as_text(value)


def _cells(name: str, value: object, depth: int) -> Iterator[tuple[str, CellValue]]:
    if not isinstance(value, (list, tuple)) or not value or depth == _DEEPEST:
        yield name, _as_cell(value, _DEEPEST)
        return
    if isinstance(value, tuple):
        children: Sequence[tuple[str, object]] = value
    else:
        turns = messages.last_turns(value)
        if "user" not in turns and messages.are_parts(name, value):
            yield name, str(messages.text_of(value))
        elif len(value) > 1 and not turns:
            yield name, _as_cell(value, depth)
        numbered = [(str(index) if len(value) > 1 else "", item) for index, item in enumerate(value[:_ITEMS_NAMED])]
        children = list(turns.items()) or numbered
    for key, child in children:
        yield from _cells(".".join(filter(None, [name, key[:_LONGEST_KEY]])), child, depth + 1)


def flattened(record: object) -> NamedCells | InputError:
    """A record's cells, under paths such as `doc.question` or `choices.1.text`.

    An object is a tuple of pairs. A list of one item stands for that item, and a record that is a list has cells
    named by their places, from 1.
    """
    if isinstance(record, list):
        record = tuple((str(place), item) for place, item in enumerate(record, 1))
    if not (isinstance(record, tuple) and record):
        return InputError("it is not an object with a problem")
    cells: list[tuple[str, CellValue]] = []
    for key, value in record:
        # Most cells are plain, and a large file has millions.
        if type(value) is str:
            cells.append((key, value))
        else:
            cells += _cells(key[:_LONGEST_KEY], value, 1)
    return cells


def json_line(line: str) -> NamedCells | InputError:
    """The cells of one line of JSON Lines, or why it has none."""
    try:
        record = _DECODER.decode(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, tuple):
        return InputError(f"{excerpt(line)} is not one JSON object, as each line of JSON Lines must be")
    return flattened(record)


def _lists(value: object, name: str = "", depth: int = 0) -> Iterator[tuple[str, list[object]]]:
    if isinstance(value, list) and value:
        yield name, value
    elif isinstance(value, tuple) and depth < _DEEPEST:
        for key, child in value:
            yield from _lists(child, f"{name}.{key[:_LONGEST_KEY]}".removeprefix("."), depth + 1)


def _names(record: object) -> list[str]:
    cells = flattened(record)
    return [] if isinstance(cells, InputError) else [name for name, _ in cells]


def document_items(
    text: str, is_header: Callable[[Sequence[str]], bool], column: str = ""
) -> tuple[str, list[object]] | None:
    """The records of a file that is one JSON value, after the name of their list, which is empty for the whole value.

    It is None for any other file, JSON Lines included. A `column` such as `test.question` chooses its list.
    """
    if not _DOCUMENT.match(text):
        return None
    try:
        document = _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        first_line = text.lstrip().partition("\n")[0].strip()
        if first_line.startswith("{") and first_line != "{":
            return None
        raise InputError(f"it is not whole JSON ({str(error)[:100]})") from None
    if isinstance(document, list):
        return "", document

    is_one_line, is_a_record, lists = "\n" not in text.strip(), is_header(_names(document)), list(_lists(document))
    for name, items in lists if len(lists) > 1 or not (is_one_line and is_a_record) else []:
        if plain_name(column) in (plain_name(f"{name}.{inner}") for inner in _names(items[0])):
            return name, items
    if is_one_line and is_a_record:
        return None
    found = [(name, items) for name, items in lists if is_header(_names(items[0]))]
    if len(found) > 1:
        names = excerpt(", ".join(name for name, _ in found))
        raise InputError(f"the problems could be under {names}; --columns=problem:LIST.COLUMN chooses a list")
    if found or (len(lists) == 1 and not is_a_record):
        return (found or lists)[0]
    return None if is_one_line else ("", [document])
