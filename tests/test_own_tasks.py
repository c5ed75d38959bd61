import json
import shutil
from dataclasses import replace

import keras
import numpy as np
import own_code
import pytest
from conftest import TINY
from own_code import TWICE_PLUS, column, one_row
from processes import forked_python

import arith_zoo
import arith_zoo.datasets
from arith_zoo import BoardTask, Cell, GridTask, Operation
from arith_zoo.datasets import arith_steps
from arith_zoo.entries import dispatch, runs, store
from arith_zoo.entries.settings import changed, with_settings

MODULE = f"--module={own_code.__file__}"
SETTINGS = dict(setting.split("=") for setting in TINY)
FLAGS = [f"--set={setting}" for setting in TINY]


@pytest.fixture(scope="module")
def board_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own") / "run"
    arith_zoo.train(own_code.board, out=folder, network=own_code.board_network, **SETTINGS)
    return folder


def test_a_run_has_a_card_and_opens_with_its_task(board_run):
    card = json.loads((board_run / "card.json").read_text())
    assert (card["name"], card["own_network"], card["domain"]) == ("twice_board", "board_network", "0..3333")
    solver = arith_zoo.load(board_run, task=own_code.board)
    assert isinstance(solver.model.layers[3], own_code.Scaled)
    found = arith_zoo.evaluate(solver, count=50)["whole_answer"]
    assert (found["k"], found["n"]) == (card["results"]["test"]["whole_answer"]["k"], 50)


def test_a_run_whose_task_is_missing_or_changed_says_so(board_run, refused):
    with pytest.raises(ValueError, match=r"'twice_board'.*task=.*--module"):
        arith_zoo.load(board_run)
    assert "'twice_board'" in refused("solve", "1@2", f"--model={board_run}")
    with pytest.raises(ValueError, match="another task called 'twice_board'"):
        arith_zoo.load(board_run, task=replace(own_code.board, highest=999))
    with pytest.raises(ValueError, match="not of 'add7'"):
        arith_zoo.load(board_run, task="add7")


def test_opening_a_run_imports_nothing_that_it_names(board_run, tmp_path):
    (tmp_path / "own_code.py").write_text("raise SystemExit('imported')")
    arguments = "evaluate", f"--model={shutil.copy(board_run / 'model.keras', tmp_path)}", "--task=add7"
    done = forked_python("-m", "arith_zoo", *arguments, cwd=tmp_path, check=False)
    assert done.returncode == 1 and "needs Scaled" in done.stderr and "imported" not in done.stderr


@pytest.mark.slow
def test_a_run_with_dropout_and_unnamed_layers_resumes_to_the_same_weights(board_run, tmp_path):
    recipe = changed(dispatch.choose(None, own_code.board), TINY)
    for _ in range(3):
        runs.train(dispatch.entry(recipe, own_code.board, own_code.board_network), tmp_path, pause_after=0)
    assert store.card(tmp_path).weights_sha256 == store.card(board_run).weights_sha256
    with pytest.raises(ValueError, match="different network"):
        arith_zoo.train(own_code.board, out=tmp_path, **SETTINGS)


@pytest.mark.slow
def test_a_sweep_takes_the_module_to_its_workers(board_run, cli, tmp_path):
    task = "--task=twice_board", "--network=board_network"
    assert cli("train", MODULE, *task, f"--out={tmp_path}", "--seeds=0,1", "--workers=1", *FLAGS).status == 0
    first, second, alone = (store.card(run).weights_sha256 for run in (*sorted(tmp_path.glob("seed-*")), board_run))
    assert alone == first != second


