"""The Neural GPU's published result (Freivalds and Liepins): trained on 20 bits, and tried on 200."""

from pathlib import Path

from arith_zoo.core.selection import Selection
from arith_zoo.engine.solving.measuring import measure
from arith_zoo.entries import store
from arith_zoo.entries.catalogue import markdown_table
from arith_zoo.entries.dispatch import resolve
from arith_zoo.evaluation.experiments.experiment import Experiment, Measurement, counts, labelled, pooled
from arith_zoo.evaluation.experiments.verdicts import NOT_REPRODUCED, REPRODUCED, TOO_LITTLE_EVIDENCE, error

_PAPER = 0.01
_BITS, _PROBLEMS = (20, 40, 200), 100
_BINARY = ["base=2", "digits=20", "longest=200", "long_tests=false"]
_BUDGET = ["epochs=60", "epoch_examples=1600", "batch_size=16", "decay_share=0.3", "validation_pairs=32"]
_RECIPES = {
    "binary.add": resolve("neural_gpu.add", _BINARY),
    "binary.multiply": resolve("neural_gpu.multiply", [*_BINARY, *_BUDGET, "maps=48", "learning_rate=0.01"]),
}


def _measure(folder: Path) -> Measurement:
    solver = store.load(folder)
    row: Measurement = {}
    for bits in _BITS:
        found = counts(measure(solver, Selection(_PROBLEMS, "test", digits=(bits,))))
        row |= {f"{metric} {bits}": rate for metric, rate in found.items()}
    return row


def _page(rows: list[Measurement]) -> str:
    table = []
    for label, recipe in _RECIPES.items():
        for bits in _BITS if (runs := labelled(rows, label)) else []:
            symbols, answers = (pooled(runs, f"{metric} {bits}") for metric in ("per_digit", "whole_answer"))
            low, high = symbols.interval()
            verdict = REPRODUCED if high < _PAPER else NOT_REPRODUCED if low > _PAPER else TOO_LITTLE_EVIDENCE
            judged = [f"under {_PAPER:.0%}", verdict]
            paper, found = judged if bits == _BITS[-1] else ["", ""]
            minutes = f"{sum(run['training_seconds'] for run in runs) / len(runs) / 60:.1f} min"
            table.append(
                [f"`{recipe.name}`", str(len(runs)), minutes, str(bits), paper, error(symbols), error(answers), found]
            )
    header = ["In base 2", "Seeds", "Training", "Bits", "Paper: wrong symbols", "Ours: wrong symbols", "Wrong answers"]
    return f"""\
Each [Neural GPU](../results.md#rivals) trains on operands of up to 20 bits, on one core. The paper's multiplier has
96 maps and trains on a GPU; ours has 48, to fit under an hour. The bits of one answer fail together, so their
intervals take the problem as the unit. It would take 400 problems without a mistake to show a rate under 1%.

{markdown_table([*header, "Verdict"], table)}"""


BINARY = Experiment("binary", "Freivalds and Liepins: the Neural GPU in base 2", _measure, _page, trained=_RECIPES)
