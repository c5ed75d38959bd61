"""What a family must say about a zoo entry for it to be made, measured and loaded."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from arith_zoo.core.certificate import Certificate
from arith_zoo.core.domain import Domain
from arith_zoo.core.selection import Selection
from arith_zoo.core.solver import Solver

if TYPE_CHECKING:
    import keras


@dataclass(frozen=True)
class Recipe(ABC):
    """Frozen settings. Subclasses import Keras inside their methods, so that listing recipes stays quick.

    Cards and run folders store the fields. A new field needs a default that keeps the old behaviour.
    """

    family: ClassVar[str]
    float64: ClassVar[bool] = False

    name: str

    @property
    def key(self) -> str:
        """The name without its family: `add` for `brick.add`."""
        return self.name.partition(".")[2]

    @property
    @abstractmethod
    def domain(self) -> Domain: ...

    @property
    @abstractmethod
    def parts(self) -> dict[str, str]:
        """Each part of the solver, labelled learned, constructed or wiring."""

    @property
    @abstractmethod
    def measures(self) -> dict[str, Selection]:
        """The results for the card, by label. The first is the headline."""

    @property
    def bricks(self) -> tuple[str, ...]:
        """The published entries that this one is built from."""
        return ()

    @abstractmethod
    def begin(self, bricks: Mapping[str, "keras.Model"]) -> Any:
        """A `Course` to train, or the finished `keras.Model` if nothing in it has to be learned."""

    @abstractmethod
    def solver(self, model: "keras.Model") -> Solver: ...

    def certify(self, model: "keras.Model") -> Certificate | None:
        """The finite checks from which exactness at every length follows, for a family that has them."""
        return None

    def register_layers(self) -> None:  # noqa: B027
        """Make the model's custom layers, if it has any, known to Keras."""
