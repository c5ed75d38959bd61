"""What is decided once for a file, and shown: its columns, its wordings, its base, and what it unpacks to."""

import gzip
import json
import re
import shlex
import zipfile

import numpy as np
import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

import arith_zoo
from arith_zoo.core.domain import Domain, Span
from arith_zoo.core.tables import limits
from arith_zoo.entries import store

CUT_SHORT = '{"problem": "1-2", "reply": "\N{MINUS SIGN}1"}\n{"problem": "1+1", "reply": "3"}\n{"'.encode()
TWO_LISTS = {
    "runs": {
        "early": [{"prompt": "1+1", "reply": "2"}],
        "late": [{"prompt": "2+2", "reply": "4"}, {"prompt": "3+3", "reply": "7"}],
    }
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="file"):
        text = content if isinstance(content, str | bytes) else "".join(f"{json.dumps(row)}\n" for row in content)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


def score(path, **flags):
    return arith_zoo.evaluate(predictions=path, **flags)


def errors(report):
    return report["whole_answer"]["k"], report["whole_answer"]["n"]


@pytest.mark.parametrize("missing", [{}, {"reply": None}, {"reply": {"code": 429}}, {"reply": ["42", "42"]}])
def test_a_row_without_a_reply_never_has_its_key_graded(saved, refused, missing):
    rows = [{"prompt": "6*7=", "completion": "42", **missing}, {"prompt": "6*8=", "completion": "48", "reply": "48"}]
    report = score(saved(rows))
    assert (errors(report), report["classes"]["no_reply"]) == ((1, 2), 1)
    assert report["columns"] == {"problem": "prompt", "answer": "completion", "prediction": "reply"}
    if missing:
        assert "holds no replies" in refused("evaluate", f"--predictions={saved(rows[:1])}")


def test_a_sure_key_is_preferred_and_an_object_is_never_passed_over_for_the_key(saved, refused):
    report = score(saved([{"prompt": "6*7=", "answer": 41, "gold": 42, "reply": "41"}]))
    assert errors(report) == (1, 1) and report["columns"]["answer"] == "gold"
    path = saved([{"prompt": "6*7=", "answer": 42, "completion": {"error": "busy"}}])
    assert "holds no replies" in refused("evaluate", f"--predictions={path}")


def test_a_log_of_samples_inside_a_larger_document(saved):
    parts = [{"type": "reasoning", "reasoning": "41?"}, {"type": "text", "text": "42"}]
    chat = [{"role": "user", "content": "6*7"}, {"role": "assistant", "content": parts}]
    sample = {"id": 1, "input": "6*7", "target": "42", "messages": chat, "output": {"model": "m"}}
    document = {"eval": {"dataset": {"sample_ids": [1, 2]}}, "samples": [sample, {**sample, "messages": chat[:1]}]}
    assert errors(score(saved(json.dumps(document, indent=2)))) == (1, 2)


def logged(document, responses, filter_name="none"):
    doc = {"prompt": f"{document}+10="}
    return {"doc_id": document, "doc": doc, "target": str(document + 10), "resps": responses, "filter": filter_name}


def test_a_harness_log_counts_each_document_once_by_its_first_reply(saved):
    rows = [logged(n, [[str(n + 10 + (n == 2)), "0", "0"]], name) for name in ("exact", "loose") for n in range(3)]
    report = score(saved(rows))
    assert errors(report) == (1, 3) and re.search("3 lines only repeat.*up to 3 repeats", str(report["decisions"]))
    assert errors(score(saved(rows), columns="prediction:resps.1")) == (3, 3)


@pytest.mark.parametrize("responses", [[[["-1.5", "True"]]], [[[-11.0, False]]], [[["-1", "False"]], [["-2", "True"]]]])
def test_a_log_of_likelihoods_is_refused(saved, refused, responses):
    assert "log-likelihood" in refused("evaluate", f"--predictions={saved([logged(1, responses)])}")


def test_a_repeated_problem_counts_each_time_and_is_listed(saved):
    report = score(saved("1+1=2\n2+2=4\n1+1=3\n"))
    assert errors(report) == (1, 3) and report["repeated_problem"]["lines"] == [3]


def test_an_unreadable_key_refuses_no_file_of_replies(saved, refused):
    path = saved('problem,answer,reply\n1200+34,"1,234",1234\n1+1,NaN,2\n1200+34,1.234,1\n2+2,4,4\n')
    report = score(path)
    assert errors(report) == (1, 4) and report["unreadable_stated_answer"]["lines"] == [2, 3, 4]
    assert "a comma is ambiguous" in refused("solve", f"--file={path}")


