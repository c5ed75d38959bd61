"""The one definition of a problem, for the datasets, training and evaluation alike."""

import hashlib
import math
import random
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np

from arith_zoo.core.digits import BLANK, Array, fits_int64, from_digits, read_signed_digits, require_base
from arith_zoo.core.domain import Columns, Domain
from arith_zoo.core.errors import InputError, excerpt, require
from arith_zoo.core.operations import SUBTRACT, Answer, Operation
from arith_zoo.core.selection import Selection
from arith_zoo.core.sheets.sheet import Sheet
from arith_zoo.core.splits import SPLITS, draw_pairs, in_split
from arith_zoo.core.trace import NEVER, Trace

Records = dict[str, Array]
"""Examples under the dataset's names: a, b, step, board and target. Cells hold symbols, not one-hot vectors."""

Shape = tuple[int | None, ...]
"""An array's shape, with None for an axis of any length."""


@dataclass(frozen=True)
class ReferenceTrace(Trace):
    """The trace of a task's written method. A notebook shows its first problem as a page to step through."""

    sheet: Callable[[], Sheet] = field(repr=False)
    """The function that sets the board out for drawing."""

    draw_html: ClassVar[Callable[["ReferenceTrace"], str]]
    """`display.replay` supplies this when the package is imported, since a task knows nothing of pages."""

    def _repr_html_(self) -> str:
        return ReferenceTrace.draw_html(self)


