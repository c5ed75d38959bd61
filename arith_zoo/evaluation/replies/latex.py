"""The LaTeX in a reply, as plain text. A macro that is not known here stays as a word, and so is never overlooked."""

import re

BOX_START, BOX_END = "\N{MATHEMATICAL LEFT WHITE SQUARE BRACKET}", "\N{MATHEMATICAL RIGHT WHITE SQUARE BRACKET}"
"""These stand around the contents of a \\boxed{}."""

_ARGUMENT = " ?(" + r"\{(?:[^{}]|" * 6 + r"\{\}" + r")*+\}" * 6 + ")"
"""A pair of braces, in which others may nest six deep."""
_MEANINGS = {
    **{"times": "*", "cdot": "*", "div": "/", "bmod": " mod ", "hline": "\n--\n", "n": "\n", "\\": "\n"},
    **dict.fromkeys([*",;: ", "quad", "qquad"], " "),
    **dict.fromkeys([*"!()[]", "left", "right", "displaystyle", "mbox", "boldsymbol", "underline", "bf", "large"], ""),
}
_REWRITTEN = [
    # A log may have escaped its backslashes twice. A thin space after a comma does not end the number.
    (re.compile(r"\\(?=\\[a-z]{4,20}\{)|(?<=[0-9],)\\[,;: ](?=[0-9]{3})|\\(?:text|math)[a-z]{0,4}(?=\{)"), ""),
    (re.compile(rf"\\(?:begin|end|cancel|phantom|color|textcolor){_ARGUMENT}(?:\{{[lcr|@ ]++\}})?"), " "),
    (re.compile(rf"\\(?:boxed|fbox){_ARGUMENT}"), rf"{BOX_START}\1{BOX_END}"),
    (re.compile(rf"\\[dt]?frac{_ARGUMENT}{_ARGUMENT}"), r"\1/\2"),
]
_MACRO = re.compile(r"\\([a-z]++|.)")


def as_plain_text(reply: str) -> str:
    if "\\" not in reply:
        return reply
    for pattern, replacement in _REWRITTEN:
        reply = pattern.sub(replacement, reply)
    return _MACRO.sub(lambda macro: _MEANINGS.get(macro[1], f" {macro[1]} " if macro[1][1:] else macro[1]), reply)
