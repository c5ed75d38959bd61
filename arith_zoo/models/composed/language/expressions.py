"""Reading Python's expressions on integers."""

import ast
from collections.abc import Collection, Mapping, Sequence
from functools import reduce

from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.models.composed.language.program import Call, Choice, Constant, Either, Expression, Signature, Variable

FALSE, TRUE = Constant(0), Constant(1)

_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.FloorDiv: "quotient",
    ast.Mod: "remainder",
    ast.Pow: "power",
    ast.Lt: "less",
    ast.Gt: "greater",
    ast.LtE: "less_or_equal",
    ast.GtE: "greater_or_equal",
    ast.Eq: "equal",
    ast.NotEq: "unequal",
}
_MISTAKEN: dict[type[ast.AST], str] = {
    ast.Div: "/ may give a fraction; write // for the quotient",
    ast.BitXor: "^ is not Python's power; write a**b",
}
_BUILT_IN = {
    ("abs", 1): Signature("arithmetic.absolute", 1, 1),
    ("divmod", 2): Signature("arithmetic.quotient_and_remainder", 2, 2),
    ("pow", 2): Signature("arithmetic.power", 2, 1),
    ("pow", 3): Signature("arithmetic.modular_power", 3, 1),
}
"""By name and number of arguments."""
_OF_TWO_OR_MORE = {"min": "minimum", "max": "maximum", "gcd": "greatest_common_divisor"}
FUNCTION_NAMES = ("abs", "divmod", "pow", *_OF_TWO_OR_MORE, "int", "bool")


def _both(first: Expression, second: Expression) -> Expression:
    return Choice(first, second, FALSE)


class ExpressionReader:
    """Reads the expressions of one text, in which the names of `scope` can be called."""

    def __init__(self, scope: Mapping[str, Signature], line_name: str) -> None:
        self._scope, self._line_name = scope, line_name
        self.variables: Collection[str] = ()
        """The names that are sure to have a value at the statement being read."""

    def place(self, node: ast.stmt | ast.expr) -> str:
        return self._line_name.format(node.lineno)

    def refusal(self, node: ast.stmt | ast.expr, cause: str) -> InputError:
        return InputError(f"{self.place(node)}: {cause}")

    def arithmetic(self, function: str, node: ast.stmt | ast.expr, *arguments: Expression) -> Call:
        return Call(f"arithmetic.{function}", arguments, self.place(node))

    def values(self, node: ast.expr) -> tuple[tuple[Expression, ...], int]:
        """What may stand after `return` or `=`: the expressions, and how many numbers they give."""
        if isinstance(node, ast.Tuple) and node.elts:
            return tuple(map(self.number, node.elts)), len(node.elts)
        expression, results = self._call(node) if isinstance(node, ast.Call) else (self.number(node), 1)
        return (expression,), results

    def number(self, node: ast.expr) -> Expression:
        """An expression that gives one number."""
        match node:
            case ast.Constant(value=int(value)):
                return Constant(int(value))
            case ast.Name(id=name):
                if name not in self.variables:
                    raise self.refusal(node, f"{excerpt(name)} is not an operand, and may have no value here")
                return Variable(name)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.number(operand)
            case ast.UnaryOp(ast.USub(), operand):
                return Call("wiring.negate", (self.number(operand),), self.place(node))
            case ast.UnaryOp(ast.Not(), operand):
                return Choice(self.number(operand), FALSE, TRUE)
            case ast.BinOp(ast.BinOp(a, ast.Pow(), b), ast.Mod(), c):
                # The power alone would soon be too long to write.
                return self.arithmetic("modular_power", node, *map(self.number, (a, b, c)))
            case ast.BinOp(left, sign, right):
                return self._operator(node, sign, left, right)
            case ast.Compare(first, signs, others):
                links = zip(signs, [first, *others[:-1]], others, strict=True)
                return reduce(_both, (self._operator(node, *link) for link in links))
            case ast.BoolOp(sign, operands):
                return reduce(_both if isinstance(sign, ast.And) else Either, map(self.number, operands))
            case ast.IfExp(test, then, otherwise):
                return Choice(self.number(test), self.number(then), self.number(otherwise))
            case ast.Call():
                expression, results = self._call(node)
                if results > 1:
                    raise self.refusal(node, f"this call gives {results} numbers; name each, as in q, r = divmod(a, b)")
                return expression
        raise self._unknown(node)

    def _operator(self, node: ast.expr, sign: ast.AST, left: ast.expr, right: ast.expr) -> Expression:
        if type(sign) in _MISTAKEN:
            raise self.refusal(node, _MISTAKEN[type(sign)])
        if type(sign) not in _OPERATORS:
            raise self._unknown(node)
        return self.arithmetic(_OPERATORS[type(sign)], node, self.number(left), self.number(right))

    def _call(self, node: ast.Call) -> tuple[Expression, int]:
        match node:
            case ast.Call(ast.Name(id=name), keywords=[]) if name not in self.variables:
                signature = self._scope.get(name)
            case ast.Call(ast.Attribute(ast.Name(id="math"), "gcd" as name), keywords=[]):
                signature = None
            case _:
                raise self._unknown(node)
        if not signature and name not in FUNCTION_NAMES:
            known = ", ".join([*self._scope, *FUNCTION_NAMES])
            raise self.refusal(node, f"{excerpt(name)} is no brick, nor a function defined above. There are: {known}")
        arguments = tuple(map(self.number, node.args))
        if not signature and (expression := self._without_a_signature(node, name, arguments)):
            return expression, 1
        signature = signature or _BUILT_IN.get((name, len(arguments)))
        if not signature or signature.operands != len(arguments):
            raise self.refusal(node, f"{name} cannot take {len(arguments)} number{'s' * (len(arguments) != 1)}")
        return Call(signature.function, arguments, self.place(node)), signature.results

    def _without_a_signature(self, node: ast.Call, name: str, arguments: Sequence[Expression]) -> Expression | None:
        match name, arguments:
            case "int", [number]:
                return number
            case "bool", [number]:
                return Choice(number, TRUE, FALSE)
            case _, [_, _, *_] if name in _OF_TWO_OR_MORE:
                return reduce(lambda a, b: self.arithmetic(_OF_TWO_OR_MORE[name], node, a, b), arguments)
        return None

    def _unknown(self, node: ast.expr) -> InputError:
        allowed = "whole numbers, + - * // % **, comparisons, and, or, not, x if c else y, and calls"
        return self.refusal(node, f"cannot read {excerpt(ast.unparse(node))}. An expression may have {allowed}")
