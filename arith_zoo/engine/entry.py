"""An entry is a task, a network and a way of training. Its family says how to make, measure and load it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np

from arith_zoo.core.digits import Array, one_hot
from arith_zoo.core.domain import Domain
from arith_zoo.core.errors import InputError
from arith_zoo.core.selection import Selection
from arith_zoo.engine.solving.solver import Solver
from arith_zoo.engine.training.recipe import Recipe, StepRecipe
from arith_zoo.tasks.built_in import is_built_in
from arith_zoo.tasks.task import Task

if TYPE_CHECKING:
    import keras

    from arith_zoo.engine.training.trainer import Trainer

R = TypeVar("R", bound=Recipe)
S = TypeVar("S", bound=StepRecipe)
T = TypeVar("T", bound=Task)

Models = Mapping[str, "keras.Model"]
Builder = Callable[[Any], "keras.Model"]
"""A function that makes a fresh network for a task."""


@dataclass(frozen=True)
class Entry(ABC, Generic[R]):
    """How one recipe is trained, measured and loaded. Subclasses import Keras late, so that listing stays quick."""

    float64: ClassVar[bool] = False

    recipe: R

    @property
    def name(self) -> str:
        return self.recipe.name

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

    @property
    def own_task(self) -> str | None:
        """The fingerprint of the task, if it is the user's."""
        return None

    @property
    def own_network(self) -> str | None:
        """The name of the network's builder, if it is the user's. An entry that takes one has the field `builder`."""
        builder = getattr(self, "builder", None)
        return None if builder is None else getattr(builder, "__name__", "a network")

    @abstractmethod
    def begin(self, bricks: Models) -> "Trainer | keras.Model":
        """A `Trainer` to train, or the finished `keras.Model` if nothing in it has to be learned."""

    @abstractmethod
    def solver(self, model: "keras.Model") -> Solver: ...

    def rebuilt(self, model: "keras.Model") -> "keras.Model":
        """A stored model's weights in today's graph, if the family has changed what stands around them."""
        return model

    def register_layers(self) -> None:
        """Make the family's custom layers, if it has any, known to Keras."""


@dataclass(frozen=True)
class StepEntry(Entry[S], Generic[S, T]):
    """An entry that learns a task's worked steps. The task and the network may be ours or a user's."""

    task: T
    builder: Builder | None = None
    """A user's builder, which takes the place of the family's network."""

    @property
    def domain(self) -> Domain:
        return self.task.domain

    @property
    def own_task(self) -> str | None:
        return None if is_built_in(self.task) else self.task.fingerprint

    @abstractmethod
    def _usual_network(self) -> "keras.Model": ...

    def network(self) -> "keras.Model":
        """A fresh network, whose first weights follow from the recipe's seed."""
        from arith_zoo.engine.backend.seeding import build_network

        task, builder = self.task, self.builder
        if builder is None:
            return self._usual_network()
        return build_network(lambda: fitted_to(task, builder(task)), self.recipe.seed, _some_boards(task))


def _some_boards(task: Task) -> Array:
    """Two one-hot boards, on which to try a network."""
    records = task.records(*task.different_pairs(2, "train"), np.random.default_rng(0))
    return one_hot(records["board"][-2:], task.alphabet)


def fitted_to(task: Task, model: "keras.Model", name: str = "the network") -> "keras.Model":
    """Build `model` and return it. It is refused unless it reads and writes the task's boards."""
    import keras

    from arith_zoo.engine.backend.seeding import require_model

    require_model(model)

    def require_shape(side: str, shape: tuple[int | None, ...], found: object) -> None:
        if found != (None, *shape):
            axes = f"(batch, {task.axes}, {len(task.alphabet)} symbols)"
            raise InputError(f"{task.name} needs one {side} of shape {(None, *shape)}, for {axes}; {name} has {found}")

    if getattr(model, "inputs", None):
        require_shape("input", task.input_shape, model.input_shape)
    # A subclassed model has no shapes until it runs, and a graph may not know its own.
    try:
        output = model(_some_boards(task))
    except Exception as error:
        raise InputError(f"{name} fails on boards of {task.name}, of shape {(None, *task.input_shape)}") from error
    found = keras.tree.map_structure(lambda tensor: (None, *tensor.shape[1:]), output)
    if found != (None, *task.record_cells[1], len(task.alphabet)):
        require_shape("output", task.output_shape, found)
    return model
