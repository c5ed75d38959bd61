"""Measurements that no card holds, kept as data in docs/results."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, TypedDict

import arith_zoo
from arith_zoo.core.metrics import Rate
from arith_zoo.core.selection import Selection
from arith_zoo.core.storage import parse_json, write_json
from arith_zoo.engine.solving.measuring import measure
from arith_zoo.entries import store
from arith_zoo.entries.card import Card, Result
from arith_zoo.evaluation.file_scoring import score_file
from arith_zoo.evaluation.problem_files.problems import read_problems
from manual import fitting

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
REPRODUCTION = DOCS / "reproduction"
FORMAT_VERSION = 1

LENGTHS = (1, 2, 3, 4, 5, 7, 10, 20, 50, 100)


class ResultRow(TypedDict, total=False):
    """One line of a stored result. Each kind of result has some of these fields."""

    model: str
    """The name of a zoo entry."""
    recipe: str
    base: int
    seed: int
    commit: str | None
    status: str
    attempts: int
    seconds: float
    hardware: str
    file: str
    problems: int
    digits: Sequence[int]
    k: int
    """How many answers were wrong, out of `n`."""
    n: int


def read(name: str) -> dict[str, Any]:
    """The stored JSON of a result."""
    return parse_json((DOCS / "results" / f"{name}.json").read_bytes(), FORMAT_VERSION)


def read_rows(name: str) -> list[ResultRow]:
    return read(name)["rows"]


def _counts(wrong: Rate) -> ResultRow:
    return {"k": wrong.k, "n": wrong.n}


def _run(card: Card) -> ResultRow:
    """The seed and the outcome of a training run."""
    return {"seed": vars(card.recipe)["seed"], "status": card.status, "seconds": card.training_seconds}


def _write(name: str, rows: list[ResultRow]) -> None:
    """Store the rows with their models' weight hashes, so that a test can tell when a result is stale."""
    weights = {row["model"]: store.card(row["model"]).weights_sha256 for row in rows}
    write_json(DOCS / "results" / f"{name}.json", FORMAT_VERSION, {"weights": weights, "rows": rows})


def lengths() -> None:
    """Measure the wrong answers of three multipliers, at each pair of lengths that they take."""
    rows: list[ResultRow] = []
    for name in ("mul7.end_to_end", "mul7.active", "grid.multiply"):
        solver = arith_zoo.load(name)
        for digits in product(LENGTHS, repeat=2):
            if solver.domain.covers([10 ** (length - 1) for length in digits]):
                count = 1000 if max(digits) <= 5 else 50
                wrong = measure(solver, Selection(count, "test", digits=digits)).errors["whole_answer"]
                rows.append({"model": name, "digits": digits, **_counts(wrong)})
    _write("lengths", rows)


def cards(names: Sequence[str]) -> None:
    """Measure these entries' results again, after the drawing of problems has changed. The weights stay."""
    for name in names:
        card, solver = store.card(name), arith_zoo.load(name)
        results = {
            label: Result(earlier.selection, measure(solver, earlier.selection).to_json())
            for label, earlier in card.results.items()
        }
        replace(card, results=results).write(store.locate(name))


def public(files: Sequence[str]) -> None:
    """Measure circuits and grids on other projects' problem files, each of one operation."""
    rows: list[ResultRow] = []
    for file in files:
        problems = read_problems(file)
        operation = {"+": "add", "*": "multiply"}[problems.symbols[0]]
        for name in (f"{family}.{operation}" for family in ("circuit", "long", "grid")):
            wrong = score_file(problems, arith_zoo.load(name)).report.errors.get("whole_answer", Rate())
            rows.append({"file": Path(file).name, "problems": len(problems), "model": name, **_counts(wrong)})
    _write("public", rows)


def seeds(folders: Sequence[str]) -> None:
    """Record the outcome of each run of the grid recipes' seed sweeps."""
    rows: list[ResultRow] = []
    for card in map(store.card, folders):
        wrong = card.results["validation, 1 to 10 digits"].wrong
        rows.append({"model": card.recipe.name, **_run(card), "hardware": card.hardware, **_counts(wrong)})
    _write("seeds", rows)


def bases(folders: Sequence[str]) -> None:
    """Record the outcome of runs in other bases, with the wrong answers of all their cards' results together."""
    rows: list[ResultRow] = []
    for card in map(store.card, folders):
        wrong = sum((result.wrong for result in card.results.values()), Rate())
        rows.append({"recipe": card.recipe.name, "base": vars(card.recipe)["base"], **_run(card), **_counts(wrong)})
    write_json(DOCS / "results" / "bases.json", FORMAT_VERSION, {"rows": rows})


def scans(folders: Sequence[str]) -> None:
    """Record the outcome of each run of a scan's recipe, with the attempts that it took."""
    rows: list[ResultRow] = []
    for folder in folders:
        card, history = store.card(folder), (store.locate(folder) / store.HISTORY).read_text(encoding="utf-8")
        *_, last = csv.DictReader(history.splitlines())
        origin: ResultRow = {"base": vars(card.recipe)["base"], "hardware": card.hardware, "commit": card.commit}
        rows.append({"model": card.recipe.name, **origin, **_run(card), "attempts": int(last["attempt"])})
    order = arith_zoo.names()
    _write(
        "scans", sorted(rows, key=lambda row: (order.index(row["model"]), row["base"] != 10, row["base"], row["seed"]))
    )


def plain_fit() -> None:
    """Train with plain Keras, and record what it reaches."""
    write_json(DOCS / "results" / "plain_fit.json", FORMAT_VERSION, fitting.measure())
