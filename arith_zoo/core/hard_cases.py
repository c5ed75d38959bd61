"""Operands on which arithmetic tends to break, and which random draws never give."""

import random
from itertools import product

from arith_zoo.core.digits import from_text, to_text


def _patterns(digits: int, base: int) -> set[int]:
    """In base 10 and at six digits: 999999, 111111, 909090, 555555, 142857, 100000, 100001 and 999998."""
    top, middle = to_text(base - 1, base), to_text(base // 2, base)
    seventh = to_text(base**6 // 7, base)
    repeated = {from_text((unit * digits)[:digits], base) for unit in (top, "1", f"{top}0", middle, seventh)}
    power = base ** (digits - 1)
    return repeated | {power, power + 1, base**digits - 2}


def _hard_numbers(digits: int, base: int) -> list[int]:
    half = (digits + 1) // 2
    return sorted({0, 1, 2, base - 1, base**half - 1, base ** (half - 1)} | _patterns(digits, base))


def hard_operands(digits: int, *, signed: bool, base: int = 10) -> list[int]:
    """Single numbers of at most `digits` digits: the smallest ones, runs of the highest digit, powers and patterns."""
    numbers = [number for number in _hard_numbers(digits, base) if number < base**digits]
    return numbers + [-number for number in numbers if signed and number]


def hard_cases(digits: int, *, signed: bool, base: int = 10) -> list[tuple[int, int]]:
    """Pairs of at most `digits` digits.

    Runs of the highest digit, powers of the base and repeated patterns meet each other and the smallest numbers.
    That gives the longest carry and borrow chains, equal magnitudes, and divisors above the dividend. Exact
    multiples, plus and minus one, add quotients full of zeros or of the highest digit.
    """
    half, end = (digits + 1) // 2, base**digits
    pairs = list(product(_hard_numbers(digits, base), repeat=2))
    quotients = {base ** (digits - half) - 1, base ** max(digits - half - 1, 0) + 1}
    for divisor, quotient, offset in product(sorted(_patterns(half, base)), sorted(quotients), (-1, 0, 1)):
        pairs.append((divisor * quotient + offset, divisor))
    pairs = [(a, b) for a, b in dict.fromkeys(pairs) if 0 <= a < end and b < end]
    signs = list(product((1, -1), repeat=2)) if signed else [(1, 1)]
    return list(dict.fromkeys((a * a_sign, b * b_sign) for a, b in pairs for a_sign, b_sign in signs))


def hard_problems(operands: int, digits: int, *, signed: bool, base: int = 10) -> list[tuple[int, ...]]:
    """Problems of that many operands, each of at most `digits` digits.

    Past two operands there are too many combinations to list. So each hard pair stands at each two neighbouring
    places, the last and the first among them, and the other places get hard numbers by a fixed random draw.
    """
    numbers, pairs = hard_operands(digits, signed=signed, base=base), hard_cases(digits, signed=signed, base=base)
    if operands <= 2:
        return [(number,) for number in numbers] if operands == 1 else list(pairs)
    rng, problems = random.Random(0), []
    for pair, turn in product(pairs, range(operands)):
        problem = (*pair, *rng.choices(numbers, k=operands - 2))
        problems.append(problem[turn:] + problem[:turn])
    return list(dict.fromkeys(problems))
