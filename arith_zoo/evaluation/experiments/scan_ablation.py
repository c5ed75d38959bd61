"""What a scan needs in order to find multiplication: each help taken away in turn, over seeds."""

import csv
from functools import partial
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

from arith_zoo.core.metrics import Rate
from arith_zoo.core.selection import Selection
from arith_zoo.engine.solving.measuring import measure
from arith_zoo.entries import store
from arith_zoo.entries.catalogue import markdown_table
from arith_zoo.evaluation.experiments.experiment import Experiment, Measurement, counts, labelled, pooled
from arith_zoo.evaluation.experiments.verdicts import error
from arith_zoo.models.scan.spec.recipe import ScanRecipe

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BASE, _EPOCHS = 5, 10
_LONG = 100
_PROBLEMS = {
    "training size": Selection(100_000, "test", digits=(ScanRecipe.digits,)),
    "long": Selection(1000, digits=(_LONG,)),
    "hard": Selection(hard=_LONG),
}
_DISTINCT = (300, 1000, 3000, 10_000)

_scan = partial(ScanRecipe, "scan.multiply", base=_BASE, epochs=_EPOCHS, test_pairs=1000, long_tests=False)
# Short epochs, so that a run stops soon after its first clean validation.
_unproved = partial(_scan, until_certified=False, validation_pairs=100_000, rounds=10, epochs=40)

# Every other run has products by one digit among its problems, and the answer to such a problem is a partial product.
_strict = partial(_scan, base=10, epochs=30, short_problems=False, hard_share=0.0, uniform_operands=True)

_CHANGES = {
    "scan.usual": ("nothing", _scan()),
    **{f"scan.{n}_problems": (f"only {n:,} distinct problems", _scan(distinct_problems=n)) for n in _DISTINCT},
    "scan.no_short": ("no short problems", _scan(short_problems=False)),
    "scan.no_hard": ("no hard problems", _scan(hard_share=0.0)),
    "scan.no_renaming": ("no merging or splitting of messages", _scan(merging=False, splitting=False)),
    "scan.table": ("a plain table in place of the network", _scan(plain_table=True, learning_rate=0.1)),
    "scan.unproved": ("base 10, stopped by 100,000 validation pairs alone", _unproved(base=10)),
    "scan.strict": ("base 10, only uniform operands of 5 by 5 digits", _strict()),
}


def _measure(folder: Path) -> Measurement:
    solver = store.load(folder)
    with (folder / store.HISTORY).open(encoding="utf-8") as history:
        epochs = len(list(csv.DictReader(history)))
    wrong = {name: counts(measure(solver, problems))["whole_answer"] for name, problems in _PROBLEMS.items()}
    return {"certified": store.card(folder).status == "certified", "epochs": epochs, **wrong}


def _certified(runs: list[Measurement]) -> Rate:
    return Rate(sum(run["certified"] for run in runs), len(runs))


def _wrong_at_length(run: Measurement) -> bool:
    return bool(run["long"][0] or run["hard"][0])


def _page(rows: list[Measurement]) -> str:
    table = []
    for label, (change, _) in _CHANGES.items():
        if runs := labelled(rows, label):
            seconds = [run["training_seconds"] for run in runs if run["certified"]]
            errors = [f"{pooled(runs, name).share:.3%}" for name in ("training size", "long")]
            table.append([change, error(_certified(runs)), f"{median(seconds):.0f} s" if seconds else "", *errors])
    header = ["What changes", "Seeds certified", "Their median time", "Wrong at 5 digits", f"Wrong at {_LONG} digits"]
    perfect = [run for run in rows if not run["training size"][0]]
    groups = {
        "all of them": perfect,
        "those stopped by 100,000 validation pairs alone": labelled(perfect, "scan.unproved"),
        "those with no certificate": [run for run in perfect if not run["certified"]],
        "those with a certificate": [run for run in perfect if run["certified"]],
    }
    misled = [
        [name, error(Rate(sum(map(_wrong_at_length, runs)), len(runs))) if runs else "none"]
        for name, runs in groups.items()
    ]
    recipe = rows[0]["recipe"]
    return f"""\
Each row is [`scan.multiply`](../discover.md#the-zoos-scans) with one change. To save time most runs are in
base {recipe["base"]} and get one attempt of {recipe["epochs"]} epochs, so a failure here may only be slowness.
The plain table has ten times the learning rate. Times are on a core that other work shared.

The last two rows are in base 10, where some inputs are far rarer. The first of them gets 400 rounds, and stops when it
is right on all of 100,000 validation pairs, with no look at the certificate. The second is the strict setting, with 30
epochs: no short problem, no hard one, and no operand that leans to high or low digits.

{markdown_table(header, table)}
The errors are over all seeds: for each, 100,000 test problems of 5 by 5 digits and 1,000 of {_LONG} by {_LONG}. The
intervals are 95% Wilson intervals.

## Is a perfect test enough?

These are the runs above that made no mistake on their 100,000 test problems. One is wrong at length if it fails any of
the long problems, or any [hard case](../reference.md#choosing-problems) of {_LONG} digits.

{markdown_table(["Runs that were perfect at 5 digits", "Wrong at length"], misled)}"""


def _draw(rows: list[Measurement], figure: "Figure") -> None:
    labels = {f"{n:,}": f"scan.{n}_problems" for n in _DISTINCT} | {"fresh ones": "scan.usual"}
    rates = {name: _certified(runs) for name, label in labels.items() if (runs := labelled(rows, label))}
    axes = figure.subplots()
    axes.plot(list(rates), [rate.share for rate in rates.values()], marker="o")
    for name, rate in rates.items():
        axes.vlines(name, *rate.interval(), alpha=0.4)
    axes.set(xlabel="Distinct training problems", ylabel="Share of seeds certified (95% interval)", ylim=(-0.05, 1.05))


DISCOVERY = Experiment(
    "discovery",
    "What it takes to find multiplication from answers alone",
    _measure,
    _page,
    trained={label: recipe for label, (_, recipe) in _CHANGES.items()},
    seeds=tuple(range(5)),
    one_seed=("scan.strict",),
    draw=_draw,
)
