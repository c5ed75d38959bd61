import operator
import random

import keras
import numpy as np
import pytest
import tensorflow as tf
from conftest import shared_solver

from arith_zoo.core.hard_cases import hard_cases
from arith_zoo.core.selection import Selection
from arith_zoo.engine.backend.hashing import weights_hash
from arith_zoo.entries import store
from arith_zoo.models.bricks.entries import WIRINGS


def divide(a, b):
    quotient, remainder = divmod(a, b)
    return (quotient + 1, remainder - b) if quotient < 0 and remainder else (quotient, remainder)


ORACLES = {"add": operator.add, "subtract": operator.sub, "multiply": operator.mul, "divide": divide}


def assert_exact(name, pairs):
    operation = name.partition(".")[2]
    a, b = zip(*(pair for pair in pairs if pair[1] or operation != "divide"), strict=True)
    assert shared_solver(name).solve(a, b) == list(map(ORACLES[operation], a, b))


def signed(rng, digits):
    return rng.choice((1, -1)) * rng.randrange(10 ** (digits - 1), 10**digits)


def bricks_of(model):
    holder = model.get_layer("wiring").bricks if model.name.startswith("long") else model.layers
    return {layer.name: layer for layer in holder if isinstance(layer, keras.Model)}


@pytest.mark.parametrize("operation", ORACLES)
def test_the_papers_circuits_are_exact(operation):
    rng = random.Random(1)
    small = [(rng.randint(-999, 999), rng.randint(-999, 999)) for _ in range(1000)]
    mixed = [(signed(rng, rng.randint(1, 7)), signed(rng, rng.randint(1, 7))) for _ in range(2000)]
    assert_exact(f"circuit.{operation}", [*small, *mixed, *hard_cases(7, signed=True), (26, 3)])


@pytest.mark.parametrize("operation", ["add", "subtract", "multiply", pytest.param("divide", marks=pytest.mark.slow)])
def test_long_circuits_are_exact_on_mixed_and_distant_lengths(operation):
    rng = random.Random(2)
    lengths = [(1000, 1), (1, 1000), (1000, 999), (700, 30), (30, 700)]
    lengths += [(rng.randint(1, 40), rng.randint(1, 40)) for _ in range(200)]
    assert_exact(f"long.{operation}", [(signed(rng, m), signed(rng, n)) for m, n in lengths])


@pytest.mark.parametrize("operation", ORACLES)
def test_long_circuits_are_exact_on_the_hard_cases(operation):
    assert_exact(f"long.{operation}", [*hard_cases(21, signed=True), (10**300, 10**300 - 1), (10**300 - 1, -1)])


def test_the_hard_cases_are_the_classic_ones():
    cases = set(hard_cases(6, signed=True))
    assert {(999999, 1), (100000, -1), (0, 0), (142857, -142857), (2, 999999), (999 * 101 - 1, 999)} <= cases


@pytest.mark.parametrize("operation", ORACLES)
def test_padding_a_batch_to_one_width_changes_no_answer(operation):
    rng = random.Random(3)
    a, b = ([signed(rng, n) for n in lengths] for lengths in ((17, 32, 20, 1, 2), (9, 16, 12, 1, 30)))
    solver = shared_solver(f"long.{operation}")
    assert solver.solve(a, b) == [solver.solve([x], [y])[0] for x, y in zip(a, b, strict=True)]


def test_division_truncates_toward_zero():
    for name in ("circuit.divide", "long.divide"):
        assert shared_solver(name).solve([-7, 7, -7, -1], [2, -2, -2, 5]) == [(-3, -1), (-3, 1), (3, -1), (0, -1)]
        with pytest.raises(ZeroDivisionError, match="index 1"):
            shared_solver(name).solve([1, 1], [1, 0])


def test_there_is_no_negative_zero():
    product = shared_solver("circuit.multiply").model([np.array([[0.0] * 6 + [-5]]), np.zeros((1, 7))])
    digits = shared_solver("long.add").model([np.array([[-5.0]]), np.array([[5.0]])])
    assert not np.signbit(product).any() and not np.signbit(digits).any()


@pytest.mark.slow
def test_cross_products_and_plane_normals():
    p, q, r = np.random.default_rng(4).integers(-(10**7) + 1, 10**7, (3, 50, 3))
    assert shared_solver("circuit.cross").solve(p, q) == list(map(tuple, np.cross(p, q).tolist()))
    assert shared_solver("circuit.plane_normal").solve(p, q, r) == list(map(tuple, np.cross(q - p, r - p).tolist()))


SLOW_TO_COMPILE = {"circuit.divide", "circuit.cross", "circuit.plane_normal"}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.slow) if name in SLOW_TO_COMPILE else name for name in WIRINGS]
)
def test_a_circuit_holds_the_published_bricks_frozen_and_needs_each_one(name):
    solver = shared_solver(name)
    bricks = bricks_of(solver.model)
    assert {f"brick.{key}": weights_hash(brick) for key, brick in bricks.items()} == store.card(name).bricks
    assert not solver.model.trainable_weights
    (problems,) = Selection(16, max_digits=6).batches(solver.domain)
    answers = solver.solve(*problems)
    for key, brick in bricks.items():
        weights = brick.get_weights()
        brick.set_weights([np.zeros_like(array) for array in weights])
        try:
            assert solver.solve(*problems) != answers, key
        finally:
            brick.set_weights(weights)


def test_an_operand_too_long_names_the_model_that_covers_it():
    with pytest.raises(ValueError, match=r"long\.multiply covers"):
        shared_solver("circuit.multiply").solve([10**7], [2])
    with pytest.raises(ValueError, match="10,000 digits") as refusal:
        shared_solver("long.multiply").solve([10**10_000], [2])
    assert len(str(refusal.value)) < 300


def test_a_long_saved_model_takes_digits_of_any_length_and_refuses_others():
    saved = tf.saved_model.load(str(store.locate("long.multiply") / "saved_model"))
    assert saved.solve([[-1, -2]], [[3, 4, 5]])["answer"].numpy().tolist() == [[0, -4, -1, -4, 0]]
    for digits in ([[10]], [[1, -1]]):
        with pytest.raises(tf.errors.InvalidArgumentError, match="digits"):
            saved.solve(digits, [[1]])
