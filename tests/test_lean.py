"""Lean itself judges the files that `verify --lean` writes."""

import json
import os
import random
import re
import shutil
import subprocess

import numpy as np
import pytest

import arith_zoo

pytestmark = pytest.mark.skipif(not (shutil.which("lean") or os.environ.get("CI")), reason="needs Lean 4 on the PATH")

AXIOMS = "'scan_is_exact' depends on axioms: [propext, Classical.choice, Quot.sound]"
CLAIMS = {
    "scan.add": "value (scan (digits a) (digits b)) = a + b",
    "scan.subtract": "value (scan (digits a) (digits b)) = a - b",
    "scan.multiply": "value (scan (digits a) (digits b)) = a * b",
    "scan.short_divide": "(digits b)).1 = a / b ∧ value (scan (digits a) (digits b)).2 = a % b",
    "scan.divide": "(digits b)).1 = a / b ∧ value (scan (digits a) (digits b)).2 = a % b",
}


def lean(path, text):
    path.write_text(text, encoding="utf-8")
    return subprocess.run(["lean", path], capture_output=True, encoding="utf-8")


def evaluations(solver):
    """Lean commands that print its scan's digits, and what ours gives on the same problems."""
    rng = random.Random(0)
    pairs = [(rng.randrange(10**40), rng.randrange(1, 10 ** (1 if "short" in solver.name else 20))) for _ in range(20)]
    commands = [f"#eval IO.println (scan (digits {a}) (digits {b}))\n" for a, b in pairs]
    return "".join(commands), solver.solve(*zip(*pairs, strict=True))


def answers(output):
    parts = [re.findall(r"\[[\d, ]+\]", line) for line in output.splitlines()]
    numbers = [[int("".join(map(str, json.loads(each)[::-1]))) for each in line] for line in parts if line]
    return [tuple(each) if len(each) > 1 else each[0] for each in numbers]


@pytest.mark.parametrize("name", CLAIMS)
def test_lean_accepts_each_published_scan_and_gives_its_digits(name, cli, tmp_path):
    assert cli("verify", f"--model={name}", f"--lean={tmp_path / 'proof.lean'}").status == 0
    text = (tmp_path / "proof.lean").read_text(encoding="utf-8")
    assert CLAIMS[name] in text and not re.search(r"sorry|^import|^axiom|native", text, re.MULTILINE)
    commands, ours = evaluations(arith_zoo.load(name))
    done = lean(tmp_path / "proof.lean", text + commands)
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, AXIOMS)
    assert answers(done.stdout) == ours


@pytest.mark.parametrize(("name", "figure"), [("scan.add", 1), ("scan.short_divide", 3)])
def test_lean_refuses_one_changed_entry(name, figure, tmp_path):
    """Figure 1 of an entry is in its digit, and figure 3 in its message. The last row has no synonyms to swap."""
    text = arith_zoo.load(name).lean()
    numeral = re.findall(r"(?:\d{4}_){10,}\d{4}", text)[-1]
    place = 5 * 4 + figure
    changed = numeral[:place] + str((int(numeral[place]) + 1) % 10) + numeral[place + 1 :]
    done = lean(tmp_path / "proof.lean", changed.join(text.rsplit(numeral, 1)))
    assert done.returncode == 1 and "decide" in done.stdout and AXIOMS not in done.stdout


def test_lean_refuses_a_damaged_network_and_makes_its_mistakes(tmp_path):
    solver = arith_zoo.load("scan.multiply")
    solver.model.get_layer("shift").set_weights([np.float32([[0, 0, 1]])])
    commands, ours = evaluations(solver)
    done = lean(tmp_path / "proof.lean", solver.lean() + commands)
    assert done.returncode == 1
    assert answers(done.stdout) == ours != evaluations(arith_zoo.load("scan.multiply"))[1]
