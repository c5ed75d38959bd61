"""Why a model stopped writing, as a service logs it beside the reply."""

import re
from collections.abc import Iterable, Sequence

from arith_zoo.core.tables.cells import CellValue, plain_name, without_first_index

_COLUMN = re.compile(r"(?:(?:finish|stop|done)_?(?:reason|details|type)(?:\.type)?|incomplete_details\.reason)$")
_AT_THE_LIMIT = {
    *("length", "limit", "max_length", "model_length", "max_tokens", "max_new_tokens", "max_output_tokens"),
    *("token_limit", "model_context_window_exceeded"),
}


def columns_beside(reply: str, headings: Sequence[str]) -> list[str]:
    """The plain names of the columns that say why the reply in this column ended.

    A row may hold several replies, as `choices.0` and `choices.1` do, so only the nearest columns count.
    """
    nearness = {}
    for name in map(plain_name, headings):
        if found := _COLUMN.search(name):
            owner = _words(name[: found.start()])
            nearness[name] = len(owner & _words(reply)), -len(owner)
    nearest = max(nearness.values(), default=None)
    return [name for name, near in nearness.items() if near == nearest]


def _words(name: str) -> set[str]:
    return set(without_first_index(name).replace("_", " ").replace(".", " ").split())


def is_at_the_limit(reasons: Iterable[CellValue]) -> bool:
    """Whether any reason is the token limit. Some programs write it as `FinishReason.MAX_TOKENS`."""
    return any(isinstance(reason, str) and plain_name(reason).rpartition(".")[2] in _AT_THE_LIMIT for reason in reasons)
