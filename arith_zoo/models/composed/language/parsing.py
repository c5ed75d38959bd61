"""Reading a formula, or Python's `def`s, into functions. The text is parsed and never run."""

import ast
import string
from collections.abc import Mapping, Sequence

from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.parsing.python import parse_python
from arith_zoo.models.composed.language.expressions import FALSE, TRUE, ExpressionReader
from arith_zoo.models.composed.language.program import (
    Assign,
    Block,
    Break,
    Constant,
    Continue,
    Definition,
    Expression,
    Fail,
    If,
    Loop,
    Return,
    Signature,
    Statement,
    Variable,
)

LONGEST_PROGRAM = 20_000
FORMULA = "formula"
"""The name of the function that a formula becomes."""

Known = frozenset[str] | None
"""The variables that are sure to have a value at some point. It is None at a point that cannot be reached."""


def read_functions(
    text: str, scope: Mapping[str, Signature], prefix: str, line_name: str, operands: int = 0
) -> dict[str, Definition]:
    """The text's functions in order, under their names with `prefix` before them.

    Args:
        scope: what the text can call, beside its own functions and the built-in ones.
        line_name: what messages call a line, such as "line {}". It is empty for our own wiring, which may also raise.
        operands: how many operands a formula takes, if that is not just those which it uses.
    """
    if len(text) > LONGEST_PROGRAM:
        raise InputError(f"a program has at most {LONGEST_PROGRAM:,} characters")
    scope, functions = dict(scope), {}
    reader = ExpressionReader(scope, line_name)
    statements = [node for node in parse_python(text).body if not _does_nothing(node)]
    match statements:
        case []:
            raise InputError("the program is empty; give a formula, such as a * b % c, or a def")
        case [ast.Expr(formula)]:
            body = [ast.copy_location(ast.Return(formula), formula)]
            return {prefix + FORMULA: _FunctionReader(reader).read(_formula_operands(formula, operands), body)}
    for node in statements:
        if not isinstance(node, ast.FunctionDef):
            raise reader.refusal(node, "a program is one formula, or defs with nothing between them")
        if node.name in scope:
            raise reader.refusal(node, f"{node.name} is already the name of a brick or a function")
        function = _FunctionReader(reader, may_raise=not line_name).read(_parameters(node, reader), node.body)
        functions[prefix + node.name] = function
        scope[node.name] = Signature(prefix + node.name, len(function.parameters), function.results)
    return functions


def _does_nothing(node: ast.stmt) -> bool:
    """Whether it is a docstring, `pass`, or the import that `gcd` needs in Python."""
    match node:
        case ast.Expr(ast.Constant(value=str())) | ast.Pass():
            return True
    return isinstance(node, ast.Import | ast.ImportFrom) and ast.unparse(node) in (
        "import math",
        "from math import gcd",
    )


def _formula_operands(formula: ast.expr, count: int) -> tuple[str, ...]:
    if count:
        return tuple(string.ascii_lowercase[:count])
    called = {node.func for node in ast.walk(formula) if isinstance(node, ast.Call)}
    names = {node.id for node in ast.walk(formula) if isinstance(node, ast.Name) and node not in called} - {"math"}
    operands = tuple(string.ascii_lowercase[: len(names)])
    if not names or names != set(operands):
        found = excerpt(", ".join(sorted(names))) if names else "none"
        raise InputError(
            f"line 1: a formula's operands are a, b, c and so on, with none left out, and this has {found}. "
            "A def may name them as you like"
        )
    return operands


def _parameters(node: ast.FunctionDef, reader: ExpressionReader) -> tuple[str, ...]:
    given = node.args
    names = tuple(parameter.arg for parameter in [*given.posonlyargs, *given.args])
    has_more = given.vararg or given.kwarg or given.kwonlyargs or given.defaults or node.decorator_list
    if has_more or not names or len(set(names)) < len(names):
        raise reader.refusal(node, "a def takes one or more different operands, with no default, * or decorator")
    return names


def _common(*branches: Known) -> Known:
    """What is known where these branches meet."""
    reached = [known for known in branches if known is not None]
    return frozenset.intersection(*reached) if reached else None


