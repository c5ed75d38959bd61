"""A wording that the user states with --template, such as "Multiply {a} by {b}.\""""

import re
from contextlib import suppress

from arith_zoo.core.errors import InputError
from arith_zoo.core.parsing import fields
from arith_zoo.core.parsing.expressions import PLAIN_SIGNS
from arith_zoo.core.parsing.fields import OPERATOR_WORDS, Notation
from arith_zoo.evaluation.questions import prompts
from arith_zoo.evaluation.questions.questions import Question, question_of
from arith_zoo.evaluation.questions.wordings import ANY_TEXT

_PLACEHOLDER = re.compile(r"\{(a|op|b|n)\}")


class Template:
    """{a} and {b} are the operands, {op} an operator, and {n} any other number. {...} at either end is any text."""

    def __init__(self, text: str, op: str | None, notation: Notation, own_signs: str, operands: tuple[str, ...]):
        self.text, self._notation, self._own_signs = text, notation, own_signs
        core = text.strip().removeprefix(ANY_TEXT).removesuffix(ANY_TEXT)
        names = [name for name in _PLACEHOLDER.findall(core.replace("{expression}", "{a}{op}{b}")) if name != "n"]
        if sorted(names) not in (sorted(operands), sorted([*operands, "op"])) or ANY_TEXT in core:
            wanted = " and ".join(f"{{{name}}}" for name in operands)
            raise InputError(f"a template has {wanted} once, perhaps {{op}}, and {ANY_TEXT} only at its start or end")
        self._op = op or (None if "op" in names else _own_operator(core, own_signs))
        opening = ".*" if text.strip().startswith(ANY_TEXT) else r"\s*+"
        answer = rf"[\s=]*+(?P<rest>-?{notation.digit}.*)?"
        closing = ".*" if text.strip().endswith(ANY_TEXT) else answer
        self._pattern = re.compile(opening + self._pattern_of(core) + closing, re.DOTALL)

    def _pattern_of(self, core: str) -> str:
        digit = self._notation.digit
        number = rf"(?<![0-9])(?<![0-9][.,])(?:-|(?<!\s-)(?<!^-)){digit}++(?:,{digit}{{3}})*+(?![.,]?[0-9])"
        operator = "|".join(map(re.escape, [*"+-*/%", *self._own_signs, *OPERATOR_WORDS]))
        slots = {"a": f"(?P<a>{number})", "b": f"(?P<b>{number})", "op": f"(?P<op>{operator})", "n": number}
        pieces: list[str] = []
        # A line break is hard to type in a shell, so \n, like any space, stands for any white space.
        for place, part in enumerate(_PLACEHOLDER.split(core.translate(PLAIN_SIGNS).replace("\\n", " "))):
            pieces += [slots[part]] if place % 2 else map(re.escape, part.split())
        return r"\s*+".join(pieces)

    def read(self, prompt: str) -> Question | None:
        """The question in a prompt of this wording, or None for any other prompt."""
        if "{expression}" in self.text or not (found := self._pattern.fullmatch(prompt.translate(PLAIN_SIGNS))):
            return None
        parts = found.groupdict()
        a, b = (self._notation.number(parts.get(name, "0").replace(",", "")) for name in "ab")
        asked = a, fields.symbol(parts["op"], self._own_signs) if "op" in parts else str(self._op), b
        return question_of(asked, self._notation.base, parts.get("rest") or "", self.text)


def _own_operator(core: str, own_signs: str) -> str:
    """The operator that a template names in signs or words, if it plainly does."""
    with suppress(InputError):
        match prompts.read_prompt(core.replace("{a}", "1").replace("{b}", "0"), Notation(), own_signs).asked:
            case (1, str(symbol), 0):
                return symbol
    raise InputError("the template does not say what to do with {a} and {b}; give it an {op}, or add --op")
