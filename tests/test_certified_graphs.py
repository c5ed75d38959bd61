"""What is certified is what runs."""

from dataclasses import replace

import keras
import numpy as np
import own_code
import pytest
from keras import layers, ops
from own_code import column, grid_network, one_row

import arith_zoo
from arith_zoo import GridTask
from arith_zoo.core.digits import one_hot
from arith_zoo.models.grid.locality import reach_of

TASK = arith_zoo.task("grid_add")


@pytest.fixture(scope="module")
def adder():
    return arith_zoo.load("grid.add").model


def around(model, before=lambda x: x, after=lambda x: x):
    boards = keras.Input(TASK.input_shape)
    return keras.Model(boards, after(model(before(boards))))


def test_a_wrapped_rule_is_certified_until_its_weights_change():
    solver = arith_zoo.wrap(around(arith_zoo.load("grid.add").model, after=layers.Identity()), "grid_add")
    assert arith_zoo.verify(solver).holds and solver.solve([987], [65]) == [1052]
    rng = np.random.default_rng(0)
    solver.model.set_weights([rng.permuted(array, axis=-1) for array in solver.model.get_weights()])
    assert not arith_zoo.verify(solver).holds and solver.solve([987], [65]) != [1052]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"after": lambda x: ops.flip(x, -1)}, "is right for"),
        ({"after": lambda x: x * -1.0}, "is right for"),
        ({"before": lambda x: ops.flip(x, -2)}, "is right for"),
        ({"after": lambda x: ops.flip(x, 2)}, "across rows, columns"),
        ({"after": lambda x: x[:, :, ::-1]}, "among rows, columns"),
        ({"after": lambda x: ops.roll(x, 3, 2)}, "not known"),
    ],
)
def test_a_rule_with_a_changed_graph_answers_wrongly_and_is_not_certified(adder, change, message):
    solver = arith_zoo.wrap(around(adder, **change), "grid_add")
    assert solver.solve([987], [65]) != [1052]
    assert message in str([check.failure for check in arith_zoo.verify(solver).checks])


class FailsWhenLong(keras.Layer):
    def call(self, x):
        return x * ops.cast(ops.shape(x)[2] < 30, "float32")


def test_a_layer_that_cannot_be_analysed_is_run_and_never_certified(adder):
    solver = arith_zoo.wrap(around(adder, after=FailsWhenLong()), "grid_add")
    assert solver.solve([987, 10**40], [65, 1]) == [1052, 0] and not arith_zoo.verify(solver).holds


def window(size=3, **options):
    return layers.Conv2D(4, size, padding="same", **options)


@pytest.mark.parametrize(
    "middle",
    [
        lambda: [window(), window()],
        lambda: [window(5)],
        lambda: [window(dilation_rate=2)],
        lambda: [layers.Dense(4), window()],
        lambda: [layers.Activation("sigmoid"), window()],
        lambda: [window(), layers.LayerNormalization(axis=[-1]), layers.Softmax(axis=2)],
        lambda: [window(), layers.AveragePooling2D(3, 1, "same")],
        lambda: [window(activation=lambda x: ops.cumsum(x, 2))],
    ],
)
def test_a_network_that_may_see_past_its_window_is_refused(middle):
    (check,) = arith_zoo.verify(arith_zoo.wrap(grid_network(TASK, *middle()), TASK)).checks
    assert "cannot be certified" in check.failure


def with_a_skip(x):
    return layers.Concatenate()([window((1, 3), activation="relu")(x), layers.Dense(3)(x[..., :11]) + 1.0])


