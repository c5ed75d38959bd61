import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from conftest import ROOT

from arith_zoo.core.digits import BLANK
from arith_zoo.core.metrics import Rate
from arith_zoo.core.splits import in_split
from arith_zoo.entries import dispatch, runs, store
from arith_zoo.entries.settings import changed
from arith_zoo.evaluation.experiments import EXPERIMENTS, ablation, noise, running
from arith_zoo.evaluation.experiments.verdicts import verdict
from arith_zoo.tasks.built_in import BOARD_TASKS
from manual.results import REPRODUCTION, read

MUL7 = BOARD_TASKS["mul7"]


@pytest.fixture
def reproduce(tmp_path):
    return lambda *more: ["reproduce", *more, f"--out={tmp_path / 'out'}", f"--runs={tmp_path / 'runs'}"]


def results(folder, name):
    return list(map(json.loads, (folder / f"{name}.jsonl").read_text().splitlines()))


@pytest.mark.parametrize("experiment", EXPERIMENTS.values(), ids=EXPERIMENTS)
def test_committed_results_are_whole_and_of_todays_weights_and_recipes(experiment):
    rows = running.read(experiment, REPRODUCTION)
    published = {row["label"]: row["weights_sha256"] for row in rows if row["published"]}
    assert published == {name: store.card(name).weights_sha256 for name in experiment.published}
    assert {(row["label"], row["seed"]) for row in rows} >= set(experiment.usual_runs())
    assert all("dirty" not in row["commit"] for row in running.earlier_runs(experiment, REPRODUCTION, []))


def test_experiments_that_share_a_label_share_its_recipe():
    trained = [labelled for experiment in EXPERIMENTS.values() for labelled in experiment.trained.items()]
    assert len(set(trained)) == len(dict(trained))


