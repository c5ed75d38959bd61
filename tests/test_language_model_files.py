"""Benchmarks and logs of language models, in the shapes that they really take."""

import datetime
import json
import random

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

import arith_zoo
from arith_zoo.core.tables import limits
from arith_zoo.evaluation.problem_files.problems import Reading, read_problems

LONG = 10**30 + 7


@pytest.fixture
def saved(tmp_path):
    def save(content):
        text = content if isinstance(content, str) else "".join(f"{json.dumps(row)}\n" for row in content)
        (tmp_path / "file").write_text(text, encoding="utf-8")
        return tmp_path / "file"

    return save


def asked(path, **reading):
    problems = read_problems(path, Reading(**reading))
    return list(zip(problems.a, problems.symbols, problems.b, strict=True))


def wrong(path, **flags):
    return arith_zoo.evaluate(predictions=path, **flags)["whole_answer"]["k"]


@pytest.mark.parametrize(
    ("prompt", "problem"),
    [
        ("Q: What is 31 plus 8?\nA:", (31, "+", 8)),
        ("Compute 7 multiplied by -6.", (7, "*", -6)),
        ("What's 90 Divided By 4", (90, "/", 4)),
        ("what is -3 minus -9? Reply with digits only.", (-3, "-", -9)),
        ("$15 \\times 4$ =", (15, "*", 4)),
        ("Multiply these: **15 x 4**", (15, "*", 4)),
        ("What is 15*4 (no working)?", (15, "*", 4)),
        ("1 5 * 4 0 =", (15, "*", 40)),
        ("1+1=2\n3+4=7\n20+22=", (20, "+", 22)),
        ("Q: What is 1 plus 1? A: 2\n\nQ: What is 6 times 7? A:", (6, "*", 7)),
        ("What is 5 \N{EN DASH} 3?", (5, "-", 3)),
        ("(6 * 7) = ?", (6, "*", 7)),
        ("In base 16: FF+A=", (255, "+", 10)),
        ("In base 12: What is B / 2? Answer below.", (11, "/", 2)),
        (f"What is {LONG} minus 1?", (LONG, "-", 1)),
    ],
)
def test_a_problem_is_found_in_its_prompt(saved, prompt, problem):
    assert asked(saved([{"prompt": prompt}])) == [problem]


@pytest.mark.parametrize(
    "prompt",
    [
        "Ada has 3 pears and buys 4 more. How many has she?",
        "Ada has 3 bags of 4 plus 2 pears.",
        "Ada is 3 + 4. How old is her twin's mother?",
        "What is half of 8 plus 2?",
        "What is 5 plus 3 squared?",
        "What is negative 5 plus 3?",
        "What is 5+3? Then double it.",
        "What is 5+3!",
        "What is 5+3i?",
        "Is 5 more than 3?",
        "Is 5+3 correct?",
        "What is the number after 5+3?",
        "Find the sum of the numbers 1 to 10.",
        "Take 1+2, add 7, and then 4+5",
        "12:4+1",
        "12*3=6\n14*3=2\n15*3=",
        "What is 1+2, or 3+4?",
        "What is 1,234 plus 5?",
        "What is 1.5 plus 2?",
        "What is 2^3+1?",
        "What is 2**3?",
        "sqrt(9)+1",
        "If x + 3 = 5, what is x?",
        "Solve:\n- 5+3",
        "1 2+3",
        "1\t234+5",
        "In base 7: 18+1=",
        "What is 6/(3-3)?",
    ],
)
def test_a_problem_that_is_not_certain_is_refused(saved, prompt):
    with pytest.raises(ValueError, match=r"line 1: .*--skip_unreadable"):
        asked(saved([{"prompt": prompt}]))


@pytest.mark.parametrize(
    ("prompt", "word", "key"),
    [
        ("Ada is 3 + 4. How old is her twin's mother?", "mother", 35),
        ("What is half of 8 plus 2?", "half", 6),
        ("What is 5 plus 3 squared?", "squared", 14),
        ("What is negative 5 plus 3?", "negative", -2),
        ("What is 5+3? Then double it.", "double", 16),
        ("What is 56*7? Keep the tens digit alone.", "tens", 9),
        ("Was ist die Quersumme von 56*7?", "quersumme", 14),
        ("Find the difference between 3 and 10.", "difference", 7),
    ],
)
def test_words_that_could_change_a_problem_are_named_and_a_key_settles_it(refused, saved, prompt, word, key):
    path = saved([{"prompt": prompt, "reply": str(key)}])
    message = refused("evaluate", f"--predictions={path}")
    assert f"'{word}'" in message and "--template=" in message
    path = saved([{"prompt": prompt, "answer": key, "reply": str(key)}])
    assert "1 of its 1 keys disagree" in refused("evaluate", f"--predictions={path}")
    assert "1 of its 1 keys disagree" in refused("solve", f"--file={path}")


