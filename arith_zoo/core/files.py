"""Writing that a crash cannot leave half done, and the version stamp of stored formats."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from arith_zoo.core.errors import InputError


def _sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def sync_tree(folder: Path) -> None:
    for path in filter(Path.is_file, folder.rglob("*")):
        _sync(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` if the block ends well."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"cannot write {path}: {'it is a folder' if path.is_dir() else 'its folder does not exist'}")
    partial = path.with_name(f".partial.{path.name}")
    try:
        yield partial
        _sync(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, version: int, fields: dict[str, Any]) -> None:
    write_text(path, json.dumps({"format_version": version, **fields}, indent=1) + "\n")


def parse_json(content: bytes | str, version: int) -> dict[str, Any]:
    """The fields of a record in format `version`, without the stamp."""
    fields = json.loads(content)
    found = fields.pop("format_version")
    if found != version:
        raise ValueError(f"it has format version {found} and this release reads {version}; upgrade arith-zoo")
    return dict(fields)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Reports any failure in the block as a fault of the file: parsers raise every kind of exception."""
    if not path.exists():
        raise InputError(f"{path.parent} is damaged: {path.name} is missing")
    try:
        yield
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".splitlines()[0][:200]
        raise InputError(f"{path} is damaged or unreadable ({cause})") from error
