"""The result that a marked passage states, and whether it surely asserts it.

The patterns list the ways to assert a number. So words that they do not know leave a number unsure.
"""

import re
from functools import cache
from typing import NamedTuple

from arith_zoo.evaluation.replies.passages import NUMBER, OPERATOR

LAST_NUMBER = "last_number"

_NAMES = {"+": "|sum", "-": "|difference", "*": "|product", "/": "|quotient", "%": "|remainder"}
_VERBS = "is|are|was|be|equal|giv|get|got|mak|yield|leav|has|have|com|cost|obtain|simplifi|evaluat|result|end up with"
_FILLERS = "us|you|equal|equivalent|to|in|out|exactly|indeed|just|simply|also|still|actually|therefore|now|a total of"
# _IS stands just before a result, and _LINK joins one to its subject. _WORKING may follow, as in "= 940+141 =".
_IS = rf"(?:(?:\b(?:{_VERBS})(?:e?s|e|ing)?|'s)\b(?: (?:{_FILLERS})\b)*+|[-=]>|(?<![!<])(?<![^0-9<]>)=|\u2192)"
_LINK = rf"\)?,?(?: (?:together|which|you|we|would|will|should|must|indeed|also)\b){{0,3}}+\s?{_IS}"
_TERM = rf"\(*+(?:{NUMBER}|P)\)*+"
_WORKING = rf"(?: ?{_TERM}(?:(?:{OPERATOR}{_TERM}){{1,50}}+(?:\s*+=|, which {_IS})|\s*+=)){{0,50}}"
# A number in the middle of a sum is no result, unless the passage ends on that sum.
_RESULT = rf"[\s(\[*_+]{{0,4}}{NUMBER}(?!\)?{OPERATOR}?[(<P](?![^a-z=\n]{{0,200}}\Z))"
_ALONE = rf"{NUMBER}(?:[*_\]]*+[.!]?(?:\n|\Z)|[a-z ,(]{{0,20}}R| [a-z]++\.?\Z)"

_CLAUSE_END = re.compile(r"[.!?,;\n]|\bbut\b")
_DOUBT = re.compile(
    r"\b(?:if(?! (?:you|we) (?!think|get|got))|whether|unless|(?:can)?not|never|may(?:be)?|perhaps|possibl[ey]|might"
    r"|could|suppose|assum(?:e|ing)|guess|doubt|unsure|unlikely|wrong|incorrect|false|estimated?|approximate|rough"
    r"|some|says|said|wrote|claims?|thought|previous|earlier|initially|does P|refuse)\b|n't"
)
# What follows a number may change it, question it, or make it one of several.
_QUALIFIED = re.compile(
    rf"({NUMBER})(?:[a-z?\u00b2\u00b3]|{OPERATOR}[(<P]|[-+/]\Z| ?\u00b1|-ish| at (?:most|least|best|first)"
    r"| (?:plus|minus|more|less)\b| by <|,? give or"
    rf"|[ ,(]++(?:or\b(?! \1| <>)|maybe|perhaps)|(?:,| and| to) (?!\1){NUMBER}(?:[,.\n]| and| or|\Z))"
)
_RETRACTION = re.compile(
    r"\b(?:wait|actually|no(?=[,:.!])|sorry|i mean|second thought|(?:make|scratch) that|recheck|edit|final(?=:))"
    r"\b(?=[^<]{0,300}+<)|\b(?:oops|correction|mistake|wrong|incorrect|false|disagree|kidding)\b"
    r"|(?:\bnot|n't) (?:be )?(?:right|correct|true|it|the answer)\b"
)
_FURTHER_SUM = re.compile(rf"({NUMBER})[-+]{NUMBER}=({NUMBER})")
_LAST_SUM = re.compile(rf"({NUMBER})(?:{OPERATOR}| (?:and|by|to|from) )({NUMBER})[^<P.]*+\Z")
_ENDING = re.compile(rf"(?P<in_a_sum>[>)]{OPERATOR})?(?P<number>{NUMBER})(?(in_a_sum)[^<)R]*+|[^<]*+)\Z")

