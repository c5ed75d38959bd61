"""What a command writes is whole, is where the user said, and keeps the file's own settings."""

import errno
import json
import os
import shutil
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from operator import itemgetter
from pathlib import Path

import numpy as np
import pytest
from conftest import python, shared_solver

import arith_zoo
from arith_zoo.core.errors import InputError
from arith_zoo.core.storage import writing
from arith_zoo.entries import store

WRITERS = {
    "lines": lambda path: ["export", "--task=add7", "--count=3", f"--out={path}.jsonl"],
    "arrays": lambda path: ["export", "--task=add7", "--count=3", f"--out={path}.npz"],
    "failures": lambda path: ["evaluate", "--model=mul7.end_to_end", "--count=3", f"--failures={path}.jsonl"],
    "page": lambda path: ["solve", "1+2", "--model=add7.active", f"--html={path}.html"],
    "picture": lambda path: ["solve", "1+2", "--model=add7.active", f"--gif={path}.gif"],
}


@pytest.mark.parametrize("kind", WRITERS)
def test_a_link_a_fifo_and_permissions_outlast_being_written_to(cli, tmp_path, monkeypatch, kind):
    # The command runs four times, and need not load and compile its model each time.
    monkeypatch.setattr(store, "load", lambda name, tasks: shared_solver(name))
    assert cli(*WRITERS[kind](tmp_path / "plain")).status == 0
    (plain,) = tmp_path.iterdir()
    private, link, twin, fifo = (tmp_path / f"{name}{plain.suffix}" for name in ("private", "link", "twin", "fifo"))
    private.write_text("old")
    private.chmod(0o640)
    link.symlink_to(private)
    assert cli(*WRITERS[kind](tmp_path / "link")).status == 0
    assert link.is_symlink() and private.read_bytes() == plain.read_bytes()
    assert stat.S_IMODE(private.stat().st_mode) == 0o640

    private.write_text("old")
    os.link(private, twin)
    assert cli(*WRITERS[kind](tmp_path / "twin")).status == 0 and private.read_bytes() == plain.read_bytes()

    os.mkfifo(fifo)
    with ThreadPoolExecutor() as pool:
        received = pool.submit(fifo.read_bytes)
        assert cli(*WRITERS[kind](tmp_path / "fifo")).status == 0 and fifo.is_fifo()
    if kind == "arrays":
        # A zip archive is laid out in another way where it cannot seek.
        private.write_bytes(received.result())
        assert np.array_equal(np.load(private)["board"], np.load(plain)["board"])
    else:
        assert received.result() == plain.read_bytes()
    assert len(list(tmp_path.iterdir())) == 5


def test_two_writers_of_one_name_leave_one_whole_file(tmp_path):
    together = threading.Barrier(2, timeout=60)

    def write(letter):
        with writing(tmp_path / "both.jsonl", text=True) as file:
            for _ in range(3):
                together.wait()
                print(letter * 100_000, file=file, flush=True)

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, "ab"))
    (written,) = tmp_path.iterdir()
    assert written.read_text() in {f"{letter * 100_000}\n" * 3 for letter in "ab"}


def test_an_error_names_the_users_file_and_keeps_its_old_content(tmp_path):
    (path := tmp_path / "mine.jsonl").write_text("old")
    limited = (
        "import resource, sys; from arith_zoo.cli import main; resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))"
    )
    done = python("-Bc", f"{limited}; sys.exit(main())", "export", "--task=add7", f"--out={path}", check=False)
    assert done.returncode == 1 and done.stderr == f"error: [Errno 27] File too large: '{path}'\n"
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_page_and_a_picture_cannot_share_a_file(refused, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "work")
    drawings = f"--html={tmp_path / 'work'}", f"--gif={tmp_path / 'link'}"
    assert "one file" in refused("solve", "1+2", "--model=add7.active", *drawings)


