"""Parsing a user's Python, which is never run."""

import ast
import warnings

from arith_zoo.core.errors import InputError, excerpt

MOST_NESTED = 100

_TYPED_SIGNS = str.maketrans({"×": "*", "·": "*", "−": "-", "\N{EN DASH}": "-", "÷": "/", "\N{NO-BREAK SPACE}": " "})
_TOO_DEEP = f"the text is nested more than {MOST_NESTED} deep; split it into several steps"


def parse_python(text: str) -> ast.Module:
    """The tree of `text`, which may have the signs that a word processor types for * and -."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text.translate(_TYPED_SIGNS))
    except (RecursionError, MemoryError):
        raise InputError(_TOO_DEEP) from None
    except (SyntaxError, ValueError) as error:
        line, shown = getattr(error, "lineno", None) or 1, (getattr(error, "text", None) or text).strip()
        cause = getattr(error, "msg", str(error))[:100]
        raise InputError(
            f"line {line}: cannot read {excerpt(shown)} ({cause}). Write it as Python, with every product as in 3*a"
        ) from None
    if _depth(tree) > MOST_NESTED:
        raise InputError(_TOO_DEEP)
    return tree


def _depth(tree: ast.AST) -> int:
    depth, level = 0, [tree]
    while level:
        depth += 1
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    return depth
