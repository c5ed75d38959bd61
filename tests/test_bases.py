import json
import random

import pytest
from conftest import TINY

import arith_zoo
from arith_zoo.core.digits import digit_counts, read_signed_digits, signed_digits
from arith_zoo.core.selection import Selection
from arith_zoo.tasks.built_in import TASKS


@pytest.mark.parametrize("base", [2, 7, 10, 16])
def test_digits_are_counted_on_both_sides_of_every_power(base):
    for length in range(1, 70):
        numbers = [0, base**length - 1, base**length, -(base**length)]
        assert digit_counts(numbers, base).tolist() == [1, length, length + 1, length + 1]


@pytest.mark.parametrize("base", range(2, 17))
def test_numbers_of_any_length_become_digits_and_back(base):
    rng = random.Random(base)
    for width in (1, 15, 16, 62, 63, 64, 5000):
        numbers = [rng.randrange(base**width), 1 - base**width, 0]
        digits = signed_digits(numbers, width, base)
        assert read_signed_digits(digits, base) == numbers and digits[0, -1] == numbers[0] % base


@pytest.mark.parametrize("base", [2, 3, 7, 10, 12, 16])
@pytest.mark.parametrize("name", TASKS)
def test_every_written_method_is_right_in_any_base(name, base):
    task = arith_zoo.task(name, base=base)
    task.check()
    (problems,) = task.usual_problems().sample(20).batches(task.domain)
    for members, trace in task.traces(problems):
        assert task.read(trace.board) == [task.operation.oracle(problems[0][i], problems[1][i]) for i in members]


def test_lengths_are_counted_in_the_base():
    task = arith_zoo.task("grid_multiply", base=2)
    ((a, b),) = Selection(100, digits=(20, 9)).batches(task.domain)
    assert {operand.bit_length() for operand in a} == {20} and {operand.bit_length() for operand in b} == {9}
    report = arith_zoo.evaluate(lambda a, b: a * b, task, digits=(20, 9), count=10)
    assert [(row["digits"], row["k"]) for row in report["by_length"]] == [((20, 9), 0)]


@pytest.mark.slow
def test_a_rule_in_base_3_is_certified_and_speaks_python_integers(cli, refused, tmp_path):
    settings = {"epochs": 20, "epoch_examples": 25_600, "hidden_units": 48, "learning_rate": 0.01, "long_tests": False}
    solver = arith_zoo.train("grid.add", out=tmp_path, base=3, seed=1, **settings)
    assert arith_zoo.verify(solver).holds and solver.solve([7**200], [5**200]) == [7**200 + 5**200]
    assert arith_zoo.evaluate(solver, "grid_add", digits=(20, 20), count=50)["by_length"][0]["digits"] == (20, 20)
    assert "(1)(1)(0)" in cli("solve", "5+7", f"--model={tmp_path}", "--show").out
    as_file = f"--model={tmp_path / 'model.keras'}", "--task=grid_add"
    assert json.loads(cli("evaluate", *as_file, "--base=3", "--count=9", "--json").out)["whole_answer"]["k"] == 0
    assert "input of shape" in refused("evaluate", *as_file)
    assert "base" in refused("train", "--recipe=grid.add", "--set=base=3", "--publish")


@pytest.mark.parametrize(
    ("recipe", "base", "lines", "operands"),
    [
        ("mul7.active", 2, slice(0, 2), ["1", "0", "1", "1", "*", "1", "0", "1", "0"]),
        # A division is drawn with its quotient on top, and its operands under the rule below that.
        pytest.param("div7.active", 16, slice(2, 3), ["A", "|", "B"], marks=pytest.mark.slow),
    ],
)
def test_a_board_trains_and_is_drawn_in_its_base(recipe, base, lines, operands, tmp_path):
    settings = dict(setting.split("=") for setting in TINY) | {"epochs": 1}
    solver = arith_zoo.train(recipe, out=tmp_path, base=base, **settings)
    assert " ".join(solver.show(11, 10).splitlines()[lines]).split() == operands
