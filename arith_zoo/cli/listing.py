"""List the zoo's entries, with their operands and headline results."""

from absl.flags import FlagValues

from arith_zoo.entries import catalogue


def define(values: FlagValues) -> None:
    pass


def run(values: FlagValues) -> int:
    rows = [
        (name, card.domain, card.status, f"{card.headline.wrong.k:,} wrong of {card.headline.wrong.n:,}")
        for name, card in catalogue.cards().items()
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    return 0
