"""Operands on which arithmetic tends to break, and which random draws never give."""

from itertools import product

from arith_zoo.core.digits import from_text


def _patterns(digits: int) -> set[int]:
    repeated = {from_text((unit * digits)[:digits]) for unit in ("9", "1", "90", "5", "142857")}
    power = 10 ** (digits - 1)
    return repeated | {power, power + 1, 10**digits - 2}


def hard_cases(digits: int, *, signed: bool) -> list[tuple[int, int]]:
    """Pairs of at most `digits` digits.

    Runs of nines, powers of ten and repeated patterns meet each other and 0, 1, 2 and 9. That gives the
    longest carry and borrow chains, equal magnitudes, and divisors above the dividend. Exact multiples,
    plus and minus one, add quotients full of zeros or nines.
    """
    half = (digits + 1) // 2
    numbers = sorted({0, 1, 2, 9, 10**half - 1, 10 ** (half - 1)} | _patterns(digits))
    pairs = list(product(numbers, repeat=2))
    quotients = {10 ** (digits - half) - 1, 10 ** max(digits - half - 1, 0) + 1}
    for divisor, quotient, offset in product(sorted(_patterns(half)), sorted(quotients), (-1, 0, 1)):
        pairs.append((divisor * quotient + offset, divisor))
    pairs = [(a, b) for a, b in dict.fromkeys(pairs) if 0 <= a < 10**digits and b < 10**digits]
    signs = list(product((1, -1), repeat=2)) if signed else [(1, 1)]
    return list(dict.fromkeys((a * a_sign, b * b_sign) for a, b in pairs for a_sign, b_sign in signs))
