"""Restating a composition's theorem as a formula in Lean's own operators, where the program is one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from arith_zoo.core.digits import to_text
from arith_zoo.models.composed.language.program import (
    Call,
    Choice,
    Constant,
    Either,
    Expression,
    Program,
    Return,
    Variable,
)
from arith_zoo.models.composed.prove.code import nodes_in

_APPLIED, _ATOM = 1000, 1024


@dataclass(frozen=True)
class _LeanTerm:
    """A template gives the least precedence that needs no brackets, as in "{0:70} * {1:71}"."""

    text: str
    precedence: int = _ATOM
    constant: int | None = None

    def __format__(self, place: str) -> str:
        if place == "exponent":
            return self.text if self.text.isdigit() else f"Int.toNat {self:{_ATOM}}"
        return self.text if self.precedence >= int(place or 0) else f"({self.text})"


class _Spelling(NamedTuple):
    """How an operation is written on one type, and which of its operands must meet a condition, if any."""

    template: str
    precedence: int = _APPLIED
    exponent: int | None = None
    divisor: int | None = None


_ON_BOTH = {
    "arithmetic.add": _Spelling("{0:65} + {1:66}", 65),
    "arithmetic.multiply": _Spelling("{0:70} * {1:71}", 70),
    "arithmetic.minimum": _Spelling("min {0:1024} {1:1024}"),
    "arithmetic.maximum": _Spelling("max {0:1024} {1:1024}"),
}
_ON_INTEGERS = _ON_BOTH | {
    "wiring.negate": _Spelling("-{0:1024}", 75),
    "arithmetic.absolute": _Spelling("(Int.natAbs {0:1024} : Int)", _ATOM),
    "arithmetic.subtract": _Spelling("{0:65} - {1:66}", 65),
    "arithmetic.quotient": _Spelling("Int.fdiv {0:1024} {1:1024}", divisor=1),
    "arithmetic.remainder": _Spelling("Int.fmod {0:1024} {1:1024}", divisor=1),
    "arithmetic.greatest_common_divisor": _Spelling("(Int.gcd {0:1024} {1:1024} : Int)", _ATOM),
    "arithmetic.power": _Spelling("{0:81} ^ {1:exponent}", 75, exponent=1),
    "arithmetic.modular_power": _Spelling("Int.fmod ({0:81} ^ {1:exponent}) {2:1024}", exponent=1, divisor=2),
}
_ON_NATURALS = _ON_BOTH | {
    "arithmetic.quotient": _Spelling("{0:70} / {1:71}", 70, divisor=1),
    "arithmetic.remainder": _Spelling("{0:70} % {1:71}", 70, divisor=1),
    "arithmetic.greatest_common_divisor": _Spelling("Nat.gcd {0:1024} {1:1024}"),
    "arithmetic.power": _Spelling("{0:81} ^ {1:81}", 75),
    "arithmetic.modular_power": _Spelling("{0:81} ^ {1:81} % {2:71}", 70, divisor=2),
}


class _NumberType(NamedTuple):
    name: str
    written: str
    """The function that writes one as a sign and a row."""
    spellings: Mapping[str, _Spelling]
    is_divisor: str


_THEOREMS = {
    "program_on_integers": _NumberType("Int", "number", _ON_INTEGERS, "{} ≠ (0 : Int)"),
    "program_on_naturals": _NumberType("Nat", "natural", _ON_NATURALS, "0 < {}"),
}


def formula_theorems(program: Program) -> dict[str, str]:
    """By name, a theorem for each type that has all of the formula's operations."""
    body = program.functions[program.main].body
    match body:
        case [Return([formula])] if not any(isinstance(node, Choice | Either) for node in nodes_in(body)):
            calls = {node.function for node in nodes_in(body) if isinstance(node, Call)}
            return {
                name: _FormulaWriter(program, numbers).theorem(name, formula)
                for name, numbers in _THEOREMS.items()
                if calls <= numbers.spellings.keys()
            }
    return {}


class _FormulaWriter:
    """Each operation is a step of the proof, by the lemma `OnInt.*` or `OnNat.*` in its section of the arithmetic."""

    def __init__(self, program: Program, numbers: _NumberType) -> None:
        self._numbers, self._operands = numbers, dict(zip(program.operands, program.input_names, strict=True))
        self._hypotheses: dict[str, str] = {}
        self._steps: list[str] = []

    def theorem(self, name: str, formula: Expression) -> str:
        result, operands, written = self._term(formula), self._operands.values(), self._numbers.written
        hypotheses = "".join(f" ({label} : {text})" for text, label in self._hypotheses.items())
        arguments = " ".join(f"({written} {operand})" for operand in operands)
        return "\n".join(
            [
                f"theorem {name} ({' '.join(operands)} : {self._numbers.name}){hypotheses} :",
                f"    Wired.program {arguments} = some ({written} {result:{_ATOM}}) := by",
                f"  apply written_result (program_is_exact {' '.join(operands)})",
                *(f"  refine step_gives ({step}) ?_" for step in self._steps[:-1]),
                f"  exact {self._steps[-1] if self._steps else 'rfl'}",
            ]
        )

    def _term(self, expression: Expression) -> _LeanTerm:
        if isinstance(expression, Constant):
            return _LeanTerm(to_text(expression.value), constant=expression.value)
        if isinstance(expression, Variable):
            return _LeanTerm(self._operands[expression.name])
        assert isinstance(expression, Call)
        spelling, terms = self._numbers.spellings[expression.function], list(map(self._term, expression.arguments))
        step = [f"On{self._numbers.name}.{expression.function.partition('.')[2]}"]
        if spelling.exponent is not None:
            exponent = terms[spelling.exponent]
            step.append(self._reason(f"(0 : Int) ≤ {exponent}", is_sure=exponent.constant is not None))
        if spelling.divisor is not None:
            divisor = terms[spelling.divisor]
            step.append(self._reason(self._numbers.is_divisor.format(divisor), is_sure=bool(divisor.constant)))
        self._steps.append(" ".join(step))
        return _LeanTerm(spelling.template.format(*terms), spelling.precedence)

    def _reason(self, condition: str, *, is_sure: bool) -> str:
        return "(by decide)" if is_sure else self._hypotheses.setdefault(condition, f"h{len(self._hypotheses) + 1}")
