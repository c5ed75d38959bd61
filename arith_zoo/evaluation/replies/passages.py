"""A reply in a form that short patterns can read: in small letters, with its numbers and the problem marked.

"So 47 times 23 is **1,081**" becomes "so P is <1081>". A number that is not whole is <>, and a remainder of 2 is R2.
"""

import re
import unicodedata
from contextlib import suppress
from functools import cache, lru_cache

from arith_zoo.core.digits import BASES, from_text, to_text
from arith_zoo.core.errors import InputError
from arith_zoo.core.parsing.expressions import PLAIN_SIGNS
from arith_zoo.core.parsing.fields import OPERATOR_WORDS, Notation
from arith_zoo.evaluation.questions.questions import BinaryProblem
from arith_zoo.evaluation.replies.latex import BOX_END, BOX_START, as_plain_text

NUMBER = r"<-?[0-9]*+>"
OPERATOR = r"[-+*/%^]"

_NAMED_BASES = {"binary": 2, "octal": 8, "decimal": 10, "hexadecimal": 16}
_SIGNS = PLAIN_SIGNS | str.maketrans(
    "\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}", "'   ", '$`"{}&'
)
_DECORATION = re.compile(r"(<\|\w{1,40}\|>|</s>|<br>)|</?(?:b|i|p|em|strong)>|\*\*(?:(?<![0-9]..)|(?![0-9]))")
_LIST_ITEM = re.compile(r"(?:\A\s*+(1)|\n *+([0-9]{1,2}))[.)] (?=\S)")
_OPERATOR_WORD = re.compile(rf"(?<=[>)\n]) ?(?:is )?({'|'.join(map(re.escape, OPERATOR_WORDS))}) ?(?=[<(])")
_PADDED = re.compile(rf" (?:(?={OPERATOR}|=)|(?<={OPERATOR} |= ))|\(({NUMBER})\)")
# A sum in columns is put on one line, without any partial products.
_ROW, _RULE = rf"{OPERATOR}?{NUMBER}", r"\n++(?:[-_=\N{BOX DRAWINGS LIGHT HORIZONTAL}]{2,}+\n++|=)"
_COLUMNS = re.compile(rf"({NUMBER}(?:\n++{_ROW}){{1,20}}+){_RULE}(?:{_ROW}.*+(?:\n++{_ROW}.*+){{1,99}}+{_RULE})?(?=<)")
_BOTH_PARTS = re.compile(
    rf"(?:quotient and [a-zP ]{{9,50}} are |\A(?:P=)?\(?)({NUMBER})(?: and|,) ({NUMBER})(?![^).\n])"
)
_REMAINDER = re.compile(
    rf"(?:\b(?:remainder|rem|r)\b(?:[a-z ]{{0,30}}P)?|P leaves)(?: (?:of|is|equals?|to|will|be)\b)*+[ :=.]{{0,2}}"
    rf"{BOX_START}?({NUMBER})(?!{OPERATOR}<)|({NUMBER})(?= (?:is )?(?:left over|remaining))"
)


@cache
def _numbers(notation: Notation) -> re.Pattern[str]:
    """A number, with all that changes its value: a sign, a fraction or a scale, and a stated base."""
    digit, prefix = notation.digit, {2: "0b", 8: "0o", 16: "0x"}.get(notation.base, "(?!)")
    return re.compile(
        rf"""(?=[-.0-9A-FNnm])
        (?P<minus> (?<![0-9A-F)])(?<![0-9A-F)]\ )- | (?:(?<==\ )|(?<=is\ )|(?<={BOX_START}))(?:-|minus)[ ]
            | [Nn]egative[ ] )?
        (?: {prefix}(?P<prefixed>[0-9A-Fa-f]++) | (?<![\w.])(?=\.[0-9]) | (?P<digits>
            {digit} (?:\ {digit}(?!{digit}))++                                       # 5 4 0 0
            | {digit}{{1,3}} (?:,[0-9]{{2}})* (?:[,'_ ]{digit}{{3}}(?!{digit}))++    # 5,400
            | (?<={BOX_START}) [0-9]{{1,3}} (?:,\ [0-9]{{3}})++ (?={BOX_END})        # 5, 400, but only in a box
            | [0-9]{{1,3}} (?:\.[0-9]{{3}}){{2,}}+                                   # 5.400.000
            | {digit}++ ) (?:\.(?:0{{4,}}+|00?)(?![0-9]))? )
        (?P<fraction> (?:[.,][0-9]++|[eE][+-]?[0-9]++)++ | \ ?%(?!\ ?[0-9]) | \ (?:hundred|thousand|[mb]illion) )?
        (?: (?P<closing>[){BOX_END}]?) (?P<base> [\u2080-\u2089]{{1,2}} | _\(?(?:base\ ?)?[0-9]{{1,2}}\b
            | \ \(?(?ai:(?:in\ )?base[ -]?[0-9]{{1,2}} | in\ (?:{"|".join(_NAMED_BASES)}))\b ) \)? )?""",
        re.VERBOSE,
    )