_FIRM = {"equation": "stated", "turned": "stated", "announced": "announced", "first_line": "first_line"}
"""The kinds of result that are surely the problem's, with their rules. "The sum is 12" may be about one column."""
_RULES = _FIRM | {"named": "stated"}


class StatedResult(NamedTuple):
    mark: str
    """The number's mark. It is empty if the passage denies or doubts it, or ends on an unfinished sum."""
    start: int
    kind: str = "calculation"
    is_sure: bool = False

    @property
    def rule(self) -> str:
        return _RULES.get(self.kind, LAST_NUMBER)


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
        "named": rf"\b(?:{names}|it|i)'?{says}",
        "step": rf"\b(?:we|you|that|this|them|there){says}",
        "line": rf"(?:^[-*# ]*+|\b(?:so|thus|hence|therefore),? )(?={_ALONE})",
        "calculation": rf"(?:(?<=>)|\bwhich|\b(?:{names}) [a-z ]{{1,40}}?){_LINK}|, for|(?!is|are|was|be|'s){_IS}",
    }
    introduction = "|".join(f"(?P<{kind}>{words})" for kind, words in kinds.items())
    # Nothing begins inside a word, and it saves time to say so first.
    return re.compile(rf"(?!(?<=[a-z])[a-z ])(?:{introduction}){_RESULT}", re.MULTILINE)


def results_in(text: str, symbol: str) -> list[StatedResult]:
    results = []
    for found in _pattern(symbol).finditer(text):
        start = text.rindex("<", 0, found.end())
        results.append(StatedResult(text[start : found.end()], start, str(found.lastgroup)))
    return results


def statement(text: str, symbol: str, operands: list[str]) -> StatedResult | None:
    """The last result that is stated for the problem, or else the last of any kind. None if there is no number."""
    results = results_in(text, symbol)
    if stated := [result for result in results if result.kind in _RULES]:
        results = [result for result in results if _may_be_the_answer(result, text, operands)] or stated
    elif not (ending := _ENDING.search(text)):
        return None
    elif ending["in_a_sum"] or not results:
        is_none = ending["in_a_sum"] or _is_doubted(text, ending.start())
        return StatedResult("" if is_none else ending["number"], ending.start())
    *earlier, (mark, start, kind, _) = results
    if _is_doubted(text, start):
        return StatedResult("", start, kind)
    # After any other result, a number on a line of its own may be the last of a list.
    rivals = [other for other in earlier if (other.kind in _FIRM or kind == "line") and other.mark != "<>"]
    is_unsure = (
        (rivals and rivals[-1].mark != mark and not _RETRACTION.search(text, rivals[-1].start, start + 1))
        or any(not _is_doubted(text, word.start()) for word in _RETRACTION.finditer(text, start))
        or _QUALIFIED.match(text, start)
        or _works_on(text, mark, start, operands)
    )
    return StatedResult(mark, start, kind, not is_unsure)


def _may_be_the_answer(result: StatedResult, text: str, operands: list[str]) -> bool:
    """Beside a stated result, a calculation is working, an operand ends a check, and "1 more question" is chat."""
    mark, start, kind, _ = result
    is_aside = mark in ("<>", *operands) or (kind == "step" and text.startswith(f"{mark} ", start))
    return kind in _FIRM or (kind != "calculation" and not is_aside)


def _works_on(text: str, mark: str, start: int, operands: list[str]) -> bool:
    """Whether a later sum makes a new number of the result. A check leads back to a number that came before."""
    totals = {total for first, total in _FURTHER_SUM.findall(text, start) if first == mark}
    return bool(totals and totals.difference(operands, re.findall(NUMBER, text[: text.index(mark)]), [mark]))


def ends_on_an_unrelated_sum(text: str, operands: list[str]) -> bool:
    """Whether neither of the last sum's terms comes from the problem or from the working before it."""
    if not (found := _LAST_SUM.search(text)):
        return False
    known = "".join(operands).replace("-", "") + text[: found.start()]
    return not any(term in known for term in found.groups())


def _is_doubted(text: str, place: int) -> bool:
    """Whether the clause up to `place` denies what follows, or only supposes it."""
    return bool(_DOUBT.search(_CLAUSE_END.split(text[max(place - 200, 0) : place])[-1]))
