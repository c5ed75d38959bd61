"""The result that a marked passage states, and whether it surely asserts it.

The patterns list the ways to assert a number. So words that they do not know leave a number unsure.
"""

import re
from functools import cache
from typing import NamedTuple

from arith_zoo.evaluation.replies.passages import NUMBER, OPERATOR

LAST_NUMBER = "last_number"

_NAMES = {"+": "|sum", "-": "|difference", "*": "|product", "/": "|quotient", "%": "|remainder"}
_VERBS = "is|are|was|be|equal|giv|get|got|mak|yield|leav|has|have|com|cost|obtain|simplifi|evaluat|result"
_FILLERS = "us|you|equal|equivalent|to|in|out|exactly|indeed|just|simply|also|still|actually|therefore|now|a total of"
# _IS stands just before a result, and _LINK joins one to its subject. _WORKING may follow, as in "= 940+141 =".
_IS = rf"(?:(?:\b(?:{_VERBS})(?:e?s|e|ing)?|'s)\b(?: (?:{_FILLERS})\b)*+|[-=]>|(?<![!<])(?<![^0-9<]>)=|\u2192)"
_LINK = rf"\)?,?(?: (?:together|which|you|we|would|will|should|must)\b){{0,3}}+\s?{_IS}"
_TERM = rf"\(*+(?:{NUMBER}|P)\)*+"
_WORKING = rf"(?: ?{_TERM}(?:(?:{OPERATOR}{_TERM}){{1,50}}+(?:\s?=|, which {_IS})|\s?=)){{0,50}}"
# A number in the middle of a sum is no result, unless the passage ends on that sum.
_RESULT = rf"[\s(\[*_+]{{0,4}}(?P<number>{NUMBER})(?!\)?{OPERATOR}?[(<P](?![^a-z=\n]{{0,200}}\Z))"
_ALONE = rf"{NUMBER}(?:[*_\]]*+[.!]?(?:\n|\Z)|[a-z ,(]{{0,20}}R| [a-z]++\.?\Z)"

_CLAUSE_END = re.compile(r"[.!?,;\n]|\bbut\b")
_DOUBT = re.compile(
    r"\b(?:if(?! (?:you|we) (?!think|get|got))|whether|unless|(?:can)?not|never|may(?:be)?|perhaps|possibl[ey]|might"
    r"|could|suppose|assum(?:e|ing)|guess|doubt|unsure|unlikely|wrong|incorrect|false|estimated?|approximate|rough"
    r"|some|says|said|claims?|thought|previous|earlier|initially|refuse)\b|n't"
)
# What follows a number may change it, question it, or make it one of several.
_QUALIFIED = re.compile(
    rf"({NUMBER})(?:[a-z?\u00b2\u00b3]|{OPERATOR}[(<P]|[-+/]\Z| ?\u00b1| plus or| at (?:most|least|best|first)|-ish"
    rf"|[ ,(]++(?:or\b(?! \1| <>)|maybe|perhaps)|(?:,| and| to) (?!\1){NUMBER}(?:[,.\n]| and| or|\Z))"
)
_RETRACTION = re.compile(
    r"\b(?:wait|actually|no(?=[,:.!])|sorry|i mean|second thought|make that)\b(?=[^<]{0,300}+<)"
    r"|\b(?:oops|correction|mistake|wrong|incorrect|false)\b"
    r"|(?:\bnot|n't) (?:be )?(?:right|correct|true|it|the answer)\b"
)
_ENDING = re.compile(rf"(?P<in_a_sum>[>)]{OPERATOR})?(?P<number>{NUMBER})(?(in_a_sum)[^<)R]*+|[^<]*+)\Z")

_FIRM = {"equation": "stated", "turned": "stated", "announced": "announced", "first_line": "first_line"}
"""The kinds of result that are surely the problem's, with their rules. "The sum is 12" may be about one column."""
_RULES = _FIRM | {"named": "stated"}


class StatedResult(NamedTuple):
    mark: str
    """The number's mark. It is empty if the passage denies or doubts it, or ends on an unfinished sum."""
    start: int
    rule: str
    is_sure: bool = False


