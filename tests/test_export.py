import json

import numpy as np
import pytest
from conftest import ROOT, python

import arith_zoo
from arith_zoo.core.digits import one_hot
from arith_zoo.core.splits import in_split
from arith_zoo.tasks.built_in import TASKS

HUGGING_FACE = """
import json, sys, datasets
rows = datasets.load_dataset("json", data_files=sys.argv[1], split="train", cache_dir=sys.argv[2])
print(json.dumps(rows.to_list()))
"""


@pytest.mark.parametrize("task", TASKS)
def test_every_task_exports_problems_that_read_back_right(cli, tmp_path, task):
    path = tmp_path / "test.jsonl"
    assert cli("export", f"--task={task}", "--split=test", "--count=20", f"--out={path}").status == 0
    rows = list(map(json.loads, path.read_text().splitlines()))
    assert in_split(*np.array([(row["a"], row["b"]) for row in rows]).T, "test").all()
    assert all(len(row["steps"]) == TASKS[task].trace(*np.array([[row["a"]], [row["b"]]])).steps for row in rows)
    report = json.loads(cli("evaluate", f"--predictions={path}", "--json").out)
    assert (report["whole_answer"]["k"], report["whole_answer"]["n"]) == (0, 20)


def test_the_steps_are_the_written_method_and_the_seed_fixes_them(cli):
    first, again, other = (cli("export", "--task=add7", "--count=1", f"--seed={seed}").out for seed in (0, 0, 1))
    row = json.loads(first)
    a, b = row["a"] % 10, row["b"] % 10
    assert row["steps"][0] == f"read a[0]={a} b[0]={b}; write carry[1]={(a + b) // 10} answer[0]={(a + b) % 10}"
    assert first == again != other


def test_hugging_face_datasets_opens_the_lines(cli, tmp_path):
    cli("export", "--task=mul7", "--count=5", f"--out={(path := tmp_path / 'train.jsonl')}")
    # From the checkout, whose own datasets folder must not hide the package.
    done = python("-c", HUGGING_FACE, path, tmp_path, cwd=ROOT, env={"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)})
    assert json.loads(done.stdout) == list(map(json.loads, path.read_text().splitlines()))


def test_arrays_hold_the_steps_that_the_zoos_model_takes(cli, tmp_path):
    cli("export", "--task=add7", "--count=1500", f"--out={tmp_path / 'steps.npz'}")
    with np.load(tmp_path / "steps.npz") as arrays:
        assert arrays["board"].shape == (10_500, 4, 7) and list(arrays) == ["a", "b", "step", "board", "target"]
        board, target = TASKS["add7"].examples(arrays["a"], arrays["b"], arrays["step"])
        assert (arrays["board"] == board).all() and (arrays["target"] == target).all()
    assert ((np.asarray(arith_zoo.load("add7.active").model(one_hot(board[-7:]))) > 0.5) == one_hot(target[-7:])).all()

    cli("export", "--task=grid_multiply", "--count=9", f"--out={tmp_path / 'grid.npz'}")
    with np.load(tmp_path / "grid.npz") as arrays:
        assert arrays["target"].shape == (9, 6, 7, 4)


def test_mistakes_are_named(refused, tmp_path):
    assert "Did you mean 'mul7'" in refused("export", "--task=mul")
    assert ".jsonl or .npz" in refused("export", "--task=mul7", f"--out={tmp_path / 'x.csv'}")
    assert "folder does not exist" in refused("export", "--task=mul7", f"--out={tmp_path / 'no' / 'x.npz'}")


@pytest.mark.parametrize("task", ["grid_add", "grid_divide"])
def test_a_grids_export_repeats_no_problem_and_is_what_evaluate_draws(cli, task):
    lines = cli("export", f"--task={task}", "--split=test", "--count=2000" if task == "grid_add" else "--count=300").out
    exported = [(row["a"], row["b"]) for row in map(json.loads, lines.splitlines())]
    drawn = []
    arith_zoo.evaluate(lambda a, b: drawn.extend(zip(a, b, strict=True)) or [None] * len(a), task, count=len(exported))
    assert exported == drawn and len(set(exported)) == len(exported) >= 300


@pytest.mark.parametrize(("shape", "values"), [({"digits": 2}, range(10, 100)), ({"max_digits": 2}, range(100))])
def test_a_sample_larger_than_its_split_is_each_pair_once(shape, values):
    a, b = np.meshgrid(values, values)
    report = arith_zoo.evaluate(lambda a, b: a + b, "grid_add", count=5000, **shape)
    assert report["whole_answer"]["n"] == in_split(a, b, "test").sum()


def test_arrays_are_made_from_one_pass_over_the_problems(cli, tmp_path, monkeypatch):
    task, passes = type(TASKS["grid_divide"]), []
    records = task.records
    monkeypatch.setattr(task, "records", lambda *arguments: passes.append(1) or records(*arguments))
    assert cli("export", "--task=grid_divide", "--count=50", f"--out={tmp_path / 'x.npz'}").status == 0
    assert len(passes) == 1 and np.load(tmp_path / "x.npz")["board"].shape == (50, 96, 8, 6)
