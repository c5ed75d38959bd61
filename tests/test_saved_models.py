"""A SavedModel answers as its solver does, or fails. It never takes one number for another."""

import random
from dataclasses import asdict
from functools import cache

import numpy as np
import pytest
import tensorflow as tf
from test_scan_views import SPREAD, random_solver, traced

import arith_zoo
from arith_zoo.entries import store
from arith_zoo.models.scan.prove.laws import Polynomial
from arith_zoo.models.scan.run.conditions import Inequality
from arith_zoo.models.scan.run.passes import as_digits

Refusal = tf.errors.InvalidArgumentError


@cache
def saved(name):
    return tf.saved_model.load(str(store.locate(name) / "saved_model"))


def number(digits, base=10):
    return sum(int(digit) * base**place for place, digit in enumerate(reversed(np.ravel(digits))))


@pytest.mark.parametrize("name", ["add7.active", "circuit.add", "long.add", "grid.add", "scan.add", "neural_gpu.add"])
def test_solve_takes_whole_numbers_of_any_type_and_nothing_else(name):
    model = saved(name)
    shape = [1] * model.signatures["solve"].structured_input_signature[1]["a"].shape.rank
    three = np.full(shape, 3)
    for solve in (model.solve, model.signatures["solve"]):
        for two in (np.full(shape, 2, kind) for kind in ("int8", "uint16", "int32", "int64", "float32", "float64")):
            assert number(solve(a=two, b=three)["answer"]) == 5
        for wrong in (2.9, np.float32(2.9), 2 + 1e-12, 2**32 + 2, np.uint64(2**63 + 2), 2.0**64, np.nan, np.inf):
            with pytest.raises(Refusal):
                solve(a=np.full(shape, wrong), b=three)
    assert number(model.solve(np.full(shape, 2).tolist(), tf.constant(three, tf.float64))["answer"]) == 5
    with pytest.raises(Refusal, match="fraction"):
        model.solve(np.full(shape, 2.9).tolist(), three)


@pytest.mark.parametrize("wrong", [2.9, 2**32 + 2, 10, -1])
def test_serve_refuses_what_is_no_symbol_of_the_network(wrong):
    serve = saved("scan.add").serve
    assert np.argmax(serve(np.array([2]), np.array([3]), np.array([0]))["digit"]) == 5
    with pytest.raises(Refusal):
        serve(np.array([wrong]), np.array([3]), np.array([0]))


def test_serve_gives_nan_outside_a_circuits_domain():
    assert np.isnan(saved("long.add").serve([[27]], [[1]])).all()
    assert np.isnan(saved("brick.digit_multiply").serve(np.array([[12, 3]]))).all()


@pytest.mark.parametrize("kind", ["one operand", "at the ones", "two parts", "trials"])
def test_leading_zeros_change_no_answer_of_a_scan_without_a_proof(kind):
    solver = random_solver(SPREAD[kind])
    scan, columns = solver.scan, [[0, 7, 2, 8], [1, 2, 2, 1]][: len(solver.domain.spans)]
    padded = [np.pad(as_digits(numbers, scan.base)[::-1].T, [(0, 0), (2, 0)]).astype("int32") for numbers in columns]
    outputs = traced(solver)(*padded)
    parts = [[number(row, scan.answer_base) for row in outputs[name]] for name in solver.domain.operation.parts]
    assert (list(zip(*parts, strict=True)) if scan.parts == 2 else parts[0]) == solver.solve(*columns)


@pytest.mark.parametrize("base", [2, 10])
def test_the_sign_of_a_law_is_found_at_any_length(base):
    rng = random.Random(base)
    for _ in range(10):
        law = Polynomial(*(rng.choice([0, rng.randint(-9, 9)]) for _ in range(4)), rng.randint(-200, 200))
        a, b = ([rng.randrange(base ** rng.randint(1, longest)) for _ in range(50)] for longest in (22, 4))
        for columns in ((a, b), (b, a), (b, b)):
            rows = [as_digits(numbers, base, 22)[::-1].T.astype("int32") for numbers in columns]
            found = Inequality(**asdict(law)).holds(base, *rows)
            assert found.numpy().tolist() == [value >= 0 for value in map(law, *columns)], law


@pytest.mark.slow
def test_a_proved_law_is_refused_where_it_is_negative(tmp_path):
    solver = arith_zoo.discover(lambda a: a - 5, out=tmp_path, wiring=arith_zoo.Wiring(spare=1))
    assert (solver.verdict, solver.law) == ("proved", "a - 5")
    solve = traced(solver)
    assert list(map(number, solve([[0, 0, 5], [1, 0, 3]])["answer"])) == [0, 98]
    for digits in ([[3]], [[0, 0, 4]], [[9], [0]]):
        with pytest.raises(Refusal, match="a - 5 must not be negative"):
            solve(digits)


@pytest.mark.slow
def test_a_proved_sum_over_digits_counts_no_leading_zero(tmp_path):
    wiring = arith_zoo.Wiring(columns="", rows="a", shifts=(0,), spare=1)
    solver = arith_zoo.discover(lambda a: a.bit_count() + max(a.bit_length(), 1), out=tmp_path, base=2, wiring=wiring)
    assert solver.verdict == "proved"
    answers = traced(solver)([[0, 0, 0, 1], [0, 1, 0, 1], [1, 1, 0, 1], [0, 0, 0, 0]])["answer"]
    assert [number(row, 2) for row in answers] == [2, 5, 7, 1]
