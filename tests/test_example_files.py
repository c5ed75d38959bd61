"""Files of examples of an unknown function."""

import random

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from conftest import python

from arith_zoo.discovery.example_file import read_examples


@pytest.fixture
def read(tmp_path):
    def save_and_read(content, columns=None):
        (tmp_path / "examples").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_examples(tmp_path / "examples", columns)

    return save_and_read


@pytest.mark.parametrize(
    "content",
    [
        "a,answer\n27,82\n5,16\n",
        "Answer;note;A\r\n82;x;27\r\n16;;5\r\n".encode("utf-8-sig"),
        "a\tanswer\n27\t82\n5\t16\n".encode("utf-16"),
        "a answer\n27 82\n5 16\n",
        "# n, a(n)\n\n  27   82\n5 16 # checked\n",
        "# n, a, answer\n27 82\n5 16\n",
        "27,82\n5,16",
        '"27";"82"\n5;16',
        "27 = 82\n5=16",
        '{"a": 27, "answer": "82"}\n{"a": 5, "answer": 16}\n',
        "[[27, 82], [5, 16]]",
        "n,f(n)\n27,82\n5,16\n",
        "n,3n+1\n27,82\n5,16\n",
        "n a(n)\n27 82\n5 16\n",
        "index;value\n27;82\n5;16\n",
        "Steps, by hand\na,answer\n27,82\n5,16\n",
        '{"n": 27, "steps": 82}\n{"n": 5, "steps": 16}\n',
        "-1 -2\n27 82\n5 16\n",
    ],
)
def test_one_operand_in_any_form(read, content):
    examples = read(content)
    assert (examples.operands, examples.answers) == (([27, 5],), ([82, 16],))


@pytest.mark.parametrize(
    "content",
    [
        "a,b,answer\n12,34,408\n0,5,0",
        "a,op,b,answer\n12,*,34,408\n0,*,5,0",
        "12 34 408\n0 5 0",
        "x,y,z\n12,34,408\n0,5,0",
        'x,y,"f(x, y)"\n12,34,408\n0,5,0',
        "a,b,sum\n12,34,408\n0,5,0",
        "total,b,a\n408,34,12\n0,5,0",
        "result,x,y\n408,12,34\n0,0,5",
        ",x,y,z\n0,12,34,408\n1,0,5,0",
        "id,a,b,answer\n1,12,34,408\n2,0,5,0",
        "12, 34, 408\n0, 5, 0",
        "12*34=408\n0 \N{MULTIPLICATION SIGN} 5 = 0",
        "12 - 34 = 408\n0#5=0",
        "problem,answer\n12*34,408\n0*5,0",
    ],
)
def test_two_operands_in_any_form(read, content):
    examples = read(content)
    assert (examples.operands, examples.answers) == (([12, 0], [34, 5]), ([408, 0],))


@pytest.mark.parametrize("content", ["a,b,remainder,quotient\n17,5,2,3", "17/5=3 R 2"])
def test_an_answer_may_have_two_parts(read, content):
    examples = read(content)
    assert examples.answers == ([3], [2]) and "a, b, quotient and remainder" in examples.reading


def test_lines_are_kept_and_the_reading_is_told(read):
    examples = read("# squares\n\n2 4\n3 9\n")
    assert examples.lines == [3, 4] and "no header" in examples.reading and "a and answer" in examples.reading
    assert "not read: 'note'" in read("a,note,answer\n1,hard,3").reading
    assert "as a, b and answer, from the columns 'x', 'y', 'z'" in read("x,y,z\n1,2,3").reading
    assert (read("-2 7\n-1 7\n0 7").below_zero, read("-2 7\n-1 7\n0 7").lines) == (2, [3])


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("a,b,c,answer\n7,12,34,408", "a:b,b:c,answer:answer"),
        ("Size,Left,Right,Out,Note\n7,12,34,408,", "a:left,b:right,answer:out"),
        ("w,x,y,z\n7,12,34,408", "a:2,b:3,answer:4"),
        ("408 7 34 12", "a:4,b:3,answer:1"),
        ("[[7, 12, 34, 408]]", {"a": 2, "b": 3, "answer": 4}),
    ],
)
def test_the_user_may_name_the_columns(read, content, columns):
    examples = read(content, columns)
    assert (examples.operands, examples.answers) == (([12], [34]), ([408],))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("a:x,answer:w", "there is no column 'w'"),
        ("a:x,b:y", "examples need the columns"),
        ("a:x,answer:x", "'x' is given twice"),
        ("a:x,answer:y,prediction:z", "examples have no prediction"),
    ],
)
def test_columns_that_name_no_examples_are_refused(read, columns, message):
    with pytest.raises(ValueError, match=message):
        read("x,y,z\n1,2,3", columns)


def test_binary_files_and_long_numbers_keep_every_digit(read, tmp_path):
    number = random.Random(0).randrange(10**39, 10**40)
    pyarrow.parquet.write_table(pyarrow.table({"a": [2**62], "answer": [str(number)]}), tmp_path / "p")
    book = openpyxl.Workbook()
    book.active.append([7, str(number)])
    book.save(tmp_path / "w")
    assert read_examples(tmp_path / "p").answers == read_examples(tmp_path / "w").answers == ([number],)
    assert read(f"1 {'9' * 10_000}").answers == ([10**10_000 - 1],)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 2\n3 -4", "line 2: '-4' is negative"),
        ("-1*2=3", "line 1: '-1' is negative"),
        ("a,answer\n1,2\n3,4.5", "line 3: '4.5': a fraction"),
        ("1 1/2", "line 1: '1/2'"),
        ("1 1,234", "line 1: '1,234': a comma"),
        ("1 2\n1 2 3", "line 2: it gives a, b, answer"),
        ("1 2 3 4", "two or three numbers"),
        ("x\n1", "line 1: 'x' is not two or three numbers"),
        ("a,b,c,answer\n1,2,3,6", "line 2: the column 'c' holds a number"),
        ("a b c answer\n1 2 3 6", "line 2: the column 'c' holds a number"),
        ('{"a": 1, "c": 2, "answer": 3}', "the column 'c' holds a number"),
        ("a,,answer\n1,2,3", "the column 2 holds a number"),
        ("w,x,y,z\n1,2,3,6", "The columns are 'w', 'x', 'y', 'z'; --columns"),
        ("[[1, 2, 3, 6]]", "--columns"),
        ("a,a,answer\n1,2,3", "'a' is given twice"),
        ("a,b\n1,2", "The columns are 'a', 'b'"),
        ("a,answer\n1,", "line 2: a number is missing"),
        ("5,16\na,answer\n1,4", "line 1: an example stands above the header"),
        pytest.param(f"1 {'9' * 10_001}", "10,001 digits", id="digits"),
        ("# nothing", "holds no example"),
    ],
)
def test_what_is_no_example_is_refused_with_its_line(read, content, message):
    with pytest.raises(ValueError) as refusal:
        read(content)
    assert message in str(refusal.value)


def test_reading_examples_needs_no_keras():
    python("-c", "import sys, arith_zoo.discovery.example_file; assert not {'keras', 'tensorflow'} & set(sys.modules)")
