"""The right answers to a file's problems, and the check of our reading of its prompts against the file's own key."""

import re
import shlex
import string
from collections import Counter
from collections.abc import Sequence
from functools import cache

from arith_zoo.core.digits import from_text, to_text
from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.operations import BY_SYMBOL, Answer, Operation, truncated_divmod
from arith_zoo.core.parsing.fields import Notation, listed_numbers, separate_numbers
from arith_zoo.core.tables.cells import CellValue, text_in
from arith_zoo.evaluation.problem_files.contents import EXPRESSION, ProblemFile, WordingGroup
from arith_zoo.evaluation.questions.questions import BinaryProblem
from arith_zoo.evaluation.replies.replies import read_reply

_TRIED_BACKWARDS = 1000
_CHOICES = {*string.ascii_lowercase, "true", "false", "yes", "no"}
_FRACTION = re.compile(r"[./]0*+[1-9][0-9]*+\W*+$")


def stated_answer(text: str, notation: Notation, problem: BinaryProblem) -> Answer:
    """A file's key. It may be written as a reply is, but a bare number must be plainly whole."""
    try:
        return notation.answer(text)
    except InputError:
        pieces = text.strip().removeprefix("-").split()
        is_bare = not "".join(pieces).strip("-+0123456789.,eE") and max(map(len, pieces), default=2) > 1
        if is_bare or (found := read_reply(text, notation, problem).answer) is None:
            raise
        return found


def stated_parts(key: CellValue, notation: Notation, count: int) -> Answer:
    """A key of `count` parts: a list, a text such as "3, 2", or for two parts "3 R 2"."""
    if isinstance(key, list) or text_in(key).lstrip().startswith(("[", "(")):
        texts = list(map(text_in, listed_numbers(key)))
    elif count == 2 and re.search("[A-Za-z]", text_in(key)):
        return stated_answer(text_in(key), notation, (0, "/", 0))
    else:
        texts = separate_numbers(text_in(key))
    if not "".join(texts).strip():
        return None
    if len(texts) == 1:
        return notation.answer(texts[0])
    if len(texts) != count:
        raise InputError(f"the answer has {count} parts, and the file gives {len(texts)}")
    return tuple(map(notation.answer, texts))


class RightAnswers:
    """The right answer to each problem of a file, in Python's integers.

    A sign asks for `own` if it is one of its signs, and otherwise for what it usually does.
    Where `own` has no known law, the file's key is all that there is.
    """

    def __init__(self, problems: ProblemFile, own: Operation | None) -> None:
        self._problems, self._own = problems, own
        self._operations = BY_SYMBOL | (dict.fromkeys(own.symbols or own.sign, own) if own else {})
        self._lawless = {symbol for symbol, operation in self._operations.items() if operation.oracle is None}
        self._quick = {sign: BY_SYMBOL[sign].oracle for sign in "+-*" if self._operations[sign] is BY_SYMBOL[sign]}
        self._known: dict[int, Answer] = {index: asked.value for index, asked in problems.expressions.items()}

    def of(self, index: int) -> Answer:
        """The answer that the problem's sign asks for."""
        if (known := self._known.get(index)) is None:
            problems, symbol = self._problems, self._problems.symbols[index]
            if symbol in self._lawless:
                return problems.stated[index]
            known = self._known[index] = self._value(symbol, problems.operands_of(index))
        return known

    def has_no_law(self, index: int) -> bool:
        return self._problems.symbols[index] in self._lawless

    def _value(self, symbol: str, operands: Sequence[int]) -> Answer:
        """None where there is no answer, as for a zero divisor, or a usual sign among more operands than two."""
        operation = self._operations.get(symbol)
        if operation is None or operation.oracle is None or (operation is not self._own and len(operands) != 2):
            return None
        try:
            return operation.asked_for(symbol, operation.oracle(*operands))
        except ArithmeticError:
            return None

    def due(self, index: int, answer: Answer) -> Answer:
        """What `answer` should be. A remainder is graded if it is given, or if it is not 0 and the file wants it."""
        problems, symbol = self._problems, self._problems.symbols[index]
        if oracle := self._quick.get(symbol):
            return oracle(problems.a[index], problems.b[index])
        if symbol != "/" or symbol in self._lawless:
            return self.of(index)
        stated, both = problems.stated[index], truncated_divmod(problems.a[index], problems.b[index])
        # A key that is the quotient alone outweighs the prompt's words.
        is_asked = stated is None and index in problems.wants_remainder and both[1]
        is_wanted = is_asked or (isinstance(stated, tuple) and stated[1])
        return both if isinstance(answer, tuple) or is_wanted else self.of(index)

    def is_wrong(self, index: int, answer: Answer) -> bool:
        return answer is None or answer != self.due(index, answer)

    def seems_reversed(self, answers: Sequence[Answer]) -> str | None:
        """The value of --reversed under which most of the first answers are right, if most are wrong as they stand."""
        problems = self._problems
        tried = [index for index, answer in enumerate(answers[:_TRIED_BACKWARDS]) if answer is not None]
        if problems.reading.reversed or 2 * sum(self.is_wrong(index, answers[index]) for index in tried) <= len(tried):
            return None
        base, counts = problems.base, {"answer": 0, "all": 0}
        for index in tried:
            backwards = [_turned(operand, base) for operand in problems.operands_of(index)]
            given = answers[index]
            turned = _turned((given[0] if isinstance(given, tuple) else given) or 0, base)
            rights = {"answer": self.of(index), "all": self._value(problems.symbols[index], backwards)}
            for flag, right in rights.items():
                # Turning loses the zeros at one end, so both sides lose theirs.
                counts[flag] += isinstance(right, int) and turned == _turned(_turned(right, base), base)
        return next((flag for flag, count in counts.items() if 2 * count > len(tried)), None)


