import json
import shutil

import keras
import numpy as np
import pytest
from conftest import shared_solver

import arith_zoo


def report_of(cli, *arguments):
    outcome = cli("evaluate", "--json", *arguments)
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


def lines_of(path):
    return list(map(json.loads, path.read_text().splitlines()))


@pytest.mark.parametrize(("name", "task"), [("mul7.uniform", "mul7"), ("grid.add", "grid_add")])
def test_a_keras_file_scores_as_the_entry_that_it_copies(cli, tmp_path, name, task):
    mine = report_of(cli, f"--model={shutil.copy(arith_zoo.path(name), tmp_path)}", f"--task={task}", "--count=300")
    assert {**mine, "model": name} == report_of(cli, f"--model={name}", "--count=300")


def test_a_wrong_shape_is_explained(refused, tmp_path):
    path = tmp_path / "mine.keras"
    keras.Sequential([keras.Input((12, 7, 10)), keras.layers.Flatten()]).save(path)
    assert "output of shape (None, 12, 7, 10)" in (message := refused("evaluate", f"--model={path}", "--task=mul7"))
    assert "has (None, 840)" in message
    assert "input of shape (None, 4, 7, 10)" in refused("evaluate", f"--model={path}", "--task=add7")
    assert "needs a --task" in refused("evaluate", f"--model={path}")
    assert "not a .keras file" in refused("evaluate", f"--model={tmp_path / 'mine.h5'}", "--task=mul7")


def test_a_file_with_code_in_it_is_not_run(refused, tmp_path):
    keras.Sequential([keras.Input((12, 7, 10)), keras.layers.Lambda(lambda x: x)]).save(tmp_path / "code.keras")
    assert "safe mode" in refused("evaluate", f"--model={tmp_path / 'code.keras'}", "--task=mul7")


def test_predictions_are_scored_in_either_form(cli, refused, tmp_path):
    (both := tmp_path / "both.txt").write_text("12*34=408\n7%4=3\n100+1=111\n2*2=four, I think\n3*3=\n")
    (problems := tmp_path / "problems.csv").write_text("a,op,b\n12,*,34\n7,%,4\n100,+,1\n2,*,2\n3,*,3\n")
    (answers := tmp_path / "answers.txt").write_text("408\n3\n111\nNone\n\n")
    together, apart = (
        report_of(cli, f"--predictions={both}"),
        report_of(cli, f"--predictions={answers}", f"--problems={problems}"),
    )
    for report in (together, apart):
        assert [report[name][key] for name in ("whole_answer", "per_digit") for key in "kn"] == [3, 5, 3, 9]
        assert report["unreadable_prediction"]["count"] == 2 and report["wrong_stated_answer"]["count"] == 0
    assert together["by_length"] == apart["by_length"]

    answers.write_text("408\n3\n")
    assert "2 lines for the 5 problems" in refused("evaluate", f"--predictions={answers}", f"--problems={problems}")
    assert "without --problems" in refused("evaluate", f"--predictions={both}", f"--problems={problems}")
    assert "would overwrite" in refused("evaluate", f"--predictions={both}", f"--failures={both}")
    assert "selects problems" in refused("evaluate", f"--predictions={both}", "--count=3")


def test_failures_are_written_with_their_first_wrong_step_and_read_back(cli, tmp_path):
    first, second = tmp_path / "first.jsonl", tmp_path / "second.jsonl"
    report = report_of(cli, "--model=mul7.uniform", "--count=500", f"--failures={first}")
    failures, solver = lines_of(first), shared_solver("mul7.uniform")
    assert len(failures) == report["whole_answer"]["k"] > 0
    for failure in failures[:3]:
        assert (
            failure["answer"]
            == failure["a"] * failure["b"]
            != failure["prediction"]
            == solver.solve([failure["a"]], [failure["b"]])[0]
        )
        assert f"at step {failure['first_wrong_step']} " in solver.show(failure["a"], failure["b"])

    again = report_of(cli, "--model=mul7.uniform", f"--problems={first}", f"--failures={second}")
    assert lines_of(second) == [{"line": line, **failure} for line, failure in enumerate(failures, 1)]
    assert again["whole_answer"]["k"] == report_of(cli, f"--predictions={first}")["whole_answer"]["k"] == len(failures)


def test_any_function_can_be_evaluated(cli, tmp_path):
    assert arith_zoo.evaluate(lambda a, b: a * b, "mul7", count=100)["whole_answer"]["k"] == 0
    assert arith_zoo.evaluate(lambda a, b: a * b + 0.5, "mul7", count=100)["whole_answer"]["k"] == 100
    assert arith_zoo.evaluate(lambda a, b: np.stack(divmod(a, b), 1), "grid_divide", count=50)["whole_answer"]["k"] == 0
    ours = arith_zoo.evaluate(shared_solver("mul7.uniform").solve, "mul7", count=400)
    assert ours["whole_answer"]["k"] == report_of(cli, "--model=mul7.uniform", "--count=400")["whole_answer"]["k"] > 0

    (tmp_path / "long.txt").write_text(f"{7**30}*{3**30}\n1+1\n")
    on_file = arith_zoo.evaluate(lambda a, b: a * b, "mul7", problems=tmp_path / "long.txt")
    assert (on_file["whole_answer"]["k"], on_file["whole_answer"]["n"], on_file["outside_domain"]["count"]) == (0, 1, 1)


@pytest.mark.parametrize(
    ("function", "message"), [(lambda a, b: [1], "one for each"), (lambda a, b: ["1"] * 5, "a str")]
)
def test_a_functions_bad_output_is_explained(function, message):
    with pytest.raises(ValueError, match=message):
        arith_zoo.evaluate(function, "add7", count=5)


def test_a_count_may_be_a_whole_float_and_nothing_else():
    assert arith_zoo.evaluate(np.multiply, "mul7", count=1e3)["whole_answer"]["n"] == 1000
    for given in ({"count": 2.5}, {"count": "9"}, {"count": [9]}, {"seed": 0.5}, {"digits": "20"}, {"digits": []}):
        with pytest.raises(ValueError, match="whole number"):
            arith_zoo.evaluate(np.multiply, "grid_multiply", **given)


def test_a_masked_answer_is_no_answer():
    assert arith_zoo.evaluate(lambda a, b: np.ma.array(a * b, mask=True), "mul7", count=5)["whole_answer"]["k"] == 5


@pytest.mark.parametrize(
    "operands",
    [
        bytearray(b"12"),
        memoryview(b"12"),
        np.array([1, 2], "datetime64[ns]"),
        np.array([1, 2], "timedelta64[ns]"),
        [np.timedelta64(1, "ns"), 2],
        np.ma.array([1, 2], mask=[False, True]),
        [1, np.ma.masked],
    ],
    ids=lambda operands: type(operands).__name__,
)
def test_what_only_looks_like_integers_is_refused(operands):
    solver = shared_solver("brick.add")
    with pytest.raises(ValueError, match="operands"):
        solver.solve(operands, [3, 4])
    assert solver.solve(np.ma.array([1, 2]), range(3, 5)) == [4, 6]


def test_a_solver_without_a_task_is_scored_on_its_own_domain_or_on_any_task():
    solver = shared_solver("long.add")
    own = arith_zoo.evaluate(solver, count=50)
    assert own["whole_answer"]["k"] == 0 and max(max(row["digits"]) for row in own["by_length"]) <= 30
    assert arith_zoo.evaluate(solver, "grid_add", hard=20)["whole_answer"]["k"] == 0
    assert arith_zoo.evaluate(solver, "mul7", count=50)["whole_answer"]["k"] == 50
