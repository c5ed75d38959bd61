"""The rule that finds the answer in a reply, the first wrong step of a scratchpad, and the comparison of models."""

import itertools
import json
import math
import random
import re

import numpy as np
import pytest

import arith_zoo
from arith_zoo.core.metrics import Rate
from arith_zoo.engine.solving.solver import digit_errors
from arith_zoo.evaluation.comparison import Comparison
from arith_zoo.evaluation.harness_scoring import process_results


@pytest.fixture
def log(tmp_path):
    def save(rows, name="log.jsonl"):
        (tmp_path / name).write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def report_on(log):
    return lambda problem, *replies, **flags: arith_zoo.evaluate(
        predictions=log([{"problem": problem, "reply": reply} for reply in replies]), **flags
    )


def only(counts):
    (name,) = [name for name, count in counts.items() if count]
    return name


@pytest.mark.parametrize(
    ("reply", "verdict", "rule"),
    [
        ("5400", "right", "plain_number"),
        ("\\boxed{5,\\!400}", "right", "boxed"),
        ("\\(\\boxed{\\mathbf{5\\,400}}\\), which is 100% sure", "right", "boxed"),
        ("\\\\boxed{5,\\,400}", "right", "boxed"),
        ("\\boxed{5, 400}", "right", "boxed"),
        ("5'400 is 75\\*72", "right", "stated"),
        ("<think>5300? No. <answer>5400</answer>", "right", "boxed"),
        ("<answer>5400</answer> after 2 tries", "right", "boxed"),
        ("The answer is 5300. No, I lost a carry: \\boxed{5400}", "right", "boxed"),
        ("#### 1. Tens\n75*70\n#### 2 Ones\n\\boxed{5400}", "right", "boxed"),
        ("\\boxed{product} = 5400", "right", "stated"),
        ("\\boxed{\\dfrac{10800}{2} = 5400}", "right", "boxed"),
        ("\\boxed{\\dfrac{3}{5400}}", "no_answer", "boxed"),
        ("\\boxed{5400} or rather \\boxed{\\textbf{5401}}", "wrong_number", "boxed"),
        ("   75\n\N{MULTIPLICATION SIGN} 72\n-----\n 5400", "right", "stated"),
        ("To get the answer, multiply 70 by 75.\nThen add, for 5400", "right", "last_number"),
        ("The answer is 5400, not 5300.", "right", "announced"),
        ("The answer is 5300 rather than 5400.", "unclear", "announced"),
        ("The answer is 5400 (5250 + 150).", "right", "announced"),
        ("The answer is 5400 because 75*70 is 5250.", "right", "announced"),
        ("Write **0** first. So 75 x 72 = 5400", "right", "stated"),
        ("75*72 = 5400\nCheck: 5400/72 = 75", "right", "stated"),
        ("The answer is 5400.\n\nQ: What is 2*3?\nA: The answer is 6.", "right", "announced"),
        ("5400\n\n2*3=6\nThe answer is 6", "right", "first_line"),
        ("75*72 = - 5400", "wrong_number", "stated"),
        ("It is negative 5400", "wrong_number", "stated"),
        ("That costs -$5,400", "wrong_number", "last_number"),
        ("5400 million", "no_answer", "first_line"),
        ("\\sqrt{5400}", "unclear", "last_number"),
        ("\\boxed{5400}\nSo the answer is 5300.", "right", "boxed"),
        ("The answer is 5300.\n\\boxed{5400}", "right", "boxed"),
        ("\\boxed{5300}\n#### 5400", "unclear", "after_hashes"),
        ("\\boxed{5300} or \\boxed{5400}", "unclear", "boxed"),
        ("5400\nSorry, the answer is 5300.", "unclear", "announced"),
        ("5300 or 5400", "unclear", "last_number"),
        ('{"steps": [{"result": 5250}], "Final answer": "5,400", "sure": 90}', "right", "json_field"),
        ('```json\n{"result": 5300, "second": 5400}\n```', "wrong_number", "json_field"),
        ("\\begin{align*} 75 \\times 72 &= 5250 + 150 \\\\ &= 5400 \\end{align*} in 2 steps", "right", "stated"),
        ("Answer:\n  75\nx 72\n----\n 150 (75 x 2)\n5250\n----\n5400\nThat took 2 rows.", "right", "stated"),
        ('{"answer": 5300} Sorry: {"answer": 5400}', "right", "announced"),
        ('It is 5400.\nQ: 2*3?\n{"answer": 6}', "right", "stated"),
        ("75 x 72 => <b>5400</b></s>", "right", "stated"),
        ("The answer is *5400*.", "right", "announced"),
        ("75\nx 72\n= 5400", "right", "stated"),
        ("75 x 72 = 75 x (70 + 2)\n\n= 5250 + 150\n\n= 5400", "right", "stated"),
        ("It is 5400. On second thought, 5300.", "unclear", "stated"),
        ("It is 5400.0000", "right", "stated"),
        ("It is 5400.000", "unclear", "stated"),
        ("5300,5400", "unclear", "first_line"),
        ("75*72 = 5300. No, it's 5400.", "right", "stated"),
        ("75*72 = 5400\n5400 + 1 = 5401\nSo 75*72 is 5401.", "unclear", "stated"),
        ("75*72 = 5400. So 75*72 is 5400 + 72.", "unclear", "stated"),
        ("75*72 = 5400. So 75*72 is 5400 + 72, which is 5472.", "unclear", "stated"),
        ("I cannot.\nQ: What is 5399+1?\nA: \\boxed{5400}", "unclear", None),
        ("\x1b[1;32m5400\x1b[0m", "right", "plain_number"),
        ("\x1b[31mIt is \x1b[1m5300\x1b[0m.", "wrong_number", "stated"),
        ("\\begin{array}{r}\n75 \\\\\n\\times 72 \\\\\n\\hline\n5400\n\\end{array}", "right", "stated"),
        ("{'result': 5400}", "right", "stated"),
        ("75*72 = 5400. So 75*72 indeed equals 5300.", "unclear", "stated"),
        ("75*72 = 5400, so we end up with 5300.", "unclear", "last_number"),
        ("75*72 = 5400\nAdd the carry: 5400 + 10 = 5410", "unclear", "stated"),
        ("75*72 = 5400\n5400 + 72 = 5472\n" * 2, "unclear", "stated"),
        ("75*72 is 5400 by 3.", "unclear", "stated"),
        ("75*72 = 5250 + 150 = 5400. Check: 5400 - 150 = 5250", "right", "stated"),
        ("75*72 = 5300. Let me recheck. The answer is 5400.", "right", "announced"),
        ("75*70 = 5250 and 75*2 = 150. Adding 5250 and 150 gives 5400.", "right", "last_number"),
        ("5300 or 5500", "wrong_number", "last_number"),
        ("<think>\\boxed{5300}? No.</think>It is 5400.", "right", "stated"),
        ("The answer is 5400, I guess.\n</think>\n\nIt is 5300.", "wrong_number", "stated"),
        ("[THINK]\\boxed{1}[/THINK]75*72=5400", "right", "stated"),
        ("<think>The answer is 5400. Let me", "cut_off", "unfinished_thinking"),
        ("75*2=150, 0+150=150\n75*7=525, 150+5250=5400", "cut_off", "unfinished_scratchpad"),
        ("75*2=150, 0+150=150\n75*7=525, 150+5250=5400\n####", "cut_off", "unfinished_scratchpad"),
        ("75*2=150, 0+150=150\n75*7=525, 150+5250=5400\n5400", "right", "last_number"),
        ("75*2=150, 0+150=150\n#### 5400\n\n2*3=2*3=6, 0+6=6\n#### 6", "right", "after_hashes"),
    ],
)
def test_each_reply_gets_a_class_and_the_rule_that_decided(report_on, reply, verdict, rule):
    report = report_on("75*72", reply)
    assert (only(report["classes"]), report["rules"]) == (verdict, {rule: 1} if rule else {})
    assert report["whole_answer"]["k"] == (verdict != "right")


