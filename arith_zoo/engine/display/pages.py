"""The viewer's files, as parts of a page."""

import html
import json
from dataclasses import fields
from importlib.resources import files
from string import Template
from typing import Any

from arith_zoo.core.sheets.formulas import Formula

VIEWER = files(__package__) / "viewer"
STYLE = "viewer.css"
SCRIPTS = ("formulas.js", "timeline.js", "table.js", "scrolling.js", "viewer.js", "player.js")


def as_json(data: object) -> str:
    """The JSON of data that may hold dataclasses. A formula becomes a list that starts with its operator."""

    def plain(item: Any) -> object:
        if isinstance(item, Formula):
            return [item.operator, *item.terms]
        return {field.name: getattr(item, field.name) for field in fields(item)}

    return json.dumps(data, separators=(",", ":"), default=plain)


def _read(name: str) -> str:
    return (VIEWER / name).read_text(encoding="utf-8")


def replay_page(replay: dict[str, Any]) -> str:
    return Template(_read("page.html")).substitute(
        title=html.escape(replay["title"]),
        verdict=html.escape(replay["verdict"]),
        replay=html.escape(as_json(replay), quote=False),
        style=_read(STYLE),
        script="\n".join(map(_read, [*SCRIPTS, "page.js"])),
    )


def in_frame(page: str, lines: int) -> str:
    """The page in a frame, for a notebook. The frame keeps the page's script and styles to itself."""
    height = min(300 + 32 * lines, 800)
    return f'<iframe sandbox="allow-scripts" width="100%" height="{height}" srcdoc="{html.escape(page)}"></iframe>'
