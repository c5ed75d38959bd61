"""The written methods. Each works a whole batch at once and writes every zero, because the filled
cells are the network's only step counter."""

from collections.abc import Callable

from arith_zoo.board.worksheet import Worksheet
from arith_zoo.core.digits import Array

Algorithm = Callable[[Worksheet], None]


def _write_column(sheet: Worksheet, carries: int, row: int, place: int, total: Array | int) -> None:
    sheet.write(row, place, total % 10)
    sheet.write(carries, place + 1, total // 10)
    sheet.end_step()


def _add_rows(sheet: Worksheet, rows: list[int]) -> None:
    carries, answer = sheet.add_row("carry"), sheet.add_row("answer")
    for place in range(sheet.width):
        total = sum(sheet.read(row, place) for row in [*rows, carries])
        _write_column(sheet, carries, answer, place, total)


def column_addition(sheet: Worksheet) -> None:
    _add_rows(sheet, [sheet.A, sheet.B])


def long_multiplication(sheet: Worksheet) -> None:
    """One shifted partial product for each digit of b, then their sum."""
    partials = []
    for shift in range((sheet.width + 1) // 2):
        carries, partial = sheet.add_row("carry"), sheet.add_row("partial")
        for place in range(sheet.width):
            total: Array | int = 0
            if place >= shift:
                total = sheet.read(sheet.A, place - shift) * sheet.read(sheet.B, shift)
                total = total + sheet.read(carries, place)
            _write_column(sheet, carries, partial, place, total)
        partials.append(partial)
    _add_rows(sheet, partials)
