import ast
import operator
import random
import re
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from conftest import shared_solver
from own_code import board as own_board
from PIL import Image
from selenium.webdriver import Keys
from viewing import digits, find, press, texts, watch

import arith_zoo
from arith_zoo.core.digits import BLANK
from arith_zoo.engine.display.replay import Replay
from arith_zoo.tasks.built_in import BOARD_TASKS
from benchmarks.browsers import resize


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, which must ask for no other file."""

    def show(page):
        (tmp_path / "page.html").write_text(page, encoding="utf-8")
        browser.get((tmp_path / "page.html").as_uri())
        assert browser.execute_script("return performance.getEntriesByType('resource')") == []
        return browser

    return show


@pytest.mark.slow
def test_the_page_steps_by_keyboard_and_by_button(cli, visit, tmp_path):
    assert cli("solve", "2873*1946", "--model=mul7.active", f"--html={tmp_path / 'a.html'}").out == "5590858\n"
    page = visit((tmp_path / "a.html").read_text(encoding="utf-8"))
    assert digits(page, "td") == "00028730001946" and not find(page, ".mistake").is_displayed()
    press(page, Keys.RIGHT)
    assert (digits(page, "td.read"), digits(page, "td.written")) == ("36", "18")
    assert 50 < float(find(page, "td.written small").text.rstrip("%")) <= 100
    find(page, ".forward").click()
    assert find(page, ".status").text == "7 × 6 + 1 = 43: write 3, carry 4."
    find(page, ".back").click()
    assert digits(page, "td.written") == "18" and not digits(page, "td.answer")

    press(page, Keys.END)
    assert digits(page, "td.answer") == "5590858" and "Step 32 of 32" in find(page, ".counter").text
    page.get("about:blank")
    page.back()
    assert (find(page, ".slider").get_property("value"), digits(page, "td.answer")) in [("0", ""), ("35", "5590858")]


@pytest.mark.slow
def test_a_wrong_answer_is_marked_and_its_first_wrong_cell_is_told(visit):
    page = visit(shared_solver("mul7.end_to_end").trace(28, 83).page())
    assert find(page, ".is-wrong").text == "Answer: 2724. Wrong: it should be 2324."
    find(page, ".mistake").click()
    assert digits(page, "td.first-wrong") == "7" and find(page, ".status").text.endswith("wrote 7, should be 3.")


@pytest.mark.slow
@pytest.mark.parametrize(("channel", "told"), [(3, "in the sum: wrote 5, should be 2"), (0, "in the copy of a")])
def test_the_page_shows_a_grids_real_mistake_even_in_a_line_that_is_not_drawn(visit, channel, told):
    solver = arith_zoo.load("grid.multiply")
    solver.model.weights[-1].assign_add(1000.0 * (np.arange(44) == 11 * channel + 5))
    trace = solver.trace(7, 6)
    assert trace.first_wrong_step == 0 and ("not drawn above" in solver.show(7, 6))
    page = visit(trace.page())
    find(page, ".mistake").click()
    assert digits(page, "td.first-wrong") == "5" and told in find(page, ".status").text


@pytest.mark.slow
@pytest.mark.parametrize("window", ["laptop", "phone"])
def test_the_work_stays_in_sight(visit, browser, window):
    resize(browser, window)
    division = watch(visit(shared_solver("div7.active").trace(9876543, 87).page()))["steps"]
    assert all(step["seen"] == step["written"] and not step["readUnseen"] and step["fits"] for step in division)
    assert digits(browser, "tr:nth-child(-n + 4) td") == "0113523" + "879876543" + "0" + "98"

    # A longer product has to scroll on a phone, since its carries could not be read any smaller.
    power = 10 ** {"laptop": 20, "phone": 13}[window]
    product = watch(visit(shared_solver("grid.multiply").trace(power - 3, power - 7).page()))["steps"]
    assert all(step["seen"] == step["written"] > 0 and step["fits"] for step in product[1:])
    assert digits(browser, "td.answer") == str((power - 3) * (power - 7))

    for name, a, b in [
        ("grid.divide", 9876, 43),
        ("grid.multiply", 10**20 - 3, 10**20 - 7),
        ("scan.multiply", 10**30 - 3, 87),
        ("grid.add", 10**60 - 1, 1),
    ]:
        steps = watch(visit(shared_solver(name).trace(a, b).page()))["steps"]
        assert all((step["seen"] or not step["written"]) and step["fits"] for step in steps)


def test_a_grids_division_is_grouped_by_digit():
    lines = shared_solver("grid.divide").show(98, 43).splitlines()
    assert lines[0] == "quotient    2" and lines[6:] == [
        "Bring down 8",
        "start       0  9  8 |0",
        "try 1   yes 0  5  5 |1",
        "try 2   yes 0  1  2 |2",
        "           ------------",
        "left       (0)(1)(2)(2)",
        "129 steps, all right; the answer is in (parentheses)",
    ]


def test_a_grid_is_said_to_bring_down_the_digits_of_a_and_no_other():
    said = " ".join(shared_solver("grid.divide").trace(98765, 43).sentences())
    named = re.findall(r"[Bb]ring the (\d) down", said)
    assert "".join(digit for digit, _ in groupby(named)) == "98765"


def replay_with(written_by_step):
    """478 + 365 by the written method, but for the digits listed under each step, by their places."""
    due, steps = BOARD_TASKS["add7"].trace(np.array([478]), np.array([365])), []
    for step in range(due.steps):
        written = due.written(step)[0].copy()
        for place, digit in written_by_step.get(step, {}).items():
            written[place] = digit
        steps.append((written, None))
    return Replay.of("", due, due.sheet(), steps, 843, 843)


def test_a_right_digit_that_is_written_again_or_late_is_not_called_wrong():
    ones = (3, 6)
    again = replay_with({1: {ones: 3}})
    assert not again.first_wrong and again.verdict == "Answer: 843. Right."
    late = replay_with({0: {ones: BLANK}, 1: {ones: 3}})
    assert ["Mistake" in sentence for sentence in late.sentences()[:2]] == [True, False]
    assert replay_with({1: {ones: 5}}).sentences()[1].endswith("wrote 5, should be 3.")


@pytest.mark.parametrize("typed", ["5²+1", "1½+1", "101₂+1", "①+1"])
def test_a_raised_digit_or_a_fraction_is_not_read_as_a_digit(refused, typed):
    assert "unknown character" in refused("solve", typed)
    assert "unknown character" in refused("solve", typed, "--model=scan.add")
    assert "unknown character" in refused("solve", typed.removesuffix("+1"), "--model=discovered.mod_7")


@pytest.mark.parametrize("name", [name for name in arith_zoo.names() if re.search(r"active|^grid|^scan", name)])
def test_every_equation_in_a_sentence_is_true(name):
    rng, said = random.Random(0), []
    for _ in range(3):
        a, b = rng.randrange(1000, 3000), rng.randrange(2, 10 if "short" in name else 99)
        said += shared_solver(name).trace(a, b).sentences()
    equations = re.findall(r"(\d[\d ×÷+−()]*) = (\d+)", " ".join(said))
    assert equations
    for left, right in equations:
        tree = ast.parse(left.translate(str.maketrans("×÷−", "*/-")), mode="eval")
        assert value_of(tree.body) == int(right), left


@pytest.mark.parametrize(
    ("name", "a", "b", "quotient", "remainder"),
    [("scan.divide", 98765, 43, "2296", "037"), ("scan.short_divide", 987, 4, "246", "3")],
)
def test_a_scans_quotient_and_remainder_have_lines_of_their_own(name, a, b, quotient, remainder):
    lines = {line.split()[0]: "".join(line.split()[1:]) for line in shared_solver(name).show(a, b).splitlines()}
    assert (lines["quotient"], lines["remainder"]) == (quotient, remainder)


def test_no_sentence_runs_into_the_next():
    traces = [shared_solver("grid.multiply").trace(987, 65), shared_solver("mul7.end_to_end").trace(2873, 1946)]
    said = [sentence for trace in traces for sentence in trace.sentences()]
    assert any("cells that work at once" in sentence for sentence in said) and "digits of this step" in said[-1]
    assert not any(re.search(r"\d\. \d", sentence) for sentence in said)


def value_of(node):
    if isinstance(node, ast.Constant):
        return node.value
    operations = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.floordiv}
    return operations[type(node.op)](value_of(node.left), value_of(node.right))


@pytest.mark.slow
def test_a_users_text_stays_text(visit):
    text = '</title></template><script>throw 1</script>"><img src=x> &amp; $data'
    trace = shared_solver("add7.end_to_end").trace(1, 2)
    page = visit(replace(trace, title=text, labels=[text] * 3).page())
    find(page, ".every-cell").click()
    assert page.title == find(page, "h2").text == texts(page, "th")[0] == text


@pytest.mark.slow
@pytest.mark.parametrize("source", ["network", "written method", "a user's method"])
def test_a_trace_displays_itself_in_a_notebook(visit, source):
    worked = (own_board if source == "a user's method" else BOARD_TASKS["add7"]).trace(np.array([19]), np.array([23]))
    page = visit((shared_solver("add7.active").trace(19, 23) if source == "network" else worked)._repr_html_())
    page.switch_to.frame(0)
    find(page, ".slider").send_keys(Keys.END)
    assert digits(page, "td.answer") == "".join(map(str, worked.board[0, -1]))


@pytest.mark.parametrize(("name", "steps"), [("add7.active", 7), ("scan.add", 3), ("grid.add", 3)])
def test_the_gif_has_a_frame_for_each_step(cli, tmp_path, name, steps):
    assert cli("solve", "19+23", f"--model={name}", f"--gif={tmp_path / 'a.gif'}").out == "42\n"
    with Image.open(tmp_path / "a.gif") as image:
        assert image.n_frames == 1 + steps + 1


def test_what_cannot_be_drawn_is_refused(refused, tmp_path):
    assert "nothing to show" in refused("solve", "19+23", "--model=long.add", f"--gif={tmp_path / 'b.gif'}")
    assert "5,000" in refused("solve", f"{10**99}*{10**99}", "--model=grid.multiply", f"--html={tmp_path / 'b'}")
