"""Figure 8 and Table III of Nollet, Lefort and Armetta: the neurons that one digit operation relies on."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.core.metrics import Rate
from arith_zoo.core.splits import distinct_pairs
from arith_zoo.entries import store
from arith_zoo.entries.catalogue import markdown_table
from arith_zoo.evaluation.experiments import methods
from arith_zoo.evaluation.experiments.experiment import Experiment, Measurement, pooled
from arith_zoo.evaluation.experiments.verdicts import BETTER, NOT_REPRODUCED, accuracy, verdict
from arith_zoo.tasks.built_in import BOARD_TASKS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TASK = BOARD_TASKS["mul7"]
# Neurons dropped: accuracy on any digits, then the mean, deviation, least and most on the targeted ones.
_PAPER = {
    0: (99.9, 99.9, 0.17, 99.5, 99.9),
    1: (98.5, 85.6, 22.4, 43.9, 99.9),
    3: (95.8, 67.5, 36.9, 11.8, 99.5),
    5: (91.0, 51.2, 40.9, 2.8, 97.3),
    10: (72.3, 24.8, 34.1, 0, 83.0),
    15: (50.2, 10.3, 19.1, 0, 49.7),
    20: (33.3, 3.3, 6.8, 0, 18.1),
}
_TARGETS = [
    (5, 3, 1),
    (2, 9, 4),
    (3, 7, 2),
    (4, 4, 0),
    (6, 8, 5),
    (7, 2, 1),
    (8, 6, 3),
    (9, 9, 7),
    (1, 5, 2),
    (7, 7, 6),
]
"""A digit of a, a digit of b and a carry. The first is the paper's; the others were fixed before measuring."""
_POOL, _TARGETED, _ANY_PAIRS = 100_000, 512, 64
_NEURONS_DRAWN = 60


def _any_steps(split: str) -> Array:
    """Rows of a, b and step."""
    a, b = distinct_pairs(np.random.default_rng(0), _ANY_PAIRS, _TASK.highest, split)
    return np.array([a.repeat(_TASK.steps), b.repeat(_TASK.steps), np.tile(np.arange(_TASK.steps), len(a))])


def targeted_steps(split: str) -> list[Array]:
    """For each target, rows of a, b and step, where the step is that operation at any place on the board."""
    rng = np.random.default_rng(0)
    a, b = distinct_pairs(rng, _POOL, _TASK.highest, split)
    trace = _TASK.trace(a, b)
    steps = np.array([step for step in range(_TASK.steps) if trace.read_by(step)[:2].sum() == 2])
    steps = steps[[trace.read_by(step).sum() == 3 for step in steps]]
    read = np.stack([trace.board[:, trace.read_by(step)] for step in steps], axis=1)
    found = [rng.permutation(np.argwhere((read == target).all(axis=-1)))[:_TARGETED].T for target in _TARGETS]
    return [np.array([a[pairs], b[pairs], steps[places]]) for pairs, places in found]


def _measure(folder: Path) -> Measurement:
    import keras

    from arith_zoo.engine.backend.encoding import decode, encode

    model, rng = store.load(folder).model, np.random.default_rng(0)
    last = model.get_layer("scores").input
    body, head = keras.Model(model.input, last), keras.Model(last, model.output)

    def activations(cases: Array) -> tuple[Array, Array]:
        boards, due = _TASK.examples(*cases)
        return keras.ops.convert_to_numpy(body(encode(boards, _TASK.alphabet))), due

    def wrong(hidden: Array, due: Array, dropped: Array) -> list[int]:
        written = decode(
            head(np.where(np.isin(np.arange(hidden.shape[1]), dropped), 0, hidden)), _TASK.alphabet, _TASK.threshold
        )
        return [int((keras.ops.convert_to_numpy(written) != due).any(axis=(1, 2)).sum()), len(due)]

    usual, any_test = activations(_any_steps("validation"))[0].mean(axis=0), activations(_any_steps("test"))
    row: Measurement = {"targets": [], "usual": usual.astype(float).round(3).tolist()}
    for ranking, cases in zip(targeted_steps("validation"), targeted_steps("test"), strict=True):
        hidden, targeted = activations(ranking)[0], activations(cases)
        ranked = np.argsort(usual - hidden.mean(axis=0), kind="stable")
        # Dropping a neuron that never fires would make the control look harmless.
        control = rng.permutation(np.flatnonzero(usual))
        trials = {"any": (any_test, ranked), "targeted": (targeted, ranked), "control": (targeted, control)}
        row["targets"].append(
            {f"{kind} {n}": wrong(*on, order[:n]) for kind, (on, order) in trials.items() for n in _PAPER}
        )
        if "by_step" not in row:
            means = {step: hidden[ranking[2] == step].mean(axis=0) for step in np.unique(ranking[2]).tolist()}
            row["by_step"] = {step: mean.astype(float).round(3).tolist() for step, mean in means.items()}
    return row


