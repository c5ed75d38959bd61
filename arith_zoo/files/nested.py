"""JSON, and other nested records, as flat rows of text."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from arith_zoo.core.errors import InputError, excerpt

_DEEPEST = 8
_LONGEST_KEY = 100
_EXACT_IN_A_FLOAT = 1e15
_DOCUMENT = re.compile(r'\s*+(?:\{|\[\s*+[\[{"\]])')


class Row(NamedTuple):
    names: tuple[str, ...]
    cells: Sequence[str]


class Lost(str):
    """A cell that no longer holds what was typed. It refuses its row, but only if it is read."""

    @property
    def shown(self) -> str:
        return f"<{self}>"


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, float):
        if abs(value) >= _EXACT_IN_A_FLOAT:
            return Lost(f"{value:.5e} is stored as a floating-point number, which has lost digits; store it as text")
        return "" if value != value else f"{value:.0f}" if value.is_integer() else str(value)
    if isinstance(value, Decimal):
        return f"{value.to_integral_value() if value == value.to_integral_value() else value:f}"
    if isinstance(value, int):
        return str(value)
    return Lost(f"{excerpt(str(value))} is stored as a {type(value).__name__}, not as text or a number")


def _loads(text: str) -> Any:
    """Numbers stay text, so that none is rounded. An object is a tuple of pairs, so that a repeated key shows."""
    return json.loads(text, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=tuple)


def _pairs(value: Any) -> Sequence[tuple[str, Any]] | None:
    return list(value.items()) if isinstance(value, dict) else value if isinstance(value, tuple) else None


def _last_turns(items: list[Any]) -> list[tuple[str, Any]]:
    """Of a list of chat messages: the user's last, and the assistant's after it. Of any other list, nothing."""
    turns: dict[str, Any] = {}
    for item in items:
        message = dict(_pairs(item) or ())
        if not {"role", "content"} <= message.keys():
            return []
        if message["role"] == "user":
            turns = {"user": message["content"], "assistant": None}
        elif message["role"] == "assistant":
            turns["assistant"] = message["content"]
    return list(turns.items())


def _cells(name: str, value: Any, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, list):
        children = _last_turns(value) or [("" if len(value) == 1 else str(i), each) for i, each in enumerate(value)]
    elif (pairs := _pairs(value)) is not None:
        children = list(pairs)
    else:
        yield name, as_text(value)
        return
    if not children or depth == _DEEPEST:
        yield name, ""
        return
    for key, child in children:
        yield from _cells(".".join(filter(None, [name, key[:_LONGEST_KEY]])), child, depth + 1)


def flattened(record: Any) -> Row | InputError:
    """A nested value is named by its path, such as `doc.question` or `choices.1.text`."""
    if not (pairs := _pairs(record)):
        return InputError("it is not an object with a problem")
    if all(type(value) is str for _, value in pairs):
        names, cells = zip(*pairs, strict=True)
    else:
        names, cells = zip(*_cells("", record, 0), strict=True)
    return Row(names, cells)


def json_line(line: str) -> Row | InputError:
    try:
        record = _loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, tuple):
        return InputError(f"{excerpt(line)} is not one JSON object, as each line of JSON Lines must be")
    return flattened(record)


def _lists(value: Any, name: str = "", depth: int = 0) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(value, list) and value:
        yield name, value
    elif isinstance(value, tuple) and depth < _DEEPEST:
        for key, child in value:
            yield from _lists(child, key, depth + 1)


def document_items(text: str, is_header: Callable[[Sequence[str]], bool]) -> list[Any] | None:
    """The records of a file that is one JSON value. None for any other file, JSON Lines included."""
    if not _DOCUMENT.match(text):
        return None
    try:
        document = _loads(text)
    except (ValueError, RecursionError) as error:
        first_line = text.lstrip().partition("\n")[0].strip()
        if first_line.startswith("{") and first_line != "{":
            return None
        raise InputError(f"it is not whole JSON ({str(error)[:100]})") from None
    if isinstance(document, list):
        return document

    def has_problem(record: Any) -> bool:
        return isinstance(row := flattened(record), Row) and is_header(row.names)

    is_one_line = "\n" not in text.strip()
    if is_one_line and has_problem(document):
        return None
    lists = list(_lists(document))
    found = [(name, items) for name, items in lists if has_problem(items[0])]
    if len(found) > 1:
        raise InputError(f"the problems could be under {excerpt(', '.join(name for name, _ in found))}; keep one list")
    if found or (len(lists) == 1 and not has_problem(document)):
        return (found or lists)[0][1]
    return None if is_one_line else [document]
