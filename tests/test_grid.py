import random
from functools import partial
from itertools import product

import keras
import numpy as np
import pytest
import tensorflow as tf
from conftest import shared_solver

import arith_zoo
from arith_zoo.core.digits import BLANK, from_digits, signed_digits
from arith_zoo.core.hard_cases import hard_cases
from arith_zoo.core.splits import in_split
from arith_zoo.entries import dispatch, runs, store
from arith_zoo.models.grid import states
from arith_zoo.models.grid.locality import reach_of
from arith_zoo.models.grid.settling import convolve_until_settled
from arith_zoo.tasks import grid, layout
from arith_zoo.tasks.built_in import GRID_TASKS

ORACLES = {"add": int.__add__, "subtract": int.__sub__, "multiply": int.__mul__, "divide": divmod}
for_every_operation = pytest.mark.parametrize("operation", ORACLES)
TINY = ["epochs=2", "epoch_examples=1024", "hidden_units=8", "validation_pairs=32", "test_pairs=5", "long_tests=0"]


def solver_of(operation):
    return shared_solver(f"grid.{operation}")


def task_of(operation):
    return GRID_TASKS[f"grid_{operation}"]


def live_inputs(model):
    return reach_of(model, *model.input_shape[-2:]).live_inputs()


def random_pairs(operation, lengths, seed=0):
    rng = random.Random(seed)
    return task_of(operation).admitted(tuple(rng.randrange(10 ** (n - 1), 10**n) for n in pair) for pair in lengths)


def assert_exact(operation, pairs):
    a, b = zip(*pairs, strict=True)
    assert solver_of(operation).solve(a, b) == list(map(ORACLES[operation], a, b))


def opening(operation, a, b):
    shape = task_of(operation).layout
    digits = [signed_digits([number], len(str(number))) for number in (a, b)]
    return shape.opening(shape.kinds(*(operand.shape[1] for operand in digits)), *digits)


@for_every_operation
def test_the_written_method_is_right(operation):
    task = task_of(operation)
    for lengths in [(1, 1), (6, 2), (3, 6), (7, 7)]:
        a, b = np.array(random_pairs(operation, [lengths] * 200)).T
        board, kinds = task.trace(a, b).board, task.layout.kinds(len(str(a.max())), len(str(b.max())))
        parts = [from_digits(board[:, places]) for places in task.layout.answer_places(kinds)]
        assert (
            np.column_stack(parts).squeeze().tolist()
            == np.array(list(map(ORACLES[operation], a.tolist(), b.tolist()))).tolist()
        )


