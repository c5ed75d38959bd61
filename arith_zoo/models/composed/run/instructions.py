"""A program as a flat list of instructions on registers, which both the solver and the Keras layer follow.

A register holds a sign and a row of digits. The list of operations is all that the wiring can do: apart from the
networks, none of them works out a digit.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from arith_zoo.core.errors import InputError
from arith_zoo.models.composed.language.program import (
    MOST_DIGITS,
    MOST_ROUNDS,
    Assign,
    Block,
    Break,
    Call,
    Choice,
    Constant,
    Continue,
    Either,
    Expression,
    Fail,
    If,
    Loop,
    Program,
    Return,
    Variable,
)

MOST_INSTRUCTIONS = 50_000
COMPARING_NETWORK = "scan.subtract"

_TOO_LONG = f"a number has more than {MOST_DIGITS:,} digits, which is the limit"
_ENDLESS = f"the loops have gone round {MOST_ROUNDS:,} times, which is the limit, and may never end"
_TOO_LARGE = "the program is too large once every call is written out; use a loop, or fewer calls within calls"


class Opcode(Enum):
    LOAD = auto()
    COPY = auto()
    NEGATE = auto()
    IS_NEGATIVE = auto()
    APPEND_DIGIT = auto()
    SPLIT_DIGIT = auto()
    AT_LEAST = auto()
    NETWORK = auto()
    JUMP = auto()
    JUMP_IF_ZERO = auto()
    REPEAT = auto()
    """A jump back to the start of a loop. These are counted."""
    FAIL = auto()


@dataclass(frozen=True)
class Instruction:
    opcode: Opcode
    sources: tuple[int, ...] = ()
    targets: tuple[int, ...] = ()
    argument: int = 0
    """The constant to load, or the index of the instruction to jump to."""
    network: str | None = None
    place: str = ""
    """The line of the user's text that it serves."""
    failure: str = ""
    """Why the program stops, if it stops here."""


@dataclass(frozen=True)
class Listing:
    """The operands begin in the first registers."""

    instructions: tuple[Instruction, ...]
    registers: int
    operands: int
    results: tuple[int, ...]
    """The registers that hold the results at the end."""

    @property
    def networks(self) -> list[str]:
        """The scans that it uses."""
        return sorted({instruction.network for instruction in self.instructions if instruction.network})


def listing_of(program: Program) -> Listing:
    assembler = _Assembler(program)
    operands = assembler.fresh(len(program.operands))
    try:
        results = assembler.inline(program.main, operands, "")
    except RecursionError:
        raise InputError(_TOO_LARGE) from None
    return Listing(tuple(assembler.instructions), assembler.most_registers, len(operands), results)


@dataclass
class _Frame:
    """One call of a function."""

    variables: dict[str, int]
    results: tuple[int, ...]
    place: str
    returns: list[int] = field(default_factory=list)
    loops: list[tuple[list[int], list[int]]] = field(default_factory=list)
    """The jumps of each open loop's `break`s and `continue`s, which do not yet know where they land."""


