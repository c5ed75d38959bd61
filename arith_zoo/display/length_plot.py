"""Accuracy by length as a picture: a curve with its interval, or a heat map over both operands' lengths."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from arith_zoo.core.errors import InputError, needs_extra
from arith_zoo.core.metrics import Rate
from arith_zoo.core.storage import writing
from arith_zoo.core.sweeps import Point, accuracy

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_KINDS = (".png", ".svg", ".pdf")
_MOST_TICKS = 20


def require_plot(path: Path) -> None:
    """Refuse now what would otherwise fail after the measuring."""
    if path.suffix.lower() not in _KINDS:
        raise InputError(f"a plot's name must end in {', '.join(_KINDS[:-1])} or {_KINDS[-1]}")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {str(path.parent)[:200]} for the plot")
    with needs_extra("pictures"):
        import matplotlib  # noqa: F401


def write_plot(wrong: dict[Point, Rate], title: str, path: Path) -> None:
    from matplotlib.figure import Figure

    if not wrong:
        raise InputError("no problem has one of these lengths, so there is nothing to plot")
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes, right = figure.subplots(), {point: accuracy(rate) for point, rate in wrong.items()}
    (_curve if len(next(iter(right))) == 1 else _heat_map)(axes, right)
    least, most = min(each.n for each in right.values()), max(each.n for each in right.values())
    counts = f"{least:,}" if least == most else f"{least:,} to {most:,}"
    # A file's name may hold dollar signs, which would be read as mathematics.
    axes.set_title(f"{title[-70:]}\n{counts} problems at each length", parse_math=False, fontsize="medium")
    with writing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=120)


def _curve(axes: "Axes", right: dict[Point, Rate]) -> None:
    lengths = [length for (length,) in right]
    low, high = 100 * np.array([each.interval() for each in right.values()]).T
    axes.fill_between(lengths, low, high, alpha=0.25, linewidth=0, label="95% interval")
    axes.plot(lengths, [100 * each.share for each in right.values()], marker="o", markersize=3, label="accuracy")
    axes.set(xlabel="Digits of the longer operand", ylabel="Whole answers right (%)", ylim=(-2, 102))
    axes.locator_params(axis="x", integer=True)
    axes.grid(alpha=0.3)
    axes.legend()


def _heat_map(axes: "Axes", right: dict[Point, Rate]) -> None:
    a_lengths, b_lengths = (sorted(set(each)) for each in zip(*right, strict=True))
    shares = [[100 * right[a, b].share if (a, b) in right else np.nan for a in a_lengths] for b in b_lengths]
    image = axes.imshow(shares, origin="lower", vmin=0, vmax=100, aspect="auto")
    for set_ticks, lengths in ((axes.set_xticks, a_lengths), (axes.set_yticks, b_lengths)):
        step = -(-len(lengths) // _MOST_TICKS)
        set_ticks(range(0, len(lengths), step), list(map(str, lengths[::step])))
    axes.set(xlabel="Digits of a", ylabel="Digits of b")
    axes.figure.colorbar(image, ax=axes, label="Whole answers right (%)")
