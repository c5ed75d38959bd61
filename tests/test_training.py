import csv
import json
import shutil
from dataclasses import replace

import pytest
from conftest import tiny_training

import arith_zoo
from arith_zoo.entries import store
from arith_zoo.entries.recipes import RECIPES


def weights(folder):
    return store.card(folder).weights_sha256


def test_a_run_folder_loads_and_evaluates_as_its_card_says(cli, tiny_run):
    assert len(arith_zoo.load(tiny_run).solve([1, 2], [3, 4])) == 2
    report = json.loads(cli("evaluate", f"--model={tiny_run}", "--json").out)
    card = json.loads((tiny_run / "card.json").read_text())
    assert {key: report[key] for key in card["results"]["test"]} == card["results"]["test"]
    assert (card["recipe"]["hidden_units"], card["format_version"]) == (16, 2)
    with (tiny_run / "history.csv").open() as file:
        assert [row["examples"] for row in csv.DictReader(file)] == ["512", "1024", "1536"]


def test_the_seed_fixes_the_weights(cli, tiny_run, tmp_path):
    outcome = cli(*tiny_training(tmp_path / "same"))
    cli(*tiny_training(tmp_path / "other", "--seed=1"))
    assert weights(tiny_run) == weights(tmp_path / "same") != weights(tmp_path / "other")
    assert "Running on" in outcome.err and "3/3" in outcome.err and "Running on" not in outcome.out


def test_training_overwrites_nothing(refused, tiny_run, tmp_path):
    before = {file: file.read_bytes() for file in tiny_run.iterdir()}
    assert "finished run" in refused(*tiny_training(tiny_run))
    assert "different recipe (seed is 0 there and 1 here)" in refused(*tiny_training(tiny_run, "--seed=1"))
    assert before == {file: file.read_bytes() for file in tiny_run.iterdir()}
    (tmp_path / "notes.txt").write_text("mine")
    assert "not a run" in refused(*tiny_training(tmp_path))


def test_publishing_replaces_the_entry_and_the_catalogue(cli, tiny_run, scratch_zoo, publishable):
    assert cli(*tiny_training(tiny_run, "--publish")).status == 0
    entry = scratch_zoo / "add7.active"
    assert {file.name for file in entry.iterdir()} == {"model.keras", "saved_model", "card.json", "history.csv"}
    assert weights("add7.active") == weights(tiny_run)
    assert f"{store.card(tiny_run).parameters:,}" in (scratch_zoo / "README.md").read_text()


@pytest.mark.parametrize("change", ["--set=epochs=1", "--seed=5", "--set=hidden_units=4"])
def test_publishing_refuses_a_changed_recipe_before_it_trains(refused, scratch_zoo, tmp_path, change):
    before = store.card("mul7.active")
    assert "own settings" in refused("train", "--recipe=mul7.active", change, "--publish", f"--out={tmp_path / 'run'}")
    assert store.card("mul7.active") == before and not (tmp_path / "run").exists()


def test_publishing_refuses_a_run_that_is_worse_than_the_entry(refused, tiny_run, scratch_zoo, monkeypatch):
    before, tiny = store.card("add7.active"), store.card(tiny_run)
    monkeypatch.setitem(RECIPES, "add7.active", tiny.recipe)
    assert "is wrong on 50 of 50" in refused(*tiny_training(tiny_run, "--publish"))
    assert store.card("add7.active") == before

    replace(before, results=tiny.results, certificate={"holds": True, "checks": []}).write(scratch_zoo / "add7.active")
    assert "is not certified" in refused(*tiny_training(tiny_run, "--publish"))


def test_publishing_refuses_weights_that_are_not_the_cards(refused, tiny_run, publishable, tmp_path):
    run = shutil.copytree(tiny_run, tmp_path / "run")
    before = weights("add7.active")
    shutil.copy(arith_zoo.path("add7.uniform"), run / "model.keras")
    assert "do not match" in refused(*tiny_training(run, "--publish"))
    assert weights("add7.active") == before and arith_zoo.load("add7.active").solve([1], [2]) == [3]


@pytest.mark.parametrize("file", ["model.keras", "card.json"])
@pytest.mark.parametrize("keep", [None, 0, 300])
def test_a_damaged_entry_is_named(refused, scratch_zoo, file, keep):
    path = scratch_zoo / "add7.active" / file
    path.unlink() if keep is None else path.write_bytes(path.read_bytes()[:keep])
    message = refused("solve", "1+2", "--model=add7.active")
    assert "damaged" in message and file in message


def test_a_card_from_a_later_release_asks_for_an_upgrade(scratch_zoo):
    path = scratch_zoo / "add7.active" / "card.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "format_version": 99}))
    with pytest.raises(ValueError, match="upgrade"):
        arith_zoo.load("add7.active")