def test_marks_for_right_and_wrong_are_no_key_and_any_key_can_be_set_aside(saved, refused):
    assert errors(score(saved("problem,label,reply\n5+5,1,10\n6+6,0,13\n"))) == (1, 2)
    path = saved("problem,target,output\n5+5,77,10\n")
    assert "--columns=answer:none" in refused("evaluate", f"--predictions={path}")
    assert errors(score(path, columns="answer:none,prediction:output")) == (0, 1)


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        ('"What is 5+6, please?"\t11\tx\n7+7\t15\ty\n', {"columns": "problem:1,prediction:2"}),
        ("11;5;6\n15;7;7\n", {"columns": {"a": 2, "b": 3, "prediction": 1}, "op": "+"}),
        ("1,2,3\n7,7,15\n", {"columns": "a:1,b:2,prediction:3", "op": "+"}),
        (",0,1\n0,5+6,11\n1,7+7,15\n", {"columns": "problem:0,prediction:1"}),
        ("problem,said\n5+6,11\n7+7,15\n", {"columns": "prediction:2"}),
        ([{"xs": [1, 2, 3], "reply": "6"}, {"xs": [7, 7], "reply": "15"}], {"columns": "problem:xs", "op": "+"}),
        (
            [{"prompt": "5+6", "c": [{"t": "11"}]}, {"prompt": "7+7", "c": [{"t": "15"}, {"t": "14"}]}],
            {"columns": "prediction:c.0.t"},
        ),
        (
            [
                {"input": [{"role": "user", "content": [{"type": "text", "text": text}]}], "ideal": [key], "reply": 11}
                for text, key in [("5+6", "11"), ("7+7", "14")]
            ],
            {},
        ),
        (CUT_SHORT, {"skip_unreadable": True}),
        ('sum;xs;reply\nplus;"(5, 6)";11\nMultiplication;[7 7 2];99\n', {"columns": "problem:xs,op:sum"}),
        (
            [{"xs": [9, 2], "how": "-", "reply": 7}, {"xs": [9, 2], "how": "add", "reply": 7}],
            {"columns": "problem:xs,op:how"},
        ),
        (json.dumps(TWO_LISTS), {"columns": "problem:runs.late.prompt"}),
        (json.dumps(TWO_LISTS, indent=1), {"columns": "problem:runs.late.prompt,prediction:runs.late.reply"}),
    ],
)
def test_other_shapes_of_table(saved, content, flags):
    assert errors(score(saved(content), **flags)) == (1, 2)


def test_a_log_that_ends_inside_a_character_is_never_read_in_another_encoding(saved, refused):
    path = saved(CUT_SHORT + b"\xe2\x88")
    assert "cut short" in refused("evaluate", f"--predictions={path}", "--skip_unreadable")


def test_a_key_is_graded_only_if_no_other_column_could_hold_replies(saved, refused):
    rows = [{"id": n, "model": "gpt-2", "topic": "sums", "question": f"{n}+1", "answer": n + 1} for n in range(2)]
    assert score(saved(rows))["graded_key"]
    path = saved([rows[0] | {"bot": "No idea."}, rows[1] | {"bot": "It is 3."}])
    assert "the replies could be in 'bot';" in refused("evaluate", f"--predictions={path}")
    assert errors(score(path, columns="prediction:answer")) == (0, 2)
    assert errors(score(path, columns="prediction:bot")) == (2, 2)


@pytest.mark.parametrize("second", ["", "7+1,,\n"])
def test_skipped_rows_are_not_mistaken_for_a_lack_of_replies(saved, refused, second):
    path = saved(f"prompt,answer,reply\nCount my 4 hens.,4,4\nSing 2+2 to me.,,\n{second}")
    cause = "no row that can be read has one" if second else "every row was skipped"
    assert cause in refused("evaluate", f"--predictions={path}", "--skip_unreadable")


def test_json_lines_under_a_comment_are_not_taken_for_prompts(saved, refused):
    path = saved('# run 3\n{"prompt": "6*7=", "reply": "41", "answer": 42}\n')
    assert "line 1: '# run 3' is not one JSON object" in refused("evaluate", f"--predictions={path}")
    assert errors(score(path, skip_unreadable=True)) == (1, 1)