@pytest.mark.parametrize(
    "middle",
    [
        lambda: [window(), layers.BatchNormalization(), layers.Dropout(0.5), layers.ReLU()],
        lambda: [layers.Dense(6, "tanh", use_bias=False), window((3, 1))],
        lambda: [with_a_skip, keras.Sequential([layers.Dense(5, "gelu"), layers.LayerNormalization()])],
    ],
)
def test_the_inputs_found_live_are_exactly_those_that_change_the_output(middle):
    model, rng = grid_network(TASK, *middle()), np.random.default_rng(0)
    model.set_weights([rng.uniform(0.1, 1, array.shape) * 0.3 for array in model.get_weights()])
    (kernel,) = (layer.kernel for layer in model.layers if isinstance(layer, layers.Conv2D))
    kernel.assign(np.where(np.arange(kernel.shape[0] * kernel.shape[1]).reshape(*kernel.shape[:2], 1, 1), kernel, 0))
    board = rng.integers(10, size=(5, 5, 4))
    boards = [(board + (np.arange(100) == index).reshape(5, 5, 4)) % 10 for index in range(101)]
    outputs = np.asarray(model(one_hot(np.array(boards), TASK.alphabet)))[:, 2, 2]
    matters = (outputs[:100] != outputs[100]).any(axis=(1, 2)).reshape(5, 5, 4)
    assert (np.pad(reach_of(model, 4, 11).live_inputs(), [(1, 1), (1, 1), (0, 0)]) == matters).all()


def add(a, b, carry):
    return divmod(a + b + carry, 10)


def add_the_last(a, b, carry):
    """It writes another carry, which nothing reads, so the answers are still right."""
    return carry * 0 + 7, (a + b + carry) % 10


@pytest.mark.parametrize("order", [1, -1])
def test_cells_that_share_a_label_are_each_held_to_their_own_rule(adder, order):
    cells = [column(add_the_last), column(add)]
    layout = one_row(*cells, repeats=lambda m, n, longer: ([1], [1, longer, 1]))
    if order < 0:
        # A band that never appears changes only which of the two comes first.
        first = [[cells[1], cells[1], layout.cells[-1]]]
        layout = replace(layout, bands=[first, *layout.bands], repeats=lambda m, n, longer: ([0, 1], [1, longer, 1]))
    certificate = arith_zoo.verify(arith_zoo.wrap(adder, GridTask("x", TASK.operation, layout)))
    assert not certificate.holds and "where _ _ 7" in certificate.checks[0].failure


def test_a_layout_that_changes_at_long_lengths_is_not_certified(adder):
    layout = one_row(column(add), repeats=lambda m, n, longer: ([1], [min(longer + 1, 50), 1]))
    solver = arith_zoo.wrap(adder, GridTask("x", TASK.operation, layout))
    assert solver.solve([10**60], [1]) == [1] and "repeats" in arith_zoo.verify(solver).checks[0].failure


def test_a_circuit_is_certified_only_as_its_wiring_alone():
    solver = arith_zoo.load("long.subtract")
    assert arith_zoo.verify(solver).holds
    a, b = solver.model.inputs
    wiring = solver.model.get_layer("wiring")
    for changed in (keras.Model([a, b], solver.model.output * 2), keras.Model([a, b], wiring(b, a))):
        assert not arith_zoo.verify(type(solver)(solver.name, solver.domain, changed)).holds


def test_verify_is_false_without_a_certificate():
    assert arith_zoo.verify("grid.add").holds
    assert not arith_zoo.verify("add7.active") and not arith_zoo.verify(arith_zoo.load("add7.active")).holds


def test_a_subclassed_model_with_a_custom_layer_is_graded_by_what_it_runs():
    class Mine(keras.Model):
        def __init__(self):
            super().__init__()
            self.adder, self.scaled = arith_zoo.load("add7.active").model, own_code.Scaled()

        def call(self, boards):
            return self.scaled(self.adder(boards))

    solver = arith_zoo.wrap(Mine(), "add7")
    assert arith_zoo.evaluate(solver, "add7", count=50)["whole_answer"]["k"] == 0
    solver.model.scaled.scale.assign(0.1)
    assert arith_zoo.evaluate(solver.model, "add7", count=50)["whole_answer"]["k"] == 50
