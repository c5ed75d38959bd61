import csv
import io
import json

import pytest

from arith_zoo.core.tables import limits
from arith_zoo.evaluation.problem_files import problems as files

NBSP, TIMES, OVER, MINUS = "\N{NO-BREAK SPACE}", "\N{MULTIPLICATION SIGN}", "\N{DIVISION SIGN}", "\N{MINUS SIGN}"
TEXT = "12*34\n-7/2\n1000-5\n"
TABLE = "a,op,b\n12,*,34\n-7,/,2\n1000,-,5\n"
ANSWERS = "408\n-3\n995\n"

AS_USERS_SAVE_IT = {
    "text": TEXT,
    "with answers": "12*34=408\n-7/2=\n1000-5=995",
    "byte-order mark and CRLF": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": TEXT.replace("\n", "\r"),
    "PowerShell": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "PowerShell CSV": '#TYPE X\r\n"a","op","b"\r\n"12","*","34"\r\n"-7","/","2"\r\n"1000","-","5"\r\n'.encode("utf-16"),
    "signs": f"12 {TIMES} 34\n{MINUS}7{NBSP}{OVER}{NBSP}2 = {MINUS}3\n\n  \n1{NBSP}000 {MINUS} 5\n",
    "x, zeros, plus and brackets": "+012 x 034\n(-7) / (+2)\n1000-+5\n",
    "CSV": TABLE,
    "semicolons": TABLE.replace(",", ";"),
    "tabs": TABLE.replace(",", "\t").encode("utf-16"),
    "spaces": TABLE.replace(",", " , "),
    "Excel on Windows": f"Name;a;op;b\r\nJos\xe9;12;{TIMES};34\r\n;-7;{OVER};2\r\n;1000;-;5\r\n".encode("cp1252"),
    "notes in Shift JIS": TABLE.replace("b\n12,*,34", "b,note\n12,*,34,\N{IDEOGRAPHIC FULL STOP}").encode("shift_jis"),
    "a line at the limit": TEXT.replace("12*34", "12*34".ljust(200_000)),
    "a long cell": TABLE.replace("b\n12,*,34", f"b,note\n12,*,34,{'x' * 199_000}"),
    "worksheet": (
        'Week 3;;;;\n;;;;\nB;Note, if any;OP;Answer;A\n34;"two\nlines; here";X;408;12\n;;;;\n2;;/;;-7\n5;;-;;1000'
    ),
    "pandas": "a,op,b,answer\n12,*,34,408.0\n-7.0,/,2,\n1000,-,5.00,995.0\n",
    "op last": "a\tb\top\n12\t34\t*\n-7\t2\t/\n1000\t5\t-\n",
    "empty columns": ",a,op,b,,\n0,12,*,34,,\n1,-7,/,2\n2,1000,-,5,,,\n",
    "JSON Lines": '{"a": 12, "op": "*", "b": 34, "id": [1]}\n\n{"B": "2", "Op": "/", "A": -7, "answer": null}\n'
    '{"a": 1000, "op": "-", "b": 5, "answer": 995}',
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="problems"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize("form", AS_USERS_SAVE_IT)
def test_a_file_as_users_save_it_gives_the_clean_answers(cli, saved, form):
    outcome = cli("solve", f"--file={saved(AS_USERS_SAVE_IT[form])}")
    assert (outcome.status, outcome.out) == (0, ANSWERS), outcome.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [f"9{OVER}3", f"1 {TIMES} 3\r", "1+2\n" * 5000 + f"9{OVER}3"], ids=len)
def test_one_sign_decides_no_encoding_wrongly(saved, text, encoding):
    problems = files.read_problems(saved(text.encode(encoding)))
    assert (problems.symbols[-1], problems.b[-1]) == ("/" if OVER in text else "*", 3)


def test_an_empty_file_gets_one_message_and_the_hosts_csv_limit_is_kept(cli, saved, caplog):
    limit = csv.field_size_limit()
    assert cli("solve", f"--file={saved('')}").err.count("\n") == 1 and "decode" not in caplog.text
    assert csv.field_size_limit() == limit


def test_standard_input(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode("utf-16"))))
    assert cli("solve", "--file=-").out == ANSWERS


def test_answers_keep_their_order_across_operations_and_lengths(cli, saved):
    problems = [(7 ** (n * 37 % 90), "+-*%"[n % 4], 3 ** (n * 11 % 50)) for n in range(120)]
    answers = [{"+": a + b, "-": a - b, "*": a * b, "%": a % b}[op] for a, op, b in problems]
    lines = "".join(f"{a}{op}{b}\n" for a, op, b in problems)
    assert cli("solve", f"--file={saved(lines + '9' * 5000 + '+1')}").out.split() == [
        *map(str, answers),
        "1" + "0" * 5000,
    ]


