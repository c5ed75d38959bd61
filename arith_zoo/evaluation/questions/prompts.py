"""The problem in a prompt, which is the last one there, and the wording that is left around it."""

import operator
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
from arith_zoo.evaluation.questions.questions import AnyProblem, CompoundProblem, Question, sign_of

_BASE = re.compile(r"\b(?:in )?base[ -]([0-9]{1,2})\b", re.IGNORECASE)
_MATH_DELIMITER_OR_LABEL = re.compile(r"\$|\\[()\[\]]|^ *+(?:[0-9]++\) |\([0-9]++\) (?=\w))", re.MULTILINE)
_THOUSANDS = re.compile(r"(?<![0-9.,])[0-9]{1,3}(?:,[0-9]{3})++(?![0-9]|[.,][0-9])")
# The number in "Answer 2" is a label.
_BEFORE_ITS_ANSWER = re.compile(r"(?i)(?:[\s?.:=*]|(?:is|equals|makes|the)\b|(?:answer|reply)\b(?! ?$)|a:)*+")
_NUMBER, _PROBLEM = "{n}", "{problem}"
_MASKS = {_NUMBER: "another number", _PROBLEM: "another problem"}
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
    """A number, or a problem written with signs, with the text that leads up to it."""

    lead: str
    text: str = ""
    mask: str = ""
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
    text = _MATH_DELIMITER_OR_LABEL.sub("", text).translate(PLAIN_SIGNS)
    own = next((sign for sign in own_signs if sign in text), None)
    text = text.replace(own, "*") if own else text
    text = _patterns(notation.digit).word.sub(lambda found: found[1] + OPERATOR_WORDS[found[2].lower()], text)

    spans = _spans(text, notation)
    place = max((place for place, span in enumerate(spans) if span.mask == _PROBLEM), default=None)
    if place is None:
        raise InputError(f"{excerpt(prompt)} is not a problem such as 12*34; --template states a wording")
    problem = spans[place]
    examples, before = _before(spans[: place + 1], notation) if place else ("", problem.lead)
    after, rest = _after(spans[place + 1 :])

    # A dash after words may be a bullet, and a comma may mark a fraction.
    dash = problem.text[0] if problem.text.startswith(("- ", "+ ")) and (examples + before + after).strip(" =") else ""
    asked = _arithmetic(problem.text.removeprefix(dash), notation)
    if own and sign_of(asked) != "*":
        raise InputError(f"{excerpt(prompt)} is not one operation on two numbers")
    is_remainder = sign_of(asked) == "/" and wordings.form_of(before, "divided by") == "a%b"
    if (own or is_remainder) and not isinstance(asked, CompoundProblem):
        asked = asked[0], own or "%", asked[2]
    doubts = wordings.doubts_in(before, after, sign_of(asked)) + tuple(dash)
    if "," in problem.text:
        doubts += (",",)
    if problem.words and "difference" in before.lower() and (questions.value_of(asked) or 0) < 0:
        doubts += ("difference",)

    whole = " ".join(f"{examples}{before}{problem.words or questions.placeholder(asked)}{after}".split())
    whole = whole.replace("{base}", f"in base {notation.base}").removesuffix("=").strip()
    question = questions.question_of(asked, notation.base, after_bars or rest, whole, doubts)
    question.obstacle = _why(prompt, problem.text, doubts) if doubts else ""
    return question


def _why(prompt: str, written: str, doubts: tuple[str, ...]) -> str:
    if grouped := _THOUSANDS.search(written):
        return f"{excerpt(grouped[0])}: a comma is ambiguous: it may mark thousands or a fraction"
    named = ", ".join(_MASKS.get(word) or excerpt(word) for word in doubts[:_DOUBTS_SHOWN])
    return f"{excerpt(prompt)}: {named} could change the problem"


def _spans(text: str, notation: Notation) -> list[_Span]:
    """The numbers and problems of a prompt, and then the text that is left."""
    patterns, end = _patterns(notation.digit), 0
    spans: list[_Span] = []
    for run in patterns.run.finditer(text):
        if not patterns.number.search(run[0]):
            continue
        start, written = _trimmed(run)
        lead, end = text[end:start], start + len(written)
        if patterns.operator.search(written):
            spans.append(_Span(lead, written, _PROBLEM))
        elif spans and spans[-1].mask == _NUMBER and (form := wordings.form_of(spans[-1].lead, lead)):
            first = spans.pop()
            a, b = (first.text, written) if form[0] == "a" else (written, first.text)
            spans.append(_Span(first.lead, a + form[1] + b, _PROBLEM, f"{{{form[0]}}}{lead}{{{form[2]}}}"))
        else:
            spans.append(_Span(lead, written, _NUMBER))
    return [*spans, _Span(text[end:])]


def _trimmed(run: re.Match[str]) -> tuple[int, str]:
    """A run's start and text, without the stars of bold type, a percent sign, or a remark's bracket or dash."""
    kept = run[0].removeprefix(")").lstrip().removeprefix("**")
    start = run.end() - len(kept)
    kept = kept.rstrip().removesuffix("(").rstrip().removesuffix("**").removesuffix("%")
    return start, kept.removesuffix(" -") if run.end() < len(run.string) else kept


def _masked(spans: list[_Span]) -> str:
    return "".join(span.lead + span.mask for span in spans)


def _before(spans: list[_Span], notation: Notation) -> tuple[str, str]:
    """The wording up to the end of any worked examples, and from there to the last span.

    Earlier problems are examples if our answer follows each of them. Like a key, they then confirm the words above.
    """
    opening, start = "", 0
    examples = [place for place, span in enumerate(spans[:-1]) if span.mask == _PROBLEM]
    with suppress(InputError):
        # A number before a colon is a label, as in "Result 1:".
        places: dict[int | None, int] = {
            notation.answer(span.text.replace(" ", "").replace(",", "")): place
            for place, span in enumerate(spans)
            if span.mask == _NUMBER and not spans[place + 1].lead.startswith(":")
        }
        answers = [places.get(questions.value_of(_arithmetic(spans[place].text, notation)), -1) for place in examples]
        if examples and all(map(operator.gt, answers, examples)):
            opening, start = _masked(spans[: examples[0] + 1]).replace(_PROBLEM, "{examples}"), max(answers) + 1
    return opening, _masked(spans[start:]).removesuffix(_PROBLEM)


def _after(spans: list[_Span]) -> tuple[str, str]:
    """The wording after the problem, and the problem's answer if that follows it."""
    first, *others = spans
    if others and _BEFORE_ITS_ANSWER.fullmatch(first.lead):
        return first.lead + _masked(others), first.text + "".join(span.lead + span.text for span in others)
    return _masked(spans), ""


def _arithmetic(text: str, notation: Notation) -> AnyProblem:
    patterns = _patterns(notation.digit)
    text = _THOUSANDS.sub(lambda found: found[0].replace(",", ""), text)
    if max(map(len, text.split())) == 1:
        text = text.replace(" ", "")
    first, *others = patterns.operator.finditer(text)
    if not others and first[1] in BY_SYMBOL and "(" not in text and ")" not in text:
        return notation.number(text[: first.start(1)].strip()), first[1], notation.number(text[first.end() :].strip())
    return questions.problem_or_expression(patterns.number.sub(lambda found: to_text(notation.number(found[0])), text))
