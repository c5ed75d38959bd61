"""The zoo as a table, from its cards."""

from collections.abc import Sequence

from arith_zoo.core.selection import Selection
from arith_zoo.entries import store
from arith_zoo.entries.card import Card

_INTRODUCTION = """\
# The zoo

This page is generated from the cards whenever an entry is published.

Each folder holds `model.keras`, `saved_model/`, `card.json` and `history.csv`.
`mul7` is a board 7 digits wide, so its operands are 0..3162: it is not 7 digits times 7 digits.
A *certified* entry passes `arith-zoo verify`; a *tested* one rests on its results alone.
"""


def cards() -> dict[str, Card]:
    return {name: store.card(name) for name in store.names()}


def kinds(card: Card) -> str:
    """What the entry's parts are: learned, constructed, wiring."""
    return ", ".join(kind for kind in ("learned", "constructed", "wiring") if kind in card.recipe.parts.values())


def as_flags(selection: Selection) -> str:
    """The flags of `evaluate` that ask for `selection`."""
    given = {**({} if selection.exhaustive or selection.hard else {"count": selection.count}), **selection.changed()}
    if selection.digits:
        given["digits"] = ",".join(map(str, selection.digits))
    return " ".join(f"--{key}" if value is True else f"--{key}={value}" for key, value in given.items())


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def readme() -> str:
    entries = cards()
    models = [
        [f"`{name}`", str(card.recipe.domain), kinds(card), card.status, f"{card.parameters:,}", _training(card)]
        for name, card in entries.items()
    ]
    results = [
        [f"`{name}`", label, str(result.wrong), f"`{as_flags(result.selection)}`"]
        for name, card in entries.items()
        for label, result in card.results.items()
    ]
    return "\n".join(
        [
            _INTRODUCTION,
            markdown_table(["Entry", "Operands", "Parts", "Status", "Parameters", "Training"], models),
            "## Results\n",
            "Wrong answers, with the 95% Wilson interval. `arith-zoo evaluate --model=ENTRY FLAGS` repeats a row.\n",
            markdown_table(["Entry", "Problems", "Wrong", "Flags"], results),
        ]
    )


def _training(card: Card) -> str:
    return f"{card.training_seconds:,.0f} s on {card.hardware}" if card.training_seconds else "none"
