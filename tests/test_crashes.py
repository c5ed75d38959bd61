import csv
import errno
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from conftest import python, tiny_training
from processes import forked_python
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import arith_zoo
from arith_zoo.entries import runs, store

# Runs a command, and signals itself at the nth call of a function. A checkpoint is first cut short, as a kill would.
VICTIM = """
import os, pkgutil, signal, sys
from arith_zoo.cli import main

signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell starts background jobs with it ignored.
owner, name = sys.argv[1].rsplit(".", 1)
owner, calls = pkgutil.resolve_name(owner), []
real = getattr(owner, name)

def doomed(*arguments, **options):
    calls.append(1)
    if len(calls) == int(sys.argv[2]):
        if name == "savez":
            real(*arguments, **options)
            os.truncate(arguments[0], 1000)
        os.kill(os.getpid(), int(sys.argv[3]))
    return real(*arguments, **options)

setattr(owner, name, doomed)
sys.exit(main(sys.argv[4:]))
"""
FIT = "arith_zoo.engine.training.trainer:Trainer.fit"


def outcome(folder):
    return store.card(folder).weights_sha256, (folder / "history.csv").read_text()


@pytest.mark.slow
def test_a_run_killed_again_and_again_ends_as_an_unbroken_one(cli, refused, tiny_run, tmp_path):
    for point, call in [(FIT, 1), ("numpy.savez", 2), (FIT, 2), ("arith_zoo.entries.card:Card.write", 1)]:
        done = forked_python("-c", VICTIM, point, call, int(signal.SIGKILL), *tiny_training(tmp_path), check=False)
        assert done.returncode == -signal.SIGKILL, done.stderr
        assert "repeat its train, discover or compose command" in refused("evaluate", f"--model={tmp_path}")
    assert "Resuming after epoch 3" in cli(*tiny_training(tmp_path)).err
    assert outcome(tmp_path) == outcome(tiny_run)


@pytest.mark.slow
def test_ctrl_c_says_how_to_resume(cli, tiny_run, tmp_path):
    done = forked_python("-c", VICTIM, FIT, 2, int(signal.SIGINT), *tiny_training(tmp_path), check=False)
    assert done.returncode == 130 and "repeat the command to resume" in done.stderr and "Traceback" not in done.stderr
    assert "Resuming after epoch 1" in cli(*tiny_training(tmp_path)).err
    assert outcome(tmp_path) == outcome(tiny_run)


def test_a_second_process_is_refused(tmp_path):
    with runs.claimed(tmp_path):
        done = python("-m", "arith_zoo", *tiny_training(tmp_path), check=False)
    assert done.returncode == 1 and "another process" in done.stderr


def test_a_full_disk_keeps_the_last_checkpoint(cli, refused, tiny_run, tmp_path, monkeypatch):
    savez = np.savez

    def filling(path, *arrays, **named):
        savez(path, *arrays, **named)
        if (tmp_path / "checkpoint.npz").exists():
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(np, "savez", filling)
        message = refused(*tiny_training(tmp_path))
    assert "No space left" in message and "resume" in message and not list(tmp_path.glob(".partial*"))
    assert "Resuming after epoch 1" in cli(*tiny_training(tmp_path)).err
    assert outcome(tmp_path) == outcome(tiny_run)


def test_a_loss_that_is_not_finite_is_never_saved(refused, tmp_path):
    assert "not finite" in refused(*tiny_training(tmp_path, "--set=learning_rate=1e38"))
    assert not (tmp_path / "checkpoint.npz").exists() and not (tmp_path / "card.json").exists()


@pytest.mark.parametrize("stop_at", ["export", "second rename"])
def test_an_interrupted_publish_leaves_the_old_entry_whole(
    cli, tiny_run, scratch_zoo, publishable, monkeypatch, stop_at
):
    before, rename = store.card("add7.active"), Path.rename

    def interrupt(*arguments):
        if stop_at == "export" or arguments[0].name.startswith(".new"):
            raise KeyboardInterrupt
        return rename(*arguments)

    with monkeypatch.context() as patch:
        target = "arith_zoo.engine.backend.saved_model.export" if stop_at == "export" else "pathlib.Path.rename"
        patch.setattr(target, interrupt)
        assert cli(*tiny_training(tiny_run, "--publish")).status == 130
    assert store.card("add7.active") == before and arith_zoo.load("add7.active").solve([19], [23]) == [42]
    assert cli(*tiny_training(tiny_run, "--publish")).status == 0
    assert store.card("add7.active") == store.card(tiny_run) and not list(scratch_zoo.glob(".old*"))


def test_a_damaged_checkpoint_is_named_and_left_alone(refused, tiny_run, tmp_path):
    shutil.copy(tiny_run / "run.json", tmp_path)
    (tmp_path / "checkpoint.npz").write_bytes(b"PK")
    assert "checkpoint.npz is damaged" in refused(*tiny_training(tmp_path))
    assert (tmp_path / "checkpoint.npz").read_bytes() == b"PK"


def test_tensorboard_gets_each_steps_error_and_weight(cli, tmp_path):
    assert cli(*tiny_training(tmp_path, "--tensorboard")).status == 0
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    with (tmp_path / "history.csv").open() as file:
        history = list(csv.DictReader(file))
    for name in ("error_6", "weight_0"):
        logged = [event.tensor_proto.float_val[0] for event in events.Tensors(name.replace("_", "/"))]
        assert logged == pytest.approx([float(row[name]) for row in history], rel=1e-4)