class _Assembler:
    """Writes every call out in place. Registers are taken like a stack, and given back after each statement."""

    def __init__(self, program: Program) -> None:
        self._functions, self._externals = program.functions, program.externals
        self.instructions: list[Instruction] = []
        self._registers_taken = self.most_registers = 0

    def fresh(self, count: int) -> tuple[int, ...]:
        self._registers_taken += count
        self.most_registers = max(self.most_registers, self._registers_taken)
        return tuple(range(self._registers_taken - count, self._registers_taken))

    def _emit(self, instruction: Instruction) -> int:
        if len(self.instructions) >= MOST_INSTRUCTIONS:
            raise InputError(_TOO_LARGE)
        self.instructions.append(instruction)
        return len(self.instructions) - 1

    def _land(self, *jumps: int) -> None:
        """Make these jumps lead to the next instruction."""
        for jump in jumps:
            self.instructions[jump] = replace(self.instructions[jump], argument=len(self.instructions))

    def _copy(self, sources: Sequence[int], targets: Sequence[int]) -> None:
        for source, target in zip(sources, targets, strict=True):
            self._emit(Instruction(Opcode.COPY, (source,), (target,)))

    def inline(self, name: str, arguments: Sequence[int], place: str) -> tuple[int, ...]:
        function = self._functions[name]
        results, taken = self.fresh(function.results), self._registers_taken
        # An operand that is only read stays where the caller has it.
        given = dict(zip(function.parameters, arguments, strict=True))
        own = dict(zip(function.assigned, self.fresh(len(function.assigned)), strict=True))
        changed = [parameter for parameter in given if parameter in own]
        self._copy([given[parameter] for parameter in changed], [own[parameter] for parameter in changed])
        frame = _Frame(given | own, results, place)
        self._block(function.body, frame)
        self._land(*frame.returns)
        self._registers_taken = taken
        return results

    def _block(self, block: Block, frame: _Frame) -> None:
        taken = self._registers_taken
        for statement in block:
            match statement:
                case Assign(names, values):
                    sources = self._values(values, frame)
                    if len(values) > 1:
                        # As in `a, b = b, a`, a value may be a variable that is about to change.
                        kept = self.fresh(len(sources))
                        self._copy(sources, kept)
                        sources = kept
                    self._copy(sources, [frame.variables[name] for name in names])
                case If(test, then, otherwise):
                    to_otherwise = self._jump_unless(test, frame)
                    self._block(then, frame)
                    to_end = [self._emit(Instruction(Opcode.JUMP))] if otherwise else []
                    self._land(to_otherwise)
                    self._block(otherwise, frame)
                    self._land(*to_end)
                case Loop():
                    self._loop(statement, frame)
                case Break():
                    frame.loops[-1][0].append(self._emit(Instruction(Opcode.JUMP)))
                case Continue():
                    frame.loops[-1][1].append(self._emit(Instruction(Opcode.JUMP)))
                case Return(values):
                    self._copy(self._values(values, frame), frame.results)
                    frame.returns.append(self._emit(Instruction(Opcode.JUMP)))
                case Fail(reason, place):
                    self._emit(Instruction(Opcode.FAIL, place=place or frame.place, failure=reason))
            self._registers_taken = taken

    def _loop(self, loop: Loop, frame: _Frame) -> None:
        start = len(self.instructions)
        frame.loops.append(([], []))
        self._block(loop.body, frame)
        breaks, continues = frame.loops.pop()
        self._land(*continues)
        self._emit(Instruction(Opcode.REPEAT, argument=start, place=loop.place or frame.place, failure=_ENDLESS))
        self._land(*breaks)

    def _jump_unless(self, test: Expression, frame: _Frame) -> int:
        return self._emit(Instruction(Opcode.JUMP_IF_ZERO, self._value(test, frame)))

    def _values(self, expressions: Sequence[Expression], frame: _Frame) -> tuple[int, ...]:
        return tuple(register for expression in expressions for register in self._value(expression, frame))

    def _value(self, expression: Expression, frame: _Frame) -> tuple[int, ...]:
        """The registers that hold the expression's numbers, once the instructions so far have run."""
        match expression:
            case Variable(name):
                return (frame.variables[name],)
            case Constant(value):
                result = self.fresh(1)
                self._emit(Instruction(Opcode.LOAD, (), result, value))
                return result
            case Call(name, arguments, place):
                return self._call(name, self._values(arguments, frame), place or frame.place)
            case Choice(test, then, otherwise):
                to_otherwise = self._jump_unless(test, frame)
                return self._one_of(self._value(then, frame), to_otherwise, otherwise, frame)
            case Either(first, second):
                sources = self._value(first, frame)
                return self._one_of(sources, self._emit(Instruction(Opcode.JUMP_IF_ZERO, sources)), second, frame)

    def _one_of(self, chosen: Sequence[int], to_other: int, other: Expression, frame: _Frame) -> tuple[int, ...]:
        """A register with `chosen`, or with `other` if the jump `to_other` was taken."""
        result = self.fresh(1)
        self._copy(chosen, result)
        to_end = self._emit(Instruction(Opcode.JUMP))
        self._land(to_other)
        self._copy(self._value(other, frame), result)
        self._land(to_end)
        return result

    def _call(self, name: str, arguments: tuple[int, ...], place: str) -> tuple[int, ...]:
        if name in self._functions:
            return self.inline(name, arguments, place)
        kind, _, key = name.partition(".")
        opcode = Opcode.NETWORK if kind == "network" else Opcode[key.upper()]
        network = {Opcode.NETWORK: key, Opcode.AT_LEAST: COMPARING_NETWORK}.get(opcode)
        results = self.fresh(self._externals[name].results)
        self._emit(Instruction(opcode, arguments, results, network=network, place=place, failure=_TOO_LONG))
        return results
