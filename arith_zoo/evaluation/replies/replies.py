"""The answer in a model's reply, and the reply's class. The manual prints the rule.

A reply is read without its right answer. That is used only afterwards, to turn a possible misreading into doubt.

The rule is our own because `math-verify` 0.9 fails on the longest integers that we take, reads `3 R 2` as 2, and
accepts a reply that offers two answers.
"""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from arith_zoo.core.errors import InputError
from arith_zoo.core.operations import Answer
from arith_zoo.core.parsing.fields import Notation
from arith_zoo.evaluation.questions.questions import BinaryProblem
from arith_zoo.evaluation.replies.latex import BOX_END, BOX_START
from arith_zoo.evaluation.replies.passages import NUMBER, mark, marked, operand_marks, value_of, with_numbers_marked
from arith_zoo.evaluation.replies.statements import LAST_NUMBER, ends_on_an_unrelated_sum, results_in, statement
from arith_zoo.evaluation.replies.thinking import after_thinking
from arith_zoo.evaluation.replies.working import is_unfinished

CLASSES = ("right", "wrong_number", "no_answer", "cut_off", "unclear", "no_reply")
RIGHT, WRONG_NUMBER, NO_ANSWER, CUT_OFF, UNCLEAR, NO_REPLY = CLASSES
PLAIN_NUMBER = "plain_number"
"""The first step of the rule, and the only one of --strict."""

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*+[A-Za-z]")
_JSON = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
_JSON_FIELDS = ("finalanswer", "answer", "finalresult", "result")
_EXPLICIT = re.compile(
    rf"(?<!#)####\s*+(?P<after_hashes>{NUMBER})(?=[ ,]*+R|\.?(?:\n|\Z))"
    rf"|{BOX_START}(?P<boxed>[^<{BOX_START}{BOX_END}]*+<[^{BOX_START}{BOX_END}]*+){BOX_END}"
)
_QUESTION = re.compile(
    rf"\n\W{{0,4}}(?:(?P<label>q|question|problem|human|user)(?: {NUMBER})?[:\n]|[a-z' ]{{0,40}}{NUMBER}.{NUMBER}=?\?)"
    rf"|(?P<answer>(?:\A|####) ?{NUMBER})\n\n{NUMBER}.{NUMBER}="
)
_REMAINDER = re.compile(rf"(?:({NUMBER})[a-z ,(]{{0,20}})?(R-?[0-9]*+)")
_MAY_PART_NUMBERS = re.compile(r"(?<=[0-9])(?: |,(?![0-9]{3}\b)|\.(?=0++\b))(?=[0-9])")


class ReplyReading(NamedTuple):
    """What the rule made of a reply."""

    answer: Answer
    rule: str | None
    """The step of the rule that decided. None if there is no reply or no number."""
    lack: str | None = None
    """Why there is no answer: NO_REPLY, NO_ANSWER or CUT_OFF. With UNCLEAR, `answer` is only a guess."""
    holds: str = ""
    """The marked text that the answer was sought in: an explicit answer, or else the whole reply."""

    @property
    def sure_answer(self) -> Answer:
        return None if self.lack else self.answer

    def judged(self, due: Answer) -> tuple[str, Answer]:
        """The reply's class and the answer to score. A reply that holds the right number is right or unclear."""
        if self.answer == due:
            return (UNCLEAR, None) if self.lack else (RIGHT, due)
        number, remainder = due if isinstance(due, tuple) else (due, 0)
        # Two parts that are both stated, each in the other's place, are no misreading.
        is_swapped = self.answer == (remainder, number)
        if self.holds and not is_swapped and all(mark(part) in self.holds for part in {number, remainder or number}):
            return UNCLEAR, self.answer
        return WRONG_NUMBER if self.answer is not None else self.lack or NO_ANSWER, self.answer


