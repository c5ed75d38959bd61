"""The manual's pictures, from the results and the published weights."""

import tempfile
from itertools import groupby, product
from operator import itemgetter
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from selenium.webdriver import ActionChains, Keys

import arith_zoo
from arith_zoo.engine.display.animation import write_gif
from arith_zoo.entries import store
from arith_zoo.models.grid.locality import reach_of
from arith_zoo.playground.building import write_site
from arith_zoo.tasks.built_in import GRID_TASKS
from benchmarks import browsers
from manual import concept_pictures, results

FOLDER = results.DOCS / "figures"
_SCREEN = {"width": 1180, "height": 660}


def accuracy_by_length() -> Figure:
    """A heat map for each of three multipliers, over the lengths of both operands."""
    figure, lengths = Figure(figsize=(12, 4.5), layout="constrained"), results.LENGTHS
    groups = groupby(results.read_rows("lengths"), itemgetter("model"))
    for axes, (name, rows) in zip(figure.subplots(1, 3), groups, strict=True):
        accuracy = np.full((len(lengths),) * 2, np.nan)
        for row in rows:
            x, y = map(lengths.index, row["digits"])
            # Rounded down, so that 100 means no mistake.
            accuracy[y, x] = percent = 1000 * (row["n"] - row["k"]) // row["n"] / 10
            axes.text(
                x, y, f"{percent:g}", ha="center", va="center", size=8, color="black" if percent > 60 else "white"
            )
        image = axes.imshow(accuracy, origin="lower", vmin=0, vmax=100)
        trained = lengths.index(len(str(store.entry(name).domain.trained_to))) + 1
        axes.add_patch(Rectangle((-0.5, -0.5), trained, trained, fill=False, color="red", lw=2.5, clip_on=False))
        if np.isnan(accuracy).any():
            axes.text(6, 6.5, "does not fit\nits board", ha="center", va="center", color="#57606a")
        axes.set(title=name, xlabel="digits of a", ylabel="digits of b", facecolor="#eeeeee")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks(range(len(lengths)), list(map(str, lengths)))
    figure.colorbar(image, ax=figure.axes, label="right answers, %", shrink=0.8)
    figure.suptitle("Multiplication on held-out pairs. The red square is the training range.")
    return figure


def inputs_kept() -> Figure:
    """The channels that each grid rule still reads in each cell of its window, after pruning."""
    figure = Figure(figsize=(12, 3.6), layout="constrained")
    for axes, task in zip(figure.subplots(1, len(GRID_TASKS)), GRID_TASKS.values(), strict=True):
        name = f"grid.{task.operation.name}"
        live = reach_of(arith_zoo.load(name).model, len(task.layout.channels), len(task.alphabet)).live_inputs()
        for row, column in product(range(3), repeat=2):
            kept = [channel for channel, read in zip(task.layout.channels, live[row, column], strict=True) if read]
            axes.add_patch(
                Rectangle((column, row), 1, 1, facecolor="#cfe6ff" if kept else "#f3f4f6", edgecolor="white", lw=3)
            )
            axes.text(column + 0.5, row + 0.5, "\n".join(kept), ha="center", va="center", size=12)
        axes.add_patch(Rectangle((1, 1), 1, 1, fill=False, lw=2))
        axes.set(xlim=(0, 3), ylim=(3, 0), aspect=1, title=f"{name}: {live.sum()} of {live.size} inputs")
        axes.set_axis_off()
    figure.suptitle("The inputs that each rule kept, around the cell that it writes (outlined)")
    return figure


def screenshot_playground() -> None:
    """Save the playground as it shows a wrong answer beside a right one. It needs Chromium."""
    with tempfile.TemporaryDirectory() as folder, browsers.start("chromium") as browser:
        browser.browsing_context.set_viewport(context=browser.current_window_handle, viewport=_SCREEN)
        browser.get(f"{write_site(Path(folder)).as_uri()}#problem=28*83&network=mul7.end_to_end&beside=scan.multiply")
        browsers.wait_for_playground(browser)
        ActionChains(browser).send_keys(*[Keys.RIGHT] * 8).perform()
        browser.save_screenshot(FOLDER / "playground.png")


def draw() -> None:
    """Write every picture into docs/figures."""
    FOLDER.mkdir(exist_ok=True)
    for make in (accuracy_by_length, inputs_kept):
        make().savefig(FOLDER / f"{make.__name__}.png", dpi=100)
    for make in (concept_pictures.board, concept_pictures.grid, concept_pictures.brick, concept_pictures.scan):
        make().savefig(FOLDER / f"{make.__name__}.png", dpi=80)
    write_gif(arith_zoo.load("mul7.active").trace(2873, 1946), FOLDER / "mul7.gif")
    screenshot_playground()