@pytest.mark.parametrize("reply", ["", "I cannot.", "<think>5400</think>", "It is not 5300."])
def test_a_reply_may_have_no_answer_at_all(report_on, reply):
    assert only(report_on("75*72", reply)["classes"]) == "no_answer"


OPENINGS = [
    "",
    "Sure! ",
    "Let us work out {p} in 2 steps.\n\n",
    "First, {x} + 1 = {y}.\n",
    "1. Line them up.\n2. Go.\n",
]
ASSERTIONS = [
    *("{p} = {n}", "**{p} = {n:,}**", "{p} is equal to {n}.", "{n} is the result of {p}.", "${p} = {x} + 1 = {n}$"),
    *("The answer is {n}.", "Answer: {n}", "The {name} is {n:,}.", "It is {n}, I think.", "I get {n}."),
    "The answer is:\n {a}\n{op} {b}\n-----\n {n}",
]
MENTIONS = [
    *(
        "It is not {n}.",
        "It is more than {n}.",
        "{p} \\approx {n}",
        "{p} != {n}",
        "Is the answer {n}?",
        "{n} is too low.",
    ),
    *("The answer is {n} or {x}.", "Either {x} or {n}.", "It might be {n}.", "I wonder whether {p} = {n}.", "\\pm {n}"),
    *("Options:\n- {x}\n- {n}", "A bound is {n}.", "{p} = {n} is false.", "It is {n} to {x}.", "{p} = {n}. Oops, {x}."),
    *("It is {n} plus the carry.", "It is {n}, give or take 5.", "Does {p} equal {n}", "{p} = {n}\nEdit: {x}"),
]
SEQUELS = [
    *("", "\nConfidence: {m}", "\n\nCheck: {x} - {y} = {m}", "\nAsk me if you have {m} more.", " [{m}]"),
    *("\n\nQ: What is {x} + {y}?\nA: The answer is {m}.", "\n{x} {op} {y} = {m}", "\nWhat is {x} * 2?\nIt is {m}."),
]


