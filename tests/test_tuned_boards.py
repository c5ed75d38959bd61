import json
import math

import numpy as np
import pytest
from conftest import TINY

import arith_zoo
from arith_zoo.board.coordinates import digit_heads
from arith_zoo.board.solver import BoardSolver
from arith_zoo.board.tasks import TASKS
from arith_zoo.core.digits import one_hot
from arith_zoo.core.selection import Selection
from arith_zoo.core.splits import SPLITS, in_split
from arith_zoo.entries import store
from arith_zoo.entries.recipes import resolve
from arith_zoo.training.loop import run_course

RECIPE = resolve("mul7.best", [*TINY, "task=sub7", "epochs=1", "last_units=8", "hidden_layers=2", "every_pair=0"])


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    course, folder = RECIPE.begin({}), tmp_path_factory.mktemp("tuned")
    run_course(course, folder, "tuned", tensorboard=False, pause_after=math.inf)
    return course, folder


def test_the_saved_mlp_is_the_network_that_was_trained(trained):
    course, _ = trained
    boards, _ = TASKS["sub7"].examples(*course.sampler.draw(0))
    learned = 1 / (1 + np.exp(-np.asarray(course.trainer(boards))))
    assert np.allclose(course.network(one_hot(boards)), learned, rtol=1e-3, atol=1e-6)


def test_hard_examples_are_training_pairs_and_outlast_a_resume(trained):
    course, folder = trained
    run_course(resumed := RECIPE.begin({}), folder, "tuned", tensorboard=False, pause_after=math.inf)
    assert all(map(np.array_equal, resumed.network.get_weights(), course.network.get_weights()))
    a, b, _ = drawn = course.draw(1)
    assert (resumed.draw(1) == drawn).all() and (drawn != course.sampler.draw(1)).any()
    assert in_split(a, b, "train").all() and (a >= b).all()


@pytest.mark.parametrize("name", [name for name, task in TASKS.items() if not task.end_to_end])
def test_the_tuned_heads_can_write_every_step(name):
    task = TASKS[name]
    heads = digit_heads(task)
    for step in range(task.steps):
        together = heads[task.layout.written_at == step]
        assert len(set(together)) == len(together)


def test_screening_changes_no_count():
    screened = arith_zoo.load("mul7.uniform")
    (problems,) = Selection(600, "test").batches(screened.domain)
    report = screened.grade(problems)
    assert report == BoardSolver("plain", TASKS["mul7"], screened.model).grade(problems)
    assert 0 < report.errors["whole_answer"].k < 600


def test_the_best_multiplier_was_counted_on_every_pair():
    wrong = {split: store.card("mul7.best").results[f"every {split} pair"].wrong for split in SPLITS}
    assert sum(rate.n for rate in wrong.values()) == 3163**2
    assert wrong["test"].share <= 1e-4


def test_the_best_multiplier_is_right_on_small_and_round_operands():
    operands = [*range(13), 99, 100, 999, 1000, 3000, 3162]
    pairs = [(a, b) for a in operands for b in operands]
    assert arith_zoo.load("mul7.best").solve(*zip(*pairs, strict=True)) == list(map(math.prod, pairs))


def test_listed_operands_are_tried_in_every_pair_that_the_model_takes(cli, refused):
    report = json.loads(cli("evaluate", "--model=sub7.active", "--operands=0,5,9999999", "--json").out)
    assert (report["whole_answer"]["k"], report["whole_answer"]["n"]) == (0, 6)
    assert "operands" in refused("evaluate", "--model=sub7.active", "--operands=1,two")


def test_a_division_gives_and_shows_quotient_and_remainder():
    solver = arith_zoo.load("div7.active")
    assert solver.solve([2873194, 6], [61, 7]) == [divmod(2873194, 61), (0, 6)]
    shown = [line.split() for line in solver.show(2873194, 61).splitlines()]
    assert shown[-1] == ["33", "steps,", "all", "right"] and any(line[-5:] == list("47101") for line in shown)
    with pytest.raises(ValueError, match=r"1\.\.99"):
        solver.solve([500], [100])
