"""Active learning over the course of training: the paper's Figure 6, and a sweep of its lambda."""

import csv
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from arith_zoo.core.metrics import Rate, percent
from arith_zoo.entries import store
from arith_zoo.entries.catalogue import markdown_table
from arith_zoo.entries.dispatch import resolve
from arith_zoo.evaluation.experiments import methods
from arith_zoo.evaluation.experiments.experiment import Experiment, Measurement, examples, labelled, pooled
from arith_zoo.evaluation.experiments.verdicts import NOT_REPRODUCED, REPRODUCED, error
from arith_zoo.tasks.built_in import BOARD_TASKS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STEPS = BOARD_TASKS["mul7"].steps
_FIRST_ADDITION = _STEPS - BOARD_TASKS["mul7"].width
_KINDS = {"multiplication steps": slice(_FIRST_ADDITION), "addition steps": slice(_FIRST_ADDITION, None)}
_NAMES = {"mul7.uniform": "Without active learning", "mul7.active": "With active learning"}
_LAST_EPOCHS = 10
_LAMBDAS = (0, 0.25, 0.5, 0.75, 1)


def _history(folder: Path) -> Measurement:
    """Every epoch's validation errors and sampling weights by step, and its pairs with any wrong step if logged."""
    pairs = vars(store.card(folder).recipe)["validation_pairs"]
    with (folder / store.HISTORY).open(encoding="utf-8") as file:
        epochs = list(csv.DictReader(file))
    any_wrong = [epoch.get("val_any_step_error") for epoch in epochs]
    return {
        "wrong": [[round(pairs * float(epoch[f"error_{step}"])) for step in range(_STEPS)] for epoch in epochs],
        "weights": [[round(float(epoch[f"weight_{step}"]), 3) for step in range(_STEPS)] for epoch in epochs],
        "any_wrong": [round(pairs * float(share)) for share in any_wrong if share] if all(any_wrong) else None,
    }


def _final(runs: list[Measurement], steps: slice) -> Rate:
    wrong = [(np.array(run["wrong"])[-_LAST_EPOCHS:, steps], run["recipe"]["validation_pairs"]) for run in runs]
    return sum((Rate(int(errors.sum()), errors.size * pairs) for errors, pairs in wrong), Rate())


def _below(first: Rate, second: Rate) -> bool:
    return first.interval()[1] < second.interval()[0]


def _curves_page(rows: list[Measurement]) -> str:
    final = {name: [_final(labelled(rows, name), steps) for steps in _KINDS.values()] for name in _NAMES}
    (products, sums), (active_products, active_sums) = final.values()
    claims = [
        ("Addition steps are harder than multiplication steps", _below(products, sums), ""),
        ("Active learning improves the addition steps", _below(active_sums, sums), ""),
        ("It improves the multiplication steps too", _below(active_products, products), "they get fewer examples"),
        ("Without it, most addition steps fail", sums.share > 0.5, "our decaying rate, and perhaps a larger budget"),
    ]
    verdicts = [
        [claim, REPRODUCED if holds else f"{NOT_REPRODUCED}: {reason}".rstrip(": ")] for claim, holds, reason in claims
    ]
    table = [[_NAMES[name], str(len(labelled(rows, name))), *map(error, final[name])] for name in _NAMES]
    return f"""\
Teacher-forced error of `mul7` on validation pairs, over the last {_LAST_EPOCHS} epochs.

{markdown_table(["Training", "Seeds", *map(str.capitalize, _KINDS)], table)}
The paper prints no numbers for this figure, so its claims are judged, by whether the intervals are apart.

{markdown_table(["The paper's claim", "Verdict"], verdicts)}
The curves are of the last seed. The whole operation is wrong if any step is.
"""


