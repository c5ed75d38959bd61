"""How lm-evaluation-harness scores our exports. Users' task files name these functions, so they must not move."""

from collections.abc import Sequence

from arith_zoo.core.operations import BY_SYMBOL
from arith_zoo.core.parsing.fields import Notation
from arith_zoo.evaluation.grading import judged_alone
from arith_zoo.evaluation.questions.prompts import read_prompt
from arith_zoo.evaluation.questions.questions import CompoundProblem
from arith_zoo.evaluation.replies.replies import RIGHT, read_reply
from arith_zoo.tasks.text import Example, prompt_of


def process_results(doc: Example, results: Sequence[str]) -> dict[str, float]:
    """Whether our rule finds the right answer in the reply to one exported record. An unclear reply gets 0."""
    return _score(doc, results[0], backwards=False)


def process_reversed_results(doc: Example, results: Sequence[str]) -> dict[str, float]:
    """The same, for answers that are written ones first."""
    return _score(doc, results[0], backwards=True)


def _score(doc: Example, reply: str, *, backwards: bool) -> dict[str, float]:
    question = read_prompt(prompt_of(doc), Notation())
    assert not isinstance(question.asked, CompoundProblem), "an export has one operation to a problem"
    a, symbol, b = question.asked
    found = read_reply(reply, Notation(question.base, backwards), question.asked)
    verdict, _ = judged_alone(found, BY_SYMBOL[symbol].oracle(a, b))
    return {"exact_match": float(verdict == RIGHT)}
