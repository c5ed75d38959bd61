"""The problem in a prompt, which is the last one there, and the wording that is left around it."""

import re
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from arith_zoo.core.digits import require_base, to_text
from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.operations import BY_SYMBOL
from arith_zoo.core.parsing.expressions import PLAIN_SIGNS
from arith_zoo.core.parsing.fields import OPERATOR_WORDS, Notation
from arith_zoo.evaluation.questions import questions, wordings
from arith_zoo.evaluation.questions.questions import BinaryProblem, CompoundProblem, Question
from arith_zoo.evaluation.questions.wordings import Wording

_BASE = re.compile(r"\b(?:in )?base[ -]([0-9]{1,2})\b", re.IGNORECASE)
_MATH_DELIMITER = re.compile(r"\$|\\[()\[\]]")
_THOUSANDS = re.compile(r"(?<![0-9.,])[0-9]{1,3}(?:,[0-9]{3})++(?![0-9]|[.,][0-9])")
# The number in "Answer 2" is a label.
_BEFORE_ITS_ANSWER = re.compile(r"(?i)(?:[\s?.:=*]|(?:is|equals|makes|the)\b|(?:answer|reply)\b(?! ?$)|a:)*+")
_MASKS = {"{n}": "another number", "{problem}": "another problem"}
_DOUBTS_SHOWN = 8


class _Patterns:
    def __init__(self, digit: str) -> None:
        # The x of "3x - 6" is an unknown.
        words = "(?!(?<=[0-9])x [-+] )(?:" + "|".join(map(re.escape, OPERATOR_WORDS)) + ")"
        self.word = re.compile(rf"(?<=[0-9A-F)])([^\S\n]*+)((?ai:{words}))(?=[^\S\n]*+(?:[-+(]|{digit}))")
        self.run = re.compile(rf"(?=\S)(?:{digit}|[.,](?=[0-9])|(?<=[0-9])[eE](?=[+-]?[0-9])|[-+*/%^()]|[^\S\n])++")
        self.operator = re.compile(rf"(?:{digit}|\))\s*+([-+*/%^])")
        self.number = re.compile(rf"{digit}(?:{digit}|[.,eE]|\s++(?={digit}))*+")


_patterns = cache(_Patterns)


class _Span(NamedTuple):
    """A number or a problem in a prompt."""

    start: int
    end: int
    arithmetic: str = ""
    """The problem, written with signs. Empty for a number."""
    words: str = ""
    """The problem's own wording, if it is asked in words."""


def read_line(line: str, notation: Notation, own_signs: str = "") -> Question:
    """A line of plain text. The problem comes first, and all that follows `=` or `||` is its answer."""
    asked, _, rest = line.strip("$").replace("||", "=", 1).partition("=")
    question = read_prompt(asked, notation, own_signs)
    if rest and question.rest:
        raise InputError(f"{excerpt(line)} has two answers")
    question.rest = question.rest or rest
    return question


def read_prompt(prompt: str, notation: Notation, own_signs: str = "") -> Question:
    """The last problem of a prompt. `notation` holds unless the prompt states a base."""
    text, _, after_bars = prompt.partition("||")
    if bases := set(map(int, _BASE.findall(text))):
        if len(bases) > 1:
            raise InputError(f"{excerpt(text)} names more than one base")
        require_base(min(bases))
        text, notation = _BASE.sub("{base}", text), Notation(min(bases), notation.backwards)
    text = _MATH_DELIMITER.sub("", text).translate(PLAIN_SIGNS)
    own = next((sign for sign in own_signs if sign in text), None)
    text = text.replace(own, "*") if own else text
    text = _patterns(notation.digit).word.sub(lambda found: found[1] + OPERATOR_WORDS[found[2].lower()], text)

    spans = _spans(text, notation)
    place = max((place for place, span in enumerate(spans) if span.arithmetic), default=None)
    if place is None:
        raise InputError(f"{excerpt(prompt)} is not a problem such as 12*34; --template states a wording")
    problem = spans[place]
    examples, before = _before(text, spans[:place], problem, notation) if place else ("", text[: problem.start])
    after, rest = _after(text, spans[place + 1 :], problem)

    # A dash after words may be a bullet, and a comma may mark a fraction.
    written = problem.arithmetic
    dash = written[0] if written.startswith(("- ", "+ ")) and (examples + before + after).strip(" =") else ""
    asked = _arithmetic(written.removeprefix(dash), notation)
    if not isinstance(asked, CompoundProblem) and asked[1] == "/" and wordings.form_of(before, "divided by") == "a%b":
        asked = asked[0], "%", asked[2]
    if own:
        if isinstance(asked, CompoundProblem) or asked[1] != "*":
            raise InputError(f"{excerpt(prompt)} is not one operation on two numbers")
        asked = asked[0], own, asked[2]
    symbol = "" if isinstance(asked, CompoundProblem) else asked[1]
    doubts = wordings.doubts_in(before, after, symbol) + tuple(dash)
    if "," in written and _THOUSANDS.search(written):
        doubts += (",",)
    if problem.words and "difference" in before.lower() and (questions.value_of(asked) or 0) < 0:
        doubts += ("difference",)

    whole = " ".join(f"{examples}{before}{problem.words or questions.placeholder(asked)}{after}".split())
    whole = whole.replace("{base}", f"in base {notation.base}").removesuffix("=").strip()
    wants_both = symbol == "/" and wordings.asks_remainder(whole)
    wording = Wording(whole, doubts, questions.leaves_remainder(asked), wants_both)
    return Question(asked, wording, notation.base, after_bars or rest, _why(prompt, written, doubts) if doubts else "")


