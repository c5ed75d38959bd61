"""Which problems a discovered scan takes, and what its answers are scored by."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from arith_zoo.core.digits import MAX_DIGITS
from arith_zoo.core.domain import Columns, Domain, Problem, Span
from arith_zoo.core.operations import ADD, DIVIDE, MULTIPLY, SUBTRACT, Operation
from arith_zoo.models.scan.discovered.finding import Finding
from arith_zoo.models.scan.prove.laws import Division, Law, Polynomial
from arith_zoo.models.scan.prove.probing import probes

_USUAL: dict[Law, Operation] = {
    Polynomial(a=1, b=1): ADD,
    Polynomial(a=1, b=-1): SUBTRACT,
    Polynomial(ab=1): MULTIPLY,
    Division(Polynomial(a=1), divisor=None, quotient=True, remainder=True): DIVIDE,
}
"""These laws are asked for with their usual signs, as in `solve "12*34"`."""


@dataclass(frozen=True)
class _WhereNotNegative(Domain):
    """A scan writes no sign, so it does not take a problem on which its law is negative."""

    def __str__(self) -> str:
        return f"{super().__str__()}, where {self.operation.name} >= 0"

    def covers(self, problem: Sequence[int]) -> bool:
        return super().covers(problem) and self.operation.oracle(*problem) >= 0

    def _covers_extremes(self, columns: Columns) -> bool:
        return False


def _operation(law: Law | None, parts: int) -> Operation:
    names = DIVIDE.parts if parts == 2 else ("answer",)
    if law is None:
        return Operation("the examples' operation", "", None, names)
    divides = isinstance(law, Division) and law.divisor is None
    return _USUAL.get(law) or Operation(str(law), "", law, names, divides)


def domain_of(finding: Finding) -> Domain:
    scan, law = finding.scan, finding.law
    operation = _operation(law, scan.parts)
    spans = [Span.of_digits(MAX_DIGITS, signed=False, base=scan.base)] * len(scan.wiring.operands)
    if scan.wiring.b_is_one_digit:
        spans[1] = Span(int(operation.divides), scan.base - 1)
    ordered = operation == SUBTRACT if law else finding.ordered
    kind = _WhereNotNegative if isinstance(law, Polynomial) and law.can_be_negative and not ordered else Domain
    return kind(operation, tuple(spans), ordered, scan.base**finding.longest - 1, scan.base, scan.answer_base)


def probes_of(finding: Finding, longest: int = 32) -> Iterator[list[Problem]]:
    """Batches of problems from the scan's domain, from the shortest."""
    domain = domain_of(finding)
    for batch in probes(len(domain.spans), domain.base, longest):
        if covered := list(filter(domain.covers, batch)):
            yield covered