def test_measuring_again_gives_the_committed_page_and_keeps_the_trained_rows(cli, reproduce, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    trained = [json.dumps(row) for row in results(REPRODUCTION, "curves") if not row["published"]]
    # As an editor on Windows would leave it.
    (out / "curves.jsonl").write_bytes("\r\n".join([*trained, "", ""]).encode("utf-8-sig"))
    assert cli(*reproduce("curves")).out.strip() == (REPRODUCTION / "curves.md").read_text().strip()
    assert results(out, "curves") == results(REPRODUCTION, "curves")
    assert (out / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_only_the_rows_asked_for_are_measured_and_the_others_are_kept(cli, refused, reproduce, tmp_path):
    (out := tmp_path / "out").mkdir()
    rows = results(REPRODUCTION, "leaderboard")
    stale = [{**row, "cells": {}} if row["label"] in ("add7.active", "long.add") else row for row in rows]
    (out / "leaderboard.jsonl").write_text("\n".join(map(json.dumps, stale)))
    assert "Did you mean 'add7.active'" in refused(*reproduce("leaderboard", "--only=add7.activ"))
    assert cli(*reproduce("leaderboard", "--only=add7.active")).status == 0
    assert results(out, "leaderboard") == [{**row, "cells": {}} if row["label"] == "long.add" else row for row in rows]


@pytest.mark.parametrize("name", ["scan.add", "scan.multiply"])
def test_the_leaderboard_says_truly_which_seed_a_scans_time_is_of(name):
    seconds = [row["seconds"] for row in read("scans")["rows"] if (row["model"], row["base"]) == (name, 10)]
    assert store.card(name).training_seconds == min(seconds)
    (line,) = (line for line in (REPRODUCTION / "leaderboard.md").read_text().splitlines() if f"| `{name}`" in line)
    assert f"the fastest of {len(seconds)} seeds, whose median is {np.median(seconds) / 60:.1f} |" in line


def test_results_in_the_first_format_still_open(cli, reproduce, tmp_path):
    shutil.copytree(ROOT / "tests" / "stored" / "version_1" / "reproduction", tmp_path / "out")
    assert "| 0.5 | 1 |" in cli(*reproduce("curiosity")).out


def test_retraining_trains_each_seed_once_and_mixes_no_budgets(cli, refused, reproduce, tmp_path, monkeypatch):
    units = EXPERIMENTS["units"]
    only = {"nmu.multiply": units.trained["nmu.multiply"]}
    monkeypatch.setitem(EXPERIMENTS, "units", replace(units, published=(), trained=only))
    assert "Nothing is trained yet" in cli(*reproduce("units")).out

    command = reproduce("units", "--retrain", "--workers=0", "--set=epoch_examples=25600")
    assert cli(*command, "--seeds=3").status == 0
    outcome = cli(*command, "--seeds=3,4")
    assert outcome.err.count("Running on") == 1 and "2 of 2 = 100%" in outcome.out
    rows = results(tmp_path / "out", "units")
    assert [(row["seed"], row["inside 0.5"], row["outside 0.5"]) for row in rows] == [
        (seed, [0, 11**2], [0, 31**2 - 11**2]) for seed in (3, 4)
    ]
    assert "other settings" in refused(*reproduce("units", "--retrain"))
    assert results(tmp_path / "out", "units") == rows


def test_mistakes_are_refused_before_any_work(refused, reproduce, tmp_path):
    assert "Did you mean 'noise'" in refused(*reproduce("nosie"))
    assert "need --retrain" in refused(*reproduce("noise", "--workers=2"))
    assert "whole number" in refused(*reproduce("noise", "--retrain", "--seeds=0,x"))
    assert not list(tmp_path.iterdir())
    (tmp_path / "out").mkdir()
    for text, cause in [('{"format_version": 1', "damaged"), ('{"format_version": 99}', "upgrade")]:
        (tmp_path / "out" / "noise.jsonl").write_text(text)
        assert cause in refused(*reproduce("noise"))
        assert (tmp_path / "out" / "noise.jsonl").read_text() == text


@pytest.mark.parametrize(
    ("paper", "ours", "expected"),
    [
        (0.02, Rate(2500, 100_000), "reproduced"),
        (0.02, Rate(4000, 100_000), "not reproduced"),
        (0.02, Rate(300, 100_000), "better"),
        (0.02, Rate(0, 10), "too little evidence"),
        (0.02, Rate(8, 10), "not reproduced"),
        (0, Rate(0, 1000), "reproduced"),
        (0, Rate(1, 1000), "not reproduced"),
        (0.955, Rate(80_000, 100_000), "better"),
    ],
)
def test_a_verdict_weighs_the_odds_and_the_interval(paper, ours, expected):
    assert verdict(paper, ours) == expected


@pytest.mark.parametrize("step", [0, 9, 31])
def test_noise_spares_blank_cells_and_those_that_the_step_reads(step):
    rng = np.random.default_rng(0)
    trace = MUL7.trace(*MUL7.draw(rng, 500, "test"))
    clean = trace.before(step)
    changed = (noise.with_noise(trace, step, 0.5, rng) != clean).mean(axis=0)
    spared = trace.read_by(step) | (clean[0] == BLANK)
    assert not changed[spared].any() and changed[~spared].mean() == pytest.approx(0.45, abs=0.02)


def test_the_first_target_of_the_ablation_is_five_times_three_plus_one():
    a, b, step = ablation.targeted_steps("test")[0]
    shift, column = np.divmod(step, 7)
    place, digit = 10 ** (column - shift), b // 10**shift % 10
    assert (a // place % 10 == 5).all() and (digit == 3).all() and (a % place * digit // place == 1).all()
    assert in_split(a, b, "test").all() and len(set(step)) > 3


def test_noise_and_ablation_hurt_the_published_network(cli, reproduce, tmp_path, monkeypatch):
    monkeypatch.setattr(noise, "_PAIRS", 32)
    monkeypatch.setattr(ablation, "_TARGETS", [(5, 3, 1)])
    monkeypatch.setattr(ablation, "_POOL", 10_000)
    assert cli(*reproduce("noise", "ablation")).status == 0
    (noisy,), (ablated,) = (results(tmp_path / "out", name) for name in ("noise", "ablation"))
    assert noisy["0%"][0] <= 1 < noisy["25%"][0] < noisy["100%"][0] > noisy["100%, zeros spared"][0]
    (target,) = ablated["targets"]
    assert target["targeted 0"][0] <= target["control 20"][0] < target["targeted 20"][0]


def test_a_sequence_baseline_learns_from_answers_and_writes_signs(tmp_path):
    settings = ["highest=9", "epochs=1", "epoch_examples=25600", "hidden_units=32", "learning_rate=0.02"]
    runs.train(dispatch.entry(changed(EXPERIMENTS["recurrent"].trained["rnn.subtract"], settings)), tmp_path)
    a, b = np.divmod(np.arange(100), 10)
    trained_on = in_split(a, b, "train")
    assert store.load(tmp_path).solve(a[trained_on], b[trained_on]) == (a - b)[trained_on].tolist()
