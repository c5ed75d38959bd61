"""Table I of Nollet, Lefort and Armetta: end to end, step by step, and step by step with active learning."""

from pathlib import Path

from arith_zoo.core.metrics import Rate, percent
from arith_zoo.core.selection import Selection
from arith_zoo.engine.solving.measuring import measure
from arith_zoo.entries import store
from arith_zoo.entries.catalogue import markdown_table
from arith_zoo.entries.dispatch import resolve
from arith_zoo.evaluation.experiments.experiment import Experiment, Measurement, counts, examples, labelled, pooled
from arith_zoo.evaluation.experiments.verdicts import BETTER, NOT_REPRODUCED, error, judged

_SCHEDULE = {BETTER: "probably our decaying learning rate"}
_PER_DIGIT = {NOT_REPRODUCED: "the paper's figure looks like an error per digit"}

_PAPER = {
    "add7.end_to_end": (0.017, _SCHEDULE),
    "add7.uniform": (0.0025, _SCHEDULE),
    "add7.active": (0.0001, _SCHEDULE),
    "mul7.end_to_end": (0.376, _PER_DIGIT),
    "mul7.uniform": (
        0.955,
        {BETTER: "partly our settings, and perhaps a larger budget: [the literal run](literal.md) beats the paper too"},
    ),
    "mul7.active": (0.02, _SCHEDULE),
}
_LITERAL = ["output=softmax", "learning_rate=0.001", "decay_share=0", "short_share=0"]
_LITERAL_REASONS = {
    BETTER: "perhaps a larger budget than the paper's",
    NOT_REPRODUCED: "probably the constant rate, which leaves the weights noisy; the paper may have trained longer",
}

TEST = Selection(50_000, "test")
SMALL_CARD = "test_pairs=20000"
"""An experiment measures its runs itself, so their cards need not."""

RECIPES = {name: resolve(name, [SMALL_CARD]) for name in _PAPER}


def test_errors(folder: Path) -> Measurement:
    return counts(measure(store.load(folder), TEST))


def _methods_page(rows: list[Measurement]) -> str:
    table = []
    for name, (paper, reasons) in _PAPER.items():
        runs = labelled(rows, name)
        rates = [pooled(runs, metric) for metric in ("whole_answer", "any_step", "per_digit")]
        by_seed = ", ".join(percent(Rate(*run["whole_answer"]).share) for run in runs)
        budget = examples(runs[0]) if runs else ""
        cells = [budget, f"{100 * paper:g}%", *map(error, rates), str(len(runs)), by_seed]
        table.append([f"`{name}`", *cells, judged(paper, rates[1], reasons)])
    header = ["Method", "Examples", "Paper", "Ours: whole answer", "Ours: any step", "Ours: per digit", "Seeds"]
    return f"""\
Errors in free rollout. Every seed meets the same {TEST.count:,} test pairs, and the counts are summed over the seeds,
so the intervals leave out the spread between seeds. The paper counts an operation wrong if any step is, and the verdict
uses that column. It does not give its budget.

{markdown_table([*header, "Whole answer by seed", "Verdict"], table)}"""


def _literal_page(rows: list[Measurement]) -> str:
    table = []
    for name, (paper, _) in _PAPER.items():
        runs = labelled(rows, f"{name}.literal")
        rates = [pooled(runs, metric) for metric in ("whole_answer", "any_step", "per_digit")]
        reasons = _PER_DIGIT if name == "mul7.end_to_end" else _LITERAL_REASONS
        ours = error(pooled(labelled(rows, name), "whole_answer"))
        table.append([f"`{name}`", f"{100 * paper:g}%", *map(error, rates), judged(paper, rates[1], reasons), ours])
    header = ["Method", "Paper", "Literal: whole answer", "Literal: any step", "Literal: per digit", "Verdict"]
    return f"""\
The literal runs have a softmax in each cell, Adam at a constant 0.001 and uniform operands. They have the budgets of
[Table I](methods.md), and are measured as there.

{markdown_table([*header, "Our settings: whole answer"], table)}"""


METHODS = Experiment(
    "methods",
    "Nollet et al., Table I: three methods at equal budgets",
    test_errors,
    _methods_page,
    published=tuple(_PAPER),
    trained=RECIPES,
    seeds=(0, 1, 2),
)

LITERAL = Experiment(
    "literal",
    "Nollet et al., Table I with the paper's literal settings",
    test_errors,
    _literal_page,
    published=tuple(_PAPER),
    trained={f"{name}.literal": resolve(name, [SMALL_CARD, *_LITERAL]) for name in _PAPER},
)
