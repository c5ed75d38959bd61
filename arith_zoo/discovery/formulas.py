"""A user's formula in a and b, as a function that supplies examples. It is parsed and walked, and never executed."""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from arith_zoo.core.digits import BASES, to_text
from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.parsing.python import parse_python

_LONGEST_FORMULA = 300
_MOST_BITS = 40_000


def _power(number: int, exponent: int) -> int:
    if exponent < 0 or (abs(number) > 1 and number.bit_length() * exponent > _MOST_BITS):
        raise OverflowError("the power is not a whole number of a size that can be learned")
    return int(number**exponent)


def _digit_sum(number: int, base: int = 10) -> int:
    if base not in BASES:
        raise ValueError("no such base")
    return sum(int(digit, base) for digit in to_text(abs(number), base))


_OPERATORS: dict[type[ast.AST], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_FUNCTIONS: dict[str, tuple[Callable[..., int], tuple[int, ...]]] = {
    "abs": (abs, (1,)),
    "max": (max, (2,)),
    "min": (min, (2,)),
    "gcd": (math.gcd, (2,)),
    "isqrt": (math.isqrt, (1,)),
    "xor": (operator.xor, (2,)),
    "digit_sum": (_digit_sum, (1, 2)),
}
"""Each with the numbers of arguments that it takes."""
_AMBIGUOUS: dict[type[ast.AST], str] = {
    ast.Div: "/ may give a fraction; write // for the quotient",
    ast.BitXor: "^ may mean a power or exclusive or; write a**2 or xor(a, b)",
}
_ALLOWED = f"whole numbers, a, b, + - * // % ** & |, a comparison, and {', '.join(_FUNCTIONS)} or divmod"

_Term = Callable[[Mapping[str, int]], int]


@dataclass(frozen=True)
class TypedFunction:
    text: str
    """The formula as it was read."""
    operands: int
    _parts: tuple[_Term, ...]

    def __call__(self, *operands: int) -> int | tuple[int, ...]:
        values = dict(zip("ab", operands, strict=False))
        parts = tuple(int(part(values)) for part in self._parts)
        return parts if len(parts) > 1 else parts[0]


def parse_formula(text: str) -> TypedFunction:
    """Such as "3*a + 1". An answer of two parts is written "a // b, a % b" or "divmod(a, b)"."""
    if len(text) > _LONGEST_FORMULA:
        raise InputError(f"a formula has at most {_LONGEST_FORMULA} characters")
    match parse_python(text.strip()).body:
        case [ast.Expr(tree)]:
            pass
        case _:
            raise InputError(f"cannot read the formula {excerpt(text)}; it must be one expression, as in 3*a + 1")
    match tree:
        case ast.Tuple(elts=[first, second]):
            parts = [first, second]
        case ast.Call(func=ast.Name(id="divmod"), args=[left, right], keywords=[]):
            parts = [ast.BinOp(left, ast.FloorDiv(), right), ast.BinOp(left, ast.Mod(), right)]
        case _:
            parts = [tree]
    terms = tuple(map(_term, parts))
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    if "a" not in names:
        raise InputError("a formula needs the operand a, as in 3*a + 1")
    return TypedFunction(ast.unparse(tree), 2 if "b" in names else 1, terms)


def _term(node: ast.expr) -> _Term:
    match node:
        case ast.Constant(value=int(number)):
            return lambda values: number
        case ast.Name(id="a" | "b" as name):
            return lambda values: values[name]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return _applied(operator.neg, [operand])
        case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
            if type(sign) in _AMBIGUOUS:
                raise InputError(f"in a formula, {_AMBIGUOUS[type(sign)]}")
            if type(sign) in _OPERATORS:
                return _applied(_OPERATORS[type(sign)], [left, right])
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in _FUNCTIONS:
            function, counts = _FUNCTIONS[name]
            if len(arguments) in counts:
                return _applied(function, arguments)
    raise InputError(f"cannot read {excerpt(ast.unparse(node))} in the formula, which may have {_ALLOWED}")


def _applied(function: Callable[..., int], arguments: list[ast.expr]) -> _Term:
    terms = list(map(_term, arguments))
    return lambda values: function(*(term(values) for term in terms))
