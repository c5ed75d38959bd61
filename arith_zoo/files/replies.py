"""The answer in a model's reply, by one short rule that never sees the right answer. docs/language_models.md has it."""

import re
from functools import cache
from itertools import pairwise

from arith_zoo.core.errors import InputError
from arith_zoo.core.operations import Answer
from arith_zoo.files.expressions import PLAIN_SIGNS
from arith_zoo.files.fields import OPERATOR_WORDS, Notation

_LATEX = re.compile(r"\{,\}|\\[,!; ]|\\text\w{0,2}\{([^{}]*+)\}")
_BOXED = re.compile(r"\\boxed\{([^{}]*+)\}")
_BOLD = re.compile(r"\*\*([^*\n]++)\*\*")
_ANNOUNCED = re.compile(r"\banswer(?: is)?\b[\s:*]*+", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|\n")
_DECORATION = " \t\r\n.*$=`\"'"
_JOINS = "|".join([r"[-+*/%]", *map(re.escape, OPERATOR_WORDS), "and", "by"])
_REMAINDER = re.compile(
    r"[\s,]*+(?:(?:with|and) (?:an? |the )?)?(?:remainder(?: of| is|:)?|rem\.?|r)\s*+", re.IGNORECASE
)
_HEDGE = re.compile(r"\bor\b", re.IGNORECASE)
_OPERATOR = re.compile(r"[\s)]*+(?:[-+/%^x]|\*(?!\*)|\\times|\\cdot|\\div)[\s(]*+")
_FRACTION = re.compile(r"[0-9]\.[0-9]")


@cache
def _numbers(digit: str) -> re.Pattern[str]:
    """A fraction or an exponent is part of the number, which is then no integer."""
    spaced = rf"{digit}(?: {digit}(?!{digit}))++"
    grouped = rf"{digit}{{1,3}}(?:[^\S\t\n]{digit}{{3}}(?!{digit}))++"
    sign = r"(?:(?<![0-9A-F)])-)?"
    return re.compile(rf"{sign}\.?(?<![0-9])(?:{spaced}|{grouped}|{digit}++)(?:[.,][0-9]++|[eE][+-]?[0-9]++)*+")


def strict_answer(reply: str, notation: Notation) -> int | None:
    """The whole reply must be a plain integer."""
    try:
        return notation.answer(reply)
    except InputError:
        return None


def find_answer(reply: str, notation: Notation, problem: tuple[int, str, int] | None = None) -> Answer:
    """An integer, or for `/` perhaps a quotient and a remainder. None if the reply gives no one whole number."""
    if (plain := strict_answer(reply, notation)) is not None:
        return plain
    text = _LATEX.sub(lambda found: found[1] or ("," if found[0] == "{,}" else " "), reply.translate(PLAIN_SIGNS))
    pattern, divides = _numbers(notation.digit), problem is not None and problem[1] == "/"
    text = _without_problem(_deciding_part(text, pattern), pattern, notation, problem)
    numbers = list(pattern.finditer(text))
    gaps = [text[first.end() : second.start()] for first, second in pairwise(numbers)]
    count = 2 if divides and gaps and _REMAINDER.fullmatch(gaps[-1]) else 1
    if len(gaps) >= count and _leaves_open(gaps[-count]):
        return None
    match [_integer(each[0], notation) for each in numbers[-count:]]:
        case [int(answer)]:
            return answer
        case [int(quotient), int(remainder)]:
            return quotient, remainder
    return None


def gives_fraction(reply: str) -> bool:
    return bool(_FRACTION.search(reply))


def _deciding_part(text: str, pattern: re.Pattern[str]) -> str:
    if "####" in text:
        marked = _first_line(text.rpartition("####")[2])
        # Markdown's headings have the same mark.
        if pattern.match(marked.lstrip(_DECORATION)):
            return marked
    if boxes := _BOXED.findall(text):
        return str(boxes[-1])
    if _is_only_an_answer(_first_line(text), pattern):
        return _first_line(text)
    if announced := list(_ANNOUNCED.finditer(text)):
        sentence = _SENTENCE_END.split(text[announced[-1].end() :], maxsplit=1)[0]
        if pattern.search(sentence):
            return sentence
    bold = [each for each in _BOLD.findall(text) if _is_only_an_answer(each, pattern)]
    return bold[0] if len(set(bold)) == 1 else text


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0]


def _is_only_an_answer(text: str, pattern: re.Pattern[str]) -> bool:
    before, *between_and_after = pattern.split(text.strip(_DECORATION))
    match between_and_after:
        case [""]:
            return not before
        case [between, ""]:
            return not before and bool(_REMAINDER.fullmatch(between))
    return False


def _without_problem(
    text: str, pattern: re.Pattern[str], notation: Notation, problem: tuple[int, str, int] | None
) -> str:
    """As in "408 is the product of 12 and 34"."""
    if problem is None or len(numbers := list(pattern.finditer(text))) < 2:
        return text
    first, second = numbers[-2:]
    is_joined = re.fullmatch(rf"\s*+(?:{_JOINS})\s*+", text[first.end() : second.start()])
    a, _, b = problem
    repeats = [_integer(each[0], Notation(notation.base)) for each in (first, second)] == [a, b]
    return text[: first.start()] if is_joined and repeats else text


def _leaves_open(between: str) -> bool:
    """Whether the last number is only an operand, or one of two guesses."""
    return bool(_OPERATOR.fullmatch(between) or (_HEDGE.search(between) and not _SENTENCE_END.search(between)))


def _integer(text: str, notation: Notation) -> int | None:
    if re.fullmatch(r"-?[0-9]{1,3}(?:,[0-9]{3})++(?:\.00?)?", text):
        text = text.replace(",", "")
    return strict_answer("".join(text.split()), notation)


def stated_answer(text: str, notation: Notation, problem: tuple[int, str, int] | None) -> Answer:
    """The answer key. It may be written as a reply is, but a bare number must be plainly whole."""
    try:
        return notation.answer(text)
    except InputError:
        is_bare = re.fullmatch(r"[-+0-9.,eE\s]*+", text) and not re.fullmatch(r"\s*+-?(?:[0-9]\s++)++[0-9]?", text)
        if is_bare or (found := find_answer(text, notation, problem)) is None:
            raise
        return found
