"""Examples for the tests of `discover`, and a limit on its search that is the same on every machine."""

import itertools
import random
from dataclasses import replace
from types import SimpleNamespace

import pytest

import arith_zoo
from arith_zoo.discovery import candidates, search
from arith_zoo.models.scan.discovered.finding import cell_recipe


def rows_of(function, count=4000, base=10, digits=5, seed=0):
    rng, operands = random.Random(seed), function.__code__.co_argcount
    problems = [[rng.randrange(base ** rng.randint(1, digits)) for _ in range(operands)] for _ in range(count)]
    return [(*problem, function(*problem)) for problem in problems]


def is_right_at_length(solver, function, digits=200):
    rng = random.Random(1)
    columns = [[rng.randrange(10**digits) for _ in range(20)] for _ in range(function.__code__.co_argcount)]
    return solver.solve(*columns) == list(map(function, *columns))


def _with_small_rounds(*arguments):
    """A cell in a small base has few inputs, so a quarter of the usual problems shows it all of them."""
    usual = cell_recipe(*arguments)
    return replace(usual, round_problems=usual.round_problems // 4, batch_size=usual.batch_size // 4)


def discover_briefly(examples, out, **options):
    """A search of about nine epochs in base 3. Its clock moves on a second each time that it is read."""
    clock = SimpleNamespace(monotonic=itertools.count().__next__)
    with pytest.MonkeyPatch.context() as patch:
        for module in (search, candidates):
            patch.setattr(module, "time", clock)
        patch.setattr(candidates, "cell_recipe", _with_small_rounds)
        return arith_zoo.discover(examples, out, **{"base": 3, "minutes": 20 / 60, **options})
