"""Which column of a file holds the problem, which the answer key, and which a model's reply: one choice a file."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from arith_zoo.core.errors import InputError, excerpt, look_up
from arith_zoo.core.tables.cells import CellValue, plain_name, without_first_index, without_indices
from arith_zoo.core.tables.containers import FileTable

ROLES = ("problem", "a", "op", "b", "answer", "remainder", "prediction")
_FURTHER_ROLE = re.compile("[c-z]|answer_[1-9][0-9]?")
"""The operands after a and b, and the parts of an answer that has several."""
NO_COLUMN = "none"
"""In `--columns=answer:none`, says that the file has no key."""
REQUEST_ID = "custom_id"
"""The column that joins the results of a batch to its requests."""

_PROMPTS = ("problem", "expression", "equation", "question", "prompt", "input", "query", "context", "instruction")
_PROBLEMS = (
    *_PROMPTS,
    *("text", "messages.user", "prompt.user", "input.user"),
    *(f"doc.{name}" for name in _PROMPTS),
    "doc.messages.user",
    *("body.messages.user", "body.input.user", "body.input", "body.prompt", "params.messages.user"),
)
_SURE_KEYS = ("gold", "ground_truth", "correct_answer", "expected", "expected_answer", "expected_result")
_KEYS = (
    *("answer", "target", "label", "expected", "gold", "ground_truth", "reference", "correct_answer"),
    *("solution", "result", "ideal", "expected_answer", "expected_result"),
)
_REPLIES = (
    *("prediction", "pred", "predicted", "response", "reply", "generation", "generated_text", "resps"),
    *("model_output", "model_answer", "model_response"),
)
_KEYS_OR_REPLIES = ("completion", "output", "messages.assistant", "completion.assistant")
"""These hold the key in training data, and the reply in a log. Beside a key they are the reply."""
_RESPONSES = (*_REPLIES, "response.body", "result", "completion", "output")
_NESTED_TEXTS = ("choices.0.message.content", "choices.0.text", "message.content", "candidates.0.content.parts")
_TEXTS_OF_A_RESPONSE = (*_NESTED_TEXTS, "content", "output_text", "output")
"""Where the usual services put the reply within a response. The nested ones may also stand in the row itself."""
_BOOKKEEPING = frozenset(
    {"id", "idx", "index", "line", "row", "seed", "digits", "length", "level", "difficulty", "base", "date", "time"}
    | {"timestamp", "created", "temperature", "tokens", "latency", "a", "b", "steps", "remainder"}
)
"""A column whose name ends in one of these holds numbers, but no replies."""
_ROWS_SAMPLED = 200
_NAMES_LISTED = 20


@dataclass(frozen=True)
class ColumnChoice:
    """The columns that are read, each under its role."""

    names: dict[str, str]
    """The plain name by which the table gives a column."""
    headings: dict[str, str]
    """The same column's name as the file or the user writes it."""
    unread: list[str]

    def __contains__(self, role: str) -> bool:
        return role in self.names


def parse_roles(text: str | Mapping[str, str | int] | None) -> dict[str, str]:
    """The column that the user gives each role, from a text such as "problem:question,prediction:output.text"."""
    pairs: list[tuple[str, str | int]]
    if isinstance(text, str):
        pairs = [(role.strip(), name) for role, _, name in (pair.partition(":") for pair in text.split(","))]
    else:
        pairs = [(role, str(name) if type(name) is int else name) for role, name in (text or {}).items()]
    roles = [role for role, _ in pairs]
    for role, name in pairs:
        if not _FURTHER_ROLE.fullmatch(str(role)):
            look_up("role", role, dict.fromkeys(ROLES))
        if not (isinstance(name, str) and name.strip()) or roles.count(role) > 1:
            raise InputError(f"columns gives each role one name, as in problem:question,prediction:reply; see {role}")
    if "problem" in roles and {"a", "b"} & set(roles):
        raise InputError("columns names either the problem, or its a and b")
    return {role: str(name).strip() for role, name in pairs}


def listed(names: Sequence[str]) -> str:
    """Column names for a message, which stays short however many there are."""
    shown = [excerpt(name) for name in names if name]
    more = f" and {len(shown) - _NAMES_LISTED:,} more" if len(shown) > _NAMES_LISTED else ""
    return ", ".join(shown[:_NAMES_LISTED]) + more


def _is_place(name: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,6}", name))


def headerless_width(given: Mapping[str, str]) -> int:
    """The last place that the user names, if all columns are named by their places. Otherwise 0."""
    names = [name for name in given.values() if name != NO_COLUMN]
    return max(map(int, names)) if names and all(map(_is_place, names)) else 0


