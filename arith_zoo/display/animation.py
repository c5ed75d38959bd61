"""A replay as an animated GIF, in the colours of its page."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from arith_zoo.core.digits import BLANK, digit_text
from arith_zoo.core.errors import InputError, needs_extra
from arith_zoo.core.storage import writing
from arith_zoo.display.replay import Replay, Step

MOST_CELL_FRAMES = 250_000
"""Cells of the table times steps. Every frame is held in memory until the file is written."""

_WIDTH, _HEIGHT, _LEFT, _TOP, _LEAST_WIDTH = 44, 28, 104, 62, 440
_INK, _GREY, _PLAIN, _READ, _WRITTEN, _WRONG = "#1b1f24", "#57606a", "#f3f4f6", "#cfe6ff", "#ffe08a", "#ffc9c9"


def write_gif(replay: Replay, path: Path) -> None:
    if len(replay.opening) * len(replay.opening[0]) * len(replay.steps) > MOST_CELL_FRAMES:
        raise InputError(f"a GIF holds at most {MOST_CELL_FRAMES:,} cells over all its steps; try --html")
    first, *rest = _frames(replay)
    with writing(path) as file:
        durations = [900, *[450] * (len(rest) - 1), 3500]
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


def _frames(replay: Replay) -> Iterator[Any]:
    with needs_extra("pictures"):
        from PIL import Image, ImageDraw, ImageFont
    large, small = ImageFont.load_default(17), ImageFont.load_default(13)
    board, wrong = [list(line) for line in replay.opening], {}
    size = max(_LEAST_WIDTH, _LEFT + _WIDTH * len(board[0]) + 16), _TOP + _HEIGHT * len(board) + 34
    nothing = Step([], [])
    for index, step in enumerate([nothing, *replay.steps, nothing], -1):
        for write in step.writes:
            wrong[write.line, write.column] = write.digit != write.due
            if write.digit != BLANK:
                board[write.line][write.column] = write.digit
        colours = dict.fromkeys(map(tuple, step.reads), _READ) | {each[:2]: _WRITTEN for each in step.writes}
        confidence = min((each.confidence or 0 for each in step.writes), default=0)
        caption = f"Step {index}, confidence {int(confidence * 1000) / 10}%"
        image = Image.new("RGB", size, "white")
        draw = ImageDraw.Draw(image)
        draw.text((12, 10), replay.title, _INK, large)
        draw.text(
            (12, 36), {-1: "The opening board", len(replay.steps): replay.verdict}.get(index, caption), _GREY, small
        )
        for line, digits in enumerate(board):
            y = _TOP + _HEIGHT * line
            draw.text((_LEFT - 10, y + _HEIGHT // 2), replay.labels[line], _GREY, small, "rm")
            for column, digit in enumerate(digits):
                x, colour = _LEFT + _WIDTH * column, colours.get((line, column), _PLAIN)
                draw.rectangle((x, y, x + _WIDTH - 3, y + _HEIGHT - 3), _WRONG if wrong.get((line, column)) else colour)
                if digit != BLANK:
                    draw.text((x + _WIDTH // 2 - 1, y + _HEIGHT // 2 - 1), digit_text(digit), _INK, large, "mm")
        for x, colour, meaning in [
            (12, _WRITTEN, "written"),
            (104, _READ, "read by the method"),
            (264, _WRONG, "wrong"),
        ]:
            draw.rectangle((x, size[1] - 24, x + 14, size[1] - 10), colour)
            draw.text((x + 20, size[1] - 17), meaning, _GREY, small, "lm")
        yield image.quantize(64, dither=Image.Dither.NONE)
