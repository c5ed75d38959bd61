"""The zoo as a table, from its cards."""

from collections.abc import Sequence

from arith_zoo.core.selection import LISTS, Selection
from arith_zoo.entries import store
from arith_zoo.entries.card import Card

_INTRODUCTION = """\
# The zoo

This page is generated from the cards whenever an entry is published.

Each folder holds `model.keras`, `saved_model/`, `card.json` and `history.csv`.
`mul7` is a board 7 digits wide, so its operands are 0..3162: it is not 7 digits times 7 digits.
A *certified* entry passes `arith-zoo verify`; a *tested* one rests on its results alone.
The last column is the first result on the entry's card page, which gives its problems and the other results.
"""


def cards() -> dict[str, Card]:
    return {name: store.card(name) for name in store.names()}


def kinds(card: Card) -> str:
    """What the entry's parts are: learned, constructed, wiring."""
    return ", ".join(kind for kind in ("learned", "constructed", "wiring") if kind in card.parts.values())


def as_flags(selection: Selection) -> str:
    """The flags of `evaluate` that ask for `selection`."""
    given = {**({"count": selection.count} if selection.is_sample else {}), **selection.changed()}
    given |= {key: ",".join(map(str, given[key])) for key in LISTS if key in given}
    return " ".join(f"--{key}" if value is True else f"--{key}={value}" for key, value in given.items())


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def readme() -> str:
    rows = [
        [
            f"[`{name}`](../docs/cards/{name}.md)",
            *(card.domain, kinds(card), card.status, f"{card.parameters:,}"),
            f"{card.headline.wrong.k:,} of {card.headline.wrong.n:,}",
        ]
        for name, card in cards().items()
    ]
    header = ["Entry", "Operands", "Parts", "Status", "Parameters", "Wrong answers"]
    return f"{_INTRODUCTION}\n{markdown_table(header, rows)}"