def test_a_file_of_many_short_problems_takes_the_quick_way_to_the_same_answers(cli, saved):
    numbers = [*range(-(10**7) - 2, -(10**7) + 2), *range(20_000)]
    lines = "".join(f"{number}-9999999\n" for number in numbers)
    assert cli("solve", f"--file={saved(lines)}").out.split() == [str(number - 9999999) for number in numbers]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1+1\n\n1.23457E+17*2", "line 3: '1.23457E+17': scientific notation"),
        ("a;op;b\n1;+;1,23457E+17", "line 2: '1,23457E+17': scientific notation"),
        ('{"a": 1e17, "op": "+", "b": 1}', "line 1: '1e17': scientific notation"),
        ("1+1\n2.5*2", "line 2: '2.5': a fraction"),
        ("1+1=2.000", "line 1: '2.000': a fraction"),
        ("12345678901234568.0+1", "line 1: '12345678901234568.0': a fraction"),
        ("1,234+1", "line 1: '1,234': a comma is ambiguous"),
        ('a,op,b\n"1,234",+,1', "line 2: '1,234': a comma is ambiguous"),
        ("a,op,b\n1,+,1,234", "line 2: more cells than the header"),
        ('a,op,b,note\n1,+,1,"x\ny"\n1,/,0', "line 4: division by zero"),
        ('a,op,b,note\n1,+,1,"open\n2,+,2', "line 2: unexpected end of data"),
        ("1%0", "line 1: division by zero"),
        ("12 34+1", "not one whole number"),
        ("1+2+", "line 1: at position 5: the expression ends"),
        ("a,op,b\n1,^,2", "line 2: the operator must be"),
        ("a,op,b\n1,+", "line 2: a number is missing"),
        ("a,op,c\n1,+,2", "line 1: 'b' is missing"),
        ("a,op,b,A\n1,+,2,3", "line 1: 'a' is given twice"),
        ("1,+,2\na,op,b\n1,+,2", "line 1: a problem stands above the header"),
        ("first,operator,second\n1,+,2", "The columns are 'first', 'operator', 'second'"),
        ('{"a": true, "op": "+", "b": 1}', "line 1: 'True'"),
        ('[{"a": 1, "op": "+", "b": 1}', "not whole JSON"),
        pytest.param('{"a":' + "[" * 100_000, "not one JSON object", id="nesting"),
        pytest.param("1+1\n" + "1" * 10_001 + "+1", "line 2: a number of 10,001 digits", id="digits"),
        pytest.param("1+1\n" + " " * 200_001, "line 2: the line is longer", id="line"),
        ("\n\n", "holds no problem"),
        ("", "holds no problem"),
        (b"PK\x03\x04", "save it as CSV"),
        (bytes(range(128, 256)), "line 1"),
    ],
)
def test_what_cannot_be_read_safely_is_refused_with_its_line(refused, saved, content, message):
    path = saved(content)
    found = refused("solve", f"--file={path}")
    assert str(path) in found and message in found


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS"])
def test_a_file_past_a_limit_is_refused(refused, saved, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    assert "the limit" in refused("solve", f"--file={saved(TEXT)}")


def test_a_missing_file_is_named(refused):
    assert "nowhere.txt" in refused("solve", "--file=nowhere.txt")


MIXED = "12*34=408\n2+2=4\n\n5000*2\n6*7=41\n"


def test_problems_outside_a_model_keep_their_lines(cli, saved):
    outcome = cli("solve", f"--file={saved(MIXED)}", "--model=mul7.active")
    assert outcome.out.split() == ["408", "outside", "outside", "42"] and "2 of 4" in outcome.err


def test_evaluate_counts_outside_problems_and_wrong_stated_answers_apart(cli, saved):
    command = ["evaluate", f"--problems={saved(MIXED)}", "--model=mul7.active"]
    report = json.loads(cli(*command, "--json").out)
    assert (report["problems"], report["whole_answer"]["k"], report["any_step"]["n"]) == (4, 0, 2)
    assert (report["outside_domain"]["lines"], report["wrong_stated_answer"]["lines"]) == ([2, 4], [5])
    assert "not scored: 2 (lines 2, 4)" in cli(*command).out
    assert "0 of 4" in cli(*command[:2]).out
    assert "No problem is left" in cli(*command[:2], "--model=grid.divide").out
