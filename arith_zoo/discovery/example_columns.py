"""Which columns of a file of examples hold the operands, and which the answer."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.parsing.fields import is_comment
from arith_zoo.core.tables.cells import CellValue, plain_name
from arith_zoo.core.tables.columns import listed

MOST_OPERANDS = 8
OPERAND_ROLES = tuple("abcdefgh")
_RESULTS = tuple(f"answer_{place}" for place in range(1, 9))
_ROLES = ("problem", *OPERAND_ROLES, "answer", *_RESULTS, "quotient", "remainder")
_ANSWERS = ("answer", "result", "output", "target", "sum", "difference", "product", "quotient", "remainder")
_ROW_NUMBERS = ("", "id", "index", "row", "unnamed:_0", "__index_level_0__")
_HOW_TO_NAME = "--columns names the ones to read, as in a:x,b:y,answer:z"
_NUMBER = re.compile(r"\s*+[-+\N{MINUS SIGN}]?[0-9][0-9.,eE+\s]*+")


@dataclass(frozen=True)
class ExampleColumns:
    headings: Sequence[str]
    places: dict[str, int]
    """The place from 0 of each role's column, the operands first."""
    unexplained: list[int]
    """The places of the columns that have no role. They may hold notes, but a number there could be an operand."""

    @property
    def wanted(self) -> dict[int, str]:
        """What a table calls each column that is looked at, by its place. A blank one goes by its place from 1."""
        places = [*self.places.values(), *self.unexplained]
        return {place: plain_name(self.headings[place]) or str(place + 1) for place in places}

    @property
    def remarks(self) -> str:
        """The end of a sentence on the reading: which columns were read under other names, and which not at all."""
        read = [self.headings[place] for place in self.places.values()]
        unread = [heading for heading in self.headings if heading and heading not in read]
        text = "" if list(map(plain_name, read)) == list(self.places) else f", from the columns {listed(read)}"
        return text + (f"; not read: {listed(unread)}" if unread else "")

    def with_further_operands(self, first_row: Mapping[int, CellValue]) -> "ExampleColumns":
        """Beside a and b, a column of numbers is an operand if it is named c, d, ... or stands before the answer."""
        if "b" not in self.places or "c" in self.places:
            return self
        names, first_answer = self.wanted, min(list(self.places.values())[2:])
        numeric = [place for place in self.unexplained if _is_number(first_row[place])]
        lettered = sorted((place for place in numeric if names[place] in OPERAND_ROLES), key=names.__getitem__)
        others = [place for place in numeric if place < first_answer and names[place] not in (*_ANSWERS, *_ROLES)]
        further = dict(zip(OPERAND_ROLES[2:], lettered + others, strict=False))
        unexplained = [place for place in self.unexplained if place not in further.values()]
        return ExampleColumns(self.headings, _in_order(self.places | further), unexplained)

    def require_no_stray_number(self, row: Mapping[int, CellValue]) -> None:
        for place in self.unexplained:
            if _is_number(row[place]):
                raise InputError(
                    f"the column {excerpt(self.headings[place] or place + 1)} holds a number, which could be an"
                    f" operand, an answer or a note. {_HOW_TO_NAME}, or answer_1:z,answer_2:w for several results"
                )


def _is_number(cell: CellValue) -> bool:
    return isinstance(cell, str) and bool(_NUMBER.fullmatch(cell))


def _in_order(places: Mapping[str, int]) -> dict[str, int]:
    return {role: places[role] for role in _ROLES if role in places}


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

    places = _in_order(places)
    operands = tuple(role for role in places if role in OPERAND_ROLES)
    results = tuple(role for role in places if role in _RESULTS)
    has_operands = bool(operands or "problem" in places) and operands == OPERAND_ROLES[: len(operands)]
    has_answer = bool(results or {"answer", "quotient"} & places.keys()) and results == _RESULTS[: len(results)]
    if not (has_operands and has_answer):
        raise InputError(
            f"examples need the columns a, perhaps b and so on to {OPERAND_ROLES[-1]}, and answer."
            f" The columns are {listed(headings)}; {_HOW_TO_NAME}"
        )
    for place in places.values():
        if names.count(names[place]) > 1 or list(places.values()).count(place) > 1:
            raise InputError(f"the column {excerpt(headings[place])} is given twice")
    return ExampleColumns(headings, places, unexplained)


def _stated_places(headings: Sequence[str], stated: Mapping[str, str], has_places: bool) -> dict[str, int]:
    known = {str(place + 1): place for place in range(len(headings))} if has_places else {}
    known |= {plain_name(heading): place for place, heading in enumerate(headings)}
    for role, name in stated.items():
        if role not in _ROLES:
            raise InputError(
                f"examples have no {role}: their columns are a to h, answer, remainder, and answer_1 to answer_8"
            )
        if plain_name(name) not in known:
            raise InputError(f"there is no column {excerpt(name)}. The columns are {listed(headings)}")
    return {role: known[plain_name(name)] for role, name in stated.items()}


def _usual_places(by_name: dict[str, int]) -> dict[str, int]:
    """The roles that can be told without guessing between columns. One that cannot is missing from the result."""
    rest = dict(by_name)
    operands = ["a", "b"] if "a" in rest else ["problem"]
    places = {role: rest.pop(role) for role in operands if role in rest}

    if "answer" not in rest and _RESULTS[0] in rest:
        places |= {role: rest.pop(role) for role in _RESULTS if role in rest}
    elif "answer" not in rest and {"quotient", "remainder"} <= rest.keys():
        places |= {role: rest.pop(role) for role in ("quotient", "remainder")}
    elif answers := [name for name in _ANSWERS if name in rest]:
        places["answer"] = rest.pop(answers[0])
    elif len(rest) == 1 or (rest and not places) or ("b" in places and "c" in rest):
        places["answer"] = rest.popitem()[1]

    # Among three or more, a column such as `sum` is more likely a second result than an operand.
    are_operands = len(rest) <= 2 or (len(rest) <= MOST_OPERANDS and not rest.keys() & set(_ANSWERS))
    if are_operands and not places.keys() & set(operands) and "b" not in by_name:
        places |= dict(zip(OPERAND_ROLES, rest.values(), strict=False))
    return places
