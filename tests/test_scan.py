import json
import random
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf
from conftest import ROOT
from processes import forked_python

import arith_zoo
from arith_zoo.core.splits import in_split
from arith_zoo.entries import dispatch, recipes, runs, store
from arith_zoo.entries.settings import with_settings
from arith_zoo.models.scan.learn.keras_cell import KerasCell
from arith_zoo.models.scan.learn.quick_cell import QuickCell
from arith_zoo.models.scan.learn.teacher import Teacher
from arith_zoo.models.scan.learn.trainer import ScanTrainer
from arith_zoo.models.scan.problems import ProblemSource
from arith_zoo.models.scan.published import PUBLISHED
from arith_zoo.models.scan.run.passes import DigitBatch

SCANS = ["scan.add", "scan.subtract", "scan.multiply", "scan.short_divide", "scan.divide"]
STORED = ROOT / "tests" / "stored" / "version_2" / "scans"
QUICK = {"long_tests": False, "test_pairs": 50, "rounds": 10, "round_problems": 512, "hidden_units": 64}


def problems_of(solver, count, longest):
    rng = random.Random(0)
    pairs = [[rng.randrange(10 ** rng.randint(1, longest)) for _ in "ab"] for _ in range(count)]
    pairs = [sorted(pair, reverse=True) if solver.domain.ordered else pair for pair in pairs]
    pairs = [(a, b % 9 + 1 if "short" in solver.name else b) for a, b in pairs]
    return [list(column) for column in zip(*filter(solver.domain.covers, pairs), strict=True)]


def right_answers(solver, a, b):
    return list(map(solver.domain.operation.oracle, a, b))


def with_weights(name, layer, change):
    solver = arith_zoo.load(name)
    solver.solve([7], [3])
    found = solver.model.get_layer(layer)
    found.set_weights(change(*found.get_weights()))
    return solver


@pytest.mark.parametrize("name", SCANS)
def test_a_scan_is_right_at_any_length(name):
    solver = arith_zoo.load(name)
    for a, b in (problems_of(solver, 200, 12), problems_of(solver, 5, 300)):
        assert solver.solve(a, b) == right_answers(solver, a, b)


@pytest.mark.parametrize("name", SCANS)
def test_a_scan_takes_ten_thousand_digits(name):
    solver, a, b = arith_zoo.load(name), [10**10_000 - 1], [7]
    assert solver.solve(a, b) == right_answers(solver, a, b)
    with pytest.raises(ValueError, match="10,000 digits"):
        solver.solve([10**10_000], b)


@pytest.mark.slow
def test_multiplication_is_found_from_random_weights_in_another_base(tmp_path):
    solver = arith_zoo.train("scan.multiply", tmp_path / "run", base=3, **QUICK)
    assert arith_zoo.verify(solver).holds
    assert solver.solve([3**80 - 1], [7**50]) == [(3**80 - 1) * 7**50]
    assert len((tmp_path / "run" / "history.csv").read_text().splitlines()) < store.card(tmp_path / "run").recipe.epochs


@pytest.mark.slow
def test_long_division_is_found_from_random_weights_in_base_2(tmp_path):
    solver = arith_zoo.train("scan.divide", tmp_path / "run", base=2, **QUICK)
    assert arith_zoo.verify(solver).holds
    assert solver.solve([3**80], [7**20]) == [divmod(3**80, 7**20)]


@pytest.mark.parametrize("name", SCANS)
def test_a_finished_run_of_an_earlier_release_opens_and_is_certified(name):
    folder = STORED / "finished" / name.removeprefix("scan.")
    assert arith_zoo.verify(folder).holds
    solver = arith_zoo.load(folder)
    assert solver.solve([10**30], [2]) == right_answers(solver, [10**30], [2])


@pytest.mark.slow
@pytest.mark.parametrize("name", SCANS)
def test_a_paused_run_of_an_earlier_release_resumes(name, cli, tmp_path):
    folder = shutil.copytree(STORED / "paused" / name.removeprefix("scan."), tmp_path / "run")
    settings = json.loads((folder / "run.json").read_text())["recipe"]
    flags = [f"--set={key}={value}" for key, value in settings.items() if key != "name"]
    outcome = cli("train", f"--recipe={name}", f"--out={folder}", *flags)
    assert "Resuming after epoch 1" in outcome.err and "The certificate holds." in outcome.out


def test_the_longest_operand_in_training_is_a_setting():
    source = ProblemSource(replace(recipes.RECIPES["scan.multiply"], digits=3))
    drawn = source.draw(np.random.default_rng(0), 100, max(source.levels))
    assert list(map(len, drawn.operands)) == [3, 3]
    with pytest.raises(ValueError, match="digits must be small enough"):
        ProblemSource(replace(recipes.RECIPES["scan.multiply"], digits=10))