def _turned(number: int, base: int) -> int:
    return from_text(to_text(abs(number), base)[::-1], base) * (-1 if number < 0 else 1)


def misread_wordings(problems: ProblemFile, right: RightAnswers) -> list[tuple[WordingGroup, str]]:
    """Let the keys vote on our reading of each wording. Gives those that must not be scored, each with the reason.

    Without replies a plain wording is not put to the vote, since its keys may be the very answers under test.
    """
    misread, has_keys = [], problems.unreadable_keys or problems.stated.count(None) < len(problems)
    backwards = cache(lambda: right.seems_reversed(problems.stated))
    for group in problems.wordings:
        group.read_as = _read_as(group, problems)
        if has_keys and (problems.replies or group.obstacle):
            votes = Counter(_key_agrees(index, problems, right) for index in group.indices)
            group.keys_agreeing, group.keys_disagreeing = votes[True], votes[False]
        if group.keys_disagreeing > group.keys_agreeing:
            misread.append((group, _why_misread(group, problems, backwards())))
        elif group.obstacle and not group.is_confirmed:
            remedy = f"if it does ask for {group.read_as}, --template={shlex.quote(group.wording.template)} says so"
            misread.append((group, f"{group.obstacle}, and no key confirms our reading; {remedy}"))
    return misread


def _read_as(group: WordingGroup, problems: ProblemFile) -> str:
    if problems.operand_count == 1:
        return "the operand a"
    if problems.operand_count > 2:
        return f"the operands {', '.join(string.ascii_lowercase[: problems.operand_count])}"
    symbols = sorted({problems.symbols[index] for index in group.indices})
    text = " or ".join("an expression" if symbol == EXPRESSION else f"a {symbol} b" for symbol in symbols)
    if symbols == ["%"]:
        text += ", the remainder"
    elif group.wording.is_inexact:
        text += ", with its remainder" if group.wording.asks_remainder else ", with a whole quotient"
    return text + ("" if problems.base == 10 else f", in base {problems.base}")


def _key_agrees(index: int, problems: ProblemFile, right: RightAnswers) -> bool | None:
    """None where the key tells nothing, as a missing one does."""
    if (key := problems.stated[index]) is not None:
        return None if right.has_no_law(index) else not right.is_wrong(index, key)
    text = problems.unreadable_keys.get(index, "")
    # Beside a sum or a product, the point in 1.234 may only mark thousands.
    is_fraction = problems.symbols[index] not in "+-*" and _FRACTION.search(text)
    return False if is_fraction or text.strip(" ().\n").lower() in _CHOICES else None


def _why_misread(group: WordingGroup, problems: ProblemFile, flag: str | None) -> str:
    is_in_prompts = problems.columns and not problems.columns.keys() & {"answer", "answer_1"}
    differ = "prompts hold another answer" if is_in_prompts else "keys disagree"
    count = f"{group.keys_disagreeing:,} of its {group.keys_agreeing + group.keys_disagreeing:,} {differ}"
    remedy = "--template, --op or --base states the reading, and --columns=answer:none ignores those answers"
    remedy = f"most are right backwards, and --reversed={flag} reads them so" if flag else remedy
    return f"{excerpt(group.wording.text)} was read as {group.read_as}, but {count}; {remedy}"
