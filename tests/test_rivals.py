import json
import random

import numpy as np
import pytest
import tensorflow as tf
from conftest import ROOT

import arith_zoo
from arith_zoo.core.metrics import Rate
from arith_zoo.core.splits import pairs_in_split
from arith_zoo.engine.solving.measuring import measure
from arith_zoo.entries import store
from arith_zoo.entries.recipes import RECIPES
from arith_zoo.models.rivals.problems import domain_of, draw
from arith_zoo.models.rivals.texts import text_of, tokens_of

SMALL = {
    "digits": 3,
    "longest": 4,
    "epochs": 1,
    "decay_share": 0.2,
    "validation_pairs": 16,
    "test_pairs": 16,
    "long_tests": False,
}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("coupled.add", {"hidden_units": 128, "head_units": 64, "epoch_examples": 12_800, "learning_rate": 0.001}),
        ("neural_gpu.add", {"base": 2, "digits": 4, "maps": 24, "epoch_examples": 1600}),
    ],
)
@pytest.mark.slow
def test_a_rival_learns_to_add(tmp_path, name, settings):
    arith_zoo.train(name, out=tmp_path, **SMALL | settings)
    assert store.card(tmp_path).headline.wrong.share < 0.25


@pytest.mark.slow
def test_a_gru_on_the_multipliers_wiring_learns_to_multiply_in_base_2(tmp_path):
    settings = {"base": 2, "digits": 4, "longest": 12, "hidden_units": 16, "epoch_examples": 3200, "batch_size": 8}
    solver = arith_zoo.train("row_gru.multiply", out=tmp_path, **SMALL | settings, learning_rate=0.02)
    assert store.card(tmp_path).headline.wrong.share < 0.25
    # A problem with few rows waits for the longer ones of its batch, which must not change its answer.
    a, b = [0, 13, 1, 11, 201, 77], [9, 0, 15, 3, 5, 150]
    assert solver.solve(a, b) == [solver.solve([x], [y])[0] for x, y in zip(a, b, strict=True)]


@pytest.mark.parametrize("name", ["nalu.multiply", "rnn.subtract"])
def test_a_run_of_a_baseline_from_before_the_rivals_were_one_family_still_gives_its_card(name):
    folder = ROOT / "tests" / "stored" / "version_2" / "rivals" / name
    result = store.card(folder).headline
    errors = measure(arith_zoo.load(folder), result.selection).errors
    assert errors == {metric: Rate.from_json(result.report[metric]) for metric in ("whole_answer", "per_digit")}


def test_training_draws_no_held_out_pair():
    pairs = draw(random.Random(0), 2000, range(1, 21), domain_of(RECIPES["coupled.add"]))
    assert pairs_in_split(pairs, "train").all() and {len(str(max(pair))) for pair in pairs} == set(range(1, 21))


def test_digits_of_one_place_share_a_position():
    text = text_of(RECIPES["coupled.add"])
    assert text.example(987, 65) == ("^789+560=", "2501$")
    places = text.positions(tokens_of(["^789+560=2501$"]), np.random.default_rng(0))[0, :, 0]
    assert (places - places[0]).tolist() == [0, 1, 2, 3, 4, 1, 2, 3, 0, 1, 2, 3, 4, 0]


def test_a_scratchpad_is_the_exported_one_with_its_numbers_turned():
    prompt, completion = text_of(RECIPES["scratchpad.multiply"]).example(964, 59)
    assert (prompt, completion) == ("^469*95=", "469*9=6768,0+6768=6768\n469*5=0284,6768+00284=67865\n#67865$")


def test_a_decoder_that_never_ends_gives_no_answer_and_long_operands_are_refused():
    solver = arith_zoo.load("coupled.add")
    assert solver.solve([987, 10**29], [65, 1]) == [1052, 10**29 + 1]
    solver.model.get_layer("logits").kernel.assign(solver.model.get_layer("logits").kernel * 0)
    assert solver.solve([987], [65]) == [None]
    with pytest.raises(ValueError, match="up to 100 digits"):
        solver.solve([10**100], [1])
    saved = tf.saved_model.load(str(store.locate("coupled.add") / "saved_model"))
    with pytest.raises(tf.errors.InvalidArgumentError, match="at most 100 digits"):
        saved.solve([[1] * 101], [[1]])


def test_a_row_added_in_a_new_folder_stands_beside_the_published_ones(cli, tmp_path, tiny_run):
    for name in ("Mine", "Also mine"):
        page = cli("reproduce", "leaderboard", f"--add={tiny_run}", f"--name={name}", f"--out={tmp_path / 'new'}").out
    others = [line for line in page.splitlines() if not line.startswith(("| `Mine`", "| `Also mine`"))]
    assert len(others) == len(page.splitlines()) - 2
    assert "\n".join(others).strip() == (ROOT / "docs/reproduction/leaderboard.md").read_text().strip()


def test_a_user_adds_a_row_to_the_leaderboard(cli, refused, tmp_path, tiny_run):
    exported = cli("export", "--task=multiply", "--lengths=2,20", "--split=test", "--format=chat").out
    records = list(map(json.loads, exported.splitlines()))
    replies = [
        {**record, "reply": f"It is {record['messages'][-1]['content']}." if index % 4 else "7"}
        for index, record in enumerate(records)
    ]
    (file := tmp_path / "replies.jsonl").write_text("\n".join(map(json.dumps, replies[:-1])))
    (tmp_path / "leaderboard.jsonl").write_bytes(
        (ROOT / "tests/stored/version_1/reproduction/leaderboard.jsonl").read_bytes()
    )
    add = ["reproduce", "leaderboard", f"--out={tmp_path}"]

    cli(*add, f"--add={tiny_run}", "--name=Tiny")
    for _ in range(2):
        page = cli(*add, f"--add={file}", "--name=My model", "--given=text").out
    mine, tiny = (
        [line for line in page.splitlines() if line.startswith(f"| `{name}`")] for name in ("My model", "Tiny")
    )
    # One reply is missing at 20 digits, so that cell stays empty.
    assert mine == ["| `My model` | text |  | no |  | 1 |  | 75 |" + "  |" * 11] and len(tiny) == 1
    assert "`lstm.mul7`" in page and "of other problems" in page

    assert "up to 60 letters" in refused(*add, f"--add={file}", "--name=<b>|")
    file.write_text(exported)
    assert "answer key" in refused(*add, f"--add={file}", "--name=Key")
    file.write_text(json.dumps(replies[0]))
    assert "no whole cell" in refused(*add, f"--add={file}", "--name=Few")
