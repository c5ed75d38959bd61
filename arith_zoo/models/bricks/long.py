"""Signed arithmetic at any length, as bricks and the wiring between them.

A number is a row of digits, most significant first, each carrying the number's sign. The functions below
can reach a digit only through `Wires`, which has no arithmetic. They run on tensors to give answers, and on
sets of values to give the certificate, so what is checked is what runs.
"""

from collections.abc import Callable
from typing import Any, Protocol

Wire = Any
"""Values with axes (..., problems, places). It can be sliced, and otherwise only passed on."""
LoopState = tuple[Wire, ...]


class Wires(Protocol):
    def use(self, brick: str, *inputs: Wire | int) -> Wire:
        """The brick at every position of the broadcast inputs. The separator gives (tens, ones)."""

    def count_up(self, count: int, before: Wire) -> Wire:
        """0, 1, ... along an axis that broadcasts in front of the axes of `before`."""

    def zeros_like(self, wire: Wire) -> Wire: ...

    def join(self, *wires: Wire) -> Wire:
        """The places of each wire, one after another."""

    def align(self, a: Wire, b: Wire) -> tuple[Wire, Wire]:
        """Both wires, padded with leading zeros to one width."""

    def wider_first(self, a: Wire, b: Wire) -> tuple[Wire, Wire]:
        """Both wires, with the one that has more places first."""

    def leading(self, signs: Wire) -> Wire:
        """The first sign of each row that is not 0, or 0. It is one place wide."""

    def pick(self, index: Wire, options: Wire, count: int) -> Wire:
        """options[index] at every position, from `count` options along the first axis."""

    def ripple(self, outcomes: Wire, first: int, count: int) -> Wire:
        """The carry into each place, if the last gets `first` and carry c makes a place pass on outcomes[c]."""

    def repeat(self, step: Callable[[LoopState], LoopState], state: LoopState, *, per_place_of: Wire) -> LoopState:
        """The state after `step` has run once for each place of a wire."""


def _sign(w: Wires, digits: Wire) -> Wire:
    return w.leading(w.use("input_sign", digits))


def _widen(w: Wires, digits: Wire) -> Wire:
    return w.join(w.zeros_like(digits[..., :1]), digits)


def _carry(w: Wires, columns: Wire, *, borrow: int, carries: int) -> Wire:
    """The digits of the non-negative number whose column totals are `columns`.

    Carries run from -borrow up, and travel raised by `borrow`, so that the separator meets no negative number:
    total + carry + 10 * borrow = (total + 9 * borrow) + raised carry. Each column is worked for every carry at
    once, and wiring then picks the one that arrives.
    """
    raised = w.use("add", columns, 9 * borrow)
    tens, ones = w.use("separator", w.use("add", raised, w.count_up(carries, columns)))
    return w.pick(w.ripple(tens, borrow, carries), ones, carries)


def _combine(w: Wires, brick: str, a: Wire, b: Wire) -> Wire:
    """Add or subtract, by the brick of that name.

    The answer has the sign of its first column that is not 0. Either all columns have one sign, or they are all single
    digits, and then the later ones cannot outweigh the first.
    """
    columns = _widen(w, w.use(brick, *w.align(a, b)))
    sign = _sign(w, columns)
    return w.use("sign_multiply", sign, _carry(w, w.use("sign_multiply", sign, columns), borrow=2, carries=4))


def add(w: Wires, a: Wire, b: Wire) -> Wire:
    return _combine(w, "add", a, b)


def subtract(w: Wires, a: Wire, b: Wire) -> Wire:
    return _combine(w, "subtract", a, b)


def multiply(w: Wires, a: Wire, b: Wire) -> Wire:
    """One row for each digit of the shorter operand. Carries wait for the next row, and ripple only at the end."""
    sign = w.use("output_sign", _sign(w, a), _sign(w, b))
    a, b = w.wider_first(w.use("absolute", a), w.use("absolute", b))

    def add_row(state: LoopState) -> LoopState:
        # The register gives up the multiplier's digits at one end, and takes in the product's at the other.
        sums, carries, register = state
        products = w.use("digit_multiply", a, register[..., -1:])
        tens, ones = w.use("separator", w.use("add", w.use("add", products, sums), carries))
        return _widen(w, ones)[..., :-1], tens, w.join(ones[..., -1:], register[..., :-1])

    sums, carries, low = w.repeat(add_row, (w.zeros_like(a), w.zeros_like(a), b), per_place_of=b)
    high = _carry(w, w.use("add", sums, carries), borrow=0, carries=2)
    return w.use("sign_multiply", sign, w.join(high, low))


def divide(w: Wires, a: Wire, b: Wire) -> tuple[Wire, Wire]:
    """Quotient and remainder, by long division against the ten multiples of the divisor."""
    a_sign = _sign(w, a)
    sign = w.use("output_sign", a_sign, _sign(w, b))
    a, b = w.use("absolute", a), w.use("absolute", b)
    tens, ones = w.use("separator", w.use("digit_multiply", w.count_up(10, b), b))
    columns = w.use("add", w.join(tens, w.zeros_like(tens[..., :1])), _widen(w, ones))
    multiples = _carry(w, columns, borrow=0, carries=2)

    def bring_down(state: LoopState) -> LoopState:
        remainder, register = state
        differences = w.use("subtract", w.join(remainder, register[..., :1]), multiples)
        signs = _sign(w, differences[1:])
        digit = w.use("quotient_selector", *(signs[k] for k in range(9)))
        remainder = _carry(w, w.pick(digit, differences, 10), borrow=1, carries=2)
        return remainder[..., 1:], w.join(register[..., 1:], digit)

    remainder, quotient = w.repeat(bring_down, (w.zeros_like(b), a), per_place_of=a)
    return w.use("sign_multiply", sign, quotient), w.use("sign_multiply", a_sign, remainder)


WIRINGS: dict[str, Callable[[Wires, Wire, Wire], Any]] = {
    wiring.__name__: wiring for wiring in (add, subtract, multiply, divide)
}
