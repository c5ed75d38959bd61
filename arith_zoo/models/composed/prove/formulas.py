"""Restating a composition's theorem as a formula in Lean's own operators, where the program is one."""

from collections.abc import Mapping, Sequence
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
from arith_zoo.models.composed.prove.code import nodes_in, tuple_of

_APPLIED, _ATOM = 1000, 1024


@dataclass(frozen=True)
class _LeanTerm:
    """Formatting it as "{0:70}" puts it in brackets unless it binds at least as tightly as precedence 70."""

    text: str
    precedence: int = _ATOM
    constant: int | None = None
    proposition: str | None = None
    """If the term is a comparison's 1 or 0, the comparison itself."""

    def __format__(self, place: str) -> str:
        if place == "exponent":
            return self.text if self.text.isdigit() else f"Int.toNat {self:{_ATOM}}"
        return self.text if self.precedence >= int(place or 0) else f"({self.text})"


class _Spelling(NamedTuple):
    """How an operation is written on one type."""

    template: str
    precedence: int = _APPLIED
    exponent: int | None = None
    """The position of the operand that must not be negative."""
    divisor: int | None = None
    """The position of the operand that must not be zero."""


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
_COMPARISONS = {
    "arithmetic.less": "<",
    "arithmetic.greater": ">",
    "arithmetic.less_or_equal": "≤",
    "arithmetic.greater_or_equal": "≥",
    "arithmetic.equal": "=",
    "arithmetic.unequal": "≠",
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
    """The hypothesis that a term is not zero."""
    has_conditions: bool
    """Whether a formula may compare, and choose with `if`."""


_THEOREMS = {
    "program_on_integers": _NumberType("Int", "number", _ON_INTEGERS, "{} ≠ (0 : Int)", has_conditions=True),
    "program_on_naturals": _NumberType("Nat", "natural", _ON_NATURALS, "0 < {}", has_conditions=False),
}


def formula_theorems(program: Program) -> dict[str, str]:
    """By name, a theorem for each type that has all of the formula's operations."""
    match program.functions[program.main].body:
        case [Return(formulas)] as body:
            return {
                name: _FormulaWriter(program, numbers).theorem(name, formulas)
                for name, numbers in _THEOREMS.items()
                if all(_can_write(node, numbers) for node in nodes_in(body))
            }
    return {}


def _can_write(node: object, numbers: _NumberType) -> bool:
    match node:
        case Call(function):
            return function in numbers.spellings or (function in _COMPARISONS and numbers.has_conditions)
        case Choice():
            return numbers.has_conditions
    # `x or y` would have to repeat x, which doubles the text at every level.
    return not isinstance(node, Either)


def _in_turn(steps: Sequence[str]) -> str:
    return " <| ".join([*(f"step_gives ({step})" for step in steps[:-1]), steps[-1]])


class _FormulaWriter:
    """Each operation is a step of the proof, by the lemma `OnInt.*` or `OnNat.*` in its section of the arithmetic.

    The steps come in the order in which `BodyWriter` has the program work the operations out.
    """

    def __init__(self, program: Program, numbers: _NumberType) -> None:
        self._numbers, self._operands = numbers, dict(zip(program.operands, program.input_names, strict=True))
        self._hypotheses: dict[str, str] = {}

    def theorem(self, name: str, formulas: Sequence[Expression]) -> str:
        steps: list[str] = []
        if len(formulas) == 1:
            results = [self._result(formulas[0], steps)]
        else:
            results = [self._term(formula, steps) for formula in formulas]
            steps.append("rfl")
        operands, number, written = " ".join(self._operands.values()), self._numbers.name, self._numbers.written
        hypotheses = "".join(f" ({label} : {text})" for text, label in self._hypotheses.items())
        arguments = " ".join(f"({written} {operand})" for operand in self._operands.values())
        rows = ", ".join(f"{written} {result:{_ATOM}}" for result in results)
        integers = tuple_of([f"(({result} : {number}) : Int)" for result in results])
        return "\n".join(
            [
                f"theorem {name} ({operands} : {number}){hypotheses} :",
                f"    Wired.program {arguments} = some ({rows}) := by",
                f"  refine written_result {integers} (program_is_exact {operands}) ?_",
                *(f"  refine step_gives ({step}) ?_" for step in steps[:-1]),
                f"  exact {steps[-1]}",
            ]
        )

    def _term(self, expression: Expression, steps: list[str]) -> _LeanTerm:
        """An expression whose value is used later. Its proof is added to `steps`."""
        match expression:
            case Constant(value):
                return _LeanTerm(to_text(value), constant=value)
            case Variable(name):
                return _LeanTerm(self._operands[name])
            case Call(function, arguments):
                return self._operation(function, [self._term(argument, steps) for argument in arguments], steps)
        term, proof = self._with_proof(expression)
        steps.append(proof)
        return term

    def _result(self, expression: Expression, steps: list[str]) -> _LeanTerm:
        """An expression that is the last thing worked out, so that its last step ends a proof."""
        if isinstance(expression, Choice):
            test = self._term(expression.test, steps)
            (then, if_true), (otherwise, if_false) = map(self._with_proof, [expression.then, expression.otherwise])
            steps.append(f"{'choosing_by_comparison' if test.proposition else 'choosing'} ({if_true}) ({if_false})")
            condition = test.proposition or f"{test:51} ≠ (0 : Int)"
            return _LeanTerm(f"if {condition} then {then} else {otherwise}", precedence=0)
        if isinstance(expression, Constant | Variable):
            steps.append("rfl")
        return self._term(expression, steps)

    def _with_proof(self, expression: Expression) -> tuple[_LeanTerm, str]:
        steps: list[str] = []
        return self._result(expression, steps), _in_turn(steps)

    def _operation(self, function: str, terms: Sequence[_LeanTerm], steps: list[str]) -> _LeanTerm:
        if function in _COMPARISONS:
            # Without the type, Lean would take a comparison of plain numerals to be one of naturals.
            proposition = f"{terms[0]:51} {_COMPARISONS[function]} ({terms[1]} : Int)"
            steps.append("rfl")
            return _LeanTerm(f"Python.truth ({proposition})", _APPLIED, proposition=proposition)
        spelling, step = self._numbers.spellings[function], [f"On{self._numbers.name}.{function.partition('.')[2]}"]
        if spelling.exponent is not None:
            exponent = terms[spelling.exponent]
            step.append(self._reason(f"(0 : Int) ≤ {exponent:51}", is_sure=exponent.constant is not None))
        if spelling.divisor is not None:
            divisor = terms[spelling.divisor]
            condition = self._numbers.is_divisor.format(f"{divisor:51}")
            step.append(self._reason(condition, is_sure=bool(divisor.constant)))
        steps.append(" ".join(step))
        return _LeanTerm(spelling.template.format(*terms), spelling.precedence)

    def _reason(self, condition: str, *, is_sure: bool) -> str:
        return "(by decide)" if is_sure else self._hypotheses.setdefault(condition, f"h{len(self._hypotheses) + 1}")
