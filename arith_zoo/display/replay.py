"""One rollout beside the written method, and the self-contained page that steps through it."""

import html
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import zip_longest
from string import Template
from typing import NamedTuple

import numpy as np

from arith_zoo.core.digits import BLANK, Array, to_text
from arith_zoo.core.trace import Trace


class Write(NamedTuple):
    line: int
    column: int
    digit: int
    """`BLANK` where the written method writes and the network did not."""
    due: int
    """What the written method writes there at this step, or `BLANK`."""
    confidence: float | None


class Step(NamedTuple):
    writes: list[Write]
    reads: list[list[int]]
    """The line and column of each cell that the written method reads."""


@dataclass(frozen=True)
class Replay:
    """A board as a table. On a grid, each channel of each row that is ever used has a line."""

    title: str
    answer: int | tuple[int, ...] | None
    labels: list[str] = field(repr=False)
    opening: list[list[int]] = field(repr=False)
    steps: list[Step] = field(repr=False)

    @classmethod
    def of(
        cls,
        title: str,
        trace: Trace,
        steps: Iterable[tuple[Array, Array | None]],
        answer: int | tuple[int, ...] | None = None,
    ) -> "Replay":
        """From what each step wrote, and how confidently, on the board of the first problem of `trace`."""
        opening, found = _as_lines(trace.before(0)[0]), []
        # A network that stops early still owes the written method's remaining steps.
        nothing = np.full_like(trace.board[0], BLANK), None
        for step, (frame, _) in enumerate(zip_longest(steps, range(trace.steps))):
            written, confidence = frame or nothing
            writes = _writes(written, trace.written(step)[0], confidence)
            found.append(Step(writes, np.argwhere(_as_lines(trace.read_by(step))).tolist()))

        used = {*np.nonzero(opening != BLANK)[0].tolist(), *(write.line for step in found for write in step.writes)}
        line = {old: new for new, old in enumerate(sorted(used))}
        labels = trace.labels
        if len(labels) < len(opening):
            labels = [f"{row + 1}: {label}" for row in range(len(trace.written_at)) for label in labels]
        renumbered = [
            Step([each._replace(line=line[each.line]) for each in writes], [[line[old], x] for old, x in reads])
            for writes, reads in found
        ]
        return cls(title, answer, [labels[old] for old in line], opening[list(line)].tolist(), renumbered)

    @property
    def first_wrong(self) -> tuple[int, Write] | None:
        wrong = (
            (index, each) for index, step in enumerate(self.steps) for each in step.writes if each.digit != each.due
        )
        return next(wrong, None)

    @property
    def first_wrong_step(self) -> int | None:
        return self.first_wrong and self.first_wrong[0]

    @property
    def verdict(self) -> str:
        parts = self.answer if isinstance(self.answer, tuple) else () if self.answer is None else (self.answer,)
        answer = f"Answer: {', remainder '.join(map(to_text, parts))}. " if parts else ""
        if self.first_wrong is None:
            return f"{answer}Every step follows the written method."
        step, write = self.first_wrong
        where = f"at step {step}, in line {self.labels[write.line]}"
        return f"{answer or 'No readable answer. '}The first wrong cell is {where}."

    def page(self) -> str:
        wrong = self.first_wrong
        data = {
            "labels": self.labels,
            "opening": self.opening,
            "steps": self.steps,
            "firstWrong": wrong and [wrong[0], wrong[1].line, wrong[1].column],
        }
        template = Template(files(__package__).joinpath("replay.html").read_text(encoding="utf-8"))
        texts = {"title": self.title, "verdict": self.verdict, "data": json.dumps(data, separators=(",", ":"))}
        return template.substitute({name: html.escape(text) for name, text in texts.items()})

    def _repr_html_(self) -> str:
        height = min(280 + 31 * len(self.labels), 800)
        page = html.escape(self.page())
        return f'<iframe sandbox="allow-scripts" width="100%" height="{height}" srcdoc="{page}"></iframe>'


def _writes(written: Array, due: Array, confidence: Array | None) -> list[Write]:
    written, due = _as_lines(written), _as_lines(due)
    sure = None if confidence is None else _as_lines(confidence)
    writes = []
    for line, column in np.argwhere((written != BLANK) | (due != BLANK)).tolist():
        share = None if sure is None else float(sure[line, column].round(6))
        writes.append(Write(line, column, int(written[line, column]), int(due[line, column]), share))
    return writes


def _as_lines(cells: Array) -> Array:
    return cells if cells.ndim == 2 else cells.transpose(0, 2, 1).reshape(-1, cells.shape[1])
