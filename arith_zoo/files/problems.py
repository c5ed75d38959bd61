"""Problem files. A file is read whole before any of it is answered."""

import csv
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path

from arith_zoo.core.errors import InputError, excerpt, require
from arith_zoo.core.operations import Answer
from arith_zoo.files import containers, fields, questions, replies
from arith_zoo.files.columns import Columns, find_columns, is_header, listed
from arith_zoo.files.containers import Container, Record
from arith_zoo.files.fields import Notation
from arith_zoo.files.nested import Lost, Row
from arith_zoo.files.questions import Expression, Question

EXPRESSION, SKIPPED = "expression", "skipped"
"""In place of a symbol. The operands are then 0."""

_PLAIN_LINE = re.compile(r"(-?[0-9]{1,99})([-+*/%])(-?[0-9]{1,99})(?:=(.*))?")


@dataclass(frozen=True)
class Reading:
    """How to read a file: the flags of the same names."""

    columns: Mapping[str, str] = field(default_factory=dict)
    op: str | None = None
    reversed: str | None = None
    strict: bool = False
    skip_unreadable: bool = False

    def __post_init__(self) -> None:
        require(self.reversed in (None, "answer", "all"), "reversed", "answer or all")


@dataclass
class Problems:
    """Each list has an item for each problem, in the file's order. A line that was skipped keeps its place."""

    source: str
    reading: Reading = field(default_factory=Reading)
    unit: str = "line"
    """What `lines` counts: lines, rows or items."""
    base: int = 10
    """The base in which the file writes its numbers."""
    lines: list[int] = field(default_factory=list)
    a: list[int] = field(default_factory=list)
    symbols: list[str] = field(default_factory=list)
    b: list[int] = field(default_factory=list)
    stated: list[Answer] = field(default_factory=list)
    replies: list[str] = field(default_factory=list)
    """Empty unless the file was read as predictions."""
    expressions: dict[int, Expression] = field(default_factory=dict)
    skipped: dict[int, str] = field(default_factory=dict)
    """Why, by index."""
    graded: str | None = None
    """Where the replies come from: a column's name, or words that say."""
    graded_key: bool = False
    """Whether that column is, by its name, the answer key."""
    unread: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def notation(self) -> Notation:
        """Of the answers."""
        return Notation(self.base, self.reading.reversed is not None)


class _Reader:
    def __init__(self, container: Container, reading: Reading, as_predictions: bool, own_signs: str) -> None:
        self._container, self._reading = container, reading
        self._as_predictions, self._own_signs = as_predictions, own_signs
        self._backwards = reading.reversed == "all"
        self._op = None if reading.op is None else fields.symbol(reading.op, own_signs)
        self._problems = Problems(container.name, reading)
        self._answers, self._operands = self._problems.notation, Notation(10, self._backwards)
        self._graded: dict[str, bool] = {}
        self._unread: dict[str, None] = {}
        self._columns = lru_cache(64)(self._find_columns)

    def read(self) -> Problems:
        container, problems = self._container, self._problems
        for record in container.records(partial(is_header, given=self._reading.columns)):
            columns = None
            if isinstance(record, Row):
                columns = self._columns(record.names)
                if not record.cells:
                    self._refuse_problems_above(columns)
                    continue
            elif isinstance(record, str) and not problems.lines:
                self._require_plain_text(record)
            try:
                self._add(*self._parts(record, columns))
            except InputError as error:
                if not self._reading.skip_unreadable:
                    raise InputError(f"{error}. --skip_unreadable passes over such {container.unit}s") from None
                problems.skipped[len(problems)] = str(error)
                self._append(0, SKIPPED, 0, None, "")
        problems.unit, problems.unread = container.unit, list(self._unread)
        if self._as_predictions:
            problems.graded = ", ".join(self._graded) or "what follows each problem"
            problems.graded_key = any(self._graded.values())
        return problems

    def _find_columns(self, names: tuple[str, ...]) -> Columns:
        has_op = self._op is not None
        columns = find_columns(names, self._reading.columns, has_op=has_op, as_predictions=self._as_predictions)
        if columns.graded:
            self._graded[columns.name(columns.graded)] = columns.graded == "answer"
        self._unread |= dict.fromkeys(columns.unread)
        return columns

    def _require_plain_text(self, first_line: str) -> None:
        names = [each.strip(' "') for each in re.split(r"[,;\t]", first_line)]
        if len(names) > 1 and not re.search(r"\b[0-9]", first_line):
            raise InputError(f"no column holds a problem. The columns are {listed(names)}; --columns names them")
        if self._reading.columns or self._op:
            raise InputError(f"--columns and --op need a header, and the file begins {excerpt(first_line)}")

    def _refuse_problems_above(self, columns: Columns) -> None:
        """A problem above the header is no title, and must not be passed over."""
        for place, cells in self._container.titles:
            candidates: list[tuple[Record, Columns | None]] = [
                (each, None) for each in cells[:1] if not re.search("[A-Wa-w]", each)
            ]
            if len(cells) >= len(columns.names):
                candidates.append((Row(columns.names, cells), columns))
            for candidate in candidates:
                found = None
                with suppress(InputError):
                    found, _, _ = self._parts(*candidate)
                # A date reads as an expression.
                if found and not isinstance(found.asked, Expression):
                    self._container.place = place
                    raise InputError("a problem stands above the header")

    def _parts(self, record: Record, columns: Columns | None) -> tuple[Question, str, str | None]:
        """The question, the answer key, and the reply if it has a column of its own."""
        if isinstance(record, str):
            if not self._backwards and (plain := _PLAIN_LINE.fullmatch(record)):
                return Question((int(plain[1]), plain[2], int(plain[3])), "", 10), plain[4] or "", None
            question = questions.from_line(_checked(record), self._backwards, self._own_signs)
            return question, question.rest, None
        if isinstance(record, InputError):
            raise record
        assert columns is not None
        cells = {role: _checked(record.cells[place]) for role, place in columns.places.items()}
        if "problem" in cells:
            question = questions.from_prompt(cells["problem"], self._backwards, self._own_signs)
        else:
            symbol = self._op or fields.symbol(cells["op"], self._own_signs)
            question = Question((self._operands.number(cells["a"]), symbol, self._operands.number(cells["b"])), "", 10)
        return question, cells.get("answer", question.rest), cells.get("prediction")

    def _add(self, question: Question, key: str, reply: str | None) -> None:
        problems, asked = self._problems, question.asked
        if question.base != problems.base:
            if len(problems) > len(problems.skipped):
                raise InputError(f"it is in base {question.base}, and the problems before it in base {problems.base}")
            problems.base = question.base
            self._answers = problems.notation
        a, symbol, b = problem = (0, EXPRESSION, 0) if isinstance(asked, Expression) else asked
        if b == 0 and symbol in "/%":
            raise InputError("division by zero")
        if self._as_predictions and reply is None:
            key, reply = "", key
        stated = replies.stated_answer(key, self._answers, problem) if key.strip() else None
        if symbol == "/" and reply and stated is None and not self._reading.strict:
            self._require_whole_quotient(problem, reply)
        if isinstance(asked, Expression):
            problems.expressions[len(problems)] = asked
        self._append(a, symbol, b, stated, reply or "")

    def _require_whole_quotient(self, problem: tuple[int, str, int], reply: str) -> None:
        """With no key to say that a whole number is wanted, 7/8 = 0.875 is no mistake of a model's."""
        a, _, b = problem
        if a % b and replies.gives_fraction(reply) and replies.find_answer(reply, self._answers, problem) is None:
            raise InputError(f"{excerpt(reply)}: a fraction; only whole quotients can be scored")

    def _append(self, a: int, symbol: str, b: int, stated: Answer, reply: str) -> None:
        problems = self._problems
        problems.lines.append(self._container.place)
        problems.a.append(a)
        problems.symbols.append(symbol)
        problems.b.append(b)
        problems.stated.append(stated)
        if self._as_predictions:
            problems.replies.append(reply)