def put_together(log, cores, in_core, in_sequel):
    """The classes of seeded replies of an opening, a core and a sequel. The last two say what each of those holds."""
    rng, rows = random.Random(0), []
    for core, sequel, opening in itertools.product(cores, SEQUELS, OPENINGS):
        op, name = rng.choice([("+", "sum"), ("-", "difference"), ("*", "product")])
        a, b = rng.randrange(200, 9999), rng.randrange(3, 99)
        right = {"+": a + b, "-": a - b, "*": a * b}[op]
        n, m = (right + (held != "right") * rng.choice([-1000, -100]) for held in (in_core, in_sequel))
        parts = {"p": f"{a} {op} {b}", "a": a, "op": op, "b": b, "name": name}
        parts |= {"n": n, "m": m, "x": right + 200, "y": right + 201}
        if "{m}" in sequel or in_sequel != "right":
            rows.append({"problem": parts["p"], "reply": (opening + core + sequel).format(**parts)})
    classes = arith_zoo.evaluate(predictions=log(rows))["classes"]
    return {name for name, count in classes.items() if count}


def test_a_reply_that_asserts_the_right_number_is_right_whatever_stands_around_it(log):
    assert put_together(log, ASSERTIONS, "right", "other") == {"right"}


def test_a_reply_that_holds_the_right_number_and_does_not_assert_it_is_unclear(log):
    assert put_together(log, MENTIONS, "right", "other") == {"unclear"}
    assert put_together(log, ASSERTIONS, "other", "right") == {"unclear"}


@pytest.mark.parametrize("opening", ["", "No idea. ", "75*72 is hard.\n"])
@pytest.mark.parametrize(
    "aside", ["5000 + 400 = 5400", "Add 5000 and 400, and you get 5400.", "The sum of 5000 and 400 is 5400."]
)
def test_an_unrelated_sum_that_gives_the_right_number_asserts_nothing(report_on, opening, aside):
    assert only(report_on("75*72", opening + aside)["classes"]) == "unclear"


def test_a_sum_of_an_expressions_own_numbers_is_related_to_it(report_on):
    replies = ["Here it is:\n 120\n 345\n+ 60\n----\n 525", "Regroup: 345 + 60 + 120 = 525"]
    assert only(report_on("120+345+60", *replies)["classes"]) == "right"
    assert only(report_on("120+345+60", "500 + 25 = 525")["classes"]) == "unclear"


def test_a_reply_without_the_right_number_is_never_in_doubt(log):
    assert put_together(log, ASSERTIONS, "other", "other") == {"wrong_number"}
    assert put_together(log, MENTIONS, "other", "other") == {"wrong_number", "no_answer"}


def test_an_explicit_answer_decides(log):
    explicit = ["\\boxed{{{n}}}", "<answer>{n}</answer>", "#### {n}\n", '{{"answer": {n}, "other": {x}}}']
    assert put_together(log, explicit, "right", "other") == {"right"}
    assert put_together(log, explicit, "other", "right") == {"wrong_number"}


