"""The text of a user's program, from a Python function or from a file. Neither is ever run."""

import ast
import builtins
import inspect
import math
import re
import textwrap
from collections.abc import Collection
from importlib.util import decode_source
from pathlib import Path
from types import FunctionType

from arith_zoo.core.digits import to_text
from arith_zoo.core.domain import is_integer
from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.parsing.python import parse_python
from arith_zoo.models.composed.language.parsing import LONGEST_PROGRAM

_USUAL_MEANINGS = {**vars(builtins), "math": math, "gcd": math.gcd}


def text_of_file(path: Path) -> str:
    with path.open("rb") as file:
        # No character takes more than four bytes, so this is enough to find a program too long.
        content = file.read(4 * LONGEST_PROGRAM + 4)
    try:
        return decode_source(content)
    except (SyntaxError, UnicodeDecodeError):
        raise InputError(f"{path} is not Python source in UTF-8; save it in that encoding") from None


def tidied(text: str) -> str:
    """The text without a common indent or Windows line ends. Its lines keep their numbers."""
    return textwrap.dedent(text.replace("\r\n", "\n")).rstrip()


def text_of_function(function: FunctionType, bricks: Collection[str]) -> str:
    """Its source, after the user's functions that it calls and the present values of the integers that it reads."""
    name = "program" if _is_lambda(function) else function.__name__
    gathered = _Gathering(bricks)
    gathered.add(name, function)
    return "\n\n".join(gathered.texts)


class _Gathering:
    """Functions from anywhere end up in one text, so each name must mean the same in all of them."""

    def __init__(self, bricks: Collection[str]) -> None:
        self._bricks = bricks
        self._meanings: dict[str, object] = {}
        self.texts: list[str] = []

    def add(self, name: str, value: object) -> None:
        if is_integer(value) or isinstance(value, bool):
            value = int(value)
        if name in self._meanings:
            known = self._meanings[name]
            if not (value is known or (isinstance(value, int) and value == known)):
                raise InputError(f"{excerpt(name)} means two things in these functions; rename one of them")
            return
        self._meanings[name] = value
        if isinstance(value, int):
            self.texts.append(f"{name} = {to_text(value)}")
        elif isinstance(value, FunctionType):
            self._add_function(name, value)
        elif name not in _USUAL_MEANINGS or value is not _USUAL_MEANINGS[name]:
            raise InputError(
                f"the program uses {excerpt(name)} from outside itself, which is no integer, plain def, brick "
                "or built-in function that a program may call"
            )

    def _add_function(self, name: str, function: FunctionType) -> None:
        text = _source_of(function, name)
        mentioned = {node.id for node in ast.walk(parse_python(text)) if isinstance(node, ast.Name)}
        try:
            outside = inspect.getclosurevars(function)
        except ValueError:
            raise InputError(f"{name} uses a variable from outside itself that has no value yet") from None
        for used, value in sorted({**outside.builtins, **outside.globals, **outside.nonlocals}.items()):
            if used in mentioned and used not in self._bricks:
                self.add(used, value)
        self.texts.append(text)


def _is_lambda(function: FunctionType) -> bool:
    return function.__code__.co_name == "<lambda>"


def _source_of(function: FunctionType, name: str) -> str:
    """The function as a def of that name. Any decorator stays in the text, where the parser refuses it."""
    try:
        if _is_lambda(function):
            found = _lambda_of(function)
            return f"def {name}({ast.unparse(found.args)}):\n    return {ast.unparse(found.body)}"
        lines, _ = inspect.getsourcelines(function.__code__)
    except (OSError, SyntaxError):
        raise InputError(f"Python has not kept the source of {name}; give the program as text") from None
    # A comment or a docstring may reach further left than the def, so the lines need have no common indent.
    indent = lines[0].removesuffix(lines[0].lstrip())
    text = "".join(line.removeprefix(indent) for line in lines).strip()
    return re.sub(r"^def\s+\w+", f"def {name}", text, count=1, flags=re.MULTILINE)


def _lambda_of(function: FunctionType) -> ast.Lambda:
    module, line = ast.parse("".join(inspect.findsource(function)[0])), function.__code__.co_firstlineno
    found = [node for node in ast.walk(module) if isinstance(node, ast.Lambda) and node.lineno == line]
    if len(found) != 1:
        raise InputError("a lambda must be the only one on its line; or give a def, or the formula as text")
    return found[0]