def is_header(cells: Sequence[str], given: Mapping[str, str], operands: Sequence[str] = ("a", "b")) -> bool:
    """Whether a row has the name of a column that could hold a problem."""
    names = [plain_name(cell) for cell in cells if cell]
    stated = {plain_name(name) for name in given.values() if not _is_place(name) and name != NO_COLUMN}
    # pandas numbers the columns that have no names, from 0.
    is_numbered = "0" in given.values() and names == list(map(str, range(len(names)))) != []
    has_operands = len({*operands, "op"}.intersection(names)) >= len(operands)
    return has_operands or is_numbered or bool({*_PROBLEMS, *stated}.intersection(names))


class _Chooser:
    def __init__(self, table: FileTable) -> None:
        self._table = table
        self._names = [plain_name(heading) for heading in table.headings]
        self.chosen: dict[str, str] = {}

    def refusal(self, cause: str) -> InputError:
        return InputError(f"{cause}. The columns are {listed(self._table.headings)}; --columns names them")

    def free(self, candidates: Sequence[str]) -> list[str]:
        return [name for name in candidates if name in self._names and name not in self.chosen.values()]

    def parts_of(self, candidates: Sequence[str]) -> list[str]:
        """The columns that lie inside an object with one of these names."""
        return [name for name in self._names if name.startswith(tuple(f"{parent}." for parent in candidates))]

    def texts_of(self, responses: Sequence[str], paths: Sequence[str]) -> list[str]:
        """For each service's response that has one of these names, the column that holds its text."""
        found: list[str] = []
        for response in responses:
            names = (f"{response}.{path}".removeprefix(".") for path in paths)
            found += islice((name for name in names if self._place(name) is not None), 1)
        return found

    def take(self, role: str, candidates: Sequence[str]) -> None:
        """Give `role` the first free candidate, unless it has a column already."""
        if role not in self.chosen and (found := self.free(candidates)):
            self.take_named(role, found[0])

    def take_named(self, role: str, heading: str) -> None:
        name = plain_name(heading)
        if self._names.count(name) > 1:
            raise self.refusal(f"{name!r} is given twice")
        if self._place(name) is None:
            raise self.refusal(f"there is no column {excerpt(heading)}")
        self.chosen[role] = name

    def _place(self, name: str) -> int | None:
        for spelling in (name, without_first_index(name), without_indices(name) if self._table.is_schema else name):
            if spelling in self._names:
                return self._names.index(spelling)
        is_place = self._table.has_places and _is_place(name) and 1 <= int(name) <= len(self._names)
        return int(name) - 1 if is_place else None

    def choice(self) -> ColumnChoice:
        headings = [heading.strip() for heading in self._table.headings]
        places = {role: self._place(name) or 0 for role, name in self.chosen.items()}
        read = tuple(f"{self._names[place]}." for place in places.values())
        unread = [
            heading
            for heading, name in zip(headings, self._names, strict=True)
            if heading and not f"{name}.".startswith(read)
        ]
        return ColumnChoice(self.chosen, {role: headings[place] for role, place in places.items()}, unread)


def choose_columns(
    table: FileTable,
    given: Mapping[str, str],
    *,
    operands: Sequence[str] = ("a", "b"),
    needs_op: bool = True,
    needs_replies: bool = False,
    parts: Sequence[str] = ("answer",),
) -> ColumnChoice:
    """The column for each role: the one that the user has `given`, or else the first with a usual name.

    Args:
        operands: the roles of a problem's numbers.
        needs_op: whether columns of operands need one of operators beside them.
        needs_replies: whether the file is read for a model's replies.
        parts: the names of the numbers in a key. Several may be in `answer`, or have a column each.
    """
    chooser = _Chooser(table)
    has_no_key = given.get("answer") == NO_COLUMN and not chooser.free([NO_COLUMN])
    numbered = [f"answer_{place}" for place in range(1, len(parts) + 1)] if parts[1:] else []
    for role, heading in given.items():
        if role not in (*ROLES, *operands, *numbered):
            raise InputError(f"--columns names {role}, and these problems have only {', '.join([*operands, *parts])}")
        if not (role == "answer" and has_no_key):
            chooser.take_named(role, heading)
    _choose_problem(chooser, [operands[0], "op", *operands[1:]], needs_op)

    # Beside a, op and b, a column such as `label` may hold anything, so it is read only to find what to grade.
    any_key = "a" not in chooser.chosen or (needs_replies and not chooser.free(["prediction"]))
    _choose_parts(chooser, [] if has_no_key else numbered)
    if len(parts) == 2 and "answer_1" not in chooser.chosen:
        chooser.take("answer", ["quotient"])
        chooser.take("remainder", ["remainder"])
    has_no_key = has_no_key or "answer_1" in chooser.chosen
    if not has_no_key:
        # Beside a reply and a column that can only be the key, `answer` may be what a script found in the reply.
        has_reply = "prediction" in chooser.chosen or chooser.free(_REPLIES)
        chooser.take("answer", _SURE_KEYS if any_key and has_reply else [])
        chooser.take("answer", _KEYS if any_key else ["answer"])
    if needs_replies and "prediction" not in chooser.chosen:
        _choose_reply(chooser, has_no_key or "answer" in chooser.chosen)
    if any_key and not has_no_key:
        chooser.take("answer", _KEYS_OR_REPLIES)
    return chooser.choice()


