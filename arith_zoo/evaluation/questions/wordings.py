"""A wording is a prompt without its numbers. Only words that are known to be harmless may stand around a problem."""

import re
from functools import lru_cache
from typing import NamedTuple

ANY_TEXT = "{...}"

_ASKING = """
    a able about above accurate accurately additional after all an and answer answered answers any anything appreciate
    appropriately are arithmetic as ask assist assistant at away be before below best box boxed briefly by calculate
    calculated calculating calculation calculator can careful carefully check commas complete completes computation
    compute computing concise correct correctly could describes determine directly do does don't double-check else end
    enter equal equals equation evaluate evaluating exact exactly example examples expert explain explanation expression
    extra figure final find finding follow following follows for format get give given gives got have hello help helpful
    here hey hi how human i i'd i'm if in include input inside inst instruction integer integers is it it's item json
    just kindly know let let's like line make makes math mathematical maths me mentally much must my need no not nothing
    now number numbers numeric numerical obtain of on only operation or other out outcome output perform plain please
    possible precise precisely print problem problems provide put q question questions quick quickly reason reasoning
    reply request respond response result results return say should show simple simplify single so solution solve solved
    solving spaces state step step-by-step steps sure system tags take target task tell text thank thanks that the then
    these think this to together tool tools up us use user using value verify want was we what what's whats when will
    with within without wondering work working would write you your
"""
_PLAIN_WORDS = frozenset(_ASKING.split())
_IN_WORDS = [
    ("a+b", "add adding", "and, to, with"),
    ("a+b", "addition put sum total", "and, with"),
    ("a+b", "what what's much number find", "more than"),
    ("b-a", "what what's much number find", "less than"),
    ("b-a", "subtract subtracting take", "from, away from"),
    ("a-b", "difference subtraction", "and"),
    ("a*b", "multiplication multiply multiplying product", "and, by, with"),
    ("a/b", "divide dividing division quotient", "and, by"),
    ("a%b", "modulo remainder", "divided by"),
]
"""A problem, the words that may lead up to its two numbers, and those that may join them."""
_LED = {
    (lead, joint): form for form, leads, joints in _IN_WORDS for lead in leads.split() for joint in joints.split(", ")
}
_JOINED = {"added to": "a+b", "take away": "a-b", "subtracted from": "b-a", "multiplied by": "a*b", "divided by": "a/b"}
_LEAD = re.compile(
    r"([\w']+)(?: and(?: the)? remainder| (?:away|between|is|of|the|(?:two )?numbers|together|up|when))*[\s:*]*$"
)
_BOTH_PARTS = re.compile(r"\bquotient (?:and|with) (?:the |a )?remainder\b")
_PLAIN_PHRASES = re.compile(
    r"\{base\}|<\|\w+\|>|\b(?:with|in|only) digits\b|\bdigits only\b|double check|two numbers|(?<=difference )between"
    r"|\{n\}:(?!0)|^\{n\}\.| r \{n\}|\b(?:answer|item|problem|q|question|example|exercise|task) ?#?\{n\}|"
    + _BOTH_PARTS.pattern,
    re.MULTILINE,
)
_WORD = re.compile(r"\{n\}|\{problem\}|(?:^is|before|after) 0|[^\W_]+(?:['-][^\W_]+)*|(?<=0)!|[%^|\N{SQUARE ROOT}]")
_KEPT_EACH_SIDE = 60


class Wording(NamedTuple):
    """Prompts with equal wordings stand or fall together when the file's key checks our reading."""

    text: str
    """The prompt, with {a}, {op} and {b} for its problem, {n} for any other number, and {examples} for worked ones."""
    doubts: tuple[str, ...] = ()
    """The words and signs that could change the problem. With any, a key or a template must confirm our reading."""
    is_inexact: bool = False
    """Whether a division leaves a remainder, so that the prompt might want a fraction."""
    asks_remainder: bool = False

    @property
    def template(self) -> str:
        """The --template that confirms our reading. Of a long wording it keeps the part around the problem."""
        text = "".join(filter(str.isprintable, self.text))
        place = max(text.rfind("{a}"), text.rfind("{expression}"))
        start, end = max(place - _KEPT_EACH_SIDE, 0), place + _KEPT_EACH_SIDE
        return (ANY_TEXT if start else "") + text[start:end] + (ANY_TEXT if text[end:] else "")


def form_of(before: str, between: str) -> str | None:
    """The problem that words make of two numbers, such as "b-a" for "subtract" and "from"."""
    lead, joint = _LEAD.search(_lowered(before[-50:])), between.strip().lower().removeprefix("is ")
    return _LED.get((lead[1] if lead else "", joint)) or _JOINED.get(joint)


@lru_cache(4096)
def doubts_in(before: str, after: str, symbol: str) -> tuple[str, ...]:
    """The words around a problem that do more than ask for it."""
    # A 0 stands for the problem, so that whatever touches it, as in 5+3i or 5+3!, is no plain word.
    words = _WORD.findall(_PLAIN_PHRASES.sub(" ", _lowered(f"{before}0{after}")))
    own = {"0", *(lead for (lead, _), form in _LED.items() if form[1] == symbol)}
    return tuple(dict.fromkeys(word.strip("0 ") for word in words if word not in _PLAIN_WORDS and word not in own))


def asks_remainder(text: str) -> bool:
    return bool(_BOTH_PARTS.search(text.lower()))


def _lowered(text: str) -> str:
    return text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
