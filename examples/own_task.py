"""A task and a network of your own: 2a + b on a grid, learned from five digits and certified for any number.

    python own_task.py runs/twice

Stop it at any time. The same command resumes the run or, once it is finished, loads it. The command line can use this
file too:

    arith-zoo solve "987 @ 65" --model=runs/twice --module=own_task.py --show
"""

import random
import sys
from pathlib import Path

import keras
from keras import layers, ops

import arith_zoo
from arith_zoo import Cell, GridTask, Layout, Operation

HERE, RIGHT = (0, 0), (0, 1)

# The written method. Each column reads its two digits and the carry to its right.
column = Cell(
    "double and add",
    given={"a": "a", "b": "b"},
    reads=[(HERE, "a"), (HERE, "b"), (RIGHT, "carry")],
    writes=["carry", "sum"],
    rule=lambda a, b, carry: divmod(2 * a + b + carry, 10),
    answer={"sum": 0},
)
first_carry = Cell(given={"carry": 0})

# One row: a column for each digit, one more for the last carry, and the first carry at the right.
layout = Layout(
    channels=("a", "b", "carry", "sum"),
    bands=[[[column, first_carry]]],
    repeats=lambda a_digits, b_digits, longer: ([1], [longer + 1, 1]),
)

twice_plus = GridTask("twice_plus", Operation("2a + b", "@", lambda a, b: 2 * a + b), layout)


def residual_rule(task):
    """One convolution looks at a cell's neighbours, and all else keeps to the cell. That makes it certifiable."""
    *_, channels, symbols = task.input_shape
    board = keras.Input(task.input_shape)
    x = ops.concatenate(ops.unstack(board, axis=-2), axis=-1)
    x = layers.Conv2D(96, (1, 3), padding="same", activation="relu")(x)
    x = x + layers.Dense(96)(layers.Dense(96, activation="gelu")(x))
    scores = ops.stack([layers.Dense(symbols)(x) for _ in range(channels)], axis=-2)
    return keras.Model(board, layers.Activation("softmax")(scores))


def main(folder):
    if (folder / "card.json").exists():
        solver = arith_zoo.load(folder, task=twice_plus)
    else:
        solver = arith_zoo.train(twice_plus, out=folder, network=residual_rule, epochs=30, epoch_examples=51_200)
    print("Certified:", arith_zoo.verify(solver).holds)

    rng = random.Random(0)
    a, b = (rng.randrange(10**199, 10**200) for _ in range(2))
    print("Right on a problem of 200 digits:", solver.solve([a], [b]) == [2 * a + b])
    wrong = arith_zoo.evaluate(solver, twice_plus, digits=(200, 200), count=100)["whole_answer"]
    print(f"Wrong at 200 digits: {wrong['k']} of {wrong['n']}")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "runs/twice"))