RIGHT = [
    *("5,400", "5 400", "5400.", "5 4 0 0", "$5{,}400$", "5400.0", " 5400\n\n75*73=5475", "**5,400**."),
    "75 * 72 = 5400",
    "75 times 72 is 5,400.",
    "5400 is the product of 75 and 72.",
    "**Step 1** 75*70=5250\n**Step 2** add 150, which gives **5400** in 2 steps",
    "So \\boxed{\\text{5400}}, in 2 steps.",
    "75*70=5250, 5250+150=5400\n#### 5400\nNext is number 7",
    "#### Step 1\n75*72 is 5400",
    "The answer is 5400. It took 3 steps.",
    "You can add or multiply 2 ways. I get 5400",
]
WRONG = ["5401", "-5400", "5400.5", "5.400", "54,00", "5.4e3", "15400", "5300 or 5400", "10800/5400", "75*72", "No."]


@pytest.mark.parametrize("reply", RIGHT + WRONG)
def test_the_answer_is_found_in_a_reply(saved, reply):
    assert wrong(saved([{"problem": "75*72", "reply": reply}])) == (reply in WRONG)


@pytest.mark.parametrize(
    ("key", "reply", "is_right"),
    [
        ("", "4 R 3", True),
        ("", "23 / 5 = 4 r3", True),
        ("4 R 3", "The quotient is 4 and the remainder is 3.", True),
        ("4", "4", True),
        ("4 R 3", "4", False),
        ("4", "4 remainder 2", False),
        ("4", "4.6", False),
    ],
)
def test_a_remainder_is_graded_if_the_reply_or_the_key_has_one(saved, key, reply, is_right):
    assert wrong(saved([{"problem": "23/5", "answer": key, "reply": reply}])) == (not is_right)


def test_the_rule_keeps_every_digit_and_never_looks_at_the_right_answer(saved):
    rng = random.Random(0)
    numbers = [rng.randrange(10 ** rng.randint(1, 60)) for _ in range(100)]
    rows = [{"problem": f"{n}+0", "reply": f"Maybe {n:,}? No: it is {n + i % 2:,}."} for i, n in enumerate(numbers)]
    assert wrong(saved(rows)) == 50


def test_the_strict_count_stands_beside_the_other_and_failures_keep_the_reply(cli, saved, tmp_path):
    path = saved([{"question": "2+2", "response": reply} for reply in ("4", "It is 4.", "=SUM(5)")])
    report = json.loads(cli("evaluate", f"--predictions={path}", "--json", f"--failures={tmp_path / 'f'}").out)
    assert (report["whole_answer"]["k"], report["strict"]["k"], report["graded"]) == (1, 2, "response")
    assert json.loads((tmp_path / "f").read_text())["reply"] == "=SUM(5)"
    assert wrong(path, strict=True) == 2 and wrong(tmp_path / "f") == 1


@pytest.mark.parametrize(
    ("record", "flags", "graded"),
    [
        ({"prompt": "2+2=", "completion": "4", "reply": "5"}, {}, "reply"),
        ({"input": "2+2=", "target": "4", "output": "5"}, {}, "output"),
        ({"a": 2, "op": "plus", "b": 2, "label": "4", "Model Output": "5"}, {}, "Model Output"),
        ({"a": 2, "op": "+", "b": 2, "label": "easy", "prediction": 5, "reply": "4"}, {}, "prediction"),
        ({"doc": {"prompt": "2+2="}, "target": "4", "resps": [["5"]], "filtered_resps": ["4"]}, {}, "resps"),
        ({"x": 2, "y": 2, "said": "5"}, {"columns": "a:x,b:y,prediction:said", "op": "+"}, "said"),
        ({"prompt": "2+2=", "choices": [{"text": "5"}]}, {"columns": {"prediction": "choices.0.text"}}, "choices.text"),
        (
            {"messages": [{"role": "user", "content": "2+2?"}, {"role": "assistant", "content": "5"}]},
            {},
            "messages.assistant",
        ),
    ],
)
def test_the_reply_is_graded_and_not_the_key(saved, record, flags, graded):
    report = arith_zoo.evaluate(predictions=saved([record]), **flags)
    assert (report["graded"], report["whole_answer"]["k"]) == (graded, 1)


