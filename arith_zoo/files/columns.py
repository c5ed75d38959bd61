"""Which column of a file holds the problem, which the answer key, and which a model's reply."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from arith_zoo.core.errors import InputError, excerpt, look_up

ROLES = ("problem", "a", "op", "b", "answer", "prediction")

_PROBLEMS = ("problem", "expression", "equation", "question", "prompt", "input", "query", "context", "instruction")
_PROBLEM_NAMES = (
    *_PROBLEMS,
    "text",
    "messages.user",
    "prompt.user",
    *(f"doc.{each}" for each in _PROBLEMS),
    "doc.messages.user",
)
_KEYS = (
    *("answer", "target", "label", "expected", "gold", "ground_truth", "reference", "correct_answer"),
    *("solution", "result"),
)
_REPLIES = (
    *("prediction", "pred", "predicted", "response", "reply", "generation", "generated_text", "resps"),
    *("model_output", "model_answer", "model_response"),
)
_EITHER = ("completion", "output", "messages.assistant", "completion.assistant")
"""A key in training data, and a reply in a log. Beside a key it is the reply, and otherwise the key."""
_NAMES_LISTED = 20


@dataclass(frozen=True)
class Columns:
    names: tuple[str, ...]
    places: Mapping[str, int]
    """By role."""

    def name(self, role: str) -> str:
        return self.names[self.places[role]]

    @property
    def graded(self) -> str | None:
        """The role that stands for the model."""
        return next((role for role in ("prediction", "answer") if role in self.places), None)

    @property
    def unread(self) -> list[str]:
        return [name for place, name in enumerate(self.names) if name and place not in self.places.values()]


def parse_roles(text: str | Mapping[str, str] | None) -> dict[str, str]:
    """From "problem:question,prediction:output.text"."""
    if not isinstance(text, str):
        pairs = list((text or {}).items())
    else:
        pairs = [(role.strip(), name) for role, _, name in (each.partition(":") for each in text.split(","))]
    for role, name in pairs:
        look_up("role", role, dict.fromkeys(ROLES))
        if not (isinstance(name, str) and name.strip()) or [each for each, _ in pairs].count(role) > 1:
            raise InputError(f"columns gives each role one name, as in problem:question,prediction:reply; see {role}")
    if "problem" in dict(pairs) and dict(pairs).keys() & {"a", "op", "b"}:
        raise InputError("columns names either the problem, or its a, op and b")
    return dict(pairs)


def plain(name: str) -> str:
    return "_".join(name.lower().split())


def listed(names: Sequence[str]) -> str:
    shown = [excerpt(name) for name in names if name]
    more = f" and {len(shown) - _NAMES_LISTED:,} more" if len(shown) > _NAMES_LISTED else ""
    return ", ".join(shown[:_NAMES_LISTED]) + more


def is_header(cells: Sequence[str], given: Mapping[str, str]) -> bool:
    names = set(map(plain, cells))
    return bool(names & {*_PROBLEM_NAMES, *map(plain, given.values())}) or len(names & {"a", "op", "b"}) > 1


def find_columns(headings: Sequence[str], given: Mapping[str, str], *, has_op: bool, as_predictions: bool) -> Columns:
    """`has_op` says that the operator is given apart from the file."""
    names = [plain(each) for each in headings]

    def refusal(cause: str) -> InputError:
        return InputError(f"{cause}. The columns are {listed(headings)}; --columns names them")

    def place_of(name: str) -> int:
        if names.count(name) > 1:
            raise refusal(f"{name!r} is given twice")
        return names.index(name)

    def free(candidates: Sequence[str]) -> list[str]:
        return [each for each in candidates if each in names and names.index(each) not in places.values()]

    def take(role: str, candidates: Sequence[str]) -> None:
        if role not in places and (found := free(candidates)):
            places[role] = place_of(found[0])

    places: dict[str, int] = {}
    for role, name in given.items():
        # A list of one item is flattened without its index.
        if not (found := [each for each in (plain(name), re.sub(r"\.0\b", "", plain(name))) if each in names]):
            raise refusal(f"there is no column {excerpt(name)}")
        places[role] = place_of(found[0])

    wanted = [role for role in ("a", "op", "b") if role not in places and not (role == "op" and has_op)]
    missing = [role for role in wanted if role not in free(wanted)]
    if missing and not places.keys() & {"a", "op", "b"}:
        take("problem", _PROBLEM_NAMES)
    if "problem" not in places:
        if len(missing) == 3:
            raise refusal("no column holds a problem")
        if missing:
            raise refusal(f"{missing[0]!r} is missing{', and --op would give it' if missing[0] == 'op' else ''}")
        for role in wanted:
            take(role, [role])
    if has_op and ("problem" in places or "op" in places or free(["op"])):
        raise InputError("--op is for columns a and b alone, and this file gives its own operators")

    # Beside a, op and b, a column such as `label` may hold anything, so it is read only to find what to grade.
    any_key = "problem" in places or (as_predictions and "prediction" not in names)
    take("answer", _KEYS if any_key else ["answer"])
    if as_predictions:
        replies = free(_REPLIES) or (free(_EITHER) if "answer" in places else [])
        if "prediction" not in places and len(replies) > 1 and replies[0] != "prediction":
            raise refusal(f"the reply could be {listed(replies)}")
        take("prediction", replies)
    if any_key:
        take("answer", _EITHER)
    return Columns(tuple(each.strip() for each in headings), places)
