"""Table 1 of the bricks paper: the circuits beside recurrent networks."""

from pathlib import Path

from arith_zoo.core.domain import Domain, Span
from arith_zoo.core.selection import Selection
from arith_zoo.entries import store
from arith_zoo.entries.catalogue import markdown_table
from arith_zoo.evaluation.experiments.experiment import Experiment, Measurement, counts, examples, labelled, pooled
from arith_zoo.evaluation.experiments.verdicts import BETTER, NOT_REPRODUCED, accuracy, judged
from arith_zoo.models.rivals.recipes import SequenceRecipe

_OPERATIONS = ("add", "subtract", "multiply")
_PAPER = {"circuit": (100, 100, 100), "rnn": (86.5, 82.8, 13.5), "gru": (97.7, 96.6, 51.1), "lstm": (97, 93, 40.9)}
_QUOTED = {
    "D-RNN": (89.2, 93.4, 92.6),
    "D-GRU": (95.8, 95.6, 81.3),
    "BB": (71, 51.4, 36.5),
    "R-RNN": (95.1, 94.6, 41.3),
}
_REASONS = {BETTER: "fresh problems, with the places lined up", NOT_REPRODUCED: "our budget is small"}
_RATES = {"rnn": 0.003, "gru": 0.01, "lstm": 0.01}
_HIGHEST = 999
_TEST = Selection(2000, "test")


def _measure(folder: Path) -> Measurement:
    solver = store.load(folder)
    (problems,) = _TEST.batches(Domain(solver.domain.operation, (Span(0, _HIGHEST),) * 2, trained_to=_HIGHEST))
    return counts(solver.grade(problems))


def _page(rows: list[Measurement]) -> str:
    table = []
    for network, figures in _PAPER.items():
        for operation, paper in zip(_OPERATIONS, figures, strict=True):
            runs = labelled(rows, f"{network}.{operation}")
            whole, digits = pooled(runs, "whole_answer"), pooled(runs, "per_digit")
            budget = ""
            if runs and network in _RATES:
                budget = f"{examples(runs[0])} problems, {runs[0]['parameters']:,} parameters"
            ours = [accuracy(whole), accuracy(digits), budget, judged(1 - paper / 100, digits, _REASONS)]
            table.append([f"`{network}.{operation}`", f"{paper}%", *ours])
    quoted = [[name, *(f"{figure}%" for figure in figures)] for name, figures in _QUOTED.items()]
    return f"""\
Accuracy on the same {_TEST.count:,} test pairs in 0..{_HIGHEST}. The paper takes its baselines from Peddada's
"EqnMaster", whose metric is per digit, so the verdict uses that column. That data has no licence, and we draw the same
distribution. Our baselines are encoder-decoder networks that see answers only. They get fresh problems in place of a
fixed 10,000, and the operands' places side by side, ones first.

{markdown_table(["Model", "Paper", "Ours: whole answer", "Ours: per digit", "Budget", "Verdict"], table)}
These are quoted, and not rerun. D-RNN and D-GRU only judge an equation true or false.

{markdown_table(["Model", *(f"Paper: {operation}" for operation in _OPERATIONS)], quoted)}"""


RECURRENT = Experiment(
    "recurrent",
    "Bricks, Table 1: beside recurrent networks",
    _measure,
    _page,
    published=tuple(f"circuit.{operation}" for operation in _OPERATIONS),
    trained={
        (name := f"{network}.{operation}"): SequenceRecipe(
            name, epochs=20 if operation == "multiply" else 4, learning_rate=rate, highest=_HIGHEST
        )
        for network, rate in _RATES.items()
        for operation in _OPERATIONS
    },
)
