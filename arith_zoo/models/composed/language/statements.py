"""Reading the statements of one function."""

import ast
from collections.abc import Sequence

from arith_zoo.core.errors import excerpt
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
    Statement,
    Variable,
)

Known = frozenset[str] | None
"""The variables that are sure to have a value at some point. It is None at a point that cannot be reached."""


def does_nothing(node: ast.stmt) -> bool:
    """Whether it is a docstring, `pass`, or the import that `gcd` needs in Python."""
    match node:
        case ast.Expr(ast.Constant(value=str())) | ast.Pass():
            return True
    return isinstance(node, ast.Import | ast.ImportFrom) and ast.unparse(node) in (
        "import math",
        "from math import gcd",
    )


def _failure(node: ast.stmt, message: ast.expr | None, place: str) -> Fail:
    """The reason is the user's message if that is plain text, and otherwise the statement itself."""
    match message:
        case ast.Constant(value=str(text)) if text and text.isprintable():
            return Fail(text, place)
    return Fail(f"the program stops at {excerpt(ast.unparse(node))}", place)


def _common(*branches: Known) -> Known:
    """What is known where these branches meet."""
    reached = [known for known in branches if known is not None]
    return frozenset.intersection(*reached) if reached else None


class FunctionReader:
    """Reads one function's statements, and follows which of its variables have a value."""

    def __init__(self, expressions: ExpressionReader) -> None:
        self._expressions = expressions
        self._known: Known = None
        self._assigned: dict[str, None] = {}
        self._results = 0
        self._exits: list[list[Known]] = []
        """For each loop that is being read, what is known wherever it can be left."""

    def read(self, parameters: tuple[str, ...], statements: Sequence[ast.stmt]) -> Definition:
        names = [node for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Name)]
        self._expressions.local_names = {*parameters, *(name.id for name in names if isinstance(name.ctx, ast.Store))}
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
            block += [] if does_nothing(node) else self._statement(node)
        return tuple(block)

    def _statement(self, node: ast.stmt) -> Sequence[Statement]:
        read, before = self._expressions, self._known
        match node:
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                return [self._assign(node, target, *read.values(value))]
            case ast.Assign(targets, value):
                # In `x = y = value`, the value waits under hidden names, since each target may change the last.
                values, count = read.values(value)
                waiting = self._store(tuple(f"value {index}" for index in range(count)), values)
                copies = tuple(map(Variable, waiting.names))
                return [waiting, *(self._assign(node, target, copies, count) for target in targets)]
            case ast.AugAssign(target, sign, value):
                written_out = ast.copy_location(ast.BinOp(target, sign, value), node)
                return [self._assign(node, target, *read.values(written_out))]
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
            case ast.Assert(test, message):
                return [If(read.number(test), (), (_failure(node, message, read.place(node)),))]
            case ast.Raise(ast.Call(ast.Name(), [message]), None):
                return self._leaving(_failure(node, message, read.place(node)))
            case ast.Raise(ast.Call(ast.Name()) | ast.Name(), None):
                return self._leaving(_failure(node, None, read.place(node)))
            case ast.While(orelse=[_, *_]) | ast.For(orelse=[_, *_]):
                raise read.refusal(node, "a loop cannot have an else; set a variable before the break, and test it")
        allowed = "assignments, if, while, for over a range, break, continue, return, assert and raise"
        raise read.refusal(node, f"cannot read {excerpt(ast.unparse(node))}. A function may have {allowed}")

    def _leaving(self, statement: Statement) -> list[Statement]:
        self._known = None
        return [statement]

    def _assign(self, node: ast.stmt, target: ast.expr, values: tuple[Expression, ...], count: int) -> Assign:
        is_tuple = isinstance(target, ast.Tuple)
        targets = target.elts if isinstance(target, ast.Tuple) else [target]
        names = tuple(name.id for name in targets if isinstance(name, ast.Name))
        if not len(targets) == len(names) == count or (is_tuple and count == 1):
            wanted = "one plain name" if count == 1 else f"{count} plain names"
            raise self._expressions.refusal(node, f"the left of = needs {wanted}: one for each number on the right")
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
        if not read.is_built_in("range"):
            raise read.refusal(node, "a for needs Python's own range, and this program gives that name another meaning")
        if len(limits) > 3:
            raise read.refusal(node, "range takes at most 3 numbers")
        given = [read.number(limit) for limit in limits]
        values = (FALSE, given[0], TRUE) if len(given) == 1 else (*given, TRUE)[:3]
        # A space keeps these names apart from the user's, so the body cannot change the range.
        names = tuple(f"{part} {len(self._exits)}" for part in ("next", "stop", "step"))
        following, stop, step = map(Variable, names)
        start = self._store(names, values)
        advance = Assign((target.id, following.name), (following, read.arithmetic("add", node, following, step)))
        return [start, self._loop(node, read.arithmetic("range_goes_on", node, following, stop, step), body, advance)]
