import random
import sys

import pytest
from conftest import shared_solver

from arith_zoo import calculate
from arith_zoo.entries.calculate import exact_solver


@pytest.fixture(autouse=True)
def shared_circuits(monkeypatch):
    """The tests of the circuits compile the same four."""
    monkeypatch.setattr("arith_zoo.entries.store.load", lambda name, tasks=None: shared_solver(name))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("(2 - 15) * 4", -52),
        ("2 + 3 * 4", 14),
        ("10 - 4 - 3", 3),
        ("100 / 10 / 5", 2),
        ("-7 / 2", -3),
        ("-7 % 2", -1),
        ("7 % -2", 1),
        ("-(2 + 3) * --4", -20),
        ("+007", 7),
        ("-0 * 5", 0),
        (" 6\N{MULTIPLICATION SIGN}7\N{NO-BREAK SPACE}\N{MINUS SIGN} 8\N{DIVISION SIGN}4\n", 40),
        ("(" * 100 + "1+1" + ")" * 100, 2),
    ],
)
def test_values(text, value):
    assert calculate(text) == value


def test_random_expressions_agree_with_python():
    rng = random.Random(5)

    def expression(depth):
        if not depth:
            number = rng.randint(-(10**12), 10**12)
            return str(number), number
        (left, a), (right, b), symbol = expression(depth - 1), expression(rng.randrange(depth)), rng.choice("+-*")
        return f"({left}){symbol}({right})", {"+": a + b, "-": a - b, "*": a * b}[symbol]

    for text, value in (expression(3) for _ in range(15)):
        assert calculate(text) == value


def test_a_flat_sum_of_a_thousand_terms():
    assert calculate("+".join(map(str, range(1000)))) == 499_500


def test_numbers_past_pythons_text_limit_go_in_and_come_out(cli):
    limit = sys.get_int_max_str_digits()
    assert cli("solve", "9" * 5000 + "+1").out == "1" + "0" * 5000 + "\n"
    assert sys.get_int_max_str_digits() == limit


def test_a_problem_may_start_with_a_minus(cli):
    assert cli("solve", "-7*3").out == "-21\n"
    assert cli("solve", "-(7*3)").out == "-21\n"
    assert cli("solve", "-7%4", "--model=circuit.divide").out == "-3\n"


def test_the_circuits_do_the_arithmetic():
    model = exact_solver("long.add").model
    weights = model.get_weights()
    model.set_weights([0 * array for array in weights])
    try:
        assert calculate("2+2") != 4
    finally:
        model.set_weights(weights)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1/0", "position 2: division by zero"),
        ("1 % (2-2)", "position 3: division by zero"),
        ("1.5*2", "position 2: a fraction"),
        ("1.2E+17", "position 2: scientific notation"),
        ("1,234+1", "position 2: a comma"),
        ("2^3", "position 2: unknown character '^'"),
        ("__import__('os')", "position 1: unknown character"),
        ("(1+2", "position 1: unbalanced"),
        ("1+2)", "position 4: unbalanced"),
        ("1+", "position 3: the expression ends"),
        ("", "position 1: the expression ends"),
        ("2 3", "position 3: expected one of"),
        ("2**3", "position 3: expected a number"),
        pytest.param("(" * 50_000 + "1" + ")" * 50_000, "position 101: brackets nest deeper", id="brackets"),
        pytest.param("-" * 50_000 + "1", "signs nest deeper", id="signs"),
        pytest.param("1+" + "9" * 10_001, "position 3: a number of 10,001 digits", id="operand"),
        pytest.param("9" * 6000 + "*" + "9" * 6000 + "+1", "position 6,001: this result is past", id="product"),
        pytest.param("9" * 10_000 + "+1-1", "position 10,001: this result is past", id="sum"),
        pytest.param("1+" * 600_000 + "1", "longer than the limit", id="length"),
    ],
)
def test_bad_input_is_refused_with_its_position(refused, text, message):
    assert message in refused("solve", text)
    with pytest.raises(ZeroDivisionError if "by zero" in message else ValueError):
        calculate(text)
