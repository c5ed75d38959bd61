"""The interface at which all families meet: operands in, answers out."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from arith_zoo.core.digits import digit_counts, to_text
from arith_zoo.core.domain import Columns, Domain
from arith_zoo.core.errors import InputError
from arith_zoo.core.metrics import Rate, Report
from arith_zoo.core.replay import Replay

if TYPE_CHECKING:
    import keras

Answer = int | tuple[int, ...] | None


@dataclass(frozen=True)
class Endpoint:
    """A signature of the SavedModel."""

    function: Callable[..., Any]
    inputs: Sequence[Any]


class Solver(ABC):
    """A network and the domain on which it answers."""

    def __init__(self, name: str, domain: Domain, model: "keras.Model") -> None:
        self.name = name
        self.domain = domain
        self._model = model

    @property
    def model(self) -> "keras.Model":
        """The network that answers. Change its weights and the answers change."""
        return self._model

    def solve(self, *operands: Any) -> list[Answer]:
        """The network's answer to each problem, uncorrected, or None where it left none readable.

        Args:
            operands: one sequence of Python or NumPy integers for each operand.

        Raises:
            ValueError: an operand is not an integer of the domain, or the sequences differ in length.
            ZeroDivisionError: a divisor is zero.
        """
        columns = self.domain.check(self.name, operands)
        return self._answer(columns) if columns[0] else []

    @abstractmethod
    def _answer(self, columns: Columns) -> list[Answer]:
        """The answers to one or more problems of the domain."""

    def grade(self, columns: Columns) -> Report:
        """Solve problems of the domain, and score the answers against Python's integers."""
        return score(columns, self._answer(columns), list(map(self.domain.operation.oracle, *columns)))

    def first_wrong_steps(self, columns: Columns) -> list[int | None]:
        """Where the network first left the written method on each problem, if it works in steps and did."""
        return [None] * len(columns[0])

    def trace(self, a: int, b: int) -> Replay:
        """The network's real rollout on one problem. A notebook shows it as a page to step through."""
        raise InputError(f"{self.name} works on no board, so there is nothing to show")

    def show(self, a: int, b: int) -> str:
        """The network's working on one problem, as text."""
        raise InputError(f"{self.name} works on no board, so there is nothing to show")

    def endpoint(self) -> Endpoint | None:
        """The SavedModel's `solve` signature, if one call of the model is not the whole job."""
        return None

    def answer_with(self, saved_model: Any, columns: Columns) -> list[Answer]:
        """The answers of an exported copy, so that it can be checked against this one."""
        raise TypeError(f"{self.name} has no SavedModel")

    def __repr__(self) -> str:
        return f"<Solver {self.name}: {self.domain}>"


def _parts(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def digit_errors(answers: Iterable[Answer], expected: Iterable[Answer]) -> Rate:
    """Wrong places, with both numbers written out and aligned on the right. A minus sign is a place."""
    wrong = places = 0
    for answer, right in zip(answers, expected, strict=True):
        for part, right_part in zip_longest(_parts(answer), _parts(right)):
            text = to_text(right_part)
            if part == right_part:
                places += len(text)
                continue
            pairs = list(zip_longest(reversed("" if part is None else to_text(part)), reversed(text)))
            wrong += sum(given != wanted for given, wanted in pairs)
            places += len(pairs)
    return Rate(wrong, places)


def score(columns: Columns, answers: Sequence[Answer], expected: Sequence[Answer]) -> Report:
    wrong = [answer != right for answer, right in zip(answers, expected, strict=True)]
    return tally(columns, wrong, per_digit=digit_errors(answers, expected))


def tally(columns: Columns, wrong: Sequence[bool], **errors: Rate) -> Report:
    """The report of whole-answer errors, overall and by operand length, beside the other `errors`."""
    sizes = [[max(map(abs, v)) for v in column] if isinstance(column[0], tuple) else column for column in columns]
    lengths = list(zip(*(digit_counts(column).tolist() for column in sizes), strict=True))
    failed = Counter(length for length, is_wrong in zip(lengths, wrong, strict=True) if is_wrong)
    return Report(
        {"whole_answer": Rate(sum(wrong), len(wrong)), **errors},
        by_length={length: Rate(failed[length], count) for length, count in Counter(lengths).items()},
    )