def test_a_reply_that_reached_the_token_limit_is_cut_off_whatever_it_says(log):
    rows = [{"problem": "6*7", "reply": reply, "finish_reason": "length"} for reply in ("42", "6*7 = 4", "It is 42")]
    report = arith_zoo.evaluate(predictions=log([*rows, {**rows[0], "finish_reason": "stop"}]))
    assert (report["classes"]["cut_off"], report["classes"]["right"], report["strict"]["k"]) == (3, 1, 3)


def test_unclear_replies_make_the_headline_a_range(cli, log, tmp_path):
    rows = [{"problem": "6*7", "reply": reply} for reply in ("42", "41", "Maybe 42", "6*7 = 42. So the answer is 41.")]
    path = log([*rows, {"problem": "2 * (3 + 4)", "reply": "Under 14"}])
    headline = arith_zoo.evaluate(predictions=path)["whole_answer"]
    assert (headline["k"], headline["range"]["k"], headline["range"]["error"]) == (4, (1, 4), (0.2, 0.8))
    assert headline["range"]["interval"] == (Rate(1, 5).interval()[0], headline["interval"][1])
    out = cli("evaluate", f"--predictions={path}", f"--plot={tmp_path / 'a.svg'}").out
    assert "1 to 4 of 5 = 20.0% to 80.0% [3.62%, 96.4%]" in out and "1 to 3 of 4 = 25.0% to 75.0%" in out
    assert "if the unclear replies are right" in (tmp_path / "a.svg").read_text()
    assert "last state another result for the problem: 1" in out
    assert "range" not in arith_zoo.evaluate(predictions=log(rows[:2]))["whole_answer"]


@pytest.mark.parametrize("task", ["add", "divide"])
def test_a_function_a_file_and_the_harness_are_scored_by_one_rule(log, task):
    examples = list(arith_zoo.text_examples(task, split="test", count=30, max_digits=3))
    forms = itertools.cycle(["{}", "It is {}. Check: 1+1 = 2", "It is below {}", "No idea", "\\boxed{{-1}}"])
    replies = {example["prompt"]: next(forms).format(example["completion"]) for example in examples}
    path = log([{**example, "reply": replies[example["prompt"]]} for example in examples])

    def model(prompts):
        return [replies[prompt] for prompt in prompts]

    of_file = arith_zoo.evaluate(predictions=path)
    assert of_file["classes"]["unclear"] == 6
    for of_function in (
        arith_zoo.evaluate(model, task, count=30, max_digits=3),
        arith_zoo.evaluate(model, task, problems=path),
    ):
        assert all(of_function[key] == of_file[key] for key in ("whole_answer", "classes", "strict", "by_length"))
    matches = sum(process_results(example, model([example["prompt"]]))["exact_match"] for example in examples)
    assert matches == of_file["classes"]["right"]


@pytest.mark.parametrize(
    ("problems", "failing", "spoilt"), [(200, 0.05, 1), (200, 0.01, 0.9), (30, 0.3, 0.5), (200, 1, 0.02)]
)
def test_the_interval_for_wrong_digits_takes_the_problem_as_its_unit(problems, failing, spoilt):
    """A share of the problems fail, and in those each of 1 to 40 digits is spoilt with some chance."""
    rng, covered, widths = np.random.default_rng(0), 0, []
    for _ in range(1000):
        digits = rng.integers(1, 41, problems)
        rate = Rate.of_groups(rng.binomial(digits, spoilt * (rng.random(problems) < failing)).tolist(), digits.tolist())
        low, high = rate.interval()
        covered += low <= failing * spoilt <= high
        widths.append(high - low)
    assert covered > 930 and np.mean(widths) < 4.5 / math.sqrt(problems) * math.sqrt(failing * spoilt + 2 / problems)


def test_wrong_digits_in_one_problem_say_less_than_as_many_in_several():
    right = [1111] * 50
    together, apart = (digit_errors(wrong + right[len(wrong) :], right, 10) for wrong in ([2222] * 3, [1112] * 12))
    assert together.share == apart.share and together.interval()[1] > apart.interval()[1]
    assert (together + apart).interval() == digit_errors(
        [2222] * 3 + [1112] * 12 + [1111] * 85, right * 2, 10
    ).interval()
    assert together.complement().interval()[0] == pytest.approx(1 - together.interval()[1])