def test_the_commands_take_a_module(board_run, cli, refused, tmp_path):
    model = f"--model={board_run}"
    assert "first mistake" in cli("solve", "12 @ 34", model, MODULE, "--show").out
    assert "write a @ b" in refused("solve", "12+34", model, MODULE)
    assert "of 20 =" in cli("evaluate", model, MODULE, "--count=20").out
    assert "own task" in refused("train", MODULE, "--task=twice_board", "--publish")
    assert "Did you mean 'twice_grid'" in refused("export", MODULE, "--task=twice_gird")

    out = tmp_path / "x.jsonl"
    assert cli("export", MODULE, "--task=twice_grid", "--count=30", f"--out={out}").status == 0
    lines = list(map(json.loads, out.read_text().splitlines()))
    assert [line["answer"] for line in lines] == [2 * line["a"] + line["b"] for line in lines]
    scored = json.loads(cli("evaluate", MODULE, "--task=twice_grid", f"--predictions={out}", "--json").out)
    assert (scored["whole_answer"]["k"], scored["whole_answer"]["n"]) == (0, 30)


def test_a_task_has_a_tfds_builder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(arith_steps, "_EXAMPLES", {"train": 40, "validation": 4, "test": 4})
    builder = arith_zoo.datasets.builder(own_code.board, data_dir=tmp_path)
    builder.download_and_prepare()
    last = [example for example in builder.as_dataset(split="train").as_numpy_iterator() if example["step"] == 3]
    for example in last:
        assert example["target"][-1, 0].argmax() == (2 * example["a"] + example["b"]) // 1000
    others = [replace(own_code.board, highest=999), "add7", arith_zoo.task("add7", base=2)]
    folders = {arith_zoo.datasets.builder(task, data_dir=tmp_path).data_dir for task in others}
    assert len(last) == 10 and len({builder.data_dir, *folders}) == 4


def test_a_new_grid_gets_its_long_tests(tmp_path):
    arith_zoo.train(own_code.grid, out=tmp_path, **{**SETTINGS, "epochs": 1, "test_pairs": 5, "keep_share": 1})
    assert store.card(tmp_path).results["200 digits"].wrong.n > 0


@pytest.mark.slow
def test_a_network_that_sees_far_learns_from_whole_boards_and_is_not_certified(tmp_path):
    settings = {"epochs": 4, "epoch_examples": 140_000, "learning_rate": 0.02, "test_pairs": 5, "long_tests": False}
    solver = arith_zoo.train("grid.add", out=tmp_path, network=own_code.wide_network, base=2, **settings)
    assert arith_zoo.evaluate(solver, "grid_add", count=50)["whole_answer"]["k"] == 0
    certificate = arith_zoo.verify(solver)
    assert not certificate.holds and "at most 3 x 3" in certificate.checks[0].failure


def with_lambda(task):
    return keras.Sequential([keras.Input(task.input_shape), keras.layers.Lambda(lambda x: x)])


def with_logits(task):
    return keras.Sequential([keras.Input(task.input_shape), keras.layers.Dense(10)])


