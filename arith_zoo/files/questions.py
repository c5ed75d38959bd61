"""The problem in a line or a prompt. Where it cannot be told for sure, it is refused and never guessed."""

import re
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from arith_zoo.core.digits import MAX_DIGITS, require_base, to_text
from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.operations import BY_SYMBOL
from arith_zoo.files.expressions import PLAIN_SIGNS, Item, parse
from arith_zoo.files.fields import OPERATOR_WORDS, Notation

_BASE = re.compile(r"\b(?:in )?base[ -]([0-9]{1,2})\b[:,]?", re.IGNORECASE)
_WRAPPING = re.compile(r"\$|\\[()\[\]]")
_WORD = "|".join(map(re.escape, OPERATOR_WORDS))
_SPACED = re.compile(r"\S(?: ++\S)++")
_PAST_THE_LIMIT = 10**MAX_DIGITS

_LEAD = re.compile(
    r"(?:^|[:;?.!\n\"'`>]|\b(?:is|what['\N{RIGHT SINGLE QUOTATION MARK}]s|does|compute|calculate|evaluate|solve"
    r"|simplify|find|work out|tell me|(?:value|result) of|answer to))[\s*]*$",
    re.IGNORECASE,
)
_CLOSE = re.compile(r"[ *]*+(?:$|=[ ?_]*+|\([^()?]*+\)\?|[?.\n\"'`<(]|equals?\b\??|is\b\??)", re.IGNORECASE)
_ANSWERED = re.compile(r"(?:[\s?.:=*]|is\b|equals\b|makes\b|the\b|answer\b|reply\b|a:)*+", re.IGNORECASE)
_CHANGES_IT = re.compile(
    r"\b(?:half|halve|twice|double|triple|squared?|cubed?|root|percent|round(?:ed)?|negative|dozen|hundred|thousand"
    r"|million|binary|octal|hex(?:adecimal)?|plus|minus|times|mod(?:ulo)?|roman|absolute|estimate)\b",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r"\b(?:add|subtract|multiply|divide|how)\b", re.IGNORECASE)


class Expression(NamedTuple):
    text: str
    """In decimal, for the calculator."""
    value: int
    """By Python's integers, to score with."""


@dataclass(slots=True)
class Question:
    asked: tuple[int, str, int] | Expression
    rest: str
    """What follows as its answer, if anything does."""
    base: int


def from_line(line: str, backwards: bool, own_signs: str = "") -> Question:
    """The problem comes first, and all that follows `=` or `||` is its answer."""
    is_wrapped = line.startswith("$") and line.endswith("$")
    asked, *rest = re.split(r"=|\|\|", line.strip("$") if is_wrapped else line, maxsplit=1)
    question = from_prompt(asked, backwards, own_signs)
    if rest and question.rest:
        raise _unclear(line)
    return replace(question, rest=rest[0]) if rest else question


def from_prompt(prompt: str, backwards: bool, own_signs: str = "") -> Question:
    """The problem comes last. Every other number must belong to a worked example before it, or be its answer."""
    text, _, after_bars = prompt.partition("||")
    bases = {int(each) for each in _BASE.findall(text)} or {10}
    if len(bases) > 1:
        raise _unclear(prompt)
    require_base(base := bases.pop())
    notation = Notation(base, backwards)
    text = _WRAPPING.sub("", _BASE.sub("", text)).translate(PLAIN_SIGNS)
    own = next((sign for sign in own_signs if sign in text), None)
    text = _with_signs(text.replace(own, "*") if own else text, notation)
    problem, rest = _last_problem(text, notation, prompt)
    asked = _arithmetic(problem, notation)
    if own:
        if isinstance(asked, Expression) or asked[1] != "*":
            raise InputError(f"{excerpt(prompt)} is not one operation on two numbers")
        asked = asked[0], own, asked[2]
    return Question(asked, after_bars or rest, base)


class _Patterns(NamedTuple):
    word: re.Pattern[str]
    run: re.Pattern[str]
    digit: re.Pattern[str]
    operator: re.Pattern[str]
    number: re.Pattern[str]


