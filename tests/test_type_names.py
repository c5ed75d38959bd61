"""A type's name has one meaning in the whole package."""

import ast
from collections import defaultdict

from conftest import ROOT


def type_names(source):
    """A module's public classes and aliases. Unlike a constant or a type variable, an alias has small letters."""
    for statement in ast.parse(source).body:
        match statement:
            case ast.ClassDef(name) if not name.startswith("_"):
                yield name
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)) if (
                name[0].isupper() and not name.isupper()
            ):
                yield name


def test_classes_and_aliases_are_told_from_other_names():
    source = "class Row: ...\nclass _Own: ...\nPair = tuple\nSize: TypeAlias = int\nLIMIT = 3\nT = TypeVar('T')\nx = 1"
    assert list(type_names(source)) == ["Row", "Pair", "Size"]


def test_no_public_type_name_is_defined_twice():
    homes = defaultdict(list)
    for module in sorted((ROOT / "arith_zoo").rglob("*.py")):
        for name in type_names(module.read_text(encoding="utf-8")):
            homes[name].append(str(module.relative_to(ROOT)))
    assert "Solver" in homes
    twice = [f"{name}: {', '.join(modules)}" for name, modules in homes.items() if len(modules) > 1]
    assert not twice, "\n".join(twice)
