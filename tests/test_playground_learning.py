"""The recorded training runs, and the page that replays them."""

from dataclasses import replace

import numpy as np
import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait
from viewing import (
    accessibility_faults,
    boxes,
    built_site,
    digits,
    find,
    open_page,
    press,
    smallest_text,
    texts,
    type_in,
)

from arith_zoo.entries.recipes import RECIPES
from arith_zoo.models.scan.prove.certificate import is_proved
from arith_zoo.models.scan.published import PUBLISHED
from arith_zoo.models.scan.run.passes import Passes, as_digits
from arith_zoo.models.scan.spec.table import LETTERS, Table
from arith_zoo.playground.lessons import RECORDED, TEST_LENGTHS, TEST_PROBLEMS, UNCLEAR, UNUSED, read_recording
from arith_zoo.playground.recording import record, right_answers
from arith_zoo.tasks.task import read_parts
from benchmarks.browsers import resize, wait_for_playground


def table_of(recording, index):
    digit, message = recording["digit"][index], recording["message"][index]
    return Table(np.eye(10)[digit], np.eye(digit.shape[-1])[message], recording["scores"][index])


def answer_of(key, table, a, b):
    parts = Passes(PUBLISHED[key].scan(10), table, [as_digits([a], 10), as_digits([b], 10)]).answer()
    return read_parts([part[::-1].T for part in parts], 10)[0]


