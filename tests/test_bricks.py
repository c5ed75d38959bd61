import keras
import numpy as np
import pytest

import arith_zoo
from arith_zoo.entries import store
from arith_zoo.models.bricks.table import BRICKS


def test_the_digit_brick_is_the_papers_network_and_knows_its_table():
    model = keras.models.load_model(arith_zoo.path("brick.digit_multiply"))
    assert [weight.shape for weight in model.get_weights()] == [(2, 30), (30,), (30, 82), (82,)]
    a, b = np.divmod(np.arange(100), 10)
    assert (np.argmax(model(np.column_stack([a, b])), axis=1) == a * b).all()


def test_the_cards_say_which_bricks_are_learned():
    learned = {key for key in BRICKS if store.card(f"brick.{key}").parts == {"the network": "learned"}}
    assert learned == {"digit_multiply", "separator", "quotient_selector"}
    assert {key for key in BRICKS if store.card(f"brick.{key}").training_seconds} == learned


LARGE = 10**15 - 1


@pytest.mark.parametrize(
    ("name", "operands", "answers"),
    [
        ("add", ([LARGE, -3], [LARGE, 1]), [2 * LARGE, -2]),
        ("subtract", ([-LARGE, 5], [LARGE, 7]), [-2 * LARGE, -2]),
        ("place_value", ([12, -12], [3, -3]), [123, -123]),
        ("absolute", ([-LARGE, 0, 1],), [LARGE, 0, 1]),
        # The paper's softsign would give 0.5 for 1.
        ("input_sign", ([-LARGE, -1, 0, 1, 2],), [-1, -1, 0, 1, 1]),
        ("output_sign", ([1, 1, -1, 0, 0], [1, -1, -1, 1, 0]), [1, -1, 1, 0, -1]),
        # Nor could a softsign output carry a magnitude.
        ("sign_multiply", ([-1, 0, 1, -1], [LARGE, LARGE, -LARGE, -7]), [-LARGE, 0, -LARGE, 7]),
        ("separator", ([0, 9, 10, 99],), [(0, 0), (0, 9), (1, 0), (9, 9)]),
        ("quotient_selector", ([[1, 1, 0] + [-1] * 6, [-1] * 9],), [3, 0]),
        # 26 / 3, for which the paper's Algorithm 2 gives 9.
        ("smallest_remainder", ([[26 - 3 * k for k in range(10)]],), [8]),
    ],
)
def test_a_brick_at_the_edges_of_its_domain(name, operands, answers):
    assert arith_zoo.load(f"brick.{name}").solve(*operands) == answers


def test_a_brick_refuses_what_it_was_not_made_for():
    with pytest.raises(ValueError, match=r"0\.\.9.*long\.multiply"):
        arith_zoo.load("brick.digit_multiply").solve([10], [1])


@pytest.mark.slow
def test_the_recipe_learns_the_digit_brick_from_another_seed(cli, tmp_path):
    outcome = cli("train", "--recipe=brick.digit_multiply", "--seed=1", f"--out={tmp_path}")
    assert "wrong on 0 of 100" in outcome.out
    assert store.card(tmp_path).weights_sha256 != store.card("brick.digit_multiply").weights_sha256