@dataclass(frozen=True)
class Task(ABC):
    """An operation and a written method for it, from which a network's examples are made."""

    family: ClassVar[str]
    """The family of networks that learns it."""
    axes: ClassVar[str]
    """The names of a board's axes, for messages."""

    name: str
    operation: Operation
    base: int = field(default=10, kw_only=True)
    symbols: int = field(default=0, kw_only=True)
    """How many values a cell can hold. The default, `base`, is too few if a carry can be larger than a digit."""

    def __post_init__(self) -> None:
        named = isinstance(self.name, str) and re.fullmatch(r"\w[\w.-]{0,79}", self.name, re.ASCII)
        require(bool(named), "a task's name", "up to 80 letters, digits, underscores, points and hyphens")
        require(isinstance(self.operation, Operation), "operation", "an arith_zoo.Operation")
        require(self.operation.oracle is not None, "a task's operation", "one with an oracle")
        require_base(self.base)
        require(self.symbols in range(37), "symbols", "at most 36")

    @property
    @abstractmethod
    def domain(self) -> Domain:
        """The problems that a network for this task takes."""

    @property
    def ordered(self) -> bool:
        """Whether a must be at least b. A board has no sign."""
        return self.operation == SUBTRACT

    @property
    @abstractmethod
    def alphabet(self) -> Array:
        """What a cell can hold, in the order of its one-hot vector. Anything else is all zeros."""

    @property
    def highest_symbol(self) -> int:
        return int(self.alphabet.max())

    @property
    def threshold(self) -> float | None:
        """The confidence that a network needs to write a symbol. None: its likeliest symbol always counts."""
        return None

    @property
    @abstractmethod
    def steps(self) -> int:
        """How many different steps the written method has, for a sampler to weigh."""

    @property
    @abstractmethod
    def input_cells(self) -> tuple[int, ...]:
        """The shape of an input of `examples`."""

    @property
    @abstractmethod
    def output_cells(self) -> tuple[int, ...]:
        """The shape of a target of `examples`."""

    @property
    def target_place(self) -> tuple[int, ...]:
        """The index, in a network's output on an example, of the part that has a target."""
        return ()

    @property
    @abstractmethod
    def input_shape(self) -> Shape:
        """The shape of a network's one-hot input, without the batch axis."""

    @property
    @abstractmethod
    def output_shape(self) -> Shape:
        """The shape of a network's output, without the batch axis."""

    @property
    @abstractmethod
    def record_cells(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The shapes of a board and of a target in `records`."""

    @property
    def records_a_problem(self) -> int:
        """How many records `records` makes from one problem."""
        return 1

    def cells(self, digits: int, b_digits: int | None = None) -> int:
        """The number of cells on the board for operands of these lengths. By default b is as long as a."""
        return math.prod(self.input_cells)

    def usual_problems(self, split: str | None = "test") -> Selection:
        """Problems like those of training."""
        return Selection(split=split)

    def draw(self, rng: np.random.Generator, count: int, split: str, short_share: float = 0.0) -> tuple[Array, Array]:
        """`count` pairs of `split`, to make examples from."""
        domain = self.domain
        return draw_pairs(rng, count, domain.trained_to or 0, split, short_share, domain, self.base)

    @abstractmethod
    def different_pairs(self, count: int, split: str) -> tuple[Array, Array]:
        """Always the same `count` pairs of `split`, or fewer if it has too few."""

    @abstractmethod
    def trace(self, a: Array, b: Array) -> Trace:
        """The reference trace: the written method at work on a batch, on boards of one size."""

    @abstractmethod
    def traces(self, columns: Columns) -> Iterator[tuple[list[int], Trace]]:
        """Each problem on the board of its own size: the indices of those that share one, and their trace."""

    @abstractmethod
    def read(self, boards: Array) -> list[Answer]:
        """The answers that stand on finished boards."""

    @abstractmethod
    def examples(self, a: Array, b: Array, step: int | Array) -> tuple[Array, Array]:
        """What the network reads at `step` of each problem, and what it should write, as symbols."""

    def walk(self, a: Array, b: Array) -> tuple[Array, Array, Array] | None:
        """Every example that the reference trace meets on the first few pairs: each one's pair, input and target.

        It is None for a task whose `examples`, taken at every step of a pair, already are all that the trace meets.
        """
        return None

    @abstractmethod
    def records(self, a: Array, b: Array, rng: np.random.Generator) -> Records:
        """The problems as whole boards, for a dataset or an export."""

    @abstractmethod
    def dataset_records(self, budget: int, split: str) -> Records:
        """Always the same records of `split`: at most `budget`, and fewer where boards are large."""

    @abstractmethod
    def _checked_problems(self) -> Columns:
        """Problems on which a faulty written method is likely to show."""

    @cached_property
    def fingerprint(self) -> str:
        """A hash that tells tasks of one name apart. Stored runs hold it, so how it is made must never change."""
        rng, highest = random.Random(0), self.domain.trained_to or 0
        ends = [min(span.high, highest) + 1 for span in self.domain.spans]
        drawn = [[int(rng.random() * end) for end in ends] for _ in range(1024)]
        trace = self.trace(*np.array(list(filter(self.domain.covers, drawn))).T)
        digest = hashlib.sha256(f"{self.base} {len(self.alphabet)} {highest}".encode())
        digest.update(trace.board.tobytes() + trace.written_at.astype("<i2").tobytes())
        return digest.hexdigest()[:16]

    def check(self) -> None:
        """Refuse a task that lacks a split, or whose written method disagrees with its operation on a sample."""
        if self._fault:
            raise InputError(f"the task {self.name} cannot be used: {self._fault}")

    @cached_property
    def _fault(self) -> str | None:
        """The reason why the task cannot be used, if there is one."""
        if missing := self._missing_split():
            return f"its operands are so few that none is a {missing} pair"
        columns = self._checked_problems()
        for members, trace in self.traces(columns):
            filled = trace.board[:, trace.written_at != NEVER]
            if filled.min() < 0:
                return f"its written method writes {filled.min()}, and a cell holds nothing below 0"
            if filled.max() > self.highest_symbol:
                return f"its written method writes {filled.max()}, which needs symbols={filled.max() + 1} or more"
            for index, found in zip(members, self.read(trace.board), strict=True):
                a, b = columns[0][index], columns[1][index]
                if found != (right := self.operation.oracle(a, b)):
                    problem = f"{excerpt(a)} and {excerpt(b)}"
                    return f"on {problem} its written method gives {found}, and {self.operation.name} gives {right}"
        return None

    def _missing_split(self) -> str | None:
        highest = self.domain.trained_to or 0
        a, b = (range(span.low, min(span.high, highest) + 1)[-100:] for span in self.domain.spans)
        pairs = np.array([(x, y) for x in a for y in b if self.domain.covers((x, y))], np.int64).reshape(-1, 2)
        return next((split for split in SPLITS if not in_split(pairs[:, 0], pairs[:, 1], split).any()), None)


def read_parts(parts: Sequence[Array], base: int) -> list[Answer]:
    """The answers, from the rows of digits of each part. A blank, or a symbol that is no digit, leaves none."""
    complete = np.all([((part > BLANK) & (part < base)).all(axis=1) for part in parts], axis=0)
    # The plain product is quicker, which shows on a single short problem.
    numbers = [
        from_digits(part, base).tolist() if fits_int64(part.shape[1], base) else read_signed_digits(part, base)
        for part in parts
    ]
    answers = numbers[0] if len(parts) == 1 else zip(*numbers, strict=True)
    return [answer if is_complete else None for answer, is_complete in zip(answers, complete.tolist(), strict=True)]