def test_an_unknown_header_is_listed_though_it_has_digits(saved, refused):
    path = saved("Task,GPT-2 said,Run 1-2\n1+1,2,2")
    assert "The columns are 'Task', 'GPT-2 said'" in refused("evaluate", f"--predictions={path}")


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("Find the product of 21 and 4.", 84),
        ("Subtract 21 from 4.", -17),
        ("Could you add together -21 and 4? Double-check it.", -17),
        ("Give the remainder when 21 is divided by 4.", 1),
        ("Hey, tell me what 21 x 4 is. Thanks!", 84),
        ("Problem 9: 21 + 4\nPut your final answer in \\boxed{}.", 25),
        ("What is the remainder of 21 divided by 4?", 1),
        ("How much is 4 less than 21?", 17),
        ("Copy the style of case 1.\nQuestion 1: 12 x 12\nAnswer 1: 144\n\nQuestion 2: 21 x 4\nAnswer 2:", 84),
        ("Question 1. 2+2\nAnswer 1. 4\nQuestion 2. 21+4\nAnswer 2.", 25),
        ("7) 21+4", 25),
        ("12) -21+4=", -17),
        ("(7) What is 21+4?", 25),
        ("(7) - 21", -14),
        ("1) 2+2=4\n2) 21+4=", 25),
        ("Q7. What is 21+4?", 25),
        ("1. 9/2=4 R 1\n2. 20/4=", 5),
        ("Q: 12*11?\nA: 12*10=120, and 120+12=132. So 132.\nQ: 21*4?\nA:", 84),
        ("Example 1: 3 plus 3\nResult 1: 6\nExample 2: 21 plus 4\nResult 2:", 25),
    ],
)
def test_an_ordinary_wording_is_read_without_a_warning(saved, prompt, answer):
    report = score(saved([{"prompt": prompt, "reply": str(answer)}]))
    assert errors(report) == (0, 1) and not report["warnings"]


@pytest.mark.parametrize(
    ("wording", "key"),
    [
        ("What is {a}*{b}? Give its first digit.", lambda a, b: str(a * b)[0]),
        ("In octal, {a}+{b}=", lambda a, b: f"{int(str(a), 8) + int(str(b), 8):o}"),
        ("{a} % {b}", lambda a, b: a * b / 100),
        ("{a}/{b}", lambda a, b: round(a / b, 3)),
        ("{a}/{b}*{b}", lambda a, b: a),
        ("Is {a}*{b} correct?", lambda a, b: a > 50),
        ("The answer to {a}*{b} is", lambda a, b: "(C)"),
    ],
)
def test_a_wording_whose_keys_disagree_is_never_scored(cli, refused, saved, wording, key):
    pairs = [(47, 15), (56, 23), (77, 16)]
    rows = [{"prompt": f"{a}+{b}", "answer": a + b + (a == 47), "reply": a + b} for a, b in pairs]
    rows += [{"prompt": wording.format(a=a, b=b), "answer": key(a, b), "reply": key(a, b)} for a, b in pairs]
    assert re.search("line 4: .*3 of its 3 keys disagree", refused("evaluate", f"--predictions={saved(rows)}"))
    report = score(saved(rows), skip_unreadable=True)
    assert (errors(report), report["skipped"]["lines"]) == ((0, 3), [4, 5, 6])
    assert report["wrong_stated_answer"]["lines"] == [1]
    assert [(row["count"], row["keys_agreeing"], row["skipped"]) for row in report["wordings"]] == [
        (3, 2, 0),
        (3, 0, 1),
    ]
    shown = cli("evaluate", f"--predictions={saved(rows)}", "--skip_unreadable").out
    assert "'{a} {op} {b}' is read as a + b; 2 of 3 keys agree" in shown and "0 of 3 keys agree; skipped" in shown


@pytest.mark.parametrize("prompt", ["21+4=26", "What is 21+4?\nAnswer: 26\nCheck this answer."])
def test_a_prompt_that_holds_a_wrong_answer_is_refused_for_that(saved, refused, prompt):
    path = saved([{"prompt": prompt, "reply": "25"}])
    message = refused("evaluate", f"--predictions={path}")
    assert "1 of its 1 prompts hold another answer" in message and "key" not in message
    assert "--columns=answer:none" in message and errors(score(path, columns="answer:none")) == (0, 1)