@pytest.mark.parametrize(
    ("recipe", "options", "message"),
    [
        ("add7", {"network": with_lambda}, "reload in safe mode"),
        ("add7", {"network": with_logits}, "end it with a sigmoid"),
        ("mul7", {"network": lambda task: with_logits(arith_zoo.task("add7"))}, "input of shape"),
        ("add7", {"network": lambda task: None}, "keras.Model"),
        ("mul7.best", {"network": with_logits}, "own MLP"),
        ("brick.separator", {"base": 2}, "decimal"),
        ("long.add", {"network": with_logits}, "no network"),
        ("grid.add", {"task": "add7"}, "board task"),
        ("grid.add", {"base": 17}, "from 2 to 16"),
        ("grid.add", {"epochs": 2.5}, "whole number"),
        ("grid.add", {"long_tests": 2}, "true or false"),
        ("grid.add", {"epoch": 2}, "Did you mean 'epochs'"),
        (own_code.grid, {"base": 2}, "written for base 10"),
        (None, {}, "a task is"),
    ],
)
def test_a_mistake_is_refused_and_leaves_no_run(recipe, options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        arith_zoo.train(recipe, out=tmp_path, **options)
    assert not (tmp_path / "run.json").exists()


@pytest.mark.parametrize(("given", "wanted"), [("0", False), ("1", True), ("false", False), ("True", True), (0, False)])
def test_a_switch_is_a_boolean_that_takes_0_and_1(given, wanted):
    assert with_settings(dispatch.resolve("grid.add"), {"long_tests": given}).long_tests is wanted


def test_a_board_is_graded_against_the_operation():
    adder = arith_zoo.load("add7.active")
    assert arith_zoo.evaluate(adder, "mul7", count=200)["whole_answer"]["k"] == 200
    assert arith_zoo.evaluate(adder, "add7", count=200)["whole_answer"]["k"] == 0
    # No sample of the task's check meets this one pair.
    nearly = Operation("nearly add", "+", lambda a, b: a + b + ((a, b) == (123, 456)))
    solver = arith_zoo.wrap(adder.model, replace(adder.task, operation=nearly))
    report = arith_zoo.evaluate(solver, operands=[123, 456])
    assert (report["whole_answer"]["k"], report["any_step"]["k"]) == (1, 0)


def wrong_on_one_column(a, b, carry):
    return divmod(2 * a + b + carry + ((a == 7) & (b == 3) & (carry == 2)), 10)


ADD7 = arith_zoo.task("add7")
DOUBLING = column(lambda a, b, carry: divmod(2 * a + b + carry, 2))


@pytest.mark.parametrize(
    ("task", "message"),
    [
        (replace(ADD7, operation=arith_zoo.task("mul7").operation), "written method gives"),
        (replace(ADD7, highest=9_999_999), "written method gives"),
        (GridTask("x", TWICE_PLUS, one_row(column(wrong_on_one_column))), "written method gives"),
        (GridTask("x", TWICE_PLUS, one_row(DOUBLING), base=2), "symbols=3"),
        (GridTask("x", TWICE_PLUS, one_row(column(lambda a, b, carry: a))), "must give a tuple"),
        (GridTask("x", TWICE_PLUS, one_row(replace(DOUBLING, reads=[((0, -1), "a")] * 3))), "off the board"),
        (GridTask("x", TWICE_PLUS, one_row(replace(DOUBLING, reads=[((0, 1), "sum")] * 3))), "nothing gives"),
        (GridTask("x", TWICE_PLUS, one_row(replace(DOUBLING, reads=[((0, 0), "sum")] * 3))), "for itself"),
        (replace(ADD7, highest=1), "so few"),
    ],
)
def test_a_task_whose_written_method_is_at_fault_is_refused(task, message, tmp_path):
    for use in (arith_zoo.StepSampler, arith_zoo.datasets.builder, lambda task: arith_zoo.train(task, out=tmp_path)):
        with pytest.raises(ValueError, match=message):
            use(task)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: replace(ADD7, width=20), "width must be 1 to 18"),
        (lambda: replace(ADD7, width=3), "highest must be"),
        (lambda: replace(ADD7, name="../x"), "name"),
        (lambda: Cell(reads=[((0, 2), "a")]), "neighbour"),
        (lambda: one_row(replace(DOUBLING, writes=["cary", "sum"])), "Did you mean 'carry'"),
        (lambda: one_row(DOUBLING, DOUBLING), "every row"),
    ],
)
def test_a_task_that_cannot_be_laid_out_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.slow
def test_the_widest_board_works_and_trains(tmp_path):
    task = BoardTask("add18", ADD7.operation, 10**18 // 2 - 1, ADD7.algorithm, width=18)
    assert task.trace(np.array([12]), np.array([10**17])).board[0, -1].tolist() == [1, *[0] * 15, 1, 2]
    arith_zoo.train("div7.active", out=tmp_path, task=task, **{**SETTINGS, "epochs": 2})
    assert store.card(tmp_path).headline.wrong.n == 50


def test_the_import_that_the_changelog_gives_builds_the_same_task():
    from arith_zoo import BoardTask as Documented
    from arith_zoo.core.operations import ADD

    assert Documented("add7", ADD, 4_999_999, ADD7.algorithm) == ADD7
