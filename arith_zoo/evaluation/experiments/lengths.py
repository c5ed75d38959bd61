"""Table 3 of the bricks paper: signed operands of 2 to 7 digits, continued to 1,000."""

from pathlib import Path

from arith_zoo.core.operations import ARITHMETIC, DIVIDE
from arith_zoo.core.selection import Selection
from arith_zoo.engine.solving.measuring import measure
from arith_zoo.entries import store
from arith_zoo.entries.catalogue import markdown_table
from arith_zoo.evaluation.experiments.experiment import Experiment, Measurement, counts, labelled, pooled
from arith_zoo.evaluation.experiments.verdicts import accuracy, judged

_PROBLEMS = {"circuit": dict.fromkeys(range(2, 8), 2000), "long": {7: 2000, 30: 1000, 100: 200, 300: 40, 1000: 10}}
"""The number of problems for each family, by the operands' digits."""


def _measure(folder: Path) -> Measurement:
    solver, row = store.load(folder), {}
    for digits, count in _PROBLEMS[store.card(folder).recipe.family].items():
        lengths = digits, -(-digits // 2) if solver.domain.operation is DIVIDE else digits
        row[str(digits)] = counts(measure(solver, Selection(count, digits=lengths)))["whole_answer"]
    return row


def _page(rows: list[Measurement]) -> str:
    table = []
    for family, lengths in _PROBLEMS.items():
        for digits in lengths:
            wrong = [pooled(labelled(rows, f"{family}.{operation.name}"), str(digits)) for operation in ARITHMETIC]
            paper = ["100%", judged(0, max(wrong, key=lambda rate: rate.k), {})] if family == "circuit" else ["", ""]
            table.append([f"`{family}.*`", f"{digits:,}", paper[0], *map(accuracy, wrong), paper[1]])
    header = ["Models", "Digits", "Paper", *(f"Ours: {operation.name}" for operation in ARITHMETIC), "Verdict"]
    return f"""\
Whole-answer accuracy on random signed operands of exactly that length. A divisor has half the digits, since two numbers
of one length give a one-digit quotient. This is the paper's own data set; for the unsigned one of Peddada's "EqnMaster"
it also gives 100% throughout, which is quoted here and rerun only in [Table 1](recurrent.md).

{markdown_table(header, table)}"""


LENGTHS = Experiment(
    "lengths",
    "Bricks, Table 3: signed operands of up to 1,000 digits",
    _measure,
    _page,
    published=tuple(f"{family}.{operation.name}" for family in _PROBLEMS for operation in ARITHMETIC),
)