def test_latex_keeps_the_longest_numbers_whole(report_on):
    digits = "".join(random.Random(0).choices("123456789", k=9999))
    grouped = ",\\!".join(re.findall("...", digits))
    assert (
        report_on(f"{digits}+0", f"\\boxed{{\\text{{{digits}}}}}", f"$\\boxed{{{grouped}}}$")["classes"]["right"] == 2
    )


@pytest.mark.parametrize(
    "form",
    [
        "The quotient is **{q}**, and the remainder is **{r}**.",
        "- Quotient: {q}\n- Remainder: {r}\n\nCheck: 5*4+3 = 23",
        "Quotient: \\boxed{{{q}}}. Remainder: \\boxed{{{r}}}.",
        "The remainder is {r} and the quotient is {q}.",
        "The quotient and remainder are {q} and {r}.",
        "23 / 5 = {q} (remainder {r})",
        "The quotient of 23 divided by 5 is {q}, and the remainder of 23 divided by 5 is {r}.",
        "The quotient is {q}. The remainder when 23 is divided by 5 is {r}.",
        "The quotient and remainder of 23 / 5 are {q} and {r}.",
        "23 / 5 = {q} and 23 mod 5 = {r}",
        "{q} remainder {r} is the result of 23/5",
        '{{"remainder": {r}, "answer": {q}}}',
        "({q}, {r})",
        "{q}, with {r} left over",
        "\\boxed{{{q} \\text{{ R }} {r}}}",
    ],
)
def test_a_quotient_and_a_remainder_are_read_in_words(report_on, form):
    replies = [form.format(q=q, r=r) for q, r in [(4, 3), (3, 4), (4, 2), (6, 3)]]
    classes = report_on("23/5", *replies)["classes"]
    # The check holds both of the right numbers.
    assert (classes["right"], classes["wrong_number"], classes["unclear"]) == (
        (1, 1, 2) if "Check" in form else (1, 3, 0)
    )
    assert report_on("23/5", replies[0])["whole_answer"]["k"] == 0


def test_strict_takes_our_own_remainder_and_a_prompt_may_ask_for_one(report_on):
    assert report_on("23/5", "4 R 3", "4 R 2", "4 remainder 3", strict=True)["whole_answer"]["k"] == 2
    assert report_on("What is 23/5? Give the quotient and the remainder.", "4", "4 R 3")["whole_answer"]["k"] == 1


@pytest.mark.parametrize(
    "form", ["It is {} in base 6.", "\\boxed{{{}_6}}", "${}_{{6}}$", "{}\N{SUBSCRIPT SIX}", "**{}** (base 6)", "({})_6"]
)
def test_a_stated_base_is_read(report_on, form):
    assert report_on("In base 6: 5*3=", form.format(23))["classes"]["right"] == 1
    wrong = [form.format(15), form.format(23).replace("6", "8").replace("\N{SUBSCRIPT SIX}", "\N{SUBSCRIPT EIGHT}")]
    assert report_on("In base 6: 5*3=", *wrong)["classes"]["wrong_number"] == 2


def test_replies_that_begin_inside_their_thinking_are_noticed_or_stated(report_on):
    replies = ["Hm.</think>12", "Hm.</think>12", "I get 12, but wait"]
    report = report_on("3*4", *replies)
    assert report["classes"]["cut_off"] == 1 and "--nostarts_thinking" in report["decisions"][0]
    assert report_on("3*4", *replies, starts_thinking=False)["classes"]["right"] == 3
    assert report_on("3*4", *replies[1:])["classes"]["right"] == 2
    assert report_on("3*4", *replies[1:], starts_thinking=True)["classes"]["cut_off"] == 1


def failures_of(cli, path, *flags):
    outcome = cli("evaluate", f"--predictions={path}", f"--failures={path}.failures", "--json", *flags)
    with open(f"{path}.failures") as file:
        return json.loads(outcome.out), list(map(json.loads, file))


def test_failures_carry_their_class_and_read_back(cli, log):
    path = log([{"problem": "2*3", "reply": reply} for reply in ["6", "7", "no", "<think>", "6 or 7", None]])
    report, failures = failures_of(cli, path)
    assert [row["class"] for row in failures] == ["wrong_number", "no_answer", "cut_off", "unclear", "no_reply"]
    assert set(report["classes"].values()) == {1} and report["whole_answer"]["k"] == 5
    assert arith_zoo.evaluate(predictions=log(failures[1:]))["whole_answer"]["k"] == 4


