"""Every family, an LSTM and a transformer, on the same multiplications."""

import time
from functools import cache
from pathlib import Path

from arith_zoo.core.domain import Columns
from arith_zoo.core.metrics import Rate, percent
from arith_zoo.core.selection import Selection
from arith_zoo.entries import store
from arith_zoo.entries.catalogue import markdown_table
from arith_zoo.entries.recipes import RECIPES
from arith_zoo.families.baselines.recipes import SequenceRecipe
from arith_zoo.reproduction.experiment import Experiment, Row, counts, examples, labelled, pooled
from arith_zoo.tasks.built_in import BOARD_TASKS, GRID_TASKS

_GIVEN = {
    "lstm.mul7": "answers only",
    "transformer.mul7": "answers only",
    "mul7.end_to_end": "answers only",
    "mul7.uniform": "worked steps",
    "mul7.active": "worked steps",
    "mul7.best": "worked steps",
    "grid.multiply": "worked steps",
    "circuit.multiply": "the wiring",
    "long.multiply": "the wiring",
}
_DRAWS = {1: 2000, 2: 2000, 3: 2000, 4: 2000, 7: 1000, 20: 200, 100: 10}
_TIMED = 4
_BOARD = BOARD_TASKS["mul7"]


@cache
def _problems(digits: int) -> Columns:
    """The different pairs of a fixed number of draws. No model trained on them."""
    domain = _BOARD.domain if digits <= len(str(_BOARD.highest)) else GRID_TASKS["grid_multiply"].domain
    (drawn,) = Selection(_DRAWS[digits], "test", digits=(digits,)).batches(domain, repeats=True)
    return tuple(map(list, zip(*dict.fromkeys(zip(*drawn, strict=True)), strict=True)))


def _measure(folder: Path) -> Row:
    from arith_zoo.runtime.devices import describe

    solver, card = store.load(folder), store.card(folder)
    fitting = [digits for digits in _DRAWS if solver.domain.covers(list(map(max, _problems(digits))))]
    row = {str(digits): counts(solver.grade(_problems(digits)))["whole_answer"] for digits in fitting}
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        solver.solve(*_problems(_TIMED))
        seconds.append(time.perf_counter() - started)
    return {
        **row,
        "problems_a_second": round(len(_problems(_TIMED)[0]) / min(seconds)),
        "timed_on": describe(),
        "brick_seconds": round(sum(store.card(brick).training_seconds for brick in card.bricks), 1),
    }


def _right(wrong: Rate) -> str:
    low, high = (percent(1 - each) for each in reversed(wrong.interval()))
    return f"{percent(1 - wrong.share)} [{low}, {high}]" if wrong.n else "too long"


def _page(rows: list[Row]) -> str:
    accuracies, costs = [], []
    for name, given in _GIVEN.items():
        if runs := labelled(rows, name):
            run = runs[0]
            accuracies.append([f"`{name}`", given, *(_right(pooled(runs, str(digits))) for digits in _DRAWS)])
            budget = examples(run) if "epoch_examples" in run["recipe"] else "its bricks' whole domains"
            seconds = f"{run['training_seconds'] + run['brick_seconds']:,.0f} s"
            costs.append([f"`{name}`", f"{run['parameters']:,}", budget, seconds, f"{run['problems_a_second']:,}"])
    lengths = [f"{digits} x {digits} (n = {len(_problems(digits)[0]):,})" for digits in _DRAWS]
    return f"""\
Whole-answer accuracy by the operands' digits, with the 95% interval. Every model meets the same test pairs. Four digits
means 1000..{_BOARD.highest}, the end of the range on which the fixed-width models train.

{markdown_table(["Model", "It is given", *lengths], accuracies)}
{markdown_table(["Model", "Parameters", "Training examples", "Training time", "Problems a second"], costs)}
An example is a whole problem for a model that is given answers only, and otherwise one step or one cell. Training times
are from the cards, on shared machines that differ up to threefold in speed. Problems a second is the best of three
passes over the {_TIMED}-digit pairs, on {" or ".join(sorted({row["timed_on"] for row in rows}))}.

The LSTM is an encoder and decoder, and the transformer a two-block encoder. Neither reads back its own digits, and a
far larger budget would improve both.
"""


LEADERBOARD = Experiment(
    "leaderboard",
    "One leaderboard: every method on the same multiplications",
    _measure,
    _page,
    published=tuple(name for name in _GIVEN if name in RECIPES),
    trained={
        "lstm.mul7": SequenceRecipe("lstm.multiply", epochs=30, highest=_BOARD.highest, short_share=0.2),
        "transformer.mul7": SequenceRecipe(
            "transformer.multiply",
            epochs=10,
            hidden_units=64,
            learning_rate=0.003,
            highest=_BOARD.highest,
            short_share=0.2,
        ),
    },
)
