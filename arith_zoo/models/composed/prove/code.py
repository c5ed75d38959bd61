"""A function's body as a Lean term. The same text runs on rows of digits in one namespace and on integers in another.

Every value gets a name of its own, so an assignment only changes which name a variable stands for.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, is_dataclass, replace
from itertools import count
from typing import NamedTuple

from arith_zoo.core.digits import to_text
from arith_zoo.models.composed.language.program import (
    Assign,
    Block,
    Break,
    Call,
    Choice,
    Constant,
    Continue,
    Definition,
    Either,
    Expression,
    Fail,
    If,
    Loop,
    Return,
    Variable,
)
from arith_zoo.models.scan.prove.lean import plain_name

Values = dict[str, str]
"""The Lean term that each variable stands for."""


class Callee(NamedTuple):
    term: str
    results: int


def nodes_in(block: Block) -> Iterator[object]:
    """Every statement and expression, at any depth."""
    waiting: list[object] = [block]
    while waiting:
        node = waiting.pop()
        if isinstance(node, tuple):
            waiting += node
        elif is_dataclass(node):
            yield node
            waiting += [getattr(node, part.name) for part in fields(node)]


def tuple_of(terms: Sequence[str]) -> str:
    return terms[0] if len(terms) == 1 else f"({', '.join(terms)})"


def _contains(block: Block, *kinds: type) -> bool:
    return any(isinstance(node, kinds) for node in nodes_in(block))


def _surely_leaves(block: Block) -> bool:
    match block[-1:]:
        case [If(_, then, otherwise)]:
            return _surely_leaves(then) and _surely_leaves(otherwise)
        case [Break() | Continue() | Return() | Fail()]:
            return True
    return False


def _alternatives(expression: Expression) -> list[Expression]:
    """The operands of `a or b or c`, which is nested as deep as it is long."""
    later = []
    while isinstance(expression, Either):
        later.append(expression.second)
        expression = expression.first
    return [expression, *reversed(later)]


@dataclass
class _Meeting:
    """A place where paths meet. Which variables they hand over is known only once all of them have been written."""

    depth: int
    """How many layers of `Flow` lie around what it receives."""
    is_flow: bool
    """Whether the innermost of them is its own, so that a path arrives with `goOn`."""
    arrivals: list[tuple[int, int, Values]] = field(default_factory=list)
    """For each path: the piece of text that is kept for it, its depth, and its variables."""


@dataclass(frozen=True)
class _Exits:
    """Where the paths through a block lead."""

    depth: int = 0
    end: _Meeting | None = None
    on_break: _Meeting | None = None
    on_continue: _Meeting | None = None


def _leaving(term: str, layers: int) -> str:
    return "some " + "(leave " * layers + term + ")" * layers


class BodyWriter:
    """`loop` is how the function's loops begin in Lean."""

    def __init__(self, function: Definition, callees: Mapping[str, Callee], loop: str) -> None:
        self._callees, self._loop_word = callees, loop
        self._pieces: list[str] = []
        self._indent, self._numbers = 1, count(1)
        values = {parameter: self._fresh(parameter) for parameter in function.parameters}
        self.parameters = list(values.values())
        self._block(function.body, values, _Exits())
        self.text = "".join(self._pieces)

    def _fresh(self, variable: str) -> str:
        """No keyword, and nothing else in the file, ends in an underscore and a number."""
        return f"{plain_name(variable)}_{next(self._numbers)}"

    def _line(self, text: str) -> None:
        self._pieces += ["\n" + "  " * self._indent, text]

    @contextmanager
    def _within(self, opening: str, closing: str = "") -> Iterator[None]:
        self._line(opening)
        self._indent += 1
        yield
        self._indent -= 1
        self._pieces.append(closing)

    def _block(self, block: Block, values: Values, exits: _Exits) -> None:
        while block:
            statement, block = block[0], block[1:]
            match statement:
                case Assign(names, expressions):
                    values = values | dict(zip(names, self._terms(expressions, values, names), strict=True))
                case If(Constant(value), then, otherwise):
                    # Without this, `while True` would seem to leave before its body has given any variable a value.
                    block = (then if value else otherwise) + block
                case If(Choice(test, Constant(0), Constant(1)), then, otherwise):
                    block = If(test, otherwise, then), *block
                case If(test, then, otherwise) if _surely_leaves(then) or _surely_leaves(otherwise) or not block:
                    negation, first, second = (
                        ("¬", otherwise, then) if _surely_leaves(otherwise) and block else ("", then, otherwise)
                    )
                    with self._within(f"if {negation}nonzero {self._term(test, values)} then"):
                        self._block(first, values, exits)
                    self._line("else")
                    block = second + block
                case If() | Loop():
                    after = self._piece(statement, values, exits)
                    if after is None:
                        return
                    values = after
                case Break():
                    return self._arrive(exits.on_break, values, exits)
                case Continue():
                    return self._arrive(exits.on_continue, values, exits)
                case Return([expression]) if not exits.depth:
                    return self._result(expression, values)
                case Return(expressions):
                    return self._line(_leaving(tuple_of(self._terms(expressions, values)), exits.depth))
                case Fail():
                    return self._line("none")
        return self._arrive(exits.end, values, exits)

    def _arrive(self, meeting: _Meeting | None, values: Values, exits: _Exits) -> None:
        assert meeting, "the parser lets no path run off the end of a function"
        self._line("")
        meeting.arrivals.append((len(self._pieces) - 1, exits.depth, values))

    def _hand_over(self, meeting: _Meeting, variables: Sequence[str]) -> None:
        for piece, depth, values in meeting.arrivals:
            handed = tuple_of([values[variable] for variable in variables])
            self._pieces[piece] = _leaving(f"(goOn {handed})" if meeting.is_flow else handed, depth - meeting.depth)

    def _piece(self, statement: If | Loop, values: Values, exits: _Exits) -> Values | None:
        """Write a statement whose paths meet again. It gives the variables there, or None if no path gets there."""
        jumps = (Return,) if isinstance(statement, Loop) else (Return, Break, Continue)
        may_jump = _contains((statement,), *jumps)
        after = _Meeting(exits.depth + may_jump, is_flow=may_jump)
        with self._within("resume (" if may_jump else "(", ")" if may_jump else ") >>="):
            if isinstance(statement, Loop):
                self._loop(statement, values, after)
            else:
                self._block((statement,), values, replace(exits, depth=after.depth, end=after))
        if not after.arrivals:
            self._pieces.append(" fun (_ : Unit) => none")
            return None
        paths = [arrived for _, _, arrived in after.arrivals]
        common = [variable for variable in paths[0] if all(variable in path for path in paths)]
        changed = [variable for variable in common if any(path[variable] != values.get(variable) for path in paths)]
        self._hand_over(after, changed)
        names = list(map(self._fresh, changed))
        self._pieces.append(f" fun {tuple_of(names)} =>")
        return values | dict(zip(changed, names, strict=True))

    def _loop(self, loop: Loop, values: Values, after: _Meeting) -> None:
        assigned = {name for node in nodes_in(loop.body) if isinstance(node, Assign) for name in node.names}
        carried = {variable: self._fresh(variable) for variable in values if variable in assigned}
        start = tuple_of([values[variable] for variable in carried])
        again = _Meeting(after.depth + 1, is_flow=True)
        with self._within(f"{self._loop_word} {start} fun {tuple_of(list(carried.values()))} =>"):
            self._block(loop.body, values | carried, _Exits(again.depth, again, after, again))
        self._hand_over(again, list(carried))

    def _terms(self, expressions: Sequence[Expression], values: Values, variables: Sequence[str] = ()) -> list[str]:
        """A term for each number that the expressions give. `variables` are those that will hold them, if any."""
        match expressions:
            case [Call(function) as call] if (results := self._callees[function].results) > 1:
                names = [self._fresh(variable) for variable in variables or ["t"] * results]
                self._result(call, values)
                self._pieces.append(f" >>= fun {tuple_of(names)} =>")
                return names
        holders = variables or ["t"] * len(expressions)
        return [self._term(expression, values, holder) for expression, holder in zip(expressions, holders, strict=True)]

    def _term(self, expression: Expression, values: Values, variable: str = "t") -> str:
        match expression:
            case Constant(value):
                return f"(constant {to_text(value)})"
            case Variable(name):
                return values[name]
            case Call():
                self._result(expression, values)
            case Choice() | Either():
                with self._within("(", ")"):
                    self._result(expression, values)
        name = self._fresh(variable)
        self._pieces.append(f" >>= fun {name} =>")
        return name

    def _result(self, expression: Expression, values: Values) -> None:
        """Write the expression as the last thing that is worked out."""
        match expression:
            case Constant() | Variable():
                self._line(f"some {self._term(expression, values)}")
            case Call(function, arguments):
                terms = [self._term(argument, values) for argument in arguments]
                self._line(" ".join([self._callees[function].term, *terms]))
            case Choice(test, then, otherwise):
                with self._within(f"if nonzero {self._term(test, values)} then"):
                    self._result(then, values)
                self._line("else")
                self._result(otherwise, values)
            case Either():
                *earlier, last = _alternatives(expression)
                for alternative in earlier:
                    term = self._term(alternative, values)
                    self._line(f"if nonzero {term} then some {term} else")
                self._result(last, values)