@pytest.mark.parametrize(
    ("problem", "working", "step", "kind"),
    [
        ("58+67", "8+7+0=14\n5+6+1=12\n#### 124", 1, "wrong_sum"),
        ("58+67", "8+7+0=15\n5+6+0=11\n#### 115", 2, "wrong_carry"),
        ("58+67", "8+7+0=15\n5+7+1=13\n#### 135", 2, "miscopied_number"),
        ("58+67", "7+8+0=15\n6+5+1=12\n0+0+1=1\n#### 126", 4, "miscopied_answer"),
        ("58+67", "8+7+0=15\n#### 15", 2, "missing_line"),
        ("58+67", "8+7+0=15\n5+6+1=12\n1+1+1=3\n#### 325", 3, "extra_line"),
        ("58+67", "8+7+0=15\nand so on\n#### 12", 2, "unreadable_line"),
        ("52-17", "2-7-0=5\n5-1-0=4\n#### 45", 1, "wrong_borrow"),
        ("52-17", "12-7-0=5\n5-1-1=4\n#### 45", 2, "wrong_difference"),
        ("46*23", "46*3=128, 0+128=128\n46*2=92, 128+920=1048\n#### 1048", 1, "wrong_partial_product"),
        ("46*23", "46*3=138, 0+138=138\n46*2=92, 138+92=230\n#### 230", 2, "wrong_shift"),
        ("46*23", "46*3=138, 0+138=138\n46*2=92, 183+920=1103\n#### 1103", 2, "miscopied_number"),
        ("46*23", "23 * 6 = 138, 0 + 138 = 138\n23 * 4 = 92, 138 + 920 = 1068\n#### 1068", 2, "wrong_sum"),
        ("46*203", "46*3=138, 0+138=138\n46*2=92, 138+9200=9339\n#### 9339", 2, "wrong_sum"),
        ("46*23", "46*3=139, 0+139=139\n46*2=9", 1, "wrong_partial_product"),
        ("46*23", "46*3=138, 0+138=138\n46*2=9", None, None),
        ("95/4", "9-1*4=5\n55-9*4=19\n#### 19 R 19", 1, "wrong_quotient_digit"),
        ("95/4", "9-2*4=1\n15-3*4=2\n#### 23 R 2", 2, "wrong_difference"),
    ],
)
def test_the_first_wrong_step_and_its_kind(cli, log, problem, working, step, kind):
    _, (failure,) = failures_of(cli, log([{"problem": problem, "reply": working}]))
    assert (failure["first_wrong_step"], failure.get("first_wrong_step_kind")) == (step, kind)


@pytest.mark.parametrize("task", ["add", "subtract", "multiply", "divide"])
@pytest.mark.parametrize("base", [10, 16])
def test_a_changed_digit_is_found_on_its_line_though_the_answer_is_right(cli, log, task, base):
    rng, rows, changed = random.Random(1), [], []
    for example in arith_zoo.text_examples(task, "scratchpad", base=base, count=60, max_digits=9):
        lines = example["completion"].splitlines()
        rows.append({**example, "reply": example["completion"]})
        place = rng.randrange(len(lines) - 1)
        digit = rng.choice(list(re.finditer("[0-9A-F]", lines[place])))
        other = rng.choice([new for new in "123456789" if new != digit[0]])
        lines[place] = lines[place][: digit.start()] + other + lines[place][digit.end() :]
        rows.append({**example, "reply": "\n".join(lines)})
        changed.append(place + 1)
    report = arith_zoo.evaluate(predictions=log(rows))
    assert (report["whole_answer"]["k"], report["working"]["scratchpads"]) == (0, 120)
    assert report["working"]["right_by_wrong_working"]["lines"] == list(range(2, 121, 2))
    assert report["working"]["by_step"] == [{"step": n, "count": changed.count(n)} for n in sorted(set(changed))]
    assert "Right answers from wrong working: 60" in cli("evaluate", f"--predictions={log(rows)}").out


def two_models(log, both, only_first, only_second, neither):
    """Their files hold the shared problems in different orders and words, and each has one problem of its own."""
    pairs = [(1, 1)] * both + [(1, 0)] * only_first + [(0, 1)] * only_second + [(0, 0)] * neither
    first = [{"problem": f"{n}+1", "reply": str(n + pair[0])} for n, pair in enumerate(pairs)]
    second = [{"question": f"What is {n} plus 1?", "response": str(n + pair[1])} for n, pair in enumerate(pairs)]
    first.append({"problem": "2*2", "reply": "4"})
    second.append({"question": "3*3", "response": "0"})
    return [log(first, "_first$x^$.jsonl"), log(second[::-1], "second.jsonl")]


