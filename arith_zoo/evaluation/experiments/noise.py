"""Table II and Figure 7 of Nollet, Lefort and Armetta: noise in the cells that a step does not read."""

from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from arith_zoo.core.digits import BLANK, Array
from arith_zoo.core.splits import distinct_pairs
from arith_zoo.core.trace import Trace
from arith_zoo.entries import store
from arith_zoo.entries.catalogue import markdown_table
from arith_zoo.evaluation.experiments import methods
from arith_zoo.evaluation.experiments.experiment import Experiment, Measurement, labelled, pooled
from arith_zoo.evaluation.experiments.verdicts import accuracy, judged
from arith_zoo.tasks.built_in import BOARD_TASKS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TASK = BOARD_TASKS["mul7"]
_PAPER = {0: 99.97, 25: 89.9, 50: 82.4, 75: 77.0, 100: 72.7}
_MODELS = {"mul7.active": "Our settings", "mul7.active.literal": "The paper's literal settings"}
_READINGS = {"{}%": False, "{}%, zeros spared": True}
"""The two readings of the paper's noise: the key of the results, and whether cells that always hold 0 are spared."""
_PAIRS = 4096
_SHOWN = {"A multiplication step": 9, "An addition step": 31}


def with_noise(trace: Trace, step: int, share: float, rng: np.random.Generator, spare_zeros: bool = False) -> Array:
    """The boards before `step`, with `share` of the filled cells that it does not read redrawn from 0..9.

    `spare_zeros` leaves alone the cells that hold 0 in every problem.
    """
    boards = trace.before(step)
    spared = trace.read_by(step) | (spare_zeros & (trace.board == 0).all(axis=0))
    redrawn = (boards != BLANK) & ~spared & (rng.random(boards.shape) < share)
    return np.where(redrawn, rng.integers(10, size=boards.shape, dtype=np.int8), boards)


def _measure(folder: Path) -> Measurement:
    from arith_zoo.engine.backend.compiled import compile_function
    from arith_zoo.engine.backend.encoding import decode, encode

    model, rng = store.load(folder).model, np.random.default_rng(0)
    write = compile_function(
        model, lambda boards: decode(model(encode(boards, _TASK.alphabet)), _TASK.alphabet, _TASK.threshold)
    )
    trace = _TASK.trace(*distinct_pairs(rng, _PAIRS, _TASK.highest, "test"))
    row: Measurement = {"shown": []}
    for (key, spare_zeros), level in product(_READINGS.items(), _PAPER):
        wrong = 0
        for step in range(_TASK.steps):
            boards = with_noise(trace, step, level / 100, rng, spare_zeros)
            written, due = write(boards), trace.written(step)
            wrong += int((written != due).any(axis=(1, 2)).sum())
            if level == 100 and not spare_zeros and step in _SHOWN.values():
                row["shown"].append([batch[0].tolist() for batch in (boards, written, due)])
        row[key.format(level)] = [wrong, _PAIRS * _TASK.steps]
    return row


def _table(runs: list[Measurement]) -> str:
    table = []
    for level, paper in _PAPER.items():
        table.append([f"{level}%", f"{paper}%"])
        for key in _READINGS:
            wrong = pooled(runs, key.format(level))
            table[-1] += [accuracy(wrong), judged(1 - paper / 100, wrong, {})]
    return markdown_table(["Noise", "Paper", "Ours", "Verdict", "Ours, sparing the zeros", "Verdict"], table)


def _page(rows: list[Measurement]) -> str:
    tables = "".join(
        f"## {title}\n\n{_table(runs)}\n" for label, title in _MODELS.items() if (runs := labelled(rows, label))
    )
    return f"""\
Teacher-forced accuracy of `mul7.active` on every step of {_PAIRS:,} test pairs, from one seed. Each filled cell that
the written method does not read at that step is redrawn from 0..9 with the given chance.

Some cells hold 0 in every problem, such as the operands' first three, so a network never sees another digit there. The
paper does not say whether they get noise, and both readings are here. The gap between them is what those cells cost.

{tables}The figure shows the first of those pairs at full noise, whether or not the published network is right on it.
"""


def _draw(rows: list[Measurement], figure: "Figure") -> None:
    from matplotlib.colors import ListedColormap

    colours = ListedColormap(["white", "#e5e7eb", "#cfe6ff", "#ffe08a", "#ffc9c9"])
    for axes, (title, step), shown in zip(figure.subplots(1, 2), _SHOWN.items(), rows[0]["shown"], strict=True):
        board, written, due = map(np.array, shown)
        kinds = np.select([written != due, written != BLANK, _TASK.layout.read_by(step), board != BLANK], [4, 3, 2, 1])
        axes.imshow(kinds, cmap=colours, vmin=0, vmax=4, aspect=0.7)
        for (y, x), digit in np.ndenumerate(np.where(written == BLANK, board, written)):
            text = "" if digit == BLANK else str(digit)
            if written[y, x] != due[y, x]:
                text = f"{text or '_'} ({'_' if due[y, x] == BLANK else due[y, x]})"
            axes.text(x, y, text, ha="center", va="center")
        axes.set_yticks(range(len(board)), _TASK.layout.labels)
        axes.set(title=f"{title}: {'right' if (written == due).all() else 'wrong'}", xticks=[])
    figure.suptitle("Grey is noise, blue is read, yellow is written rightly, red is wrong (with what was due)")


NOISE = Experiment(
    "noise",
    "Nollet et al., Table II and Figure 7: noise in unread cells",
    _measure,
    _page,
    published=("mul7.active",),
    trained={
        "mul7.active": methods.RECIPES["mul7.active"],
        "mul7.active.literal": methods.LITERAL.trained["mul7.active.literal"],
    },
    draw=_draw,
)