def test_an_uncertified_run_gets_no_theorem(refused, tmp_path):
    settings = QUICK | {"base": 3, "epochs": 1, "rounds": 1}
    solver = arith_zoo.train("scan.multiply", tmp_path / "run", **settings)
    with pytest.raises(ValueError, match="not certified"):
        solver.lean()
    assert "not certified" in refused("verify", f"--model={tmp_path / 'run'}", f"--lean={tmp_path / 'a.lean'}")
    assert not (tmp_path / "a.lean").exists()


@pytest.mark.parametrize("key", ["multiply", "divide"])
def test_the_searchs_cell_learns_exactly_as_the_keras_cell_does(key):
    recipe = with_settings(recipes.RECIPES[f"scan.{key}"], QUICK | {"base": 3, "batch_size": 64})
    scan = PUBLISHED[key].scan(3)
    quick, usual = QuickCell(scan, recipe), KerasCell(scan, recipe)
    usual.network.set_weights(quick.network.get_weights())
    before = quick.table()
    batches, _ = Teacher(recipe, scan, ProblemSource(recipe)).teach(before, np.random.default_rng(0), splitting=False)
    for cell in (quick, usual):
        cell.learn(*batches)
    for name in ("digit_logits", "message_logits", "scores"):
        ours, theirs = getattr(quick.table(), name), getattr(usual.table(), name)
        assert np.abs(ours - theirs).max() < 0.01 < np.abs(ours - getattr(before, name)).max() / 5


@pytest.mark.slow
def test_the_trainer_learns_whatever_the_answers_say():
    """Given differences under addition's name, it subtracts: nothing but the answers tells it the operation."""
    adding, subtracting = (dispatch.entry(with_settings(recipes.RECIPES[name], QUICK)) for name in SCANS[:2])
    trainer = ScanTrainer(
        adding.recipe, PUBLISHED["add"].scan(10), ProblemSource(subtracting.recipe), lambda table: False
    )
    for epoch in range(3):
        trainer.run_epoch(epoch)
    assert adding.solver(trainer.network).solve([10**30], [1]) == [10**30 - 1]
    assert subtracting.solver(trainer.network).certify().holds
    assert not adding.solver(trainer.network).certify().holds


def test_the_trainer_imports_no_arithmetic():
    """The package's own __init__ imports everything, so it is replaced by an empty one."""
    program = f"""
import sys, types
sys.modules["arith_zoo"] = package = types.ModuleType("arith_zoo")
package.__path__ = {list(arith_zoo.__path__)}
import arith_zoo.models.scan.learn.trainer, arith_zoo.models.scan.learn.quick_cell, arith_zoo.models.scan.learn.examples
print(*sys.modules)"""
    modules = {module.removeprefix("arith_zoo.") for module in forked_python("-c", program).stdout.split()}
    assert "models.scan.learn.guessing" in modules
    assert not modules & {"tasks", "core.operations", "models.scan.prove.identities", "models.scan.prove.certificate"}
    assert "models.scan.prove.laws" not in modules


@pytest.mark.parametrize("name", SCANS)
def test_a_trainer_is_handed_training_pairs_of_five_digits_and_their_answers_alone(name):
    entry = dispatch.entry(recipes.RECIPES[name])
    source = ProblemSource(entry.recipe)
    assert DigitBatch._fields == ("operands", "answer", "before")
    for rows in source.levels:
        drawn = source.draw(np.random.default_rng(rows), 100, rows)
        a, b, *answer = (10 ** np.arange(len(digits)) @ digits for digits in (*drawn.operands, *drawn.answer))
        assert max(map(len, drawn.operands)) <= 5 and drawn.before is None and in_split(a, b, "train").all()
        right = list(map(entry.domain.operation.oracle, a.tolist(), b.tolist()))
        assert np.array_equal(np.column_stack(answer), np.reshape(right, (100, -1)))


def test_a_fixed_set_of_problems_has_the_size_asked_for():
    source = ProblemSource(replace(recipes.RECIPES["scan.multiply"], distinct_problems=200))
    drawn = [source.draw(np.random.default_rng(0), 2000, rows) for rows in source.levels]
    assert sum(np.unique(np.vstack(batch.operands), axis=1).shape[1] for batch in drawn) == 200


@pytest.mark.slow
def test_a_run_that_restarts_and_is_paused_ends_as_an_unbroken_one_does(tmp_path):
    settings = QUICK | {"base": 2, "epochs": 3, "attempt_epochs": 2, "rounds": 1, "margin": 100}
    entry = dispatch.entry(with_settings(recipes.RECIPES["scan.add"], settings))
    runs.train(entry, tmp_path / "whole")
    runs.train(entry, tmp_path / "paused", pause_after=0)
    assert not runs.is_finished(entry, tmp_path / "paused")
    runs.train(entry, tmp_path / "paused")
    assert store.card(tmp_path / "whole").weights_sha256 == store.card(tmp_path / "paused").weights_sha256
    attempts = [line.split(",")[3] for line in (tmp_path / "whole" / "history.csv").read_text().splitlines()]
    assert attempts == ["attempt", "1", "1", "2"]


