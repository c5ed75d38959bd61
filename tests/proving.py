"""Running Lean. Without it a test is skipped and says so, except in CI, where it fails."""

import os
import re
import shutil
import subprocess

import pytest

STANDARD_AXIOMS = {"propext", "Classical.choice", "Quot.sound"}


def lean(folder, text, module="Proof"):
    """Check a file, which later ones in the same folder can then import."""
    if not (shutil.which("lean") or os.environ.get("CI")):
        pytest.skip("needs Lean 4 on the PATH")
    (folder / f"{module}.lean").write_text(text, encoding="utf-8")
    command, environment = ["lean", f"{module}.lean", "-o", f"{module}.olean"], os.environ | {"LEAN_PATH": str(folder)}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")


def is_accepted(done):
    """Whether Lean had nothing to say before the last theorem's axioms, and those are the standard ones."""
    axioms = re.match(r"'[\w.]+' depends on axioms: \[([^]]*)\]", done.stdout)
    return bool(done.returncode == 0 and axioms and set(re.split(r",\s+", axioms[1])) <= STANDARD_AXIOMS)


def namespace_in(text):
    return re.search(r"^namespace (\w+)", text, re.MULTILINE)[1]


def opened(text):
    """The file, ready for commands that use its names."""
    return f"{text}open {namespace_in(text)}\n"
