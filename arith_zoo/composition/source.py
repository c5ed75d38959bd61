"""The text of a user's program, from a Python function or from a file. Neither is ever run."""

import ast
import builtins
import inspect
import math
import textwrap
from collections.abc import Collection
from importlib.util import decode_source
from pathlib import Path
from types import FunctionType

from arith_zoo.core.errors import InputError, excerpt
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
    """Its source, after that of any functions of the user's which it calls."""
    texts: dict[str, str] = {}
    _add_source(function, bricks, texts, callers=())
    return "\n\n".join(texts.values())


def _add_source(
    function: FunctionType, bricks: Collection[str], texts: dict[str, str], callers: tuple[str, ...]
) -> None:
    own_text = _source_of(function)
    outside = inspect.getclosurevars(function)
    called = {node.id for node in ast.walk(ast.parse(own_text)) if isinstance(node, ast.Name)}
    for name, value in {**outside.globals, **outside.nonlocals}.items():
        if name not in called or name in bricks or name in texts or name in (*callers, function.__name__):
            continue
        if isinstance(value, FunctionType) and value.__name__ == name:
            _add_source(value, bricks, texts, (*callers, function.__name__))
        elif value is not _USUAL_MEANINGS.get(name):
            # Reading it as the built-in function of that name would give another program than Python runs.
            raise InputError(
                f"{function.__name__} uses {excerpt(name)} from outside itself, which is no def, brick or built-in "
                "function. Write a number in its place"
            )
    texts[function.__name__] = own_text


def _source_of(function: FunctionType) -> str:
    try:
        if function.__name__ != "<lambda>":
            # The code's source has any decorator, which the parser then refuses.
            return textwrap.dedent(inspect.getsource(function.__code__)).strip()
        module = ast.parse("".join(inspect.findsource(function)[0]))
    except (OSError, SyntaxError):
        raise InputError(f"Python has not kept the source of {function.__name__}; give the program as text") from None
    line = function.__code__.co_firstlineno
    found = [node for node in ast.walk(module) if isinstance(node, ast.Lambda) and node.lineno == line]
    if len(found) != 1:
        raise InputError("a lambda must be the only one on its line; or give a def, or the formula as text")
    return f"def program({ast.unparse(found[0].args)}):\n    return {ast.unparse(found[0].body)}"
