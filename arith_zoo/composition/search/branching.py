"""Formulas with one `if`: a formula that gives many rows, another for the rest, and a condition between them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from arith_zoo.composition.search.bank import LARGEST_CONSTANT, Bank, Group
from arith_zoo.composition.search.formulas import FormulaTree, evaluate
from arith_zoo.composition.search.steps import narrowed
from arith_zoo.core.digits import Array


def conditionals(
    bank: Bank, answers: Sequence[int], tier: int, solve: Callable[[dict[int, int]], FormulaTree | None]
) -> Iterator[FormulaTree]:
    """Those that give the answers. `solve` finds a formula for the answers on some rows."""
    groups = [bank.operands, bank.singles(), *map(bank.doubles, range(tier + 1))]
    for first, fits in _partial_fits(bank, answers, [bank.constants, *groups]):
        rest = [row for row, fit in enumerate(fits) if not fit]
        second = solve({row: answers[row] for row in rest})
        if second is None:
            continue
        needs_first = [row for row, problem in enumerate(bank.problems) if evaluate(second, problem) != answers[row]]
        ways = [(needs_first, rest, (first, second)), (rest, needs_first, (second, first))]
        for group in groups[:4] if needs_first else []:
            for true, false, branches in reversed(ways) if first == 0 else ways:
                for condition in islice(_conditions(bank, group, true, false), 200):
                    yield ("if", condition, *branches)


def _partial_fits(bank: Bank, answers: Sequence[int], groups: list[Group]) -> list[tuple[FormulaTree, Array]]:
    """The few formulas that give the most rows for their size, each with which rows it gives."""
    wanted = [narrowed([answer]) for answer in answers]

    def fits(group: Group, rows: range, members: Array) -> Array:
        return np.stack([group.values(row, members) == wanted[row] for row in rows], axis=1)

    def is_hopeful(group: Group, members: Array) -> Array:
        return fits(group, range(len(answers))[:12], members).sum(axis=1) >= 2

    ranked = []
    for group in groups:
        hopeful = np.flatnonzero(bank.over(group, partial(is_hopeful, group)))
        for chunk in bank.chunks(len(hopeful), 4):
            table = fits(group, range(len(answers)), hopeful[chunk])
            counts = table.sum(axis=1)
            scores = np.where((counts >= len(answers) / 4) & (counts < len(answers)), counts - 2 * group.operations, 0)
            for best in np.argsort(-scores, kind="stable")[:3]:
                if scores[best] > 0:
                    ranked.append((scores[best], group.formula(hopeful[chunk[best]]), table[best]))
    ranked.sort(key=lambda entry: -entry[0])
    return [(formula, rows) for _, formula, rows in ranked[:4]]


def _conditions(bank: Bank, group: Group, true: list[int], false: list[int]) -> Iterator[FormulaTree]:
    """Comparisons of the group's formulas with a constant, which hold on the first rows and fail on the others."""
    for members in bank.chunks(len(group), 4):
        # A few rows are enough to drop nearly every formula.
        for count in (4, None):
            holds, fails = (np.array([group.values(row, members) for row in rows[:count]]) for rows in (true, false))
            equal = (holds == holds[0]).all(axis=0) & (fails != holds[0]).all(axis=0)
            most, least = holds.max(axis=0), fails.min(axis=0)
            kept = equal | (most < least)
            members, equal, most, least = members[kept], equal[kept], most[kept], least[kept]
        for member, is_equal, below, above in zip(members, equal, most.tolist(), least.tolist(), strict=True):
            formula = group.formula(member)
            if is_equal:
                yield _comparison("==", formula, below)
            if below < above:
                # The rows leave a gap for the bound, so offer the small and the round numbers in it.
                small = range(max(below + 1, -LARGEST_CONSTANT), min(above, LARGEST_CONSTANT + 1) + 1)
                rounded = (above // 10**zeros * 10**zeros for zeros in range(2, 20))
                bounds = sorted({*small, *(bound for bound in rounded if below < bound)} or {above}, key=abs)
                for bound in bounds if group.operations < 2 else bounds[:2]:
                    yield _comparison("<", formula, bound)
                    yield _comparison("<=", formula, bound - 1)


def _comparison(sign: str, formula: FormulaTree, bound: int) -> FormulaTree:
    if bound == 0 and isinstance(formula, tuple) and formula[0] == "-":
        return (sign, *formula[1:])
    return (sign, formula, bound)