def swap_rows(kernel):
    return [kernel[[*range(8), 9, 8, *range(10, len(kernel))]]]


@pytest.mark.parametrize(
    ("name", "layer", "change"),
    [
        *((name, "b_factor", swap_rows) for name in SCANS),
        ("scan.multiply", "before_factor", swap_rows),
        ("scan.multiply", "next_message", lambda kernel, bias: [kernel * 0, bias]),
        ("scan.multiply", "shift", lambda kernel: [kernel[:, ::-1]]),
        ("scan.divide", "scores", lambda kernel: [kernel[::-1]]),
    ],
)
def test_changed_weights_change_the_answers_and_the_certificate_names_a_wrong_problem(name, layer, change):
    solver = with_weights(name, layer, change)
    certificate = arith_zoo.verify(solver)
    assert not certificate.holds
    failure = next(check.failure for check in certificate.checks if check.failure)
    problem = failure.rpartition("; ")[2].partition(" gives")[0]
    a, b = ([int(operand)] for operand in problem.split(solver.domain.operation.sign))
    assert max(a + b) < 10**7 and solver.solve(a, b) != right_answers(solver, a, b)


def test_any_code_of_messages_is_accepted():
    solver = arith_zoo.load("scan.multiply")
    read, passed = (solver.model.get_layer(name) for name in ("message_factor", "next_message"))
    order = [0, *range(19, 0, -1)]
    read.set_weights([read.get_weights()[0][order]])
    passed.set_weights([weight[..., order] for weight in passed.get_weights()])
    assert arith_zoo.verify(solver).holds
    assert solver.show(987, 65) != arith_zoo.load("scan.multiply").show(987, 65)


def test_weights_that_are_not_finite_are_refused():
    assert not arith_zoo.verify(with_weights("scan.add", "a_factor", lambda kernel: [kernel * np.nan])).holds


@pytest.mark.parametrize("shift", [1, 2])
def test_the_rows_run_side_by_side_as_they_would_one_by_one(shift):
    solver = with_weights("scan.multiply", "shift", lambda kernel: [np.eye(3, dtype=np.float32)[[shift]]])
    for a, b in zip(*problems_of(solver, 10, 6), strict=True):
        last_row = re.findall(r"\d", solver.show(a, b).splitlines()[-2])
        assert solver.solve([a], [b]) == [int("".join(last_row))]


def test_the_saved_model_solves_long_problems_and_refuses_others():
    saved = {
        name: tf.saved_model.load(str(store.locate(f"scan.{name}") / "saved_model"))
        for name in ("multiply", "short_divide")
    }
    product = saved["multiply"].solve([[9] * 300], [[9] * 300])["answer"].numpy()[0]
    assert int("".join(map(str, product))) == (10**300 - 1) ** 2
    for b, message in [([[1, 2]], "single digit"), ([[0]], "division by zero"), ([[10]], "digits 0..9")]:
        with pytest.raises(tf.errors.InvalidArgumentError, match=message):
            saved["short_divide"].solve([[4, 2]], b)


def test_explain_finds_a_state_for_each_carry(cli):
    out = cli("explain", "--model=scan.multiply").out
    assert "one column to the right" in out and "-->" in out
    machines = out.partition("smallest equivalent machine")[2].partition("\n\n")[0].splitlines()[1:]
    assert [line.count("[") for line in machines] == list(range(1, 11))


def test_explain_lists_a_grids_rule_from_its_weights(cli):
    header, *rows = (line for line in cli("explain", "--model=grid.add").out.splitlines() if "->" in line)
    assert header.split("->")[0].strip() == "own a | own b | right carry"
    rule = [[int(word) for word in row.split() if word.isdigit()] for row in rows]
    assert len(rule) == 200 and all(a + b + carry == 10 * out + digit for a, b, carry, out, digit in rule)


def test_what_has_no_explanation_proof_or_page_says_so(refused, tmp_path):
    assert "a scan or a grid" in refused("explain", "--model=add7.active")
    assert "needs a --model" in refused("explain")
    assert "no Lean proof" in refused("verify", "--model=grid.add", f"--lean={tmp_path / 'a.lean'}")
    assert "needs a --model" in refused("verify", f"--lean={tmp_path / 'a.lean'}")
    assert "5,000 cells" in refused("solve", f"{10**80}*{10**80}", "--model=scan.multiply", "--show")
    assert not list(tmp_path.iterdir())