def _spread(figures: tuple[float, ...]) -> str:
    return "{:.1f}% ± {:.1f} ({:.1f} to {:.1f})".format(*figures)


def _page(rows: list[Measurement]) -> str:
    targets, table = [target for row in rows for target in row["targets"]], []
    for count, paper in _PAPER.items():
        wrong = {kind: pooled(targets, f"{kind} {count}") for kind in ("any", "targeted", "control")}
        right = 100 - 100 * np.array([Rate(*target[f"targeted {count}"]).share for target in targets])
        found = verdict(1 - paper[1] / 100, wrong["targeted"])
        # Less damage is not better here: the paper's claim is the damage.
        if found in (BETTER, NOT_REPRODUCED):
            less = wrong["targeted"].share < 1 - paper[1] / 100
            found = f"{NOT_REPRODUCED}: {'less' if less else 'more'} damage, with other targets and another network"
        spread = _spread((right.mean(), right.std(), right.min(), right.max()))
        ours = [accuracy(wrong["targeted"]), spread, accuracy(wrong["control"])]
        table.append([str(count), f"{paper[0]}%", accuracy(wrong["any"]), _spread(paper[1:]), *ours, found])
    header = ["Dropped", "Paper: any digits", "Ours: any digits", "Paper: targeted", "Ours: targeted"]
    return f"""\
Teacher-forced step accuracy of `mul7.active` with neurons of its last hidden layer set to zero. For each of
{len(_TARGETS)} operations, such as 5 x 3 + 1, neurons are ranked on validation pairs by their mean activation on it
less their usual one. Accuracy is on test pairs. The control drops as many random neurons, of those that ever fire, and
is measured on the targeted operation. A spread is the mean, deviation and range over the targets.

{markdown_table([*header, "Ours: spread", "Ours: random control", "Verdict"], table)}"""


def _draw(rows: list[Measurement], figure: "Figure") -> None:
    usual, by_step = np.array(rows[0]["usual"]), np.array(list(rows[0]["by_step"].values()))
    target = by_step.mean(axis=0)
    shown = np.argsort(usual - target, kind="stable")[:_NEURONS_DRAWN]
    curves, heat = figure.subplots(2, sharex=True)
    curves.plot(target[shown], "o-", color="tab:blue", ms=3, label="5 x 3 + 1, at any place")
    curves.plot(usual[shown], "o-", color="tab:red", ms=3, label="any step")
    curves.set(title="The last hidden layer", ylabel="mean activation")
    curves.legend()
    figure.colorbar(heat.imshow(by_step[:, shown], aspect="auto"), ax=heat, label="on 5 x 3 + 1")
    heat.set_yticks(range(len(by_step)), list(rows[0]["by_step"]), size=8)
    heat.set(xlabel=f"the {len(shown)} neurons that rise most on it", ylabel="step")


ABLATION = Experiment(
    "ablation",
    "Nollet et al., Figure 8 and Table III: neurons for one digit operation",
    _measure,
    _page,
    published=("mul7.active",),
    trained={"mul7.active": methods.RECIPES["mul7.active"]},
    draw=_draw,
)