def _checked(cell: str) -> str:
    if isinstance(cell, Lost):
        raise InputError(cell)
    if len(cell) > containers.MAX_LINE:
        raise InputError(f"a cell is longer than the limit of {containers.MAX_LINE:,} characters")
    return cell


@contextmanager
def _naming_the_place(container: Container) -> Iterator[None]:
    # The limit is the host program's too, so it is put back.
    cell_limit = csv.field_size_limit(containers.MAX_LINE)
    try:
        yield
    except (InputError, csv.Error) as error:
        raise container.refusal(error) from None
    finally:
        csv.field_size_limit(cell_limit)


def read_problems(
    source: str | Path, reading: Reading | None = None, *, as_predictions: bool = False, own_signs: str = ""
) -> Problems:
    """The problems of a file, or of standard input for "-".

    With `as_predictions`, the column of replies, or else the answer, is some model's output.
    `own_signs` are those of a user's operation.
    """
    container = Container(source)
    with _naming_the_place(container):
        problems = _Reader(container, reading or Reading(), as_predictions, own_signs).read()
    if len(problems) == len(problems.skipped):
        why = f" that can be read; the first: {problems.skipped[0]}" if problems.skipped else ""
        raise InputError(f"{container.name} holds no problem{why}")
    return problems


def read_replies(source: str | Path, problems: Problems) -> None:
    """Give `problems` their replies, from one a line in order. An empty line is a problem left unanswered."""
    container = Container(source)
    with _naming_the_place(container):
        lines = container.lines(container.text()) if container.is_text else []
    first = next(filter(str.strip, lines), "").strip()
    is_table = first.startswith(("{", "[")) or is_header(re.split(r'"?[,;\t]\s*+"?', first.strip('"')), {})
    if not container.is_text or is_table or re.match(r"[-+\s(]*+[0-9]++[\s)]*+[^=]*=", first):
        raise InputError(f"{container.name} holds problems as well as answers; give it without --problems")
    # Empty lines anywhere else could hide a shift, and so make the count wrong.
    while len(lines) > len(problems) and not lines[-1].strip():
        lines.pop()
    if len(lines) != len(problems):
        raise InputError(
            f"{container.name} has {len(lines):,} lines for the {len(problems):,} problems of {problems.source}"
        )
    problems.replies, problems.graded = [line.rstrip("\n") for line in lines], f"the lines of {container.name}"
