"""The loop that every solver of long problems shares: group by length, answer in batches, restore the order."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from arith_zoo.core.domain import Columns
from arith_zoo.core.lengths import by_length, chosen, in_parts
from arith_zoo.core.operations import Answer
from arith_zoo.engine.display.progress import progress

Size = TypeVar("Size")


def answer_by_length(
    columns: Columns,
    answer_batch: Callable[[Columns, Size], Sequence[Answer]],
    *,
    base: int = 10,
    size: Callable[..., Size] | None = None,
    batch_size: Callable[[Size], int] | None = None,
    label: str | None = None,
) -> list[Answer]:
    """The answers to problems of mixed lengths, in the order of the problems.

    Problems of one size are answered together, so that a long problem does not slow the short ones.

    Args:
        columns: the problems.
        answer_batch: given some problems of one size, and that size, it returns their answers.
        base: the base in which an operand's digits are counted.
        size: given the length of each operand, it returns the problem's size, such as a padded width.
            Without it, the size is the tuple of those lengths.
        batch_size: given a size, it returns the most problems in a batch. A batch always has at least one.
            Without it, all problems of a size form one batch.
        label: the name on a progress bar that counts problems. Without it there is no bar.
    """
    answers: list[Answer] = [None] * len(columns[0])
    with progress(label, len(answers), "problems", hidden=label is None) as bar:
        for shared_size, members in by_length(columns, base, size).items():
            for batch in in_parts(members, batch_size(shared_size) if batch_size else len(members)):
                for index, answer in zip(batch, answer_batch(chosen(columns, batch), shared_size), strict=True):
                    answers[index] = answer
                bar.update(len(batch))
    return answers
