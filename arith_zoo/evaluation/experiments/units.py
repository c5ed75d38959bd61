"""Table 2 of the bricks paper: the circuits beside the NALU, and its successors."""

from itertools import chain
from pathlib import Path

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.core.metrics import Rate
from arith_zoo.core.selection import Selection
from arith_zoo.entries import dispatch, store
from arith_zoo.entries.catalogue import markdown_table
from arith_zoo.evaluation.experiments.experiment import Experiment, Measurement, examples, labelled, pooled
from arith_zoo.evaluation.experiments.verdicts import BETTER, NOT_REPRODUCED, accuracy, error, judged
from arith_zoo.models.rivals.recipes import UnitRecipe

# Inside the training range, and outside it.
_NALU = {"add": (100, 100), "subtract": (93.1, 95), "multiply": (100, 97.2), "divide": (98.9, 97.2)}
_SUCCESSORS = {"add": "nau", "subtract": "nau", "multiply": "nmu"}
_CIRCUITS = tuple(f"circuit.{operation}" for operation in _NALU)
_UNITS = (
    *(f"nalu.{operation}" for operation in _NALU),
    *(f"{unit}.{operation}" for operation, unit in _SUCCESSORS.items()),
)
_RANGES = ("inside", "outside")
_ROUNDED, _STRICT = 0.5, 0.01
_REASONS = {
    BETTER: "one unit, and a decaying rate",
    NOT_REPRODUCED: "the gate can settle on the wrong path, or between",
}


def _measure(folder: Path) -> Measurement:
    from arith_zoo.models.rivals.units import exact, outputs

    solver, recipe = store.load(folder), store.card(folder).recipe
    unit = UnitRecipe(recipe.name)
    (problems,) = Selection(exhaustive=True).batches(dispatch.entry(unit).domain)
    pairs: Array = np.array(problems)
    if isinstance(recipe, UnitRecipe):
        distance = abs(outputs(solver.model, problems) - exact(unit.operation, *pairs))
    else:
        right = map(solver.domain.operation.oracle, *problems)
        distance = np.array([0 if x == y else np.inf for x, y in zip(solver.solve(*problems), right, strict=True)])
    inside = ((pairs >= unit.trained_on[0]) & (pairs <= unit.trained_on[1])).all(axis=0)
    return {
        f"{name} {tolerance}": [int((~(distance[chosen] < tolerance)).sum()), int(chosen.sum())]
        for name, chosen in zip(_RANGES, (inside, ~inside), strict=True)
        for tolerance in (_ROUNDED, _STRICT)
    }


def _page(rows: list[Measurement]) -> str:
    table = []
    for operation in _NALU:
        for name in (model for model in chain(_CIRCUITS, _UNITS) if model.endswith(operation)):
            runs = labelled(rows, name)
            figures = {"circuit": (100, 100), "nalu": _NALU[operation]}.get(name.partition(".")[0], (None, None))
            for where, paper in zip(_RANGES, figures, strict=True):
                rounded, strict = (pooled(runs, f"{where} {tolerance}") for tolerance in (_ROUNDED, _STRICT))
                perfect = Rate(sum(not run[f"{where} {_ROUNDED}"][0] for run in runs), len(runs))
                ours = [accuracy(rounded), accuracy(strict), "" if name in _CIRCUITS else error(perfect)]
                found = judged(1 - paper / 100, rounded, _REASONS) if paper else ""
                table.append([f"`{name}`", where, f"{paper}%" if paper else "", *ours, found])
    budget = next((f" on {examples(row)} pairs" for row in rows if not row["published"]), "")
    header = ["Model", "Range", "Paper", f"Ours: within {_ROUNDED}", f"Ours: within {_STRICT}", "Seeds always right"]
    return f"""\
Each unit trains{budget} of real numbers in 10..20. The NALU's learning rate and the scale of its gate were chosen
from nine settings, on other seeds and inside that range. The NAU and NMU are not in the paper, and neither divides.

Accuracy is on every pair of integers inside the range, and on the rest of 0..30, summed over the seeds. The paper
rounds and gives no tolerance, so the verdict and the count of seeds take an output less than {_ROUNDED} from the exact
value as right. That is lax for division, hence the stricter column. A circuit must give the exact answer, remainder
included.

{markdown_table([*header, "Verdict"], table)}"""


UNITS = Experiment(
    "units",
    "Bricks, Table 2: beside the NALU, NAU and NMU",
    _measure,
    _page,
    published=_CIRCUITS,
    trained={
        **{name: UnitRecipe(name) for name in _UNITS},
        # In 10..20 a blend of both paths nearly adds, so a slow gate never commits to one.
        "nalu.add": UnitRecipe("nalu.add", gate_scale=1.0, learning_rate=0.3),
    },
    seeds=tuple(range(10)),
)
