"""Measurements that no card holds, kept as data in docs/results."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import arith_zoo
from arith_zoo.core.metrics import Rate
from arith_zoo.core.selection import Selection
from arith_zoo.core.storage import parse_json, write_json
from arith_zoo.entries import store
from arith_zoo.entries.card import Result
from arith_zoo.evaluation.file_scoring import score_file
from arith_zoo.files.problems import read_problems
from arith_zoo.solving.measuring import measure
from manual import fitting

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
REPRODUCTION = DOCS / "reproduction"
FORMAT_VERSION = 1

LENGTHS = (1, 2, 3, 4, 5, 7, 10, 20, 50, 100)


def read(name: str) -> dict[str, Any]:
    return parse_json((DOCS / "results" / f"{name}.json").read_bytes(), FORMAT_VERSION)


def _write(name: str, rows: list[dict[str, Any]]) -> None:
    """With the hashes of the models, so that a test can tell when a result is stale."""
    weights = {row["model"]: store.card(row["model"]).weights_sha256 for row in rows}
    write_json(DOCS / "results" / f"{name}.json", FORMAT_VERSION, {"weights": weights, "rows": rows})


def lengths() -> None:
    """Whole-answer error of three multipliers, at each pair of lengths that they take."""
    rows = []
    for name in ("mul7.end_to_end", "mul7.active", "grid.multiply"):
        solver = arith_zoo.load(name)
        for digits in product(LENGTHS, repeat=2):
            if solver.domain.covers([10 ** (each - 1) for each in digits]):
                count = 1000 if max(digits) <= 5 else 50
                wrong = measure(solver, Selection(count, "test", digits=digits)).errors["whole_answer"]
                rows.append({"model": name, "digits": digits, "k": wrong.k, "n": wrong.n})
    _write("lengths", rows)


def cards(names: Sequence[str]) -> None:
    """For when the drawing of problems changes. The weights, and the record of their making, stay."""
    for name in names:
        card, solver = store.card(name), arith_zoo.load(name)
        selections = {label: result.selection for label, result in card.results.items()}
        results = {label: Result(each, measure(solver, each).to_json()) for label, each in selections.items()}
        replace(card, results=results).write(store.locate(name))


def public(files: Sequence[str]) -> None:
    """Every exact family on other projects' problem files, each of one operation."""
    rows = []
    for file in files:
        problems = read_problems(file)
        operation = {"+": "add", "*": "multiply"}[problems.symbols[0]]
        for name in (f"{family}.{operation}" for family in ("circuit", "long", "grid")):
            errors = score_file(problems, arith_zoo.load(name)).report.errors.get("whole_answer")
            counts = {"k": errors.k, "n": errors.n} if errors else {"k": 0, "n": 0}
            rows.append({"file": Path(file).name, "problems": len(problems), "model": name, **counts})
    _write("public", rows)


def seeds(folders: Sequence[str]) -> None:
    """The outcome of each run of the grid recipes' seed sweeps."""
    rows = []
    for card in map(store.card, folders):
        wrong = card.results["validation, 1 to 10 digits"].wrong
        run = {"seed": vars(card.recipe)["seed"], "status": card.status, "seconds": card.training_seconds}
        rows.append({"model": card.recipe.name, **run, "hardware": card.hardware, "k": wrong.k, "n": wrong.n})
    _write("seeds", rows)


def bases(folders: Sequence[str]) -> None:
    """The outcome of runs in other bases, with the wrong answers of all their cards' results together."""
    rows = []
    for card in map(store.card, folders):
        settings = vars(card.recipe)
        wrong = sum((result.wrong for result in card.results.values()), Rate())
        run = {"base": settings["base"], "seed": settings["seed"], "seconds": card.training_seconds}
        rows.append({"recipe": card.recipe.name, **run, "status": card.status, "k": wrong.k, "n": wrong.n})
    write_json(DOCS / "results" / "bases.json", FORMAT_VERSION, {"rows": rows})


def scans(folders: Sequence[str]) -> None:
    """The outcome of each run of a scan's recipe, with the attempts that it took."""
    rows = []
    for folder in folders:
        card, history = store.card(folder), (store.locate(folder) / store.HISTORY).read_text(encoding="utf-8")
        *_, last = csv.DictReader(history.splitlines())
        run = {key: vars(card.recipe)[key] for key in ("base", "seed")} | {"attempts": int(last["attempt"])}
        outcome = {"status": card.status, "seconds": card.training_seconds, "hardware": card.hardware}
        rows.append({"model": card.recipe.name, **run, **outcome, "commit": card.commit})
    order = arith_zoo.names()
    _write(
        "scans", sorted(rows, key=lambda row: (order.index(row["model"]), row["base"] != 10, row["base"], row["seed"]))
    )


def plain_fit() -> None:
    write_json(DOCS / "results" / "plain_fit.json", FORMAT_VERSION, fitting.measure())
