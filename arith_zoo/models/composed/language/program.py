"""A program as plain data. Every operator has become a call, so only calls and control flow are left.

The name of a call says what answers it:

- `wiring.*` is one of the few `PRIMITIVES`, which move digits and signs about;
- `network.*` is a scan, which takes numbers without signs;
- `arithmetic.*` is a function of `arithmetic.txt`, which wires those two into Python's operators;
- `program.*` is a function of the user's, or one of their bricks.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_lowercase
from typing import NamedTuple

from arith_zoo.core.digits import MAX_DIGITS

MOST_DIGITS = 2 * MAX_DIGITS
"""The longest number that a network may write. It holds the product of any two operands."""
MOST_ROUNDS = 200_000
"""How many times in all the loops may go round on one problem."""


@dataclass(frozen=True)
class Constant:
    value: int


@dataclass(frozen=True)
class Variable:
    name: str


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple["Expression", ...]
    place: str
    """Where the user wrote it, such as "line 3". It is empty in our own wiring."""


@dataclass(frozen=True)
class Choice:
    """`then if test else otherwise`. Any number but 0 counts as true."""

    test: "Expression"
    then: "Expression"
    otherwise: "Expression"


@dataclass(frozen=True)
class Either:
    """`first or second`."""

    first: "Expression"
    second: "Expression"


Expression = Constant | Variable | Call | Choice | Either


@dataclass(frozen=True)
class Assign:
    """All values are worked out before any is stored. A single call may give one for each name."""

    names: tuple[str, ...]
    values: tuple[Expression, ...]


@dataclass(frozen=True)
class If:
    test: Expression
    then: "Block"
    otherwise: "Block"


@dataclass(frozen=True)
class Loop:
    """Repeats its body until that breaks or returns."""

    body: "Block"
    place: str


@dataclass(frozen=True)
class Break:
    pass


@dataclass(frozen=True)
class Continue:
    pass


@dataclass(frozen=True)
class Return:
    values: tuple[Expression, ...]


@dataclass(frozen=True)
class Fail:
    """A `raise`, or an `assert` that does not hold."""

    reason: str
    place: str


Statement = Assign | If | Loop | Break | Continue | Return | Fail
Block = tuple[Statement, ...]

DIVISION_BY_ZERO = "division by zero"
"""The reason of the one failure that is a `ZeroDivisionError`."""


@dataclass(frozen=True)
class Definition:
    parameters: tuple[str, ...]
    body: Block
    results: int
    assigned: tuple[str, ...]
    """Every name that the body assigns to."""


class Signature(NamedTuple):
    """What a name in the source calls, and how many numbers that takes and gives."""

    function: str
    operands: int
    results: int


PRIMITIVES = {
    "negate": Signature("wiring.negate", 1, 1),
    "is_negative": Signature("wiring.is_negative", 1, 1),
    "at_least": Signature("wiring.at_least", 2, 1),
    "append_digit": Signature("wiring.append_digit", 2, 1),
    "split_digit": Signature("wiring.split_digit", 1, 2),
}
"""`arithmetic.txt` says what each does."""


@dataclass(frozen=True)
class Program:
    main: str
    functions: Mapping[str, Definition]
    """By the name under which they are called. Each calls only those before it, so there is no recursion."""
    externals: Mapping[str, Signature]
    """The primitives and the networks, by the same names."""

    @property
    def operands(self) -> tuple[str, ...]:
        return self.functions[self.main].parameters

    @property
    def results(self) -> int:
        return self.functions[self.main].results

    @property
    def input_names(self) -> list[str]:
        """What a saved model calls the operands: a, b, c and so on, whatever the def does."""
        count = len(self.operands)
        return list(ascii_lowercase[:count]) if count <= len(ascii_lowercase) else [f"a{n}" for n in range(count)]
