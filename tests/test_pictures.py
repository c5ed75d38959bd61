import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

import arith_zoo
from arith_zoo.tasks.built_in import BOARD_TASKS


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("these tests need Chromium or Chrome on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a file. The page must raise no error and ask for nothing else."""
    page, events = browser.new_page(), []
    page.on("request", lambda request: request.is_navigation_request() or events.append(request.url))
    page.on("pageerror", events.append)
    page.on("console", lambda message: events.append(message.text))
    yield lambda path: page.goto(path.as_uri()) and page
    page.close()
    assert not events


def digits(page, selector):
    return [text[0] for text in page.locator(selector).all_inner_texts() if text]


def test_the_page_steps_by_keyboard_and_by_slider(cli, visit, tmp_path):
    assert cli("solve", "2873*1946", "--model=mul7.active", f"--html={tmp_path / 'a.html'}").out == "5590858\n"
    page = visit(tmp_path / "a.html")
    assert digits(page, "td") == list("00028730001946")
    page.keyboard.press("ArrowRight")
    assert (digits(page, "td.read"), digits(page, "td.written")) == (["3", "6"], ["1", "8"])
    assert 50 < float(page.locator("td.written small").first.inner_text().rstrip("%")) <= 100
    page.keyboard.press("End")
    assert digits(page, "tr:last-child td") == list("5590858") and "Step 34" in page.inner_text("#status")
    page.fill("#slider", "2")
    page.keyboard.press("ArrowLeft")
    assert digits(page, "td.written") == ["1", "8"] and not digits(page, "tr:last-child td")
    assert page.is_hidden("#mistake")


def test_the_page_shows_a_grids_real_mistake(visit, tmp_path):
    solver = arith_zoo.load("grid.add")
    solver.model.weights[-1].assign_sub(1000.0 * (np.arange(44) == 33 + 5))
    trace = solver.trace(987, 65)
    assert trace.first_wrong_step == 1 and solver.first_wrong_steps(([987, 1], [65, 1])) == [1, None]
    (tmp_path / "a.html").write_text(trace.page())
    page = visit(tmp_path / "a.html")
    page.click("#mistake")
    assert page.locator("td.first-wrong").count() == 1 and digits(page, "td.read") == ["8", "6", "1"]
    assert "in sum, where the method writes 5" in page.inner_text("#status")


def test_a_users_text_stays_text(visit, tmp_path):
    text = '</title><script>throw 1</script>"><img src=x> $data'
    trace = arith_zoo.load("add7.end_to_end").trace(1, 2)
    (tmp_path / "a.html").write_text(replace(trace, title=text, labels=[text] * 3).page())
    page = visit(tmp_path / "a.html")
    assert page.title() == page.inner_text("h1") == page.locator("th").first.inner_text() == text


@pytest.mark.parametrize("source", ["network", "written method"])
def test_a_trace_displays_itself_in_a_notebook(visit, tmp_path, source):
    worked = BOARD_TASKS["add7"].trace(np.array([19]), np.array([23]))
    trace = arith_zoo.load("add7.active").trace(19, 23) if source == "network" else worked
    (tmp_path / "a.html").write_text(trace._repr_html_())
    frame = visit(tmp_path / "a.html").frame_locator("iframe")
    frame.locator("#slider").fill("7")
    assert digits(frame, "tr:last-child td") == list("0000042")


def test_the_gif_has_a_frame_for_each_step(cli, refused, tmp_path):
    assert cli("solve", "19+23", "--model=add7.active", f"--gif={tmp_path / 'a.gif'}").out == "42\n"
    with Image.open(tmp_path / "a.gif") as image:
        assert image.n_frames == 1 + 7 + 1
    assert "nothing to show" in refused("solve", "19+23", "--model=long.add", f"--gif={tmp_path / 'b.gif'}")
    assert "at most 5,000" in refused(
        "solve", f"{10**99}*{10**99}", "--model=grid.multiply", f"--html={tmp_path / 'b'}"
    )
