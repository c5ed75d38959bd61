"""A first guess at the messages of a pass that writes its whole answer at the end marks. It knows no arithmetic.

Such a pass gives no hint of its messages until the end, so it is hard to learn from long problems alone. The guess is
that a message stands for an answer. Problems that begin alike, as 987, 9876 and 9872 do, must then share their first
messages, and that ties their answers together. Training starts from the guess, and is free to leave it.
"""

from collections import Counter

import numpy as np

from arith_zoo.core.digits import digit_counts
from arith_zoo.models.scan.learn.examples import Examples, as_problems
from arith_zoo.models.scan.learn.guessing import Cells
from arith_zoo.models.scan.learn.prefix_tree import PrefixTree
from arith_zoo.models.scan.run.passes import Passes
from arith_zoo.models.scan.spec.table import OPENING, Table
from arith_zoo.models.scan.spec.wiring import Scan

_MOST_DIGITS = 30_000


def guessed_from_answers(scan: Scan, table: Table, training: Examples, rng: np.random.Generator) -> Cells:
    commonest = [answer for answer, _ in Counter(training.given).most_common(table.messages - 1)]
    message_of = {answer: message for message, answer in enumerate(commonest, start=OPENING + 1)}
    examples = training.only(index for index, answer in enumerate(training.given) if answer in message_of)
    examples = _shortest(examples, scan.base)
    problems = as_problems(scan, examples)
    last = Passes(scan, table, problems.operands).last_pass(problems)
    contexts = last.contexts[0]

    over_digits = contexts[: -scan.wiring.end_marks]
    tree = PrefixTree(over_digits, is_zero=table.reads_zeros(over_digits))
    passed_on = tree.likeliest_states(OPENING, np.array([message_of[answer] for answer in examples.given]), rng)

    # A cell reads what the one before it passed on, and every end mark reads what the last digit's cell did.
    messages = np.full_like(contexts, OPENING)
    messages[1 : len(passed_on) + 1] = passed_on
    messages[len(passed_on) :] = passed_on[-1]
    return Cells.of_passes(contexts, last.digits, messages)


def _shortest(examples: Examples, base: int) -> Examples:
    """The examples with the fewest digits, since those most often begin alike. The limit keeps the guess quick."""
    lengths = digit_counts(list(map(max, examples.problems)), base)
    order = np.argsort(lengths, kind="stable")
    return examples.only(order[lengths[order].cumsum() <= _MOST_DIGITS])