@pytest.mark.parametrize("prompt", ["Spot is a good dog. Tell him 1,200+34.", "Do 1200+34 in 2 steps", "Do 1200+34!"])
def test_a_key_that_agrees_settles_a_wording_that_is_not_sure(saved, refused, prompt):
    assert "--template" in refused("evaluate", f"--predictions={saved([{'prompt': prompt, 'reply': '1234'}])}")
    report = score(saved([{"prompt": prompt, "answer": 1234, "reply": "1234"}]))
    assert errors(report) == (0, 1) and not report["warnings"]


@pytest.mark.parametrize(
    ("prompt", "flags"),
    [
        ("Ada has 3 bags of -1,200 pears.", {"template": "Ada has {a} bags of {b} pears.", "op": "*"}),
        ("Take -1200, 3 times (no. 8)", {"template": "Take {b}, {a} times (no. {n})", "op": "times"}),
        ("1 by 1? 1\n-1200 by 3?\n", {"template": "{...}{a} by {b}?", "op": "*"}),
        ("Rechne\n3 \N{MULTIPLICATION SIGN} -1200 aus, bitte", {"template": "Rechne\\n{a} {op} {b} aus{...}"}),
        ("Multiply 3 by -1200, you fool.", {"template": "Multiply {a} by {b}, you fool."}),
    ],
)
def test_a_template_states_a_wording(saved, prompt, flags):
    report = score(saved([{"prompt": prompt, "reply": "-3600"}, {"prompt": "2+2", "reply": "5"}]), **flags)
    assert errors(report) == (1, 2) and not report["warnings"] and report["wordings"][0]["read_as"] == "a * b"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--template=Join {a} to {b}", "--op=-"], "keys disagree"),
        (["--template=Join {a} to {b}"], "add --op"),
        (["--template=Join {a}"], "{a} and {b} once"),
        (["--template=Tie {a} to {b}", "--op=+"], "does not match the template"),
    ],
)
def test_a_template_is_checked_too(saved, refused, flags, message):
    path = saved([{"prompt": "Join 3 to 4", "answer": 7, "reply": "7"}])
    assert message in refused("evaluate", f"--predictions={path}", *flags)


@pytest.mark.parametrize(
    "prompt",
    [
        "Dear robot, what's $1,200 + 34$? Don't `guess` or say \"no\".",
        "Kindly, pal: take 6 from 1240",
        "Reckon (600 + 17) * 2 for me, pal",
        "In base 10, reckon 2469/2",
        "1+1=3\n2+2=5\n1200+34=",
        "Be brave. " * 50 + "\x1b 1200+34" + " Be bold." * 50,
    ],
    ids=lambda prompt: prompt[:12],
)
def test_the_template_that_a_refusal_gives_settles_it(cli, saved, refused, prompt):
    path = saved([{"prompt": prompt, "reply": "1234"}, {"prompt": "Yo, 2+2", "reply": "5"}])
    command = ["evaluate", f"--predictions={path}", "--json"]
    for _ in range(2):
        message = refused(*command)
        assert message.strip().isprintable()
        command += shlex.split(re.search("--template=.*(?= says so)", message)[0])
    assert errors(json.loads(cli(*command).out)) == (1, 2)


def test_the_base_of_a_files_numbers(cli, refused, saved):
    problems, replies = saved("17+1=20\n7*7\n(7+1)*2\n"), saved("20\n61\n16\n", "replies")
    assert cli("solve", f"--file={problems}", "--base=8").out.split() == ["20", "61", "20"]
    assert errors(score(replies, problems=problems, base=8)) == (1, 3)
    command = ["evaluate", f"--problems={problems}", f"--predictions={replies}", "--json", "--base=8", "--task=add"]
    assert errors(json.loads(cli(*command).out)) == (1, 3)
    assert errors(score(saved("a,op,b,reply\nff,+,1,0x100\n"), base=16)) == (0, 1)
    assert "not a whole number in base 8" in refused("solve", f"--file={saved('8+1')}", "--base=8")
    assert "--base is 8" in refused("solve", f"--file={saved('In base 7: 1+1')}", "--base=8")


def workbook(path, rows, change=lambda xml: xml, hidden=()):
    """`change` rewrites the workbook's XML, as another program would have written it."""
    book = openpyxl.Workbook()
    book.create_sheet("Old").sheet_state = "hidden"
    for sheet, content in zip(book.worksheets, (rows, hidden), strict=True):
        for row in content:
            sheet.append(row)
    book.save(path)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in parts.items():
            archive.writestr(name, change(xml))
    return path


