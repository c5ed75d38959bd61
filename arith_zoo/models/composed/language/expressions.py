"""Reading Python's expressions on integers."""

import ast
from collections.abc import Collection, Mapping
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


def _is_chain(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) and len(node.ops) > 1


class ExpressionReader:
    """Reads the expressions of one text. As in Python, its own names hide the built-in ones, wherever they are given.

    Args:
        functions: the bricks, and the defs that have been read so far.
        global_names: the names of all bricks, defs and constants, even those that come later in the text.
    """

    def __init__(self, functions: Mapping[str, Signature], global_names: Collection[str], line_name: str) -> None:
        self._functions, self._global_names, self._line_name = functions, global_names, line_name
        self.constants: dict[str, Expression] = {}
        self.local_names: Collection[str] = ()
        """The operands of the function being read, and every name that it assigns to."""
        self.variables: Collection[str] = ()
        """Those of them that are sure to have a value at the statement being read."""

    def is_built_in(self, name: str) -> bool:
        return name not in self.local_names and name not in self._global_names

    def place(self, node: ast.stmt | ast.expr) -> str:
        return self._line_name.format(node.lineno)

    def refusal(self, node: ast.stmt | ast.expr, cause: str) -> InputError:
        return InputError(f"{self.place(node)}: {cause}")

    def arithmetic(self, function: str, node: ast.stmt | ast.expr, *arguments: Expression) -> Call:
        return Call(f"arithmetic.{function}", arguments, self.place(node))

    def values(self, node: ast.expr) -> tuple[tuple[Expression, ...], int]:
        """What may stand after `return` or `=`: the expressions, and how many numbers they give."""
        if isinstance(node, ast.Tuple) and len(node.elts) > 1:
            return tuple(map(self.number, node.elts)), len(node.elts)
        expression, results = self._call(node) if isinstance(node, ast.Call) else (self.number(node), 1)
        return (expression,), results

    def number(self, node: ast.expr) -> Expression:
        """An expression that gives one number."""
        match node:
            case ast.Constant(value=int(value)):
                return Constant(int(value))
            case ast.Name(id=name):
                return self._named(node, name)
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
                # A middle operand is written into both of its comparisons, so nested chains would double each time.
                if any(_is_chain(inner) for middle in others[:-1] for inner in ast.walk(middle)):
                    raise self.refusal(node, "a chain such as a < b < c is in the middle of another; name its value")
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

    def _named(self, node: ast.expr, name: str) -> Expression:
        if name in self.variables:
            return Variable(name)
        if name in self.constants and name not in self.local_names:
            return self.constants[name]
        raise self.refusal(node, f"{excerpt(name)} is not an operand, and may have no value here")

    def _operator(self, node: ast.expr, sign: ast.AST, left: ast.expr, right: ast.expr) -> Expression:
        if type(sign) in _MISTAKEN:
            raise self.refusal(node, _MISTAKEN[type(sign)])
        if type(sign) not in _OPERATORS:
            raise self._unknown(node)
        return self.arithmetic(_OPERATORS[type(sign)], node, self.number(left), self.number(right))

    def _call(self, node: ast.Call) -> tuple[Expression, int]:
        """The call, and how many numbers it gives."""
        match node:
            case ast.Call(ast.Name(id=name), keywords=[]):
                if name in FUNCTION_NAMES and self.is_built_in(name):
                    return self._built_in_call(node, name)
                return self._applied(node, name, self._own_function(node, name))
            case ast.Call(ast.Attribute(ast.Name(id="math"), "gcd"), keywords=[]) if self.is_built_in("math"):
                return self._built_in_call(node, "gcd")
        raise self._unknown(node)

    def _own_function(self, node: ast.Call, name: str) -> Signature:
        if name in self.local_names or name in self.constants:
            raise self.refusal(node, f"{excerpt(name)} names a number here, so it cannot be called")
        if name in self._functions:
            return self._functions[name]
        advice = f"There are: {', '.join([*self._functions, *FUNCTION_NAMES])}"
        if name in self._global_names:
            advice = "Put each def before those that call it, and write recursion as a loop"
        raise self.refusal(node, f"{excerpt(name)} is no brick, nor a function defined above. {advice}")

    def _built_in_call(self, node: ast.Call, name: str) -> tuple[Expression, int]:
        match name, node.args:
            case "int", [operand]:
                return self.number(operand), 1
            case "bool", [operand]:
                return Choice(self.number(operand), TRUE, FALSE), 1
            case "pow", [_, ast.UnaryOp(ast.USub(), ast.Constant(1)), _]:
                raise self.refusal(node, "pow takes no negative exponent; write the modular inverse as a def")
            case _, [_, _, *_] if name in _OF_TWO_OR_MORE:
                operands = map(self.number, node.args)
                return reduce(lambda a, b: self.arithmetic(_OF_TWO_OR_MORE[name], node, a, b), operands), 1
        return self._applied(node, name, _BUILT_IN.get((name, len(node.args))))

    def _applied(self, node: ast.Call, name: str, signature: Signature | None) -> tuple[Expression, int]:
        arguments = tuple(map(self.number, node.args))
        if not signature or signature.operands != len(arguments):
            raise self.refusal(node, f"{name} cannot take {len(arguments)} number{'s' * (len(arguments) != 1)}")
        return Call(signature.function, arguments, self.place(node)), signature.results

    def _unknown(self, node: ast.expr) -> InputError:
        allowed = "whole numbers, + - * // % **, comparisons, and, or, not, x if c else y, and calls"
        return self.refusal(node, f"cannot read {excerpt(ast.unparse(node))}. An expression may have {allowed}")