@pytest.mark.parametrize(
    "command",
    [
        "discover --examples=sums.csv --out=new --lean=sums.csv",
        "discover --examples=sums.csv --out=new --lean=link.svg",
        "discover --examples=run/history.csv --out=run",
        "verify --model=run --lean=run/model.keras",
        "verify --model=scan.add --module=mine.py --lean=mine.py",
        "verify --model=scan.add --lean=zoo/scan.add/card.json",
        "solve 1+2 --model=run --html=run/card.json",
        "solve 1+2 --model=run --gif=run/saved_model/saved_model.pb",
        "evaluate --predictions=sums.csv --failures=./run/../sums.csv",
        "evaluate --predictions=mine.py --predictions=sums.csv --lengths=1..2 --plot=link.svg",
        "evaluate --problems=sums.csv --failures=leaderboard.jsonl",
        "export --task=add --module=sums.csv --out=leaderboard.jsonl",
        "reproduce leaderboard --add=leaderboard.jsonl --name=mine --out=.",
    ],
)
def test_no_output_replaces_an_input(refused, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(store.locate("scan.add"), "run")
    monkeypatch.setattr(store, "ZOO", shutil.copytree("run", tmp_path / "zoo" / "scan.add").parent)
    Path("sums.csv").write_text("a,b,op,answer\n1,2,+,3\n")
    Path("mine.py").write_text("# mine\n")
    Path("link.svg").symlink_to("sums.csv")
    os.link("sums.csv", "leaderboard.jsonl")

    def contents():
        return {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}

    before = contents()
    assert "would overwrite" in refused(*command.split())
    assert contents() == before


def test_no_output_replaces_the_file_on_standard_input_or_a_file_of_the_new_run(refused, tmp_path):
    (sums := tmp_path / "sums.csv").write_text("1,2,3\n")
    with sums.open() as file:
        command = "discover", "--examples=-", f"--out={tmp_path / 'run'}", f"--lean={sums}"
        assert "would overwrite" in python("-m", "arith_zoo", *command, stdin=file, check=False).stderr
    assert "one file" in refused("discover", "--formula=a", f"--out={tmp_path}/run", f"--lean={tmp_path}/run/card.json")


def test_a_plot_from_python_cannot_replace_the_replies(tmp_path):
    (replies := tmp_path / "replies.svg").write_text("1+2=3\n")
    with pytest.raises(InputError, match="would overwrite"):
        arith_zoo.evaluate(predictions=replies, lengths=[1], plot=replies)


def test_text_that_the_outputs_encoding_lacks_is_written_as_an_escape(tmp_path):
    (replies := tmp_path / "replies.jsonl").write_text(json.dumps({"prompt": "12 + 30 →", "reply": "42"}))
    done = python("-m", "arith_zoo", "evaluate", f"--predictions={replies}", env={"PYTHONIOENCODING": "cp1252"})
    assert r"\u2192" in done.stdout and "0 of 1" in done.stdout


READERS = """
import json, sys, datasets, pandas, pyarrow.json
path = sys.argv[1]
print(json.dumps([
    datasets.load_dataset("json", data_files=path, split="train", cache_dir=sys.argv[2]).to_list(),
    pyarrow.json.read_json(path).to_pylist(),
    pandas.read_json(path, lines=True, dtype=False).to_dict("records"),
]))
"""


def test_a_column_of_failures_has_one_type_and_every_reader_keeps_its_digits(cli, tmp_path):
    large, problems, failures = 10**20 + 1, tmp_path / "problems.txt", tmp_path / "failures.jsonl"
    problems.write_text(f"2*3=7\n{large}*7=8\n{2**53 + 1}*1=9\n")
    cli("evaluate", f"--predictions={problems}", f"--failures={failures}")
    rows = list(map(json.loads, failures.read_text().splitlines()))
    assert [(row["a"], row["b"], row["answer"], row["prediction"]) for row in sorted(rows, key=itemgetter("line"))] == [
        ("2", 3, "6", 7),
        (str(large), 7, "700000000000000000007", 8),
        (str(2**53 + 1), 1, str(2**53 + 1), 9),
    ]
    done = python("-c", READERS, failures, tmp_path, env={"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)})
    for read in json.loads(done.stdout):
        assert [{**row, "first_wrong_step": None} for row in read] == rows
    assert "3 of 3" in cli("evaluate", f"--predictions={failures}").out


def test_every_failed_division_has_the_same_columns(cli, tmp_path):
    cli("evaluate", "--model=div7.active", "--count=300", f"--failures={tmp_path / 'failures.jsonl'}")
    rows = list(map(json.loads, (tmp_path / "failures.jsonl").read_text().splitlines()))
    assert len({tuple(row) for row in rows}) == 1 and {type(row["prediction"]) for row in rows} == {int, type(None)}


def test_a_full_disk_is_not_called_a_damaged_model(monkeypatch):
    def no_room(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("keras.models.load_model", no_room)
    with pytest.raises(OSError, match="No space left"):
        arith_zoo.load("brick.add")