def test_a_workbooks_escapes_and_hidden_sheets_change_nothing(tmp_path):
    hidden = [["problem", "reply"], ["1+1", 3]]
    report = score(workbook(tmp_path / "w", [["problem", "reply"], ["6*7", "42_x000D_\n"]], hidden=hidden))
    assert errors(report) == (0, 1) and "'Sheet'" in report["decisions"][0]
    assert errors(score(workbook(tmp_path / "w", [["6*7=42"]], hidden=hidden))) == (0, 1)


def test_a_formula_counts_only_with_its_calculated_result(refused, tmp_path):
    def storing(result, is_calculated):
        return lambda xml: re.sub("</f><v ?/>|</f><v></v>", f"</f><v>{result}</v>", xml).replace(
            'fullCalcOnLoad="1"', "" if is_calculated else 'fullCalcOnLoad="1"'
        )

    rows = [["problem", "reply"], ["1+1", 2], ["5-5", "=5-5"]]
    assert errors(score(workbook(tmp_path / "w", rows, storing(0, True)))) == (0, 2)
    for path in [
        workbook(tmp_path / "none", rows),
        workbook(tmp_path / "unflagged", rows, storing("", True)),
        workbook(tmp_path / "placeholder", rows, storing(0, False)),
        workbook(tmp_path / "whole row", [*rows[:2], ["=A2", "=B2"]]),
    ]:
        assert "row 3: a formula with no stored result" in refused("evaluate", f"--predictions={path}")


def test_a_workbook_of_millions_of_empty_cells_is_refused(refused, tmp_path):
    path = workbook(tmp_path / "w", [["1+1"]], lambda xml: xml.replace("</row>", "<c/>" * 2_000_000 + "</row>"))
    assert "the limit" in refused("solve", f"--file={path}")


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["_journal/start.json", "samples/1_epoch_1.json"], "Inspect log"),
        (["config.json", "model.weights.h5"], "Keras model"),
        (["log.jsonl"], "zip archive"),
    ],
)
def test_another_archive_is_named_for_what_it_is(refused, saved, tmp_path, names, message):
    with zipfile.ZipFile(tmp_path / "archive", "w") as archive:
        for name in names:
            archive.writestr(name, "{}")
    assert message in refused("evaluate", f"--predictions={tmp_path / 'archive'}")
    assert "gzip" in refused("evaluate", f"--predictions={saved(gzip.compress(b'1+1=2'))}")


def parquet(path, options=None, **columns):
    pyarrow.parquet.write_table(pyarrow.table(columns), path, compression="zstd", **options or {})
    return path


@pytest.mark.parametrize(("kind", "exact", "rounded"), [(np.float16, 2047, 2049), (np.float32, 2049, 2**24 + 1)])
def test_a_narrow_float_is_refused_at_any_depth_once_it_can_lose_digits(tmp_path, refused, kind, exact, rounded):
    def file(number):
        reply = pyarrow.ListArray.from_arrays([0, 1], pyarrow.array(np.array([number], kind)))
        out = pyarrow.StructArray.from_arrays([reply], ["value"])
        return parquet(tmp_path / "p", problem=[f"{number}+0"], out=out)

    assert errors(score(file(exact), columns="prediction:out.value")) == (0, 1)
    assert "lost digits" in refused("evaluate", f"--predictions={file(rounded)}", "--columns=prediction:out.value")


def test_a_chat_in_parquet_is_read(tmp_path):
    chats = [[{"role": "user", "content": f"{n}+1"}, {"role": "assistant", "content": "3"}] for n in range(4)]
    path = parquet(tmp_path / "p", {"row_group_size": 3}, messages=chats, answer=[1, 2, 3, 4])
    assert errors(score(path)) == (3, 4)


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (["7" * 50_000] * 100, {}),
        ([["7" * 5_000] * 10] * 100, {}),
        ([[0] * 1000] * 100, {}),
        (pyarrow.array([b"7" * 50_000] * 100, pyarrow.binary(50_000)), {}),
        (["7" * 50_000] * 100, {"use_dictionary": False, "column_encoding": {"big": "DELTA_BYTE_ARRAY"}}),
    ],
    ids=["dictionary", "nested dictionary", "list", "fixed length", "delta"],
)
def test_only_needed_columns_are_unpacked_and_those_within_the_limit(tmp_path, refused, monkeypatch, values, options):
    odd = {
        "when": pyarrow.array([1] * 100, pyarrow.timestamp("ns")),
        "tags": pyarrow.array([[("x", 1)]] * 100, pyarrow.map_(pyarrow.string(), pyarrow.int8())),
    }
    path = parquet(tmp_path / "p", options, problem=["1+1"] * 100, reply=["2"] * 100, big=values, **odd)
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    assert errors(score(path)) == (0, 100)
    assert "the limit" in refused("evaluate", f"--predictions={path}", "--columns=prediction:big")


