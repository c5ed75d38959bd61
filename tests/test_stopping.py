"""The waits here only guard against a hang. `python -m benchmarks stopping` times how soon a command stops."""

import re
import signal
import subprocess
import sys
import time

import pytest
from processes import Forked

import arith_zoo
from arith_zoo.engine.display import progress

# A shell starts background jobs with Ctrl-C ignored.
COMMAND = """
import signal, sys
from arith_zoo.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(main())
"""


def stopped(process, number):
    process.send_signal(number)
    try:
        out, err = process.communicate(timeout=30)
    finally:
        process.kill()
    assert (process.returncode, out, err.count("Stopped.")) == (128 + number, "", 1) and "Traceback" not in err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_export_leaves_only_the_old_file(tmp_path, number):
    (path := tmp_path / "train.jsonl").write_text("old")
    command = [sys.executable, "-c", COMMAND, "export", "--task=div7", "--count=2000000", f"--out={path}"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    while len(list(tmp_path.iterdir())) < 2:
        assert process.poll() is None
        time.sleep(0.01)
    stopped(process, number)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("command", "number"), [("solve", signal.SIGINT), ("evaluate", signal.SIGTERM)])
def test_minutes_of_work_inside_the_back_end_show_progress_and_stop(tmp_path, command, number):
    (problems := tmp_path / "long.txt").write_text(f"{'9' * 10_000}*{'7' * 10_000}\n" * 8)
    flags = {"solve": [f"--file={problems}"], "evaluate": [f"--problems={problems}", f"--failures={tmp_path / 'x'}"]}
    with Forked("-c", COMMAND, command, *flags[command]) as process:
        while not re.search(r"long\.multiply: .*digits/s", process.written_so_far()[1]):
            assert process.poll() is None
            time.sleep(0.05)
        stopped(process, number)
    assert list(tmp_path.iterdir()) == [problems]


@pytest.mark.parametrize(("name", "digits", "unit"), [("long.divide", 1001, "digits"), ("grid.divide", 3, "cells")])
def test_one_long_problem_has_a_progress_bar(capsys, monkeypatch, name, digits, unit):
    monkeypatch.setattr(progress, "SECONDS_UNSEEN", 0)
    a, b = 10**digits - 3, 10 ** (digits - 1) + 7
    assert arith_zoo.load(name).solve([a], [b]) == [divmod(a, b)]
    captured = capsys.readouterr()
    assert f" {unit}/s" in captured.err and not captured.out