def _why(prompt: str, written: str, doubts: tuple[str, ...]) -> str:
    if grouped := _THOUSANDS.search(written):
        return f"{excerpt(grouped[0])}: a comma is ambiguous: it may mark thousands or a fraction"
    named = ", ".join(_MASKS.get(word) or excerpt(word) for word in doubts[:_DOUBTS_SHOWN])
    return f"{excerpt(prompt)}: {named} could change the problem"


def _spans(text: str, notation: Notation) -> list[_Span]:
    """The numbers and problems of a prompt, in order."""
    patterns = _patterns(notation.digit)
    spans: list[_Span] = []
    for run in patterns.run.finditer(text):
        if not patterns.number.search(run[0]):
            continue
        start, end = _trimmed(run)
        if patterns.operator.search(text, start, end):
            spans.append(_Span(start, end, text[start:end]))
        elif spans and not spans[-1].arithmetic and (problem := _in_words(text, spans[-1], _Span(start, end))):
            spans[-1] = problem
        else:
            spans.append(_Span(start, end))
    return spans


def _trimmed(run: re.Match[str]) -> tuple[int, int]:
    """A run's ends, without spaces, the stars of bold type, a sign for percent, or the bracket or dash of a remark."""
    kept = run[0].removeprefix(")").lstrip().removeprefix("**")
    start = run.end() - len(kept)
    kept = kept.rstrip().removesuffix("(").rstrip().removesuffix("**").removesuffix("%")
    if run.end() < len(run.string):
        kept = kept.removesuffix(" -")
    return start, start + len(kept)


def _in_words(text: str, first: _Span, second: _Span) -> _Span | None:
    """The problem that words make of two numbers, as in "the sum of 3 and 4"."""
    between = text[first.end : second.start]
    if not (form := wordings.form_of(text[max(first.start - 50, 0) : first.start], between)):
        return None
    numbers = {form[0]: text[first.start : first.end], form[2]: text[second.start : second.end]}
    arithmetic = numbers["a"] + form[1] + numbers["b"]
    return _Span(first.start, second.end, arithmetic, f"{{{form[0]}}}{between}{{{form[2]}}}")


def _masked(text: str, spans: list[_Span], start: int, end: int) -> str:
    """The text from `start` to `end`, with a placeholder for each of the spans in it."""
    pieces = []
    for span in spans:
        pieces += [text[start : span.start], "{problem}" if span.arithmetic else "{n}"]
        start = span.end
    return "".join(pieces) + text[start:end]


def _before(text: str, spans: list[_Span], problem: _Span, notation: Notation) -> tuple[str, str]:
    """The wording up to the end of any worked examples, and from there to the problem.

    Earlier problems are examples if our answer follows each of them. Like a key, they then confirm the words above.
    """
    examples = [place for place, span in enumerate(spans) if span.arithmetic]
    with suppress(InputError):
        # A number before a colon is a label, as in "Result 1:".
        last_places = {
            notation.answer(text[start:end].replace(" ", "").replace(",", "")): place
            for place, (start, end, arithmetic, _) in enumerate(spans)
            if not (arithmetic or text.startswith(":", end))
        }
        values = [questions.value_of(_arithmetic(spans[place].arithmetic, notation)) for place in examples]
        answers = [-1 if value is None else last_places.get(value, -1) for value in values]
        if examples and all(answer > example for answer, example in zip(answers, examples, strict=True)):
            opening, last = _masked(text, spans[: examples[0]], 0, spans[examples[0]].start), max(answers)
            return opening + "{examples}", _masked(text, spans[last + 1 :], spans[last].end, problem.start)
    return "", _masked(text, spans, 0, problem.start)


def _after(text: str, numbers: list[_Span], problem: _Span) -> tuple[str, str]:
    """The wording after the problem, and the problem's answer if that follows it."""
    if numbers and _BEFORE_ITS_ANSWER.fullmatch(text, problem.end, start := numbers[0].start):
        return text[problem.end : start] + _masked(text, numbers[1:], numbers[0].end, len(text)), text[start:]
    return _masked(text, numbers, problem.end, len(text)), ""


def _arithmetic(text: str, notation: Notation) -> BinaryProblem | CompoundProblem:
    patterns = _patterns(notation.digit)
    text = _THOUSANDS.sub(lambda found: found[0].replace(",", ""), text) if "," in text else text
    if max(map(len, text.split())) == 1:
        text = text.replace(" ", "")
    first, *others = patterns.operator.finditer(text)
    if not others and first[1] in BY_SYMBOL and "(" not in text and ")" not in text:
        return notation.number(text[: first.start(1)].strip()), first[1], notation.number(text[first.end() :].strip())
    return questions.problem_or_expression(patterns.number.sub(lambda found: to_text(notation.number(found[0])), text))
