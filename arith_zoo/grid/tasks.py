"""The problems of a grid, and the windows from which its rule is learned."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arith_zoo.core.digits import BLANK, MAX_DIGITS, Array, digit_counts, signed_digits
from arith_zoo.core.domain import Domain, Span
from arith_zoo.core.operations import ADD, DIVIDE, MULTIPLY, SUBTRACT
from arith_zoo.core.splits import draw_pairs
from arith_zoo.core.task import Task
from arith_zoo.core.trace import GIVEN, NEVER, Trace
from arith_zoo.grid import methods
from arith_zoo.grid.layout import OFF, Layout, framed, on_canvas
from arith_zoo.grid.working import work

TRAINING_DIGITS = 5

_WINDOWS_A_PROBLEM = 64
_FINISHED_SHARE = 0.25
"""Of windows taken from a finished board. The others are taken at the step that writes their centre."""
_DELAYED_SHARE, _DELAY_CHANCE = 0.5, 0.35
"""Of windows in which cells run late, and the chance that each written cell of those is still blank."""


def by_lengths(a: Sequence[int], b: Sequence[int]) -> Iterator[tuple[list[int], Array, Array]]:
    """For each pair of lengths: the indices of its problems, and their digits."""
    groups = defaultdict(list)
    for index, lengths in enumerate(zip(digit_counts(a).tolist(), digit_counts(b).tolist(), strict=True)):
        groups[lengths].append(index)
    for (m, n), members in sorted(groups.items()):
        yield members, signed_digits([a[i] for i in members], m), signed_digits([b[i] for i in members], n)


@dataclass(frozen=True)
class GridTask(Task):
    """Its steps are the jobs that a cell can have, and an example is the 3 x 3 window around one such cell."""

    layout: Layout
    most_digits: int
    """Of an operand. It keeps a board under about four million cells, and a rollout within minutes."""

    @property
    def domain(self) -> Domain:
        span = Span.of_digits(self.most_digits, signed=False)
        return Domain(self.operation, (span, span), ordered=self.operation is SUBTRACT, trained_to=self.highest)

    @cached_property
    def step_names(self) -> list[str]:
        return sorted({cell.step for cell in self.layout.cells})

    @property
    def steps(self) -> int:
        return len(self.step_names)

    @property
    def input_cells(self) -> tuple[int, ...]:
        return (3, 3, *self.output_cells)

    @property
    def output_cells(self) -> tuple[int, ...]:
        return (len(self.layout.channels),)

    def trace(self, a: Array, b: Array) -> Trace:
        """On one board that fits the longest a and the longest b."""
        return work(self.layout, *(signed_digits(each.tolist(), digit_counts([int(each.max())])[0]) for each in (a, b)))

    def draw(self, rng: np.random.Generator, count: int, split: str, short_share: float = 0.0) -> tuple[Array, Array]:
        """In either order: `admitted` turns a pair round where it must."""
        return draw_pairs(rng, count, self.highest, split, short_share)

    def admitted(self, pairs: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        """The pairs, each in an order that the domain covers. The splits ignore order."""
        covers = self.domain.covers
        return list(filter(covers, (pair if covers(pair) else pair[::-1] for pair in pairs)))

    @property
    def canvas(self) -> tuple[int, ...]:
        """The rows and columns of the largest board of training."""
        return tuple(self.layout.kinds(TRAINING_DIGITS, TRAINING_DIGITS).shape)

    def whole_boards(self, a: int, b: int, share: float) -> tuple[int, Array, Array]:
        """The step that lies `share` of the way through a problem, the board before it, and the rule's target."""
        trace = self.trace(np.array([a]), np.array([b]))
        step = int(share * trace.steps)
        target = np.where(trace.written_at == GIVEN, np.int8(BLANK), trace.before(step + 1))
        board, target = on_canvas([trace.before(step), target], self.canvas)
        return step, board, target

    def examples(self, a: Array, b: Array, step: int | Array) -> tuple[Array, Array]:
        """As many windows as there are pairs. A board has windows to spare, so they come from the first pairs."""
        used = max(len(a) // _WINDOWS_A_PROBLEM, 256)
        values, times, kinds, around = self._worked(
            self.admitted(zip(a[:used].tolist(), b[:used].tolist(), strict=True))
        )
        rng = np.random.default_rng([*a[:4], *b[:4]])
        centres = self._cells_at(np.broadcast_to(step, a.shape), kinds, rng)
        windows, written_at = (each[centres[:, None, None] + around] for each in (values, times))

        is_work = (written_at != GIVEN) & (written_at != NEVER)
        now = np.where(is_work[:, 1, 1], written_at[:, 1, 1], 0).max(axis=1)
        now[rng.random(len(now)) < _FINISHED_SHARE] = NEVER
        delayed = rng.random((len(now), 3, 3, 1)) < _DELAY_CHANCE * (rng.random((len(now), 1, 1, 1)) < _DELAYED_SHARE)
        seen = np.where(is_work & (delayed | (written_at >= now[:, None, None, None])), np.int8(BLANK), windows)
        ready = ~(self.layout.read_masks[kinds[centres]] & (seen == BLANK)).any(axis=(1, 2, 3))
        return seen, np.where(ready[:, None] & is_work[:, 1, 1], windows[:, 1, 1], np.int8(BLANK))

    def _worked(self, pairs: list[tuple[int, int]]) -> tuple[Array, Array, Array, Array]:
        """The finished boards as one list of cells: values, steps of writing, kinds, and the neighbours' offsets."""
        values, times, kinds = [], [], []
        for members, a, b in by_lengths(*zip(*pairs, strict=True)):
            trace = work(self.layout, a, b)
            values.append(trace.board)
            times.append(np.broadcast_to(trace.written_at, trace.board.shape))
            kinds.append(self.layout.kinds(a.shape[1], b.shape[1])[None, ..., None].repeat(len(members), 0))
        (cells, around), (when, _), (kind, _) = (framed(on_canvas(each)) for each in (values, times, kinds))
        return cells, np.where(when == OFF, np.int16(GIVEN), when), kind[:, 0], around

    def _cells_at(self, steps: Array, kinds: Array, rng: np.random.Generator) -> Array:
        """For each of `steps`, a random cell that has that job."""
        on_board = np.flatnonzero(kinds != OFF)
        jobs = np.array([self.step_names.index(cell.step) for cell in self.layout.cells], np.int8)[kinds[on_board]]
        counts = np.bincount(jobs, minlength=self.steps)
        return on_board[np.argsort(jobs, kind="stable")][
            (counts.cumsum() - counts)[steps] + rng.integers(counts[steps])
        ]


GRID_TASKS = {
    f"grid_{operation.name}": GridTask(
        f"grid_{operation.name}", operation, 10**TRAINING_DIGITS - 1, layout, most_digits
    )
    for operation, layout, most_digits in [
        (ADD, methods.addition(), MAX_DIGITS),
        (SUBTRACT, methods.subtraction(), MAX_DIGITS),
        (MULTIPLY, methods.multiplication(), 2000),
        (DIVIDE, methods.division(), 200),
    ]
}
