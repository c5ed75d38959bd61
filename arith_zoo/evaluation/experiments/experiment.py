"""What an experiment consists of, and the sums that its page makes of its results."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arith_zoo.core.metrics import Rate, Report
from arith_zoo.engine.training.recipe import Recipe

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Measurement = dict[str, Any]
"""All that was measured on one model, with its `label`, `recipe` and origin. A rate is stored as [k, n]."""


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    measure: Callable[[Path], Measurement]
    """The function that measures the model in a folder."""
    page: Callable[[list[Measurement]], str]
    """The function that writes the page's Markdown, from whichever rows there are."""
    published: tuple[str, ...] = ()
    trained: Mapping[str, Recipe] = field(default_factory=dict)
    """The recipes to train, by label. Experiments that share a label share its runs."""
    seeds: tuple[int, ...] = (0,)
    one_seed: tuple[str, ...] = ()
    """The labels that get only the first of `seeds`, unless others are asked for."""
    draw: "Callable[[list[Measurement], Figure], None] | None" = None
    run: Callable[[Recipe, Path], None] | None = None
    """A function that starts or resumes a run in its folder, where plain training is not the way to make one."""

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys([*self.published, *self.trained]))

    def usual_runs(self) -> list[tuple[str, int]]:
        """The label and seed of every run, a whole seed at a time."""
        runs = [(label, seed) for seed in self.seeds for label in self.trained]
        return [(label, seed) for label, seed in runs if label not in self.one_seed or seed == self.seeds[0]]


def labelled(rows: Iterable[Measurement], label: str) -> list[Measurement]:
    return [row for row in rows if row["label"] == label]


def counts(report: Report) -> Measurement:
    return {metric: [rate.k, rate.n, *rate.squares] for metric, rate in report.errors.items()}


def pooled(rows: Iterable[Measurement], key: str) -> Rate:
    return sum((_rate(row, key) for row in rows if key in row), Rate())


def _rate(row: Measurement, key: str) -> Rate:
    k, n, *squares = row[key]
    if key.startswith("per_digit") and not squares:
        # The row does not say how its wrong digits fell on problems, so take the worst: they filled whole problems.
        digits = math.ceil(n / row[key.replace("per_digit", "whole_answer")][1])
        squares = [k * digits, k * digits, n * digits]
    return Rate(k, n, squares=tuple(squares))


def examples(row: Measurement) -> str:
    return f"{row['recipe']['epochs'] * row['recipe']['epoch_examples'] / 1e6:.3g}M"