class Tripler(arith_zoo.Solver):
    """Gives 3a + 1, or 3a + b, but is wrong where a is 5. With two parts, the second is 7."""

    def _answer(self, columns):
        answers = [3 * a + (b[0] if b else 1) + (a == 5) for a, *b in zip(*columns, strict=True)]
        return answers if len(self.domain.operation.parts) == 1 else [(answer, 7) for answer in answers]


@pytest.fixture
def as_model(monkeypatch):
    """Makes --model=mine such a solver."""

    def install(oracle, operands=1, parts=("answer",)):
        domain = Domain(arith_zoo.Operation("tripled", "", oracle, parts), (Span(0, 10**40),) * operands)
        entry = type("Entry", (), {"domain": domain, "measures": {}})
        monkeypatch.setattr(store, "entry", lambda *_: entry)
        monkeypatch.setattr(store, "load", lambda *_: Tripler("mine", domain, None))
        monkeypatch.setattr("arith_zoo.engine.backend.devices.announce", lambda: None)
        return Tripler("mine", domain, None)

    return install


@pytest.mark.parametrize("oracle", [None, lambda a: 3 * a + 1])
@pytest.mark.parametrize("content", ["# a b-file\n27 82\n5 16\n", "a,answer\n27,82\n5,16\n", "27=82\n5=16"])
def test_a_model_of_one_operand_is_scored_on_a_file(cli, saved, tmp_path, as_model, oracle, content):
    as_model(oracle)
    assert cli("solve", f"--file={saved(content)}", "--model=mine").out.split() == ["82", "17"]
    command = ["evaluate", "--model=mine", "--json"]
    report = json.loads(cli(*command, f"--problems={saved(content)}", f"--failures={tmp_path / 'f'}").out)
    assert errors(report) == (1, 2) and [row["digits"] for row in report["by_length"]] == [[1], [2]]
    assert errors(json.loads(cli(*command, f"--problems={tmp_path / 'f'}").out)) == (1, 1)


def test_a_model_of_no_known_law_needs_the_files_answers(cli, refused, saved, as_model):
    solver = as_model(None)
    assert cli("solve", f"--file={saved('27' + chr(10) + '-1')}", "--model=mine").out.split() == ["82", "outside"]
    assert "needs a file with answers" in refused("evaluate", f"--problems={saved('27')}", "--model=mine")
    assert "no known law" in refused("evaluate", "--model=mine")
    report = arith_zoo.evaluate(solver, problems=saved("a,answer\n27,82\n9,\n"))
    assert (errors(report), report["no_key"]["lines"]) == ((0, 1), [3])


def test_a_model_of_one_operand_is_swept(cli, tmp_path, as_model):
    as_model(lambda a: 3 * a + 1)
    flags = ["--lengths=1,20", "--count=50", "--json", f"--plot={tmp_path / 'a.svg'}", f"--failures={tmp_path / 'f'}"]
    short, long = json.loads(cli("evaluate", "--model=mine", *flags).out)["sweep"]
    assert short["accuracy"] < 1 == long["accuracy"] and "Digits of the operand" in (tmp_path / "a.svg").read_text()
    assert (
        errors(json.loads(cli("evaluate", "--model=mine", "--json", f"--problems={tmp_path / 'f'}").out))[0]
        == short["k"]
    )


@pytest.mark.parametrize("content", ["a,b,answer\n2,3,9\n5,1,16", "2 3 9\n5 1 16", "2*3=9\n5*1=16"])
def test_an_operation_without_a_sign_needs_no_op(saved, as_model, content):
    assert errors(arith_zoo.evaluate(as_model(None, 2), problems=saved(content))) == (1, 2)


def test_both_parts_of_an_unknown_law_are_scored(cli, saved, as_model):
    solver, path = as_model(None, 2, ("quotient", "remainder")), saved("a,b,quotient,remainder\n2,3,9,7\n1,1,4,0")
    assert errors(arith_zoo.evaluate(solver, problems=path)) == (1, 2)
    assert cli("solve", f"--file={path}", "--model=mine").out == "9 R 7\n4 R 7\n"
    assert errors(arith_zoo.evaluate(solver, problems=saved("2/3=9 R 7\n1/1=4 R 0"))) == (1, 2)
