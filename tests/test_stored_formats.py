"""The runs in tests/stored were written by the release that brought each format in. Never write them again."""

import shutil

import pytest
from conftest import ROOT

import arith_zoo
from arith_zoo.entries import store

STORED = ROOT / "tests" / "stored" / "version_1"
SETTINGS = ["epochs=2", "epoch_examples=256", "hidden_units=2", "validation_pairs=8", "test_pairs=4"]


def test_a_finished_run_still_loads(cli):
    assert len(arith_zoo.load(STORED / "finished").solve([1], [2])) == 1
    assert f"{store.card(STORED / 'finished').headline.wrong}" in cli("evaluate", f"--model={STORED / 'finished'}").out


@pytest.mark.parametrize(("recipe", "more"), [("add7.active", []), ("grid.add", ["long_tests=0"])])
def test_an_unfinished_run_still_resumes(cli, tmp_path, recipe, more):
    run = shutil.copytree(STORED / recipe, tmp_path / "run")
    outcome = cli("train", f"--recipe={recipe}", f"--out={run}", *(f"--set={each}" for each in SETTINGS + more))
    assert outcome.status == 0 and "Resuming after epoch 1 of 2" in outcome.err
