"""One wiring in training. A job trains it for a few epochs, and says after each how near it is."""

import time
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.discovery.dataset import Dataset, contradicted_by
from arith_zoo.models.scan.discovered.finding import DiscoveryRecipe, cell_recipe
from arith_zoo.models.scan.learn.examples import CHAINED, ExampleSource, Grader, as_problems, chained_problems
from arith_zoo.models.scan.learn.guessing import Guesser
from arith_zoo.models.scan.learn.head_start import guessed_from_answers
from arith_zoo.models.scan.learn.quick_cell import QuickCell
from arith_zoo.models.scan.learn.teacher import Teacher, splitting_by_round
from arith_zoo.models.scan.prove.certificate import Claim, is_proved
from arith_zoo.models.scan.prove.extraction import read_claim
from arith_zoo.models.scan.prove.laws import Law, law_of
from arith_zoo.models.scan.run.passes import Passes
from arith_zoo.models.scan.spec.recipe import ScanRecipe
from arith_zoo.models.scan.spec.table import Table
from arith_zoo.models.scan.spec.wiring import Scan

if TYPE_CHECKING:
    from arith_zoo.models.scan.learn.keras_cell import KerasCell
    from arith_zoo.models.scan.run.networks import CellBuilder

EPOCHS_A_JOB = 3

_MOST_VALIDATION = 2000
_MOST_WRONG_TO_READ = 0.6
"""A cell that is wrong more often than this has no identity worth solving for."""
_ERROR_TO_SLOW_DOWN, _SLOW_RATE = 0.2, 0.003
_PROBLEMS_READ = 6000
_MOST_WRONG_TO_TRUST = 0.005
"""If a cell misses fewer answers than this, the examples can hold few mistakes, and hard ones are worth picking."""


class Epoch(NamedTuple):
    loss: float
    val_error: float
    distance: float
    """A measure that falls long before whole answers come right, by which like wirings are ranked. See `_distance`."""


@dataclass(frozen=True)
class Candidate:
    scan: Scan
    attempt: int
    state: dict[str, Array] = field(default_factory=dict, repr=False)
    """The cell's weights and its optimizer's state. It is empty before the first epoch."""
    history: tuple[Epoch, ...] = ()
    claim: Claim | None = None
    """The last identity read from the cell whose law the examples bear out."""
    missed: tuple[int, ...] | None = None
    """The training and validation examples that it gets wrong, or None if there are more than slips can explain.

    Examples that its law contradicts are not counted.
    """
    is_proved: bool = False

    @property
    def law(self) -> Law | None:
        return law_of(self.scan, *self.claim) if self.claim else None

    @property
    def fits(self) -> bool:
        return self.missed == ()

    @property
    def distance(self) -> float:
        return self.history[-1].distance if self.history else np.inf

    @property
    def error(self) -> float:
        return self.history[-1].val_error if self.history else np.inf