@for_every_operation
def test_the_rule_is_exact_far_past_its_training(operation):
    far = {"multiply": 60, "divide": 14}.get(operation, 1000)
    short = list(product(range(1, 7), repeat=2))
    assert_exact(operation, random_pairs(operation, [*short, (far, far), (far, far // 2), (far, 1), (1, far)]))


@for_every_operation
def test_the_rule_is_exact_on_the_hard_cases(operation):
    cases = hard_cases({"multiply": 15, "divide": 6}.get(operation, 100), signed=False)
    assert_exact(operation, task_of(operation).admitted(cases))


@for_every_operation
def test_the_rule_kept_the_inputs_that_the_method_reads(operation):
    shape = task_of(operation).layout
    read = {(1 + down, 1 + right, name) for cell in shape.cells for (down, right), name in cell.reads}
    kept = {(row, column, shape.channels[c]) for row, column, c in np.argwhere(live_inputs(solver_of(operation).model))}
    assert kept == read | ({(1, 1, "mark")} if operation == "divide" else set())


@for_every_operation
def test_the_model_is_stock_convolutions_on_a_board_of_any_size(operation):
    model = keras.models.load_model(arith_zoo.path(f"grid.{operation}"))
    assert model.input_shape[:3] == (None, None, None)
    assert {type(layer) for layer in model.layers if layer.weights} == {keras.layers.Conv2D}
    assert store.card(f"grid.{operation}").status == "certified"


@pytest.mark.parametrize("noise", [0, 0.15, 1])
@pytest.mark.parametrize(("operation", "a", "b"), [("multiply", 9075, 389), ("divide", 97, 8)])
def test_skipping_unchanged_cells_gives_the_boards_of_the_full_convolution(operation, a, b, noise, borrowed_solver):
    solver, rng = borrowed_solver(f"grid.{operation}"), np.random.default_rng(0)
    solver.model.set_weights([array + rng.normal(0, noise, array.shape) for array in solver.model.get_weights()])
    boards = opening(operation, a, b)
    rollout = solver.rollout(layout.on_canvas([boards], (50, 9)))
    rollout.run()
    plain, within_cap = tf.function(partial(convolve_until_settled, solver.model, solver.task.alphabet))(boards)
    assert (rollout.boards[:, : boards.shape[1], : boards.shape[2]] == plain).numpy().all()
    assert rollout.within_cap == within_cap.numpy()


def test_the_rollout_takes_the_steps_of_the_written_method():
    trace = task_of("multiply").trace(np.array([2873]), np.array([1946]))
    rollout = solver_of("multiply").rollout(trace.before(0))
    assert [(rollout.boards == trace.before(step + 1)).all() for step, _ in enumerate(rollout)] == [True] * trace.steps


def test_a_board_that_never_settles_gives_none(borrowed_solver):
    solver = borrowed_solver("grid.add")
    window, _, hidden, _, scores, bias = weights = [np.zeros_like(array) for array in solver.model.get_weights()]
    # The sum channel writes 1 over a 0, and 0 over anything else.
    window[1, 1, 33, 0], hidden[0, 0, 0, 0], scores[0, 0, 0, 34], bias[33] = 1, 1, 2, 1
    solver.model.set_weights(weights)
    assert solver.solve([12], [34]) == [None] and "did not settle" in solver.show(12, 34)


def test_show_draws_the_board_and_marks_a_wrong_cell(cli, borrowed_solver):
    assert cli("solve", "987+65", "--model=grid.add", "--show").out.splitlines() == [
        "        0  9  8  7",
        "+       0  0  6  5",
        "       ---------------",
        "carry      1  1  1",
        "=      (1)(0)(5)(2)",
        "4 steps, all right; the answer is in (parentheses)",
        "1052",
    ]
    solver = borrowed_solver("grid.add")
    solver.model.weights[-1].assign_sub(1000.0 * (np.arange(44) == 33 + 5))
    assert solver.solve([987], [65]) != [1052] and solver.show(987, 65).count("[") == 2


@pytest.mark.parametrize(
    ("problem", "model", "message"),
    [
        ("-2*3", "multiply", "long.multiply covers"),
        ("2-3", "subtract", "long.subtract covers"),
        ("2/0", "divide", "division by zero"),
        pytest.param("9" * 2001 + "*2", "multiply", "up to 2,000 digits", id="wide"),
        pytest.param("9" * 201 + "/2", "divide", "long.divide covers", id="tall"),
    ],
)
def test_what_a_grid_cannot_take_is_refused(refused, problem, model, message):
    assert message in refused("solve", problem, f"--model=grid.{model}")


def test_the_saved_models_solve_from_digits_and_refuse_the_rest():
    divide, subtract = (
        tf.saved_model.load(str(store.locate(f"grid.{x}") / "saved_model")) for x in ("divide", "subtract")
    )
    found = {name: digits.numpy().tolist() for name, digits in divide.solve([[9, 8, 7]], [[6, 5]]).items()}
    assert found == {"quotient": [[0, 1, 5]], "remainder": [[0, 1, 2]]}
    assert subtract.solve([[4, 2]], [[0, 4, 2]])["answer"].numpy().tolist() == [[0, 0, 0]]
    for saved, b, message in [(divide, [0], "by zero"), (divide, [-1], "digits"), (subtract, [4, 3], "at least")]:
        with pytest.raises(tf.errors.InvalidArgumentError, match=message):
            saved.solve([[4, 2]], [b])


@for_every_operation
def test_the_certificate_covers_every_window_of_larger_boards(operation):
    task = task_of(operation)
    assert states.surroundings(task.layout, range(1, 10)) == states.surroundings(task.layout)
    a, b = np.array(random_pairs(operation, [(9, 7)] * 50)).T
    kinds, possible = task.layout.kinds(9, 7), states.cell_states(task)
    for board in task.trace(a, b).board:
        assert all(tuple(board[place].tolist()) in possible[kind] for place, kind in np.ndenumerate(kinds))


def raise_bias(symbol):
    def damage(weights):
        weights[-1][33 + symbol] += 100

    return damage


def cut_the_carry(weights):
    weights[0][1, 2, 22:33] = 0


def read_everything(weights):
    weights[0] += 1e-9


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (raise_bias(7), "where _ _ _ _ is right"),
        (raise_bias(10), "the input (right b 0, right carry 0, lower left sum 0, lower a 0) gives 0 0 0 _"),
        (cut_the_carry, "right carry"),
        (read_everything, "its 36 inputs have"),
    ],
)
def test_verify_catches_a_damaged_rule(cli, scratch_zoo, damage, message):
    model = keras.models.load_model(arith_zoo.path("grid.multiply"))
    damage(weights := model.get_weights())
    model.set_weights(weights)
    model.save(arith_zoo.path("grid.multiply"))
    outcome = cli("verify", "--model=grid.multiply")
    assert outcome.status == 1 and message in outcome.out


@for_every_operation
def test_training_sees_only_short_training_pairs_and_waits_for_missing_inputs(operation, monkeypatch):
    worked, work = [], grid.work
    monkeypatch.setattr(grid, "work", lambda shape, a, b: worked.append((a, b)) or work(shape, a, b))
    sampler = arith_zoo.StepSampler(task_of(operation), epoch_examples=2000, short_share=0.5)
    windows, targets = sampler.task.examples(*sampler.draw(0))
    assert max(digits.shape[1] for pair in worked for digits in pair) == 5
    assert all(in_split(from_digits(a), from_digits(b), "train").all() for a, b in worked)
    assert 0.2 < (targets == BLANK).all(axis=1).mean() < 0.8 and (windows == layout.OFF).any()


@pytest.mark.slow
def test_a_run_prunes_and_resumes_to_the_same_weights(cli, tmp_path):
    settings = [*TINY, "keep_share=0.9"]
    outcome = cli("train", "--recipe=grid.add", f"--out={tmp_path / 'whole'}", *(f"--set={x}" for x in settings))
    assert "certificate fails" in outcome.out and store.card(tmp_path / "whole").status == "tested"
    assert 0 < live_inputs(arith_zoo.load(tmp_path / "whole").model).sum() < 36
    for _ in range(2):
        runs.train(dispatch.entry(dispatch.resolve("grid.add", settings)), tmp_path / "parts", pause_after=0)
    assert store.card(tmp_path / "parts").weights_sha256 == store.card(tmp_path / "whole").weights_sha256