@cache
def _patterns(digit: str) -> _Patterns:
    return _Patterns(
        word=re.compile(rf"(?<=[0-9A-F)])([^\S\n]*+)((?i:{_WORD}))(?=[^\S\n]*+(?:[-+(]|{digit}))"),
        run=re.compile(rf"(?:{digit}|[.,](?=[0-9])|(?<=[0-9])[eE](?=[+-]?[0-9])|[-+*/%^()]|[^\S\n])++"),
        digit=re.compile(digit),
        # The sign in 1E+17 is none.
        operator=re.compile(rf"(?:{digit}|\))\s*+([-+*/%^])" if "F" in digit else r"[0-9)]\s*+([-+*/%^])"),
        number=re.compile(rf"{digit}(?:{digit}|[.,eE]|\s++(?={digit}))*+"),
    )


def _with_signs(text: str, notation: Notation) -> str:
    return _patterns(notation.digit).word.sub(lambda found: found[1] + OPERATOR_WORDS[found[2].lower()], text)


def _unclear(prompt: str) -> InputError:
    return InputError(f"{excerpt(prompt)} is not a problem such as 12*34, or does not tell for sure which it asks")


def _last_problem(text: str, notation: Notation, prompt: str) -> tuple[str, str]:
    """The last problem's own text, and any answer that follows it."""
    patterns = _patterns(notation.digit)
    spans = [_trimmed(found) for found in patterns.run.finditer(text) if patterns.digit.search(found[0])]
    is_problem = [bool(patterns.operator.search(text, *span)) for span in spans]
    # Problems and their answers must take turns.
    if not spans or is_problem != [index % 2 == 0 for index in range(len(spans))]:
        raise _unclear(prompt)
    for (_, end), (start, _) in list(pairwise(spans))[::2]:
        if not _ANSWERED.fullmatch(text, end, start):
            raise _unclear(prompt)
    answer = spans.pop() if len(spans) % 2 == 0 else None
    start, end = spans[-1]
    before, after, closed = text[:start], text[end:], _CLOSE.match(text, end)
    is_bullet = text.startswith("- ", start) and (before + after).strip(" =") != ""
    if not (closed and _LEAD.search(before.rstrip(" \t")[-40:])) or is_bullet:
        raise _unclear(prompt)
    if _CHANGES_IT.search(f"{before} {after}") or _GOES_ON.search(after) or "?" in text[closed.end() :]:
        raise _unclear(prompt)
    return text[start:end], text[answer[0] :] if answer else ""


def _trimmed(run: re.Match[str]) -> tuple[int, int]:
    """Without spaces, the stars of bold type, or a bracket that opens a remark."""
    kept = run[0].lstrip().removeprefix("**")
    start = run.end() - len(kept)
    return start, start + len(kept.rstrip().removesuffix("(").rstrip().removesuffix("**"))


def _arithmetic(text: str, notation: Notation) -> tuple[int, str, int] | Expression:
    patterns = _patterns(notation.digit)
    if _SPACED.fullmatch(text):
        text = text.replace(" ", "")
    first, *others = patterns.operator.finditer(text)
    a, b = _unbracketed(text[: first.start(1)]), _unbracketed(text[first.end() :])
    if not others and first[1] in BY_SYMBOL and not set("()") & set(a + b):
        return notation.number(a), first[1], notation.number(b)
    decimal = patterns.number.sub(lambda found: to_text(notation.number(found[0])), text)
    items = parse(decimal)
    match [item.value for item in items]:
        case [int(left), int(right), str(symbol)]:
            return left, symbol, right
    return Expression(decimal, _value(items))


def _unbracketed(text: str) -> str:
    text = text.strip()
    return text[1:-1] if text.startswith("(") and text.endswith(")") else text


def _value(items: list[Item]) -> int:
    stack: list[int] = []
    for item in items:
        if isinstance(item.value, int):
            stack.append(item.value)
            continue
        (a, b), operation = stack[-2:], BY_SYMBOL[item.value]
        if operation.divides and b == 0:
            raise InputError("division by zero")
        if max(abs(a), abs(b)) >= _PAST_THE_LIMIT:
            raise InputError(f"a result within the expression is past the limit of {MAX_DIGITS:,} digits")
        stack[-2:] = [operation.part(item.value, operation.oracle(a, b)) or 0]
    return stack[0]
