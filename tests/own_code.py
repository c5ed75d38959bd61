"""A user's file of tasks, networks and layers, for the tests that give one to --module."""

import keras
from keras import layers, ops

from arith_zoo import BoardTask, Cell, GridTask, Layout, Operation

TWICE_PLUS = Operation("2a + b", "", lambda a, b: 2 * a + b)


def one_row(*cells, repeats=lambda m, n, longer: ([1], [longer + 1, 1])):
    return Layout(("a", "b", "carry", "sum"), [[[*cells, Cell(given={"carry": 0})]]], repeats)


def column(rule, step="add"):
    reads = [((0, 0), "a"), ((0, 0), "b"), ((0, 1), "carry")]
    return Cell(step, {"a": "a", "b": "b"}, reads, ["carry", "sum"], rule, {"sum": 0})


def twice_on_a_board(sheet):
    carries, answer = sheet.add_row("carry"), sheet.add_row("answer")
    for place in range(sheet.width):
        total = 2 * sheet.read(sheet.A, place) + sheet.read(sheet.B, place) + sheet.read(carries, place)
        sheet.write(answer, place, total % sheet.base)
        sheet.write(carries, place + 1, total // sheet.base)
        sheet.end_step()


grid = GridTask("twice_grid", TWICE_PLUS, one_row(column(lambda a, b, carry: divmod(2 * a + b + carry, 10))))
board = BoardTask("twice_board", TWICE_PLUS, 3333, twice_on_a_board, width=4)


class Scaled(keras.Layer):
    """It is not registered with Keras."""

    def build(self, shape):
        self.scale = self.add_weight((), "ones")

    def call(self, x):
        return x * self.scale


def board_network(task):
    hidden = [layers.Flatten(), layers.Dense(8, "relu"), layers.Dropout(0.1), Scaled()]
    return keras.Sequential(
        [keras.Input(task.input_shape), *hidden, layers.Dense(160, "sigmoid"), layers.Reshape(task.output_shape)]
    )


def grid_network(task, *middle):
    boards = keras.Input(task.input_shape)
    x = ops.concatenate(ops.unstack(boards, axis=-2), axis=-1)
    for layer in middle:
        x = layer(x)
    scores = [layers.Dense(task.input_shape[-1], "softmax")(x) for _ in range(task.input_shape[-2])]
    return keras.Model(boards, ops.stack(scores, axis=-2))


def wide_network(task):
    return grid_network(task, layers.Conv2D(32, 5, padding="same", activation="relu"))
