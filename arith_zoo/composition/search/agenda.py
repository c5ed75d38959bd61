"""The order of the search: cheap and likely work first, as estimated from counts and never from the clock."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count

from arith_zoo.composition.search.bank import Bank, Group
from arith_zoo.composition.search.branching import conditionals
from arith_zoo.composition.search.formulas import Formula, evaluate, size
from arith_zoo.composition.search.joining import Goal, Join, TooMuchWork
from arith_zoo.composition.search.polynomials import polynomials
from arith_zoo.composition.search.steps import BINARY, Step

Job = Callable[[float], Iterable[Formula]]
"""Given the work that it is allowed, a job gives formulas that fit, or raises TooMuchWork."""

_TIER_WORK = (3_000, 15_000, 150_000)
"""Roughly what a join with each tier of the bank costs, with its share of building the tier."""


class Agenda:
    """Formulas that give the answers on some of a bank's rows, the cheapest to find first.

    A job's turn is its work times its odds, which say how unlikely it is to hold the formula. A job is dropped if
    its turn comes after the last turn for its number of operations.
    """

    def __init__(self, bank: Bank, answers: dict[int, int]) -> None:
        self.bank, self.answers, self.goal = bank, answers, Goal.of(bank, answers)
        self.turn, self.last_turns = 0.0, [math.inf] * 6
        self._jobs: list[tuple[float, int, float, int, Job]] = []
        self._arrivals = count()
        self._add(0, 1, 0, lambda _: self._leaves())
        for step, leaves in bank.leaf_steps():
            self._add(0, 1, 1, partial(self._join, self.goal, step, lambda: bank.operands, partial(_same, leaves)))
            self._add(1, 1, 2, partial(self._join, self.goal, step, lambda: bank.singles, partial(_same, leaves)))
            self._add(5_000, 1, 4, partial(self._add_tops, step, leaves))
        self._add_joins(self.goal, 1)
        for tier, work in enumerate(_TIER_WORK):
            doubles = partial(bank.doubles, tier)
            for step in BINARY:
                self._add(work, _odds(step), 4, partial(self._join, self.goal, step, doubles, lambda: bank.singles))
                self._add(work, 300, 5, partial(self._join, self.goal, step, doubles, partial(bank.doubles, 0)))
        if len(answers) == len(bank.problems):
            self._add(2, 1, 1, lambda _: polynomials(bank.problems, list(answers.values())))
            for tier, work in enumerate(_TIER_WORK):
                self._add(work, 8, 4, partial(self._conditionals, tier))

    def wind_down(self, fit: Formula) -> None:
        """From now on, look only for a shorter formula or a rival, and only for a while."""
        soon = later = max(1.2 * self.turn, 8_000)
        match fit:
            case ("if", ("<" | "<=", _, _), _, _):
                # This may be an abs, min or max in disguise, with its corner in the wrong place between two rows.
                later = max(soon, 400_000)
            case ("+", _, _) if size(fit) > 4:
                # A long polynomial comes at once, but its factors, as in (a - 18)*(b + 66), have to be searched for.
                later = max(soon, 150_000)
        for operations, last_turn in enumerate(self.last_turns):
            is_rival = operations == size(fit) or operations == size(fit) + 1 < 4
            self.last_turns[operations] = min(last_turn, later if operations < size(fit) else soon if is_rival else -1)

    def __iter__(self) -> Iterator[Formula]:
        while self._jobs:
            turn, _, odds, operations, job = heapq.heappop(self._jobs)
            if turn <= self.last_turns[operations]:
                self.turn = max(self.turn, turn)
                self.bank.check_time()
                try:
                    yield from job(2 * max(self.turn / odds, 2_000))
                except TooMuchWork as refusal:
                    self._add(refusal.args[0], odds, operations, job)

    def _add(self, work: float, odds: float, operations: int, job: Job) -> None:
        heapq.heappush(self._jobs, (work * odds, next(self._arrivals), odds, operations, job))

    def _leaves(self) -> Iterator[Formula]:
        for leaf in (*self.bank.operands.leaves, next(iter(self.answers.values()))):
            if all(evaluate(leaf, self.bank.problems[row]) == answer for row, answer in self.answers.items()):
                yield leaf

    def _add_joins(self, goal: Goal, odds: float) -> list[Formula]:
        """Plan the search for three operations that meet the goal."""
        bank, operations = self.bank, 4 if goal.top else 3
        has_modulus = any(modulus for pieces in goal.wanted.values() for _, _, modulus in pieces)
        steps = [
            (step, leaves) for step, leaves in bank.leaf_steps() if not (goal.top and goal.top[0].regroups_with(step))
        ]
        for tier, work in enumerate(_TIER_WORK):
            for step, leaves in steps:
                job = partial(self._join, goal, step, partial(bank.doubles, tier), partial(_same, leaves))
                # Once a tier is built and indexed, a join is cheap, unless a modulus needs an index of its own.
                share = work if has_modulus else max(work / odds, 1_000 * (1 + tier))
                self._add(share, odds * _odds(step), operations, job)
        for step in (step for step, leaves in steps if leaves is bank.operands):
            job = partial(self._join, goal, step, lambda: bank.singles, lambda: bank.singles)
            self._add(2_000, odds * _odds(step), operations, job)
        return []

    def _add_tops(self, step: Step, leaves: Group, _: float) -> list[Formula]:
        """Plan the search under each leaf that the last operation can have, the likeliest first."""

        def unlikeliness(goal: Goal) -> tuple[bool, int]:
            leaf = leaves.formula(goal.top[2]) if goal.top else 0
            if not isinstance(leaf, int):
                return False, 0
            # A large factor of every answer is hardly an accident. Other constants are more often small.
            return leaf < 0 and step != Step("+"), -abs(leaf) if step == Step("*") else abs(leaf)

        for rank, goal in enumerate(sorted(self.goal.under(step, leaves), key=unlikeliness)):
            odds = (4 + rank) * (6 if step.swapped or step == Step("//") else 2)
            self._add(1_000, odds, 4, partial(lambda goal, odds, _: self._add_joins(goal, odds), goal, odds))
        return []

    def _join(
        self, goal: Goal, step: Step, unknowns: Callable[[], Group], siblings: Callable[[], Group], allowed: float
    ) -> Iterable[Formula]:
        members = goal.possible(step, siblings())
        return Join(goal, step, unknowns(), siblings(), members).formulas(allowed) if len(members) else []

    def _conditionals(self, tier: int, _: float) -> Iterator[Formula]:
        def solve(answers: dict[int, int]) -> Formula | None:
            branch = Agenda(self.bank, answers)
            branch.last_turns = [_TIER_WORK[max(tier, 1)]] * 4 + [-1.0] * 2
            return next(iter(branch), None)

        return conditionals(self.bank, list(self.answers.values()), tier, solve)


def _odds(step: Step) -> int:
    """These steps are less common than the others, and undoing them says little about the unknown."""
    return 4 if step in (Step("gcd"), Step("%", True), Step("//", True)) else 1


def _same(group: Group) -> Group:
    return group
