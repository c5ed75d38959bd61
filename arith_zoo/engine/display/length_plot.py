"""Accuracy by length as a picture: a curve with its interval, or a heat map over both operands' lengths."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from arith_zoo.core.errors import InputError, needs_extra
from arith_zoo.core.metrics import Rate
from arith_zoo.core.storage import writing
from arith_zoo.core.sweeps import Point

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_KINDS = (".png", ".svg", ".pdf")
_MOST_TICKS = 20

Sweep = dict[Point, Rate]
"""A rate at each length, or at each pair of lengths."""


def require_plot(path: Path) -> None:
    """Refuse now what would otherwise fail after the measuring."""
    if path.suffix.lower() not in _KINDS:
        raise InputError(f"a plot's name must end in {', '.join(_KINDS[:-1])} or {_KINDS[-1]}")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {str(path.parent)[:200]} for the plot")
    with needs_extra("pictures"):
        import matplotlib  # noqa: F401


def write_plot(models: Sequence[tuple[str, Sweep]], path: Path, operands: int = 2) -> None:
    """Draw each named model's errors as accuracy. Curves share one pair of axes, and heat maps stand side by side."""
    from matplotlib.figure import Figure

    right = [(name, {point: rate.complement() for point, rate in wrong.items()}) for name, wrong in models if wrong]
    if not right:
        raise InputError("no problem has one of these lengths, so there is nothing to plot")
    is_curve = len(next(iter(right[0][1]))) == 1
    panels = 1 if is_curve else len(right)
    figure = Figure(figsize=(7 * panels, 4.5), layout="constrained")
    if is_curve:
        _curves(
            figure.subplots(), right, {1: "the operand", 2: "the longer operand"}.get(operands, "the longest operand")
        )
    else:
        for axes, (name, rates) in zip(figure.subplots(1, panels, squeeze=False)[0], right, strict=True):
            _heat_map(axes, rates)
            _set_title(axes, name, list(rates.values()))
    with writing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=120)


def _set_title(axes: "Axes", name: str, rates: list[Rate]) -> None:
    least, most = min(rate.n for rate in rates), max(rate.n for rate in rates)
    counts = f"{least:,}" if least == most else f"{least:,} to {most:,}"
    # A file's name may hold dollar signs, which would be read as mathematics.
    axes.set_title(f"{name[-70:]}\n{counts} problems at each length", parse_math=False, fontsize="medium")


def _curves(axes: "Axes", right: list[tuple[str, Sweep]], measured: str) -> None:
    lines, dashed = [], []
    for _, rates in right:
        lengths = [length for (length,) in rates]
        least, most = zip(*(rate.ends() for rate in rates.values()), strict=True)
        low, high = [100 * rate.interval()[0] for rate in least], [100 * rate.interval()[1] for rate in most]
        lines += axes.plot(lengths, [100 * rate.share for rate in least], marker="o", markersize=3)
        if least != most:
            dashed = axes.plot(lengths, [100 * rate.share for rate in most], "--", color=lines[-1].get_color())
        band = axes.fill_between(lengths, low, high, alpha=0.25, linewidth=0, color=lines[-1].get_color())
    axes.set(xlabel=f"Digits of {measured}", ylabel="Whole answers right (%)", ylim=(-2, 102))
    axes.locator_params(axis="x", integer=True)
    axes.grid(alpha=0.3)
    if len(right) == 1:
        title, shown, labels = right[0][0], [band, *lines], ["95% interval", "accuracy"]
    else:
        title, shown, labels = "Accuracy, with 95% intervals", [*lines], [name[-50:] for name, _ in right]
    legend = axes.legend(shown + dashed, labels + ["if the unclear replies are right"] * len(dashed))
    for label in legend.get_texts():
        label.set_parse_math(False)
    _set_title(axes, title, [rate for _, rates in right for rate in rates.values()])


def _heat_map(axes: "Axes", right: Sweep) -> None:
    a_lengths, b_lengths = (sorted(set(lengths)) for lengths in zip(*right, strict=True))
    shares = [[100 * right[a, b].share if (a, b) in right else np.nan for a in a_lengths] for b in b_lengths]
    image = axes.imshow(shares, origin="lower", vmin=0, vmax=100, aspect="auto")
    for set_ticks, lengths in ((axes.set_xticks, a_lengths), (axes.set_yticks, b_lengths)):
        step = -(-len(lengths) // _MOST_TICKS)
        set_ticks(range(0, len(lengths), step), list(map(str, lengths[::step])))
    axes.set(xlabel="Digits of a", ylabel="Digits of b")
    unclear = sum(rate.leeway for rate in right.values())
    note = f"\nUnclear replies, which count as wrong: {unclear:,}" if unclear else ""
    axes.figure.colorbar(image, ax=axes, label=f"Whole answers right (%){note}")