class Lessons:
    """A dataset's examples as one scan meets them, less any that its law contradicts."""

    def __init__(self, dataset: Dataset, scan: Scan, short_first: bool, law: Law | None) -> None:
        examples = dataset.examples
        is_kept = np.ones(len(examples), bool) if law is None else ~contradicted_by(law, examples)
        training, validation = (dataset.indices(split) for split in ("train", "validation"))
        training, validation = training[is_kept[training]], validation[is_kept[validation]]
        self._scan, self._examples, self._judged = scan, examples, np.sort(np.r_[training, validation])
        self._all: Grader | None = None
        self.source = ExampleSource(scan, examples.only(training), short_first=short_first, may_hold_mistakes=True)
        evenly_spread = examples.only(validation[:: len(validation) // _MOST_VALIDATION + 1])
        self.validation = Grader(scan, evenly_spread)
        is_chained = CHAINED in self.source.levels
        chained = chained_problems(scan, evenly_spread, examples.only(training)) if is_chained else None
        self.last_passes = chained or as_problems(scan, evenly_spread)
        """Validation problems, with the row before the last where the training examples give it."""

    def missed(self, table: Table) -> tuple[int, ...]:
        self._all = self._all or Grader(self._scan, self._examples.only(self._judged))
        return tuple(self._judged[self._all.wrong_digits(table) > 0].tolist())


lessons_for = lru_cache(maxsize=12)(Lessons)
"""Turning 200,000 examples into digits takes longer than an epoch, so each process does it once for a scan."""


def cell_of(recipe: DiscoveryRecipe, candidate: Candidate, builder: "CellBuilder | None") -> "QuickCell | KerasCell":
    settings = cell_recipe(recipe, candidate.scan, candidate.attempt)
    cell: QuickCell | KerasCell
    if builder:
        cell = _users_cell(candidate.scan, settings, candidate.attempt, builder)
    else:
        cell = QuickCell(candidate.scan, _slowed(settings, candidate), candidate.attempt)
    if candidate.state:
        cell.set_state(candidate.state)
    return cell


def _slowed(settings: ScanRecipe, candidate: Candidate) -> ScanRecipe:
    """At the full rate, a large cell that is nearly done forgets one rare input for each that it learns."""
    is_large = candidate.scan.wiring.trials or candidate.scan.wiring.reads_earlier_rows
    is_nearly_done = any(scores.val_error < _ERROR_TO_SLOW_DOWN for scores in candidate.history)
    return replace(settings, learning_rate=_SLOW_RATE) if is_large and is_nearly_done else settings


@lru_cache(maxsize=8)
def _users_cell(scan: Scan, settings: ScanRecipe, attempt: int, builder: "CellBuilder") -> "KerasCell":
    """Compiling takes seconds, so a candidate keeps its Keras model from one job to the next."""
    from arith_zoo.engine.backend import devices
    from arith_zoo.models.scan.learn.keras_cell import KerasCell

    with devices.training_scope():
        return KerasCell(scan, settings, attempt, builder)


def forget_cells() -> None:
    """A kept model holds trained weights, which the next search must not start from."""
    _users_cell.cache_clear()
    lessons_for.cache_clear()


def advance(
    recipe: DiscoveryRecipe,
    dataset: Dataset,
    candidate: Candidate,
    seconds: float,
    builder: "CellBuilder | None" = None,
) -> Candidate:
    """The candidate after a job's epochs. It stops sooner if it is proved, or after `seconds`."""
    deadline = time.monotonic() + seconds
    scan, cell = candidate.scan, cell_of(recipe, candidate, builder)
    settings = cell_recipe(recipe, scan, candidate.attempt)
    for _ in range(EPOCHS_A_JOB):
        lessons = lessons_for(dataset, scan, settings.short_problems, candidate.law)
        is_nearly_exact = bool(candidate.history) and candidate.history[-1].val_error < _MOST_WRONG_TO_TRUST
        lessons.source.may_hold_mistakes = not (dataset.is_trusted or candidate.claim or is_nearly_exact)

        rng = np.random.default_rng([recipe.seed, candidate.attempt, len(candidate.history)])
        teacher, losses = Teacher(settings, scan, lessons.source), []
        # A head start suits most such passes and misleads a few, so only every second attempt gets it.
        if scan.answers_at_the_end and candidate.attempt % 2 and not candidate.history:
            table = cell.table()
            guessed = guessed_from_answers(scan, table, dataset.examples.only(dataset.indices("train")), rng)
            for _ in range(settings.rounds):
                cell.learn(*teacher.teach_given(table, guessed, rng))
        for splitting in splitting_by_round(settings):
            batches, loss = teacher.teach(cell.table(), rng, splitting=splitting)
            cell.learn(*batches)
            losses.append(loss)

        candidate = _judged(dataset, candidate, settings, cell.table(), float(np.mean(losses)))
        if candidate.is_proved or time.monotonic() > deadline:
            break
    return replace(candidate, state=cell.get_state())


def _judged(dataset: Dataset, candidate: Candidate, settings: ScanRecipe, table: Table, loss: float) -> Candidate:
    """With the epoch's scores, and with any law, fit or proof that the table now has."""
    scan = candidate.scan
    lessons = lessons_for(dataset, scan, settings.short_problems, candidate.law)
    wrong_digits = lessons.validation.wrong_digits(table)
    if (wrong_digits > 0).mean() <= _MOST_WRONG_TO_READ:
        claim = _claim_read(scan, table, lessons.source)
        law = claim and law_of(scan, *claim)
        if law and claim != candidate.claim and dataset.bears_out(law):
            candidate = replace(candidate, claim=claim)
            lessons = lessons_for(dataset, scan, settings.short_problems, law)
            wrong_digits = lessons.validation.wrong_digits(table)

    error = float((wrong_digits > 0).mean())
    allowed = 0 if candidate.claim else dataset.tolerance
    # Validation is a small sample, so its share of wrong examples may be well above that of the whole.
    missed = lessons.missed(table) if error <= 2 * allowed else None
    is_missed = np.isin(np.arange(len(dataset.examples)), missed) if missed else None
    is_few = is_missed is None or (candidate.claim is None and dataset.may_be_mistakes(is_missed))
    return replace(
        candidate,
        history=(*candidate.history, Epoch(loss, error, _distance(scan, table, lessons, wrong_digits))),
        missed=missed if is_few else None,
        is_proved=missed == ()
        and candidate.claim is not None
        and is_proved(scan, table, candidate.claim, settings.margin),
    )


def _distance(scan: Scan, table: Table, lessons: Lessons, wrong_digits: Array) -> float:
    """The wrong digits in a validation problem or, for a wiring with rows, the loss of its last pass.

    One slip in an early row spoils all later ones, so with rows the wrong digits hide how well a single pass goes.
    """
    if not scan.wiring.has_many_rows:
        return float(wrong_digits.mean())
    rng, problems = np.random.default_rng(0), lessons.last_passes
    *_, loss = Guesser(table, rng).guess(Passes(scan, table, problems.operands).last_pass(problems))
    return max(loss, 0.0)


def _claim_read(scan: Scan, table: Table, source: ExampleSource) -> Claim | None:
    total = sum(source.levels.values())
    batches = [source.spread(level, int(_PROBLEMS_READ * weight / total)) for level, weight in source.levels.items()]
    return read_claim(scan, table, batches)
