import keras
import numpy as np
import pytest

import arith_zoo
from arith_zoo.core.digits import one_hot
from arith_zoo.core.splits import in_split
from arith_zoo.engine.training.active import step_weights
from arith_zoo.models.board.losses import sigmoid_loss, softmax_loss


def steps_of_an_epoch(dataset):
    """The add7 board has seven answer cells, and step t finds t of them filled."""
    return np.concatenate([board[:, -1].sum(axis=(1, 2)) for board, _ in dataset.as_numpy_iterator()]).astype(int)


def test_frequencies_follow_the_weights_and_a_change_reaches_the_next_epoch():
    sampler = arith_zoo.StepSampler("add7", epoch_examples=20_000)
    dataset = sampler.dataset(1000)
    for weights in ([1, 1, 1, 1, 1, 1, 1], [8, 4, 2, 1, 1, 0, 0], [0, 0, 0, 0, 0, 0, 1]):
        sampler.weights = weights
        shares = np.bincount(steps_of_an_epoch(dataset), minlength=7) / 20_000
        assert shares == pytest.approx(np.array(weights) / sum(weights), abs=0.012)


def test_each_epoch_draws_fresh_training_pairs():
    sampler = arith_zoo.StepSampler("mul7", epoch_examples=5000, short_share=0.2)
    first, second = sampler.draw(0), sampler.draw(1)
    assert in_split(*first[:2], "train").all() and (first[0] != second[0]).mean() > 0.99


@pytest.mark.parametrize("weights", [[0] * 7, [1] * 6, [-1, 2, 1, 1, 1, 1, 1], [np.nan] * 7])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="weights must be"):
        arith_zoo.StepSampler("add7").weights = weights


def test_the_weighting_rule():
    errors = np.array([0.3, 0.1, 0, 0])
    assert step_weights(errors, 0.5) == pytest.approx([0.5, 0.25, 0.125, 0.125])
    assert step_weights(errors, 0) == pytest.approx([0.25] * 4)
    assert step_weights(np.zeros(4), 1) == pytest.approx([0.25] * 4)


def test_the_callback_steers_a_users_fit_to_the_step_that_fails():
    model = arith_zoo.load("add7.active").model
    bias = model.get_layer("scores").bias
    silenced = bias.numpy().reshape(4, 7, 10)
    silenced[3, 0] = -1000  # The answer's first digit, which step 6 writes.
    bias.assign(silenced.ravel())
    sampler = arith_zoo.StepSampler("add7", epoch_examples=256)
    model.compile(keras.optimizers.SGD(0.0), "binary_crossentropy")
    callback = arith_zoo.ActiveLearning(sampler, 0.5, validation_pairs=64)
    history = model.fit(sampler.dataset(), epochs=2, callbacks=[callback], shuffle=False, verbose=0).history
    assert sampler.weights == pytest.approx([0.5 / 7] * 6 + [0.5 + 0.5 / 7])
    assert history["val_step_error"] == pytest.approx([1 / 7] * 2)


@pytest.mark.parametrize(
    ("loss", "squash"),
    [
        (sigmoid_loss, lambda logits: 1 / (1 + np.exp(-logits))),
        (softmax_loss, lambda logits: np.exp(logits) / np.exp(logits).sum(-1, keepdims=True)),
    ],
)
def test_each_loss_is_binary_cross_entropy_of_its_own_output(loss, squash):
    rng = np.random.default_rng(0)
    digits, logits = rng.integers(-1, 10, (3, 2, 7)), rng.normal(size=(3, 2, 7, 10)).astype("float32")
    right = np.where(one_hot(digits), squash(logits), 1 - squash(logits))
    assert np.asarray(loss(digits, logits, np.arange(10))) == pytest.approx(-np.log(right).sum((1, 2, 3)), rel=1e-4)


def test_a_grids_any_step_error_is_the_share_of_pairs_with_a_wrong_step():
    solver = arith_zoo.load("grid.add")
    solver.model.weights[-1].assign_sub(1000.0 * (np.arange(44) == 33 + 5))  # It can no longer write a 5 in the sum.
    sampler = arith_zoo.StepSampler("grid_add", epoch_examples=256)
    solver.model.compile(keras.optimizers.SGD(0.0), arith_zoo.grid_loss)
    callback = arith_zoo.ActiveLearning(sampler, validation_pairs=128)
    logs = solver.model.fit(sampler.dataset(), callbacks=[callback], shuffle=False, verbose=0).history
    a, b = sampler.task.draw(np.random.default_rng([0, 0, 1]), 128, "validation")
    assert logs["val_any_step_error"] == pytest.approx([np.mean(["5" in str(total) for total in a + b])])
    assert 0 < logs["val_step_error"][0] < 0.1 and sampler.weights[0] > sampler.weights[1]


def test_a_grids_sampler_gives_windows_with_a_target_at_the_centre():
    windows, targets = next(arith_zoo.StepSampler("grid_multiply").dataset().as_numpy_iterator())
    written = np.argmax(arith_zoo.load("grid.multiply").model(windows), axis=-1)
    assert (written[:, 1, 1] == targets[:, 1, 1].argmax(axis=-1)).all() and targets.sum() == 256 * 4