def _draw_curves(rows: list[Measurement], figure: "Figure") -> None:
    *panels, heat = figure.subplots(1, 3)
    for axes, (name, title) in zip(panels, _NAMES.items(), strict=True):
        for run in labelled(rows, name)[-1:]:
            pairs = run["recipe"]["validation_pairs"]
            errors, epochs = np.array(run["wrong"]) / pairs, np.arange(len(run["wrong"])) + 1
            for (kind, steps), colour in zip(_KINDS.items(), ("tab:blue", "tab:green"), strict=True):
                axes.plot(epochs, errors[:, steps].mean(axis=1), colour, label=kind)
            logged = run["any_wrong"]
            whole = np.array(logged) / pairs if logged else 1 - (1 - errors).prod(axis=1)
            axes.plot(epochs, whole, "tab:red", label="the whole" if logged else "the whole, estimated")
            axes.legend(loc="lower left")
        axes.set(title=title, xlabel="epoch", ylabel="error", yscale="log", ylim=(5e-5, 1.2))
    for run in labelled(rows, "mul7.active")[-1:]:
        extent = (0.5, len(run["weights"]) + 0.5, -0.5, _STEPS - 0.5)
        image = heat.imshow(np.transpose(run["weights"]), origin="lower", aspect="auto", extent=extent, vmax=0.2)
        figure.colorbar(image, label="share of the examples", extend="max")
    heat.set(title="The sampler's weights", xlabel="epoch", ylabel=f"step (additions from {_FIRST_ADDITION})")


def _sweep_point(folder: Path) -> Measurement:
    return {**methods.test_errors(folder), "any_wrong": _history(folder)["any_wrong"]}


def _last_validation(runs: list[Measurement]) -> Rate:
    return sum((Rate(run["any_wrong"][-1], run["recipe"]["validation_pairs"]) for run in runs), Rate())


def _curiosity_page(rows: list[Measurement]) -> str:
    runs = {value: labelled(rows, f"mul7.lambda-{value}") for value in _LAMBDAS}
    wrong = {value: pooled(runs[value], "whole_answer") for value in _LAMBDAS}
    validation = {value: _last_validation(runs[value]) for value in _LAMBDAS}
    table = []
    for value in _LAMBDAS:
        rates = validation[value], wrong[value], pooled(runs[value], "per_digit")
        table.append([str(value), str(len(runs[value])), *map(error, rates)])
    answer = "The sweep is not complete."
    if all(runs.values()):
        best = min(_LAMBDAS[1:], key=lambda value: validation[value].share)
        answer = (
            f"**{'Yes' if _below(wrong[best], wrong[0]) else 'No'}.** Without it {percent(wrong[0].share)} of the"
            f" answers are wrong, and at lambda {best}, the best on validation pairs, {percent(wrong[best].share)}."
        )
    return f"""\
{answer}

Each run is `mul7.active`, decay included, on a reduced budget of {examples(rows[0])} examples. Lambda is chosen
by the validation pairs with a wrong step in the last epoch, and the other errors are in free rollout on test pairs.
The intervals leave out the spread between seeds, so near neighbours are not ranked. No run
has converged on this budget, so the sweep shows how fast each learns. [Table I](methods.md) has lambda 0 and 0.5 on the
full budget, over three seeds.

{markdown_table(["Lambda", "Seeds", "Validation", "Test: whole answer", "Test: per digit"], table)}"""


def _draw_sweep(rows: list[Measurement], figure: "Figure") -> None:
    by_epoch, final = figure.subplots(1, 2)
    for row in rows:
        value, wrong = row["recipe"]["curiosity"], Rate(*row["whole_answer"])
        errors = np.array(row["any_wrong"]) / row["recipe"]["validation_pairs"]
        (line,) = by_epoch.plot(np.arange(len(errors)) + 1, errors, label=f"lambda {value:g}, seed {row['seed']}")
        spread = abs(np.array(wrong.interval())[:, None] - wrong.share)
        final.errorbar(value, wrong.share, spread, fmt="o", color=line.get_color())
    by_epoch.set(title="Validation pairs with a wrong step", xlabel="epoch", ylabel="share")
    by_epoch.legend()
    final.set(title="Wrong answers on test pairs", xlabel="lambda", ylabel="share", xticks=_LAMBDAS, ylim=(0, None))


CURVES = Experiment(
    "curves",
    "Nollet et al., Figure 6: errors by epoch",
    _history,
    _curves_page,
    published=tuple(_NAMES),
    trained={name: methods.RECIPES[name] for name in _NAMES},
    seeds=methods.METHODS.seeds,
    draw=_draw_curves,
)

CURIOSITY = Experiment(
    "curiosity",
    "Does active learning help once the learning rate decays?",
    _sweep_point,
    _curiosity_page,
    trained={
        f"mul7.lambda-{value}": resolve("mul7.active", [methods.SMALL_CARD, "epochs=40", f"curiosity={value}"])
        for value in _LAMBDAS
    },
    draw=_draw_sweep,
)