@cache
def _pattern(symbol: str) -> re.Pattern[str]:
    """A result, with a group that names its kind by the words that introduce it."""
    names = f"result|total|value|solution|output{_NAMES.get(symbol, '')}"
    says = rf"(?:{_LINK}{_WORKING}|(?:{_LINK})?:)"
    the_answer = f"(?:[a-z]++ )?(?:answer|{names})(?! of [^P])"
    kinds = {
        "equation": rf"P{_LINK}(?:{_WORKING}|:)",
        "announced": rf"\bans(?:wer)?'?(?: {NUMBER}(?=:)| (?:to|for) [a-z ]{{1,30}}?)?(?:{says}|[- ])",
        "first_line": rf"\A(?:[#=>*_\[]|a:|assistant:)*+(?= ?(?:{_ALONE}|{NUMBER}(?:[.,] [a-z]| \()))",
        "turned": rf"(?<!{OPERATOR})(?={NUMBER}(?: is |=)(?:P|correct|the {the_answer}))",
        "named": rf"\b(?:{names}|it|i){says}",
        "step": rf"\b(?:we|you|that|this|them|there){says}",
        "line": rf"(?:^[-*# ]*+|\b(?:so|thus|hence|therefore),? )(?={_ALONE})",
        "calculation": rf"(?:(?<=>)|\bwhich|\b(?:{names}) [a-z ]{{1,40}}?){_LINK}|, for|(?!is|are|was|be|'s){_IS}",
    }
    introduction = "|".join(f"(?P<{kind}>{words})" for kind, words in kinds.items())
    # Nothing begins inside a word, and it saves time to say so first.
    return re.compile(rf"(?!(?<=[a-z])[a-z ])(?:{introduction}){_RESULT}", re.MULTILINE)


def _results(text: str, symbol: str) -> list[tuple[str, re.Match[str]]]:
    matches = _pattern(symbol).finditer(text)
    return [(next(kind for kind, words in found.groupdict().items() if words is not None), found) for found in matches]


def end_of_first_statement(text: str, symbol: str) -> int:
    return next((found.end() for kind, found in _results(text, symbol) if kind in _RULES), len(text))


def statement(text: str, symbol: str, operands: list[str]) -> StatedResult | None:
    """The last result that is stated for the problem, or else the last of any kind. None if there is no number."""
    results, ending = _results(text, symbol), _ENDING.search(text)
    if stated := [(kind, found) for kind, found in results if kind in _RULES]:
        results = [result for result in results if _may_be_the_answer(*result, operands)] or stated
    elif not ending:
        return None
    elif ending["in_a_sum"] or not results:
        is_none = ending["in_a_sum"] or _is_doubted(text, ending.start())
        return StatedResult("" if is_none else ending["number"], ending.start(), LAST_NUMBER)
    *earlier, (kind, last) = results
    mark, start, rule = last["number"], last.start("number"), _RULES.get(kind, LAST_NUMBER)
    if _is_doubted(text, start):
        return StatedResult("", start, rule)
    # After any other result, a number on a line of its own may be the last of a list.
    rivals = [found for other, found in earlier if (other in _FIRM or kind == "line") and found["number"] != "<>"]
    is_contested = rivals and rivals[-1]["number"] != mark and not _RETRACTION.search(text, rivals[-1].end(), start + 1)
    is_retracted = any(not _is_doubted(text, word.start()) for word in _RETRACTION.finditer(text, start))
    return StatedResult(mark, start, rule, not (is_contested or is_retracted or _QUALIFIED.match(text, start)))


def _may_be_the_answer(kind: str, found: re.Match[str], operands: list[str]) -> bool:
    """Beside a stated result, a calculation is working, an operand ends a check, and "1 more question" is chat."""
    is_aside = found["number"] in ("<>", *operands) or (kind == "step" and found.string.startswith(" ", found.end()))
    return kind in _FIRM or (kind in ("named", "step", "line") and not is_aside)


def _is_doubted(text: str, place: int) -> bool:
    """Whether the clause up to `place` denies what follows, or only supposes it."""
    return bool(_DOUBT.search(_CLAUSE_END.split(text[max(place - 200, 0) : place])[-1]))
