"""Parsing a user's Python, which is never run."""

import ast
import warnings

from arith_zoo.core.errors import InputError, excerpt

MOST_NESTED = 100
_MOST_DIGITS = 4300
"""Python reads and writes no longer number in decimal."""
_TOO_LONG = 10**_MOST_DIGITS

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
    _require_limits(tree)
    return tree


def _require_limits(tree: ast.Module) -> None:
    waiting: list[tuple[ast.AST, int]] = [(tree, 0)]
    while waiting:
        node, depth = waiting.pop()
        if depth > MOST_NESTED:
            raise InputError(_TOO_DEEP)
        if isinstance(node, ast.Constant) and isinstance(node.value, int) and node.value >= _TOO_LONG:
            raise InputError(f"line {node.lineno}: a number in the text has at most {_MOST_DIGITS:,} digits")
        children = list(ast.iter_child_nodes(node))
        # A chain such as `a or b or c` is flat here, but each link holds all those before it once it is read.
        is_chain = isinstance(node, ast.BoolOp | ast.Compare | ast.Call)
        waiting += [(child, depth + (max(len(children) - 2, 1) if is_chain else 1)) for child in children]