@pytest.mark.parametrize("name", RECORDED)
def test_a_recordings_figures_follow_from_its_tables(name):
    recording, published = read_recording(name), PUBLISHED[name.removeprefix("scan.")]
    for index in (0, len(recording["round"]) // 2, -1):
        found = [right_answers(published, table_of(recording, index), length) for length in TEST_LENGTHS]
        assert found == recording["right"][index].tolist()
    assert recording["right"][0, -1] == 0 and set(recording["right"][-1]) == {TEST_PROBLEMS}
    assert is_proved(published.scan(10), table_of(recording, -1), published.claim, margin=0.5)
    a, b, answers = recording["examples"].reshape(-1, 3).T
    assert (published.operation.oracle(a, b) == answers).all() and max(a.max(), b.max()) < 10**5


@pytest.mark.slow
def test_recording_takes_a_snapshot_every_few_rounds_and_at_the_end():
    recipe = replace(RECIPES["scan.add"], epochs=1, rounds=5, hidden_units=32, validation_pairs=16)
    recording = record(recipe, rounds_between=2)
    assert recording["round"].tolist() == [0, 2, 4, 5] and set(recording) == set(read_recording("scan.add"))
    assert (recording["digit"][0] != recording["digit"][-1]).any()


@pytest.fixture
def learn(browser, tmp_path_factory):
    return lambda address="": open_page(browser, built_site(tmp_path_factory).as_uri(), "learn.html", address)


@pytest.mark.slow
@pytest.mark.parametrize("window", ["laptop", "phone"])
def test_the_page_replays_the_recording_and_runs_each_half_trained_network(learn, browser, window):
    resize(browser, window)
    page = learn()
    for key, sign, (a, b) in [("add", "+", (98765, 4321)), ("multiply", "×", (987, 65))]:
        Select(find(page, "#lesson")).select_by_value(f"scan.{key}")
        wait_for_playground(page)
        type_in(page, f"{a} {sign} {b}")
        recording, outcomes = read_recording(f"scan.{key}"), []
        for index in (0, 8, len(recording["round"]) - 1):
            press(page, *([Keys.END] if index > 8 else [Keys.RIGHT] * index))
            answer = answer_of(key, table_of(recording, index), a, b)
            outcomes.append(texts(page, ".verdict")[0].removeprefix(f"Answer: {answer}. ")[:5])
            assert int(digits(page, "td.answer")) == answer
            assert texts(page, "#story strong")[0].startswith(f"Round {recording['round'][index]} of")
            assert texts(page, "#examples li")[0] == "{} {sign} {} = {}".format(
                *recording["examples"][index, 0], sign=sign
            )
            assert [line.split()[2] for line in texts(page, "#chart li")] == list(map(str, recording["right"][index]))
            entry = (index, 7, 8, 0, 0) if key == "multiply" else (index, 0, 8, 7, 0)
            assert (
                texts(page, "#cell-table td")[78]
                == f"{recording['digit'][entry]}{LETTERS[recording['message'][entry]]}"
            )
            assert len(texts(page, "#letters button")) == (recording["meanings"][index] > -2).sum()
        assert outcomes == ["Wrong", "Wrong", "Right"] and not texts(page, ".not-due")
        assert page.execute_script("return document.body.scrollWidth <= innerWidth")
    type_in(page, "5 + 5")
    assert "Type a problem to multiply" in find(page, ".refusal").text


@pytest.mark.slow
@pytest.mark.parametrize("window", ["laptop", "phone"])
def test_playing_tells_the_story_of_carrying(learn, browser, window):
    resize(browser, window)
    page = learn()
    page.execute_script(
        """
        const story = document.getElementById("story");
        window.told = [];
        new MutationObserver(() => window.told.push(story.textContent)).observe(story, { childList: true });
        """
    )
    Select(find(page, "#time .speed")).select_by_visible_text("Very fast")
    find(page, "#time .play").click()
    WebDriverWait(page, 60, 0.2).until(lambda _: "Training stops" in texts(page, "#story")[0])
    told = " ".join(page.execute_script("return window.told"))
    stages = ["table is filling in", "taking on meanings", "found carrying", "every test problem", "Training stops"]
    assert sorted(stages, key=told.index) == stages

    page.find_elements("css selector", "#letters button")[-1].click()
    assert texts(page, "#cell-table td")[0][0] == "1" and not texts(page, ".not-due")
    press(page, *[Keys.LEFT] * 18)
    assert texts(page, ".not-due, .unjudged, .unused") and accessibility_faults(page) == {}
    assert smallest_text(page) >= 12


@pytest.mark.slow
@pytest.mark.parametrize("name", RECORDED)
def test_the_sum_turns_right_where_carrying_is_found_and_the_slider_is_marked(learn, name):
    page = learn(f"lesson={name}")
    find(page, "#time .mark").click()
    slider = find(page, "#time .slider")
    moment, last = int(slider.get_property("value")), int(slider.get_property("max"))
    (track,), (mark,) = boxes(page, "#time .slider"), boxes(page, "#time .mark")
    assert abs(mark["x"] + mark["width"] / 2 - (track["x"] + track["width"] * moment / last)) < 4

    seen = page.execute_script(
        """
        return Array.from({ length: Number(arguments[0].max) + 1 }, (_, value) => {
          Object.assign(arguments[0], { value }).dispatchEvent(new Event("input"));
          return [document.getElementById("story").textContent, Boolean(document.querySelector(".is-right"))];
        });
        """,
        slider,
    )
    assert ["has found carrying" in story for story, _ in seen].index(True) == moment
    assert [is_right for _, is_right in seen] == [index >= moment for index in range(last + 1)]


@pytest.mark.slow
def test_a_sum_that_is_wrong_after_carrying_is_found_is_told_why(learn):
    page = learn("lesson=scan.multiply&round=62&problem=87*46")
    assert texts(page, ".is-wrong") and "still has wrong entries" in texts(page, "#story")[0]
    page = learn("lesson=scan.multiply&round=100&problem=87*46")
    assert texts(page, ".is-wrong") and "meets an entry of its table" in texts(page, ".lesson")[0]


@pytest.mark.slow
def test_entries_that_do_not_arise_are_grey_and_only_right_ones_are_coloured(learn):
    recording, letter = read_recording("scan.multiply"), LETTERS.index("W")
    for index in (15, 31, len(recording["round"]) - 1):
        page = learn(f"lesson=scan.multiply&round={recording['round'][index]}&letter=W")
        drawn = page.execute_script(
            """
            const styles = [...document.querySelectorAll("#cell-table td")].map((cell) => getComputedStyle(cell));
            return styles.map(({ backgroundImage }) => backgroundImage.split("(")[0]);
            """
        )
        meanings = recording["meanings"][index]
        for (b, a), background in zip(np.ndindex(10, 10), drawn, strict=True):
            entry, carry = (index, b, a, 0, letter), int(meanings[b, letter])
            assert (background == "repeating-linear-gradient") == (carry == UNUSED)
            if background == "linear-gradient":
                assert carry >= 0 and recording["digit"][entry] == (a * b + carry) % 10
                assert meanings[b, recording["message"][entry]] in ((a * b + carry) // 10, UNCLEAR, UNUSED)
    assert drawn.count("linear-gradient") == 80


@pytest.mark.slow
def test_a_reload_or_a_link_opens_the_same_round_sum_and_letter(learn):
    def shown():
        wait_for_playground(page)
        return texts(page, "#story, #attempt h2, #cell-table caption"), find(page, "#problem").get_property("value")

    page = learn()
    type_in(page, "95 + 18")
    press(page, *[Keys.RIGHT] * 15)
    page.find_elements("css selector", "#letters button")[-1].click()
    before = shown()
    assert "After round 15: 95 + 18" in before[0] and "letter G" not in before[0][1]
    page.refresh()
    assert shown() == before
    page = learn(page.current_url.partition("#")[2])
    assert shown() == before
    assert texts(learn("round=soon&letter=%3F"), "#story strong") == ["Round 0 of 25. "]