def read_reply(
    reply: str | None,
    notation: Notation,
    problem: BinaryProblem | str | None = None,
    *,
    strict: bool = False,
    starts_thinking: bool = False,
) -> ReplyReading:
    """The answer that a reply gives to a problem or to an expression's text, or why it gives none."""
    if reply is None:
        return ReplyReading(None, None, NO_REPLY)
    reply, symbol = _COLOUR_CODE.sub("", reply), problem[1] if isinstance(problem, tuple) else ""
    try:
        if symbol == "/" and " R " in reply:
            quotient, _, remainder = reply.partition(" R ")
            return ReplyReading((notation.answer(quotient), notation.answer(remainder)), PLAIN_NUMBER)
        return ReplyReading(notation.answer(reply), PLAIN_NUMBER)
    except InputError:
        if strict:
            return ReplyReading(None, None, NO_ANSWER)
    if (said := after_thinking(reply, starts_thinking)) is None:
        return ReplyReading(None, "unfinished_thinking", CUT_OFF)
    if is_unfinished(said, symbol):
        return ReplyReading(None, "unfinished_scratchpad", CUT_OFF)
    return _read_prose(said, notation, problem, symbol)


def _read_prose(reply: str, notation: Notation, problem: BinaryProblem | str | None, symbol: str) -> ReplyReading:
    text, operands = _before_next_question(marked(reply, notation, problem), symbol), operand_marks(problem, notation)
    field = marked(field, notation, problem) if (field := _json_field(reply)) else ""
    holds, rule, start = _explicit_answer(text) or (field if field in text else "", "json_field", 0)
    if not (said := statement(holds, symbol, operands) if holds else None):
        # "12 408" may be one number or two.
        holds = "".join(with_numbers_marked(way, notation) for way in {reply, _MAY_PART_NUMBERS.sub(";", reply)})
        text = text.replace(BOX_START, "").replace(BOX_END, "")
        if not (said := statement(text, symbol, operands)):
            return ReplyReading(None, None, NO_ANSWER, holds)
        rule, start = said.rule, said.start
        if rule == LAST_NUMBER and ends_on_an_unrelated_sum(text[:start], operands):
            said = said._replace(is_sure=False)
    elif not said.mark:
        return ReplyReading(None, rule, NO_ANSWER)
    answer: Answer = (number := value_of(said.mark))
    # A remainder counts if it stands next to the quotient or after it, and does not follow another number.
    for owner, found in _REMAINDER.findall(text, text.rfind(">", 0, start) + 1) if symbol == "/" else []:
        if number is not None and owner in ("", said.mark):
            answer = None if (remainder := value_of(found)) is None else (number, remainder)
    return ReplyReading(answer, rule, NO_ANSWER if answer is None else None if said.is_sure else UNCLEAR, holds)


def _before_next_question(text: str, symbol: str) -> str:
    """A model that is not stopped after its answer goes on to ask and answer questions of its own."""
    if not (questions := list(_QUESTION.finditer(text))):
        return text
    stated = [result.start for result in results_in(text, symbol) if result.rule != LAST_NUMBER]
    answered = min([*stated, *(found.start() for found in _EXPLICIT.finditer(text)), len(text)])
    last_repeat = text.rfind("P")
    for question in questions:
        start = max(question.start(), question.end("answer"))
        if start > answered or (question["label"] and start > last_repeat):
            return text[:start]
    return text


def _explicit_answer(text: str) -> tuple[str, str, int] | None:
    """The last passage that is marked as the answer, with its rule and its place."""
    if not (answers := list(_EXPLICIT.finditer(text))[-2:]):
        return None
    first, last = answers[0], answers[-1]
    # A later box corrects an earlier one, unless the reply offers both.
    offers_both = first.lastgroup != last.lastgroup or text[first.end() : last.start()].strip(" ,") == "or"
    passages = dict.fromkeys((found[1] or found[2]).strip() for found in (answers if offers_both else [last]))
    return " or ".join(passages), str(last.lastgroup), last.start()


def _json_field(reply: str) -> str:
    """The field that is named for the answer, if the reply holds one JSON object and no more."""
    with suppress(ValueError, RecursionError):
        found, end = _JSON.raw_decode(reply, reply.index("{"))
        fields = {"".join(filter(str.isalpha, name.lower())): value for name, value in found.items()}
        texts = [fields[name] for name in _JSON_FIELDS if isinstance(fields.get(name), str)]
        return texts[0] if texts and "{" not in reply[end:] else ""
    return ""
