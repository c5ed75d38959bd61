"""Polynomials with whole coefficients of any size, which are solved for and not listed."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations_with_replacement, groupby
from math import prod

from arith_zoo.composition.search.formulas import NAMES, FormulaTree, evaluate, size

_PRIME = 2**127 - 1


def polynomials(problems: Sequence[Sequence[int]], answers: Sequence[int]) -> Iterator[FormulaTree]:
    """The polynomial of least degree that gives the answers modulo a large prime, if there is one."""
    monomials: list[tuple[int, ...]] = []
    for degree in range(9):
        monomials[:0] = combinations_with_replacement(range(len(problems[0])), degree)
        if len(monomials) > len(problems) - 2:
            return
        equations = [
            [prod(problem[operand] % _PRIME for operand in monomial) % _PRIME for monomial in monomials] + [answer]
            for problem, answer in zip(problems, answers, strict=True)
        ]
        if (coefficients := _solved(equations)) is not None:
            terms = [_term(*pair) for pair in zip(coefficients, monomials, strict=True) if pair[0]]
            yield reduce(lambda total, term: ("+", total, term), terms or [0])
            return


def gathered(formula: FormulaTree, problems: Sequence[Sequence[int]]) -> FormulaTree:
    """The formula with like terms gathered wherever that saves an operation, as judged on these problems."""
    if not isinstance(formula, tuple):
        return formula
    formula = (formula[0], *(gathered(argument, problems) for argument in formula[1:]))
    values = [value for problem in problems if (value := evaluate(formula, problem)) is not None]
    if formula[0] not in ("+", "-", "*") or len(values) < len(problems):
        return formula
    fits = (each for each in polynomials(problems, values) if [evaluate(each, row) for row in problems] == values)
    return min([formula, *fits], key=size)


def _solved(equations: list[list[int]]) -> list[int] | None:
    """Gauss-Jordan elimination. Of unknowns that can stand in for each other, the last is used."""
    pivots: dict[int, int] = {}
    unknowns = range(len(equations[0]) - 1)
    for column in reversed(unknowns):
        row = next((row for row, each in enumerate(equations) if each[column] and row not in pivots.values()), None)
        if row is not None:
            inverse = pow(equations[row][column], -1, _PRIME)
            pivot = [entry * inverse % _PRIME for entry in equations[row]]
            equations = [
                [(x - each[column] * y) % _PRIME for x, y in zip(each, pivot, strict=True)] for each in equations
            ]
            equations[row], pivots[column] = pivot, row
    if any(each[-1] for row, each in enumerate(equations) if row not in pivots.values()):
        return None
    residues = [equations[pivots[column]][-1] if column in pivots else 0 for column in unknowns]
    return [residue - _PRIME if residue > _PRIME // 2 else residue for residue in residues]


def _term(coefficient: int, monomial: tuple[int, ...]) -> FormulaTree:
    powers = [(NAMES[operand], len(list(repeats))) for operand, repeats in groupby(monomial)]
    factors: list[FormulaTree] = []
    for name, exponent in powers:
        factors += [name] * exponent if exponent < 3 else [("**", name, exponent)]
    if coefficient != 1 or not factors:
        factors.append(coefficient)
    return reduce(lambda product, factor: ("*", product, factor), factors)
