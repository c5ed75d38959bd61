import json
import math

import keras
import numpy as np
import pytest
from conftest import TINY, shared_solver

import arith_zoo
from arith_zoo.core.digits import BLANK, one_hot
from arith_zoo.core.selection import Selection
from arith_zoo.core.splits import SPLITS, in_split
from arith_zoo.engine.training.loop import run_training
from arith_zoo.entries import store
from arith_zoo.entries.dispatch import entry, resolve
from arith_zoo.models.board.reparameterisation import digit_heads
from arith_zoo.models.board.teacher_forcing import plain_layers
from arith_zoo.tasks.built_in import BOARD_TASKS

SETTINGS = [*TINY, "task=sub7", "epochs=1", "last_units=8", "hidden_layers=2"]


@pytest.fixture(
    scope="module",
    params=["div7.active", pytest.param("div7.best", marks=pytest.mark.slow)],
    ids=["dense", "attending"],
)
def trained(request, tmp_path_factory):
    tuned = entry(resolve(request.param, SETTINGS))
    trainer, folder = tuned.begin({}), tmp_path_factory.mktemp("tuned")
    run_training(trainer, folder, "tuned", tensorboard=False, pause_after=math.inf)
    return tuned, trainer, folder


def test_the_saved_mlp_is_the_network_that_was_trained(trained):
    tuned, trainer, _ = trained
    boards, targets = tuned.task.examples(*trainer.sampler.draw(0))
    learned = 1 / (1 + np.exp(-np.asarray(trainer.model(boards))))
    saved = np.asarray(trainer.network(one_hot(boards)))
    if tuned.recipe.slots:
        # That learner scores only the step's own cells, in the board's order.
        written = targets != BLANK
        used = np.arange(2) < written.sum(axis=(1, 2))[:, None]
        assert saved[~written].max() < 1e-8
        saved, learned = saved[written], learned.reshape(-1, 2, 10)[used]
    assert np.allclose(saved, learned, rtol=1e-3, atol=1e-6)


def test_hard_examples_are_training_pairs_and_outlast_a_resume(trained):
    tuned, trainer, folder = trained
    run_training(resumed := tuned.begin({}), folder, "tuned", tensorboard=False, pause_after=math.inf)
    assert all(map(np.array_equal, resumed.network.get_weights(), trainer.network.get_weights()))
    a, b, _ = drawn = trainer.draw(1)
    assert (resumed.draw(1) == drawn).all() and (drawn != trainer.sampler.draw(1)).any()
    assert in_split(a, b, "train").all() and (a >= b).all()


@pytest.mark.parametrize("name", [name for name, task in BOARD_TASKS.items() if not task.end_to_end])
def test_the_tuned_heads_can_write_every_step(name):
    task = BOARD_TASKS[name]
    heads = digit_heads(task)
    for step in range(task.steps):
        together = heads[task.layout.written_at == step]
        assert len(set(together)) == len(together)


def test_screening_changes_no_count():
    screened = arith_zoo.load("mul7.uniform")
    (problems,) = Selection(600, "test").batches(screened.domain)
    report = screened.grade(problems)
    # One more layer makes it a network that screening does not know, so every problem is rolled out.
    unknown = keras.Model(screened.model.input, keras.layers.Identity()(screened.model.output))
    assert report == arith_zoo.wrap(unknown, "mul7").grade(problems)
    assert 0 < report.errors["whole_answer"].k < 600


def test_the_best_multiplier_was_counted_on_every_pair():
    wrong = {split: store.card("mul7.best").results[f"every {split} pair"].wrong for split in SPLITS}
    assert sum(rate.n for rate in wrong.values()) == 3163**2
    assert sum(rate.k for rate in wrong.values()) == 0


@pytest.mark.parametrize(("name", "most_wrong"), [("mul7.best", 0), ("div7.best", 3)])
def test_the_best_boards_are_plain_mlps_that_are_right_on_fresh_pairs(name, most_wrong):
    solver = shared_solver(name)
    assert plain_layers(solver.model)
    ((a, b),) = Selection(1000, "test", seed=7).batches(solver.domain)
    right = map(solver.domain.operation.oracle, a, b)
    assert sum(given != due for given, due in zip(solver.solve(a, b), right, strict=True)) <= most_wrong


def test_the_best_multiplier_is_right_on_small_and_round_operands():
    operands = [*range(13), 99, 100, 999, 1000, 3000, 3162]
    pairs = [(a, b) for a in operands for b in operands]
    assert shared_solver("mul7.best").solve(*zip(*pairs, strict=True)) == list(map(math.prod, pairs))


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