def choose_reply(table: FileTable, given: str | None) -> str:
    """The plain name of the replies' column, in a file that holds no problems and so no key."""
    chooser = _Chooser(table)
    if given:
        chooser.take_named("prediction", given)
    else:
        _choose_reply(chooser, has_key=True)
        chooser.take("prediction", ["answer"])
    if "prediction" not in chooser.chosen:
        raise chooser.refusal("no column holds a reply")
    return chooser.chosen["prediction"]


def could_hold_replies(table: FileTable, headings: Sequence[str]) -> list[str]:
    """The columns among these that have a number in their first rows, and a name that does not explain it."""
    names = [name for name in headings if _last_word(name) not in _BOOKKEEPING]
    rows: list[Sequence[CellValue]] = []
    # Where the columns cannot be read, nothing speaks against their holding replies.
    with suppress(InputError):
        records = islice(table.records(tuple(map(plain_name, names))), _ROWS_SAMPLED if names else 0)
        rows = [record for record in records if isinstance(record, list)]
    return [name for place, name in enumerate(names) if not rows or any(_has_number(row[place]) for row in rows)]


def _last_word(heading: str) -> str:
    return re.split(r"[\W_]", without_indices(plain_name(heading)))[-1]


def _has_number(cell: CellValue) -> bool:
    """The 4 of `gpt-4` is part of a name."""
    return bool(re.search(r"(?<![\w.-])-?[0-9]", str(cell)))


def _choose_problem(chooser: _Chooser, parts: list[str], needs_op: bool) -> None:
    if "problem" in chooser.chosen:
        return
    is_stated = bool(chooser.chosen.keys() & set(parts))
    missing = [role for role in parts if role not in chooser.chosen and not chooser.free([role])]
    missing = [role for role in missing if role != "op" or needs_op]
    if not missing:
        for role in parts:
            chooser.take(role, [role])
        # Our own files of failures give an expression, which has no a and b, as a `problem`.
        chooser.take("problem", [] if is_stated else ["problem"])
    elif not is_stated and chooser.free(_PROBLEMS):
        chooser.take("problem", _PROBLEMS)
    elif chooser.free([REQUEST_ID]) and not is_stated:
        raise chooser.refusal("no column holds a problem. For the results of a batch, give its requests as --problems")
    elif not is_stated and not chooser.free(parts):
        raise chooser.refusal("no column holds a problem")
    else:
        raise chooser.refusal(f"{missing[0]!r} is missing{', and --op would give it' if missing[0] == 'op' else ''}")


def _choose_parts(chooser: _Chooser, roles: Sequence[str]) -> None:
    """The columns answer_1, answer_2 and so on, of which a file has all or none."""
    for role in roles:
        chooser.take(role, [role])
    missing = [role for role in roles if role not in chooser.chosen]
    if 0 < len(missing) < len(roles):
        raise chooser.refusal(f"{missing[0]!r} is missing")


def _choose_reply(chooser: _Chooser, has_key: bool) -> None:
    texts = chooser.texts_of(_RESPONSES, _TEXTS_OF_A_RESPONSE)

    def plain(candidates: Sequence[str]) -> list[str]:
        # A request that failed has null in place of its whole response, which makes that look like a column.
        return [name for name in chooser.free(candidates) if not any(text.startswith(f"{name}.") for text in texts)]

    replies = plain(_REPLIES) or plain(_KEYS_OR_REPLIES if has_key else []) or texts
    replies = replies or chooser.texts_of([""], _NESTED_TEXTS)
    if len(replies) > 1 and replies[0] != "prediction":
        raise chooser.refusal(f"the reply could be {listed(replies)}")
    if replies:
        chooser.take_named("prediction", replies[0])
    # Otherwise the key would be graded in place of replies that are all objects, such as errors.
    parts = [name for name in chooser.parts_of([*_REPLIES, "completion", "output"]) if name not in _KEYS_OR_REPLIES]
    if parts and not replies:
        raise chooser.refusal(f"it holds no replies, since {parts[0].partition('.')[0]!r} is an object in every row")
