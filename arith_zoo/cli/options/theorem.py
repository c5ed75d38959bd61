"""The flag that writes a new run's theorem."""

import logging
from pathlib import Path
from typing import Any

from absl import flags

from arith_zoo.core.errors import InputError
from arith_zoo.core.storage import user_path, write_text

log = logging.getLogger(__name__)


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("lean", None, "If the law is proved, write its theorem as a Lean 4 file.", values)


def path(values: flags.FlagValues) -> Path | None:
    """Where the theorem goes. A place that cannot be written is refused now, before the work begins."""
    if values.lean is None:
        return None
    lean, folder = user_path(values.lean), user_path(values.out)
    if lean.is_dir() or not (lean.parent.is_dir() or lean.parent.resolve() == folder.resolve()):
        raise InputError(f"cannot write {lean}: --lean names a file, in a folder that exists")
    return lean


def write(lean: Path | None, verdict: str, solver: Any) -> None:
    if lean and verdict == "proved":
        write_text(lean, solver.lean())
        log.info("Wrote the theorem to %s. Check it with: lean %s", lean, lean)
    elif lean:
        log.warning('The verdict is not "proved", so %s is not written.', lean)
