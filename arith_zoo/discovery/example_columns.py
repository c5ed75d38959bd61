"""Which columns of a file of examples hold the operands, and which the answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.parsing.fields import is_comment
from arith_zoo.core.tables.cells import plain_name
from arith_zoo.core.tables.columns import listed

_ROLES = ("problem", "a", "b", "answer", "quotient", "remainder")
_ANSWERS = ("answer", "result", "output", "target", "sum", "difference", "product", "quotient", "remainder")
_ROW_NUMBERS = ("", "id", "index", "row", "unnamed:_0", "__index_level_0__")
_HOW_TO_NAME = "--columns names the ones to read, as in a:x,b:y,answer:z"


@dataclass(frozen=True)
class ExampleColumns:
    headings: Sequence[str]
    places: dict[str, int]
    """The place from 0 of each role's column, the operands first."""
    unexplained: list[int]
    """The places of the columns that have no role. They may hold notes, but a number there could be an operand."""

    @property
    def names(self) -> tuple[str, ...]:
        """What a table calls the columns of the roles, and then the unexplained ones. A blank one goes by its place."""
        places = [*self.places.values(), *self.unexplained]
        return tuple(plain_name(self.headings[place]) or str(place + 1) for place in places)

    @property
    def remarks(self) -> str:
        """The end of a sentence on the reading: which columns were read under other names, and which not at all."""
        read = [self.headings[place] for place in self.places.values()]
        unread = [heading for heading in self.headings if heading and heading not in read]
        text = "" if list(map(plain_name, read)) == list(self.places) else f", from the columns {listed(read)}"
        return text + (f"; not read: {listed(unread)}" if unread else "")

    def refusal_of(self, place: int) -> InputError:
        return InputError(
            f"the column {excerpt(self.headings[place] or place + 1)} holds a number, and an example has only the"
            f" operands a and b and its answer. If that column does not matter, {_HOW_TO_NAME}"
        )


def has_usual_names(cells: Sequence[str], stated: Mapping[str, str]) -> bool:
    """Whether a row has two names of roles, or of the columns that the user has `stated`."""
    usual = {*_ROLES, *(plain_name(name) for name in stated.values() if not name.isdigit())}
    return len(usual.intersection(map(plain_name, cells))) > 1 and not is_comment(cells[0])


def are_names(cells: Sequence[str]) -> bool:
    """Whether a row could be a header of any names, such as n and 3n+1."""
    filled = list(filter(None, cells))
    return len(filled) > 1 and filled[0][0].isalpha() and all(any(map(str.isalpha, cell)) for cell in filled)


def are_places(headings: Sequence[str]) -> bool:
    """Whether the columns have no names. JSON may give each row as a list, whose cells are named by their places."""
    return list(headings) == [str(place) for place in range(1, len(headings) + 1)]


def choose_columns(headings: Sequence[str], stated: Mapping[str, str], *, has_places: bool = True) -> ExampleColumns:
    """The columns that the user has `stated`, or else those with the usual names, or else all in their order."""
    names = list(map(plain_name, headings))
    if stated:
        places, unexplained = _stated_places(headings, stated, has_places), []
    else:
        columns = list(range(len(names)))
        if names[0] in _ROW_NUMBERS and len(names) > 2:
            del columns[0]
        places = _usual_places({names[place]: place for place in columns if names[place]})
        unexplained = [place for place in columns if place not in places.values()]

    roles = [role for role in _ROLES if role in places]
    if not ({"a", "problem"} & set(roles) and {"answer", "quotient"} & set(roles)):
        raise InputError(
            f"examples need the columns a, perhaps b, and answer. The columns are {listed(headings)}; {_HOW_TO_NAME}"
        )
    for place in places.values():
        if names.count(names[place]) > 1 or list(places.values()).count(place) > 1:
            raise InputError(f"the column {excerpt(headings[place])} is given twice")
    return ExampleColumns(headings, {role: places[role] for role in roles}, unexplained)


def _stated_places(headings: Sequence[str], stated: Mapping[str, str], has_places: bool) -> dict[str, int]:
    known = {str(place + 1): place for place in range(len(headings))} if has_places else {}
    known |= {plain_name(heading): place for place, heading in enumerate(headings)}
    for role, name in stated.items():
        if role not in _ROLES:
            raise InputError(f"examples have no {role}: their columns are a, b, answer and remainder")
        if plain_name(name) not in known:
            raise InputError(f"there is no column {excerpt(name)}. The columns are {listed(headings)}")
    return {role: known[plain_name(name)] for role, name in stated.items()}


def _usual_places(by_name: dict[str, int]) -> dict[str, int]:
    """The roles that can be told without guessing between columns. One that cannot is missing from the result."""
    rest = dict(by_name)
    operands = ["a", "b"] if "a" in rest else ["problem"]
    places = {role: rest.pop(role) for role in operands if role in rest}

    if "answer" not in rest and {"quotient", "remainder"} <= rest.keys():
        places |= {role: rest.pop(role) for role in ("quotient", "remainder")}
    elif answers := [name for name in _ANSWERS if name in rest]:
        places["answer"] = rest.pop(answers[0])
    elif len(rest) == 1 or (rest and not places):
        places["answer"] = rest.popitem()[1]

    if not places.keys() & set(operands) and len(rest) in (1, 2) and "b" not in by_name:
        places |= dict(zip("ab", rest.values(), strict=False))
    return places
