"""One round of stochastic expectation maximisation: from problems and their final answers to targets for the cell."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from arith_zoo.core.digits import Array
from arith_zoo.models.scan.learn.guessing import Cells, Guesser
from arith_zoo.models.scan.learn.renaming import merged, shared, split
from arith_zoo.models.scan.run.passes import DigitBatch, Passes
from arith_zoo.models.scan.spec.recipe import ScanRecipe
from arith_zoo.models.scan.spec.table import Table
from arith_zoo.models.scan.spec.wiring import Scan

_BATCHES_A_ROUND = 20
_TRIED_FOR_EACH_HARD = 24
_SPLITTING_SHARE = 0.4
"""Messages split only early in an epoch, so that they have settled by its end."""
_WRONG_DIGIT, _WRONG_TRIAL = -2, -1
_PROBLEMS_TO_GO_ON, _MOST_WRONG_TO_GO_ON = 64, 0.4
"""The last pass reads the cell's own earlier rows, so it teaches little until problems one row shorter go well."""


class TrainingSource(Protocol):
    """Where a trainer's problems come from."""

    @property
    def levels(self) -> Mapping[int, float]:
        """The lengths of its problems, from the shortest, each with its weight in a round."""

    @property
    def may_hold_mistakes(self) -> bool:
        """If so, no problem is picked for being hard, since the hardest would be those with wrong answers."""

    def draw(self, rng: np.random.Generator, count: int, level: int, /) -> DigitBatch: ...


class Batches(NamedTuple):
    """A round's training examples for the cell, one in each row."""

    inputs: Array
    """The row's digit, x, y and the message. With trials, the last message of each trial of some problem follows."""
    targets: Array
    """The digit, the next message, and the shift or the trial."""


def splitting_by_round(recipe: ScanRecipe) -> list[bool]:
    """Whether messages may split, for each round of an epoch."""
    return [recipe.splitting and index < _SPLITTING_SHARE * recipe.rounds for index in range(recipe.rounds)]


def _without_padding(table: Table, cells: Cells, width: int) -> Cells:
    """Leave out the cells at the end of a pass that read and write only zeros.

    Any message would do there. If they are many, they give a message a second meaning, which its rare true uses on
    zeros cannot outweigh.
    """
    is_working = (~table.reads_zeros(cells.context) | (cells.digit > 0) | cells.opens).reshape(-1, width)
    is_kept = np.logical_or.accumulate(is_working[:, ::-1], axis=1)[:, ::-1].ravel()
    return Cells(*(column[is_kept] for column in cells))


class Teacher:
    def __init__(self, recipe: ScanRecipe, scan: Scan, source: TrainingSource) -> None:
        self._recipe, self._scan, self.source = recipe, scan, source

    def teach(self, table: Table, rng: np.random.Generator, *, splitting: bool) -> tuple[Batches, float]:
        """Draw problems, guess their messages, and rename those. The number is the answers' negative log likelihood."""
        guesser, wiring = Guesser(table, rng), self._scan.wiring
        is_mostly_padding = wiring.reads_earlier_rows
        cells, choices, losses = [], [], []
        for problems in self._lessons(table, rng):
            passes = Passes(self._scan, table, problems.operands)
            last = passes.last_pass(problems)
            guessed, shifts, loss = guesser.guess(last)
            cells.append(_without_padding(table, guessed, passes.width) if is_mostly_padding else guessed)
            losses.append(loss)
            # Column 0 is the target: a shift or a trial. The others are the trials' last messages.
            if last.trial_messages is None:
                choices.append(shifts[:, None])
            else:
                choices.append(np.c_[passes.named_trials(problems.answer[0])[-1], last.trial_messages])
        examples = Cells(*map(np.concatenate, zip(*cells, strict=True)))
        if self._recipe.merging:
            examples = merged(table, examples, self._recipe.lookahead)
        if self._recipe.merging and wiring.reads_earlier_rows and not wiring.trials:
            examples = shared(table, examples, self._recipe.lookahead)
        if splitting:
            examples = split(table, examples, self._recipe.lookahead, self._recipe.split_share)
        return self._batches(table, examples, np.concatenate(choices), rng), float(np.mean(losses))

    def teach_given(self, table: Table, cells: Cells, rng: np.random.Generator) -> Batches:
        """A round on cells whose messages were guessed elsewhere. The wiring must have no shift or trial to learn."""
        return self._batches(table, cells, np.zeros((1, 1), int), rng)

    def _open_levels(self, table: Table, rng: np.random.Generator) -> dict[int, float]:
        """The source's levels, up to the first that the cell still gets mostly wrong."""
        opened: dict[int, float] = {}
        for level, weight in self.source.levels.items():
            if opened:
                shorter = self.source.draw(rng, _PROBLEMS_TO_GO_ON, max(opened))
                if (self._ease(table, shorter) == _WRONG_DIGIT).mean() > _MOST_WRONG_TO_GO_ON:
                    break
            opened[level] = weight
        return opened

    def _lessons(self, table: Table, rng: np.random.Generator) -> list[DigitBatch]:
        """A batch of problems for each open level."""
        levels = self._open_levels(table, rng)
        hard_share = 0 if self.source.may_hold_mistakes else self._recipe.hard_share
        lessons = []
        for level, weight in levels.items():
            count = max(1, int(self._recipe.round_problems * weight // sum(levels.values())))
            hard = round(hard_share * count)
            problems = self.source.draw(rng, count + _TRIED_FOR_EACH_HARD * hard, level)
            if hard:
                ordinary = count - hard
                hardest = ordinary + np.argsort(self._ease(table, problems)[ordinary:], kind="stable")[:hard]
                problems = problems.only(np.r_[:ordinary, hardest])
            lessons.append(problems)
        return lessons

    def _ease(self, table: Table, problems: DigitBatch) -> Array:
        """The least margin in a problem's last pass, or less than any if it goes wrong."""
        passes = Passes(self._scan, table, problems.operands)
        last = passes.last_pass(problems)
        entries, _ = table.run(last.contexts[0])
        ease = table.margin[entries[:-1]].min(axis=0, initial=np.inf)
        if last.trial_messages is not None:
            chosen = table.scores[np.arange(self._scan.base), last.trial_messages].argmax(axis=1)
            ease[chosen != passes.named_trials(problems.answer[0])[-1]] = _WRONG_TRIAL
        return np.where((table.digit[entries] != last.digits).any(axis=0), _WRONG_DIGIT, ease)

    def _batches(self, table: Table, cells: Cells, choices: Array, rng: np.random.Generator) -> Batches:
        count = _BATCHES_A_ROUND * self._recipe.batch_size
        picked = np.resize(rng.permutation(len(cells.digit)), count)
        choice = choices[rng.integers(len(choices), size=count)]
        x = np.column_stack([*np.unravel_index((cells.context + cells.message)[picked], table.shape), choice[:, 1:]])
        y = np.column_stack([cells.digit[picked], cells.passed_on[picked], choice[:, 0]])
        return Batches(x.astype(np.int32), y.astype(np.int32))
