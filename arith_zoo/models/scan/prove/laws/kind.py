"""What a kind of proof is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from arith_zoo.models.scan.prove.identities import Identity
from arith_zoo.models.scan.prove.laws.forms import Law
from arith_zoo.models.scan.spec.wiring import Scan

KeptIdentity = TypeVar("KeptIdentity", bound=Identity)
ProvedLaw = TypeVar("ProvedLaw", bound=Law)


class LeanStatement(NamedTuple):
    text: str
    values: Mapping[str, str]
    """For each part of the answer, its value as a term in a and b, and how that follows from the statement `exact`."""


@dataclass(frozen=True, kw_only=True)
class LeanProof:
    """All of a Lean file that differs between the kinds. None of it comes from the network."""

    data: Sequence[str]
    files: Sequence[str]
    """The inductions that it needs, in `proofs/`."""
    scan: str
    """The body of the definition of `scan`."""
    writes_digits: str
    """The proof that the scan's outputs are digits."""
    hypotheses: Mapping[str, str] = field(default_factory=dict)
    statement: LeanStatement
    steps: Sequence[str]


@dataclass(frozen=True)
class ProofKind(Generic[KeptIdentity, ProvedLaw]):
    identity: type[KeptIdentity]
    covers: Callable[[Scan], bool]
    """Whether its induction follows this wiring."""
    law: Callable[[Scan, KeptIdentity, int], ProvedLaw | None]
    """From the identity and the shift. It is None if the induction does not go through."""
    lean: Callable[[Scan, KeptIdentity, ProvedLaw], LeanProof]


def carries(scan: Scan) -> bool:
    """Whether passes run from the ones and rows from the top, as every proof about a `Carrying` identity needs."""
    wiring = scan.wiring
    has_one_base = scan.base == scan.answer_base or wiring.digit_at_ones
    return not wiring.from_top and has_one_base and (wiring.rows_from_top or not wiring.has_many_rows)
