"""A user's network, or our small GRU, trained from answers on aligned digits."""

import random

import keras
import numpy as np
import pytest

import arith_zoo
from arith_zoo.core.splits import pairs_in_split
from arith_zoo.entries import dispatch, runs, store
from arith_zoo.entries.settings import with_settings
from arith_zoo.models.rivals.aligned import Aligned

TINY = {"digits": 3, "epochs": 2, "epoch_examples": 64, "validation_pairs": 8, "test_pairs": 8, "long_tests": False}

MODULE = """
import keras

def both_ways(task):
    digits = keras.Input(task.input_shape)
    states = keras.layers.Bidirectional(keras.layers.SimpleRNN(4, return_sequences=True))(digits)
    return keras.Model(digits, keras.layers.Dense(task.output_shape[-1])(states))
"""


def convolution(task):
    digits = keras.Input(task.input_shape)
    hidden = keras.layers.Dropout(0.1)(keras.layers.Conv1D(8, 3, padding="same", activation="relu")(digits))
    return keras.Model(digits, keras.layers.Dense(task.output_shape[-1])(hidden))


@pytest.mark.slow
@pytest.mark.parametrize("operation", ["add", "subtract"])
def test_our_gru_learns_from_five_bits_and_is_right_at_forty(tmp_path, operation):
    settings = TINY | {"base": 2, "digits": 5, "epochs": 1, "epoch_examples": 3200, "batch_size": 8}
    solver = arith_zoo.train(operation, out=tmp_path, **settings, hidden_units=16, learning_rate=0.02)
    rng = random.Random(0)
    b, a = zip(*(sorted(rng.getrandbits(40) for _ in "ab") for _ in range(20)), strict=True)
    assert solver.solve(a, b) == list(map(solver.domain.operation.oracle, a, b))


@pytest.mark.slow
def test_a_network_trains_from_the_command_line_and_loads_without_its_module(cli, tmp_path):
    (module := tmp_path / "mine.py").write_text(MODULE)
    run, settings = tmp_path / "run", [f"--set={key}={value}" for key, value in TINY.items()]
    trained = cli("train", "--recipe=multiply", f"--module={module}", "--network=both_ways", f"--out={run}", *settings)
    module.unlink()
    assert "test, 3 digits: wrong on" in trained.out and store.card(run).own_network == "both_ways"

    # This network looks ahead at its padding, so a longer neighbour in the batch must not add any.
    solver, a, b = arith_zoo.load(run), [7, 123, 10**30], [8, 45, 10**200]
    assert solver.solve(a, b) == [solver.solve([x], [y])[0] for x, y in zip(a, b, strict=True)]
    assert cli("evaluate", f"--model={run}", "--lengths=2,30", "--count=8").status == 0
    page = cli("reproduce", "leaderboard", f"--add={run}", "--name=Mine", f"--out={tmp_path / 'page'}").out
    assert "| `Mine` | not stated | 290 | no | 0." in page


@pytest.mark.slow
def test_a_paused_run_ends_with_the_weights_of_an_unbroken_one(tmp_path):
    entry = dispatch.entry(with_settings(dispatch.resolve("divide"), TINY), network=convolution)
    runs.train(entry, tmp_path / "parts", pause_after=0)
    with pytest.raises(ValueError, match="different network"):
        arith_zoo.train("divide", out=tmp_path / "parts", **TINY)
    for folder in ("parts", "whole"):
        solver = arith_zoo.train("divide", out=tmp_path / folder, network=convolution, **TINY)
    assert store.card(tmp_path / "parts").weights_sha256 == store.card(tmp_path / "whole").weights_sha256

    # The quotient's logits come first, and then the remainder's.
    last = solver.model.layers[-1]
    last.set_weights([np.zeros((8, 20)), np.eye(20)[[1, 12]].sum(axis=0)])
    assert solver.solve([987], [65]) == [(111, 222)]


def stack(shape, *layers):
    def build(task):
        outputs = inputs = keras.Input(shape)
        for make_layer in layers:
            outputs = make_layer()(outputs)
        return keras.Model(inputs, outputs)

    return build


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        (lambda task: "a GRU", "a network is a keras.Model"),
        (stack((4, 20), lambda: keras.layers.Dense(10)), "any number of places. It fails on 2 digits"),
        (stack((None, 10), lambda: keras.layers.Dense(10)), r"from \(batch, places, 20\)"),
        (stack((None, 20), lambda: keras.layers.Dense(11)), r"It gives \(2, 4, 11\)"),
        (stack((None, 20), lambda: keras.layers.GRU(10)), r"It gives \(2, 10\)"),
        (stack((None, 20), lambda: keras.layers.Dense(10, "softmax")), "probabilities"),
        (stack((None, 20), lambda: keras.layers.Lambda(lambda x: x[..., :10]), lambda: keras.layers.Dense(10)), "safe"),
    ],
)
def test_a_misfit_is_refused_before_a_run_begins(tmp_path, network, cause):
    with pytest.raises(ValueError, match=cause):
        arith_zoo.train("add", out=tmp_path, network=network, **TINY)
    assert not (tmp_path / store.RUN).exists()


@pytest.mark.parametrize("name", ["add", "subtract", "multiply", "divide"])
def test_training_problems_are_of_the_training_split_and_carry_their_answers(name):
    entry = dispatch.entry(dispatch.resolve(name))
    method = Aligned(entry.recipe, keras.Sequential())
    pairs = method.draw(random.Random(0), 300, range(1, 6), entry.domain)
    assert pairs_in_split(pairs, "train").all() and all(map(entry.domain.covers, pairs))
    digits = method.encode(pairs, 5, None).astype(int)
    numbers = np.einsum("ipc,p->ic", digits, 10 ** np.arange(digits.shape[1])).tolist()
    assert numbers == [[a, b, *np.ravel(entry.domain.operation.oracle(a, b))] for a, b in pairs]