class _FunctionReader:
    """Reads one function's statements, and follows which of its variables have a value."""

    def __init__(self, expressions: ExpressionReader, *, may_raise: bool = False) -> None:
        self._expressions, self._may_raise = expressions, may_raise
        self._known: Known = None
        self._assigned: dict[str, None] = {}
        self._results = 0
        self._exits: list[list[Known]] = []
        """For each loop that is being read, what is known wherever it can be left."""

    def read(self, parameters: tuple[str, ...], statements: Sequence[ast.stmt]) -> Definition:
        body = self._block(statements, frozenset(parameters))
        if self._known is not None or not self._results:
            raise self._expressions.refusal(
                statements[-1], "the function must end with a return, whichever way it goes"
            )
        return Definition(parameters, body, self._results, tuple(self._assigned))

    def _block(self, statements: Sequence[ast.stmt], known: Known) -> Block:
        block: list[Statement] = []
        self._known = known
        for node in statements:
            if self._known is None:
                raise self._expressions.refusal(node, "this can never be reached")
            self._expressions.variables = self._known
            block += [] if _does_nothing(node) else self._statement(node)
        return tuple(block)

    def _statement(self, node: ast.stmt) -> Sequence[Statement]:
        read, before = self._expressions, self._known
        match node:
            case ast.Assign([target, *others], value):
                first = self._assign(node, target, *read.values(value))
                copies = tuple(map(Variable, first.names))
                return [first, *(self._assign(node, other, copies, len(copies)) for other in others)]
            case ast.AnnAssign(target, _, ast.expr() as value):
                return [self._assign(node, target, *read.values(value))]
            case ast.AugAssign(target, sign, value):
                return [
                    self._assign(node, target, *read.values(ast.copy_location(ast.BinOp(target, sign, value), node)))
                ]
            case ast.If(test, body, orelse):
                condition = read.number(test)
                then, after_then = self._block(body, before), self._known
                otherwise = self._block(orelse, before)
                self._known = _common(after_then, self._known)
                return [If(condition, then, otherwise)]
            case ast.While(test, body, []):
                return [self._loop(node, read.number(test), body)]
            case ast.For(ast.Name() as target, ast.Call(ast.Name("range"), [_, *_] as limits, []), body, []):
                return self._for(node, target, limits, body)
            case ast.Break() if self._exits:
                self._exits[-1].append(before)
                return self._leaving(Break())
            case ast.Continue() if self._exits:
                return self._leaving(Continue())
            case ast.Return(ast.expr() as value):
                values, count = read.values(value)
                if self._results not in (0, count):
                    raise read.refusal(node, f"this returns {count}, and an earlier return gives {self._results}")
                self._results = count
                return self._leaving(Return(values))
            case ast.Raise(ast.Constant(value=str(reason))) if self._may_raise:
                return self._leaving(Fail(reason))
        allowed = "assignments, if, while, for over a range, break, continue and return"
        raise read.refusal(node, f"cannot read {excerpt(ast.unparse(node))}. A function may have {allowed}")

    def _leaving(self, statement: Statement) -> list[Statement]:
        self._known = None
        return [statement]

    def _assign(self, node: ast.stmt, target: ast.expr, values: tuple[Expression, ...], count: int) -> Assign:
        is_tuple = isinstance(target, ast.Tuple)
        targets = target.elts if isinstance(target, ast.Tuple) else [target]
        names = tuple(name.id for name in targets if isinstance(name, ast.Name))
        if not len(targets) == len(names) == count or (is_tuple and count == 1):
            raise self._expressions.refusal(
                node, f"the left of = needs a plain name for each number, and here is {count}"
            )
        return self._store(names, values)

    def _store(self, names: tuple[str, ...], values: tuple[Expression, ...]) -> Assign:
        self._assigned |= dict.fromkeys(names)
        self._known = frozenset([*(self._known or ()), *names])
        return Assign(names, values)

    def _loop(self, node: ast.stmt, test: Expression, body: Sequence[ast.stmt], first: Assign | None = None) -> Loop:
        """While `test` holds, do `first` and then `body`."""
        is_endless = isinstance(test, Constant) and test != FALSE
        self._exits.append([] if is_endless else [self._known])
        opening = [] if first is None else [self._store(first.names, first.values)]
        statements = If(test, (), (Break(),)), *opening, *self._block(body, self._known)
        self._known = _common(*self._exits.pop())
        if self._known is None and not any(isinstance(inner, ast.Return) for inner in ast.walk(node)):
            raise self._expressions.refusal(node, "this loop never ends, since it has no break or return")
        return Loop(statements, self._expressions.place(node))

    def _for(self, node: ast.stmt, target: ast.Name, limits: list[ast.expr], body: list[ast.stmt]) -> list[Statement]:
        read = self._expressions
        if len(limits) > 3:
            raise read.refusal(node, "range takes at most 3 numbers")
        given = [read.number(limit) for limit in limits]
        values = (FALSE, given[0], TRUE) if len(given) == 1 else (*given, TRUE)[:3]
        # A space keeps these names apart from the user's, so the body cannot change the range.
        names = tuple(f"{part} {len(self._exits)}" for part in ("next", "stop", "step"))
        following, stop, step = map(Variable, names)
        start = self._store(names, values)
        advance = Assign((target.id, following.name), (following, read.arithmetic("add", node, following, step)))
        return [start, self._loop(node, read.arithmetic("is_short_of", node, following, stop, step), body, advance)]