@pytest.mark.parametrize("counts", [(36, 12, 2, 0), (5, 3, 3, 1), (9, 0, 0, 0), (10, 600, 700, 3), (0, 0, 7, 0)])
def test_mcnemars_test_is_exact(log, counts):
    result = arith_zoo.evaluate(predictions=two_models(log, *counts))
    (comparison,), (_, first, second, _) = result["comparisons"], counts
    tail = sum(math.comb(first + second, k) for k in range(min(first, second) + 1))
    assert comparison["p_value"] == pytest.approx(min(1, 2 * tail / 2 ** (first + second)), rel=1e-9)
    assert (comparison["shared"], comparison["difference"]) == (sum(counts), (first - second) / sum(counts))
    assert comparison["interval"][0] <= comparison["difference"] <= comparison["interval"][1]
    assert [model["whole_answer"]["n"] for model in result["models"]] == [sum(counts) + 1] * 2


def test_the_interval_covers_the_true_difference_about_as_often_as_it_says():
    rng, covered = random.Random(0), 0
    for _ in range(2000):
        cells = rng.choices(range(4), [0.6, 0.2, 0.05, 0.15], k=100)
        low, high = Comparison("a", "b", *map(cells.count, range(4))).interval
        covered += low <= 0.15 <= high
    # The standard error of this share is 0.5%.
    assert 0.935 < covered / 2000 < 0.97


@pytest.mark.parametrize(("unclear", "holds"), [(0, True), (2, True), (8, False)])
def test_a_comparison_says_whether_its_verdict_holds_whatever_the_unclear_replies_meant(cli, log, unclear, holds):
    first = log([{"problem": f"{n}+1", "reply": n + 1} for n in range(10, 22)], "first.jsonl")
    replies = {n: f"Perhaps {n + 1}" if n < 10 + unclear else "0" for n in range(10, 22)}
    second = log([{"problem": f"{n}+1", "reply": reply} for n, reply in replies.items()], "second.jsonl")
    (comparison,) = arith_zoo.evaluate(predictions=[first, second])["comparisons"]
    assert (comparison["better"], comparison["holds_at_both_ends"]) == (str(first), holds)
    assert [end["difference"] for end in comparison["ends"]] == ([1, (12 - unclear) / 12] if unclear else [])
    out = cli("evaluate", f"--predictions={first}", f"--predictions={second}").out
    assert ("holds at both ends" in out, "does not hold" in out) == (holds and unclear > 0, not holds)


def test_several_models_share_a_report_a_plot_and_a_file_of_failures(cli, log, tmp_path):
    first, second = two_models(log, 36, 12, 2, 0)
    command = ["evaluate", f"--predictions={first}", f"--predictions={second}"]
    outcome = cli(*command, f"--plot={tmp_path / 'both.svg'}", f"--failures={tmp_path / 'failures'}")
    assert f"p = 0.0129, so at the 5% level {first} is better" in outcome.out and "more than once" not in outcome.err
    assert all(path.name in (tmp_path / "both.svg").read_text() for path in (first, second))
    models = [json.loads(line)["model"] for line in (tmp_path / "failures").read_text().splitlines()]
    assert models == [str(first)] * 2 + [str(second)] * 13

    third = log([{"problem": "9*9", "reply": "81"}], "third.jsonl")
    result = json.loads(cli(*command, f"--predictions={third}", "--json", "--lengths=1..2,1..2").out)
    assert [(pair["shared"], pair["p_value"] is None) for pair in result["comparisons"]] == [(50, 0), (0, 1), (0, 1)]
    assert result["models"][1] == json.loads(cli(command[0], command[2], "--json", "--lengths=1..2,1..2").out) | {
        "model": str(second)
    }


def test_a_flag_that_is_given_twice_gets_a_warning(cli, log):
    command = ["evaluate", f"--predictions={log([{'problem': '1+1', 'reply': '2'}])}"]
    assert "--lengths is given more than once" in cli(*command, "--lengths=1", "--lengths", "2").err
    assert "--strict is given more than once" in cli(*command, "--strict", "--nostrict").err
    assert not cli(*command, "--lengths=1", "--strict").err