def test_a_report_on_the_key_says_so_and_names_what_went_unread(cli, saved):
    out = cli("evaluate", f"--predictions={saved('problem;answer;id' + chr(10) + '2+2;4;5')}").out
    assert "Graded: answer, which may be the answer key" in out and "Unread: 'id'" in out


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("x,y,said\n1,2,3\n", [], "The columns are 'x', 'y', 'said'"),
        ([{"x": 1, "inner": {"y": 2}}], [], "The columns are 'x', 'inner.y'"),
        ([{"problem": "1+1"}], ["--columns=prediction:said"], "no column 'said'. The columns are 'problem'"),
        ([{"problem": "1+1", "reply": "2", "response": "3"}], [], "the reply could be 'response', 'reply'"),
        ("problem;answer;guess\n2+2;4;5", [], "the replies could be in 'guess'"),
        ([{"problem": "1+1"}], ["--columns=guess:x"], "unknown role"),
        ([{"problem": "1+1"}], ["--op=+"], "gives its own operators"),
        ("a,b\n1,2\n", [], "--op would give it"),
        ("1+1=2\n", ["--op=+"], "need a header"),
        ("1+1=2\n", ["--reversed=yes"], "answer or all"),
        ("3*3\nproblem,reply\n1+1,2\n", [], "line 1: a problem stands above the header"),
        ('{"train": [{"problem": "1+1"}], "test": [{"problem": "2+2"}]}', [], "could be under 'train, test'"),
        ('[{"problem": "1+1"}, 7.5]', [], "item 2"),
        ("9/2=4.5\n", [], "only whole quotients"),
        ("In base 3: 1+1=2\n1+1=2\n", [], "line 2: it is in base 10"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(refused, saved, content, flags, message):
    assert message in refused("evaluate", f"--predictions={saved(content)}", *flags)


def test_skipped_lines_are_listed_and_the_rest_keep_their_places(cli, saved, tmp_path):
    path = saved("1+2=3\n1/4=0.25\nlog(8)=3\n2*(3+4)=14\n8/2=4\n")
    assert cli("solve", f"--file={path}", "--skip_unreadable").out.split() == ["3", "skipped", "skipped", "14", "4"]
    (tmp_path / "replies").write_text("3\n0.25\n3\n15\n4.5\n")
    report = arith_zoo.evaluate(problems=path, predictions=tmp_path / "replies", skip_unreadable=True)
    assert (report["skipped"]["lines"], report["whole_answer"]["k"], report["whole_answer"]["n"]) == ([2, 3], 2, 3)


@pytest.mark.parametrize(
    ("content", "flag"),
    [("$25+75=001$\n$19+4=32$\n", "answer"), ("2 1 * 3||6 3 #### 6 3 0\n0 5 * 4 1||#### 0 0 7 0\n", "all")],
)
def test_reversed_digits_are_read_by_flag_and_noticed_without_it(cli, saved, content, flag):
    assert wrong(saved(content), reversed=flag) == 0
    assert f"--reversed={flag}" in cli("evaluate", f"--predictions={saved(content)}").out
    assert "--reversed" not in cli("evaluate", f"--predictions={saved('25+75=7')}").out


def workbook(path, *rows, notes=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.create_sheet("Notes").append(notes)
    book.save(path)
    return path


def parquet(path, **columns):
    pyarrow.parquet.write_table(pyarrow.table(columns), path)
    return path


def test_every_container_keeps_every_digit(saved, tmp_path):
    records, right = [{"a": LONG, "op": "+", "b": 2**62}], [(LONG, "+", 2**62)]
    for document in (records, {"name": "x", "tags": ["y"], "data": {"examples": records}}, records[0]):
        assert asked(saved(json.dumps(document, indent=1))) == asked(saved(json.dumps(document))) == right
    assert asked(saved(json.dumps([f"{LONG}+{2**62}"]))) == right
    assert asked(parquet(tmp_path / "p", a=[str(LONG)], op=["+"], b=[2**62], when=[datetime.date.today()])) == right
    assert asked(parquet(tmp_path / "p", doc=[{"question": f"{LONG}+{2**62}"}])) == right
    sheet = workbook(tmp_path / "w", ["Week 1"], [], ["A", "op", "B"], [str(LONG), "+", 12], notes=["by hand"])
    assert asked(sheet) == [(LONG, "+", 12)]
    assert asked(workbook(tmp_path / "w", ["3*4"], [], ["5-1"])) == [(3, "*", 4), (5, "-", 1)]


def test_a_number_that_its_container_has_rounded_is_refused(refused, tmp_path):
    for path in [
        workbook(tmp_path / "w", ["problem", "reply"], ["1+1", 1234567890123456789]),
        parquet(tmp_path / "p", problem=["1+1"], reply=[float(LONG)]),
        parquet(tmp_path / "q", problem=["1+1"], reply=pyarrow.array([123456789.0], "float32")),
    ]:
        assert "lost digits" in refused("evaluate", f"--predictions={path}")
    assert "row 2" in refused("solve", f"--file={workbook(tmp_path / 'w', ['problem'], [datetime.date(2020, 3, 4)])}")


def test_a_packed_file_is_held_to_the_limits_and_a_damaged_one_is_named(refused, tmp_path, monkeypatch):
    path = parquet(tmp_path / "p", problem=["1+1" + " " * 1000] * 1000)
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    assert "the limit" in refused("solve", f"--file={path}")
    path.write_bytes(path.read_bytes()[:50])
    assert "damaged Parquet" in refused("solve", f"--file={path}")


def test_a_models_report_counts_its_training_pairs_and_can_leave_them_out(cli, tmp_path):
    lines = [
        cli("export", "--task=mul7", f"--split={split}", f"--count={n}").out for split, n in [("train", 7), ("test", 3)]
    ]
    (path := tmp_path / "mixed.jsonl").write_text("".join(lines))
    command = ["evaluate", f"--problems={path}", "--model=mul7.active"]
    assert "training split: 7" in cli(*command).out
    report = json.loads(cli(*command, "--split=test", "--json").out)
    assert (report["in_training_split"], report["other_split"]["count"], report["whole_answer"]["n"]) == (0, 7, 3)
