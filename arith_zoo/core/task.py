"""The one definition of a problem, for the datasets, training and evaluation alike."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.core.domain import Domain
from arith_zoo.core.operations import Operation
from arith_zoo.core.splits import draw_pairs
from arith_zoo.core.trace import Trace


@dataclass(frozen=True)
class Task(ABC):
    name: str
    operation: Operation
    highest: int
    """Training draws its operands from 0..highest."""

    @property
    @abstractmethod
    def domain(self) -> Domain: ...

    @property
    @abstractmethod
    def steps(self) -> int:
        """How many different steps the written method has, for a sampler to weigh."""

    def draw(self, rng: np.random.Generator, count: int, split: str, short_share: float = 0.0) -> tuple[Array, Array]:
        """`count` pairs of `split`, to make examples from."""
        return draw_pairs(rng, count, self.highest, split, short_share, self.domain)

    @abstractmethod
    def trace(self, a: Array, b: Array) -> Trace: ...

    @abstractmethod
    def examples(self, a: Array, b: Array, step: int | Array) -> tuple[Array, Array]:
        """What the network reads at `step` of each problem, and what it should write, as digits."""

    @property
    @abstractmethod
    def input_cells(self) -> tuple[int, ...]: ...

    @property
    @abstractmethod
    def output_cells(self) -> tuple[int, ...]: ...