def mark(value: int | None) -> str:
    return "<>" if value is None else f"<{to_text(value)}>"


def value_of(marked: str) -> int | None:
    digits = marked.strip("<>R-")
    return from_text(digits) * (-1 if "-" in marked else 1) if digits else None


def _as_mark(number: re.Match[str], notation: Notation) -> str:
    base, value, written = notation.base, None, number[0]
    if base == 10 and not notation.backwards and written.isdecimal() and len(written) < 100:
        return f"<{int(written)}>"
    if stated := unicodedata.normalize("NFKC", number["base"] or "").lower():
        base = _NAMED_BASES.get(stated.split()[-1]) or int("".join(filter(str.isdigit, stated)))
    if base in BASES and not number["fraction"]:
        digits = "".join(filter(str.isalnum, number["digits"] or number["prefixed"]))
        with suppress(InputError):
            value = Notation(base, notation.backwards).answer(digits) * (-1 if number["minus"] else 1)
    return mark(value) + (number["closing"] or "")


@lru_cache(16)
def with_numbers_marked(reply: str, notation: Notation) -> str:
    text = _DECORATION.sub(lambda found: "\n" if found[1] else "", as_plain_text(reply).translate(_SIGNS))
    text = _numbers(notation).sub(lambda number: _as_mark(number, notation), _LIST_ITEM.sub(r"\nstep \1\2, ", text))
    text = "\n".join(" ".join(line.split()) for line in text.lower().splitlines())
    text = _OPERATOR_WORD.sub(lambda word: OPERATOR_WORDS[word[1]], text)
    text = _COLUMNS.sub(lambda rows: rows[1].replace("\n", "") + "=", _PADDED.sub(lambda found: found[1] or "", text))
    return text.replace("<answer>", BOX_START).replace("</answer>", BOX_END).strip()


def operand_marks(problem: BinaryProblem | str | None, notation: Notation) -> list[str]:
    """A problem is repeated as it was asked, even where the other numbers are read backwards."""
    if not isinstance(problem, tuple):
        return re.findall(NUMBER, with_numbers_marked(problem or "", notation))
    operands = problem[::2]
    return [mark(notation.answer(to_text(each, notation.base)) if notation.backwards else each) for each in operands]


def marked(reply: str, notation: Notation, problem: BinaryProblem | str | None) -> str:
    """The reply with all of its marks. The problem may be the text of an expression."""
    text = with_numbers_marked(reply, notation)
    if not isinstance(problem, tuple):
        return text.replace(with_numbers_marked(problem, notation), "P") if problem else text
    # While the problem is sought, its operands are A and B. It must not be part of a longer expression.
    (a, b), symbol = operand_marks(problem, notation), problem[1]
    joins, second = rf"(?:{re.escape(symbol)}| (?:and|by|to|with) )", "A" if a == b else "B"
    turned = joins if symbol in "+*" else " (?:from|into) "
    repeat = rf"(?<![>)AB]{OPERATOR})(?<!{OPERATOR}\()(?:A{joins}{second}|{second}{turned}A)(?!{OPERATOR}[<(AB])"
    text = re.sub(repeat, "P", text.replace(a, "A").replace(b, "B"))
    text = text.replace("A%B", "remainder" if symbol == "/" else "A%B").replace("A", a).replace("B", b)
    if symbol == "/":
        text = _BOTH_PARTS.sub(r"quotient=\1 r \2", text)
        text = _REMAINDER.sub(lambda found: "R" + (found[1] or found[2]).strip("<>"), text)
    return text
