"""How to read a file of problems, and what was read from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from arith_zoo.core.digits import require_base
from arith_zoo.core.domain import Columns
from arith_zoo.core.errors import excerpt, require
from arith_zoo.core.operations import Answer
from arith_zoo.files.fields import Notation
from arith_zoo.files.questions import Expression, Problem
from arith_zoo.files.wordings import Wording

EXPRESSION, SKIPPED = "expression", "skipped"
"""These stand in place of a problem's symbol. Its operands are then 0."""

_LINES_NAMED = 10
_LONGEST_SHOWN = 200
_DOUBTS_SHOWN = 8
_WARNINGS_SHOWN = 10
_notation = cache(Notation)


@dataclass(frozen=True)
class Reading:
    """How to read a file. Each field is the flag of the same name."""

    columns: Mapping[str, str] = field(default_factory=dict)
    op: str | None = None
    reversed: str | None = None
    strict: bool = False
    skip_unreadable: bool = False
    template: str | None = None
    base: int | None = None
    starts_thinking: bool | None = None

    def __post_init__(self) -> None:
        require(self.reversed in (None, "answer", "all"), "reversed", "answer or all")
        require(isinstance(self.template, str | None), "template", 'a text, such as "Multiply {a} by {b}."')
        if self.base is not None:
            require_base(self.base)


@dataclass
class WordingGroup:
    """The problems that share a wording, and what the file's key says of our reading of it."""

    wording: Wording
    indices: list[int] = field(default_factory=list)
    obstacle: str | None = None
    """Why the first of them is not sure, if the wording needs a key."""
    read_as: str = ""
    keys_agreeing: int = 0
    keys_disagreeing: int = 0
    is_skipped: bool = False

    @property
    def is_confirmed(self) -> bool:
        return self.keys_agreeing > self.keys_disagreeing

    @property
    def shown(self) -> str:
        """The wording for a message. A long one keeps its end, where the problem is."""
        text = self.wording.text
        return repr(text if len(text) <= _LONGEST_SHOWN else f"...{text[-_LONGEST_SHOWN:]}")

    @property
    def warning(self) -> str | None:
        if not self.wording.doubts or self.is_confirmed or self.is_skipped:
            return None
        words = ["another number" if word == "{n}" else excerpt(word) for word in self.wording.doubts[:_DOUBTS_SHOWN]]
        return (
            f"{self.shown} is read as {self.read_as}, but {', '.join(words)} could change the problem, "
            "and no key confirms it; --template states a wording"
        )


@dataclass
class Problems:
    """Each of the lists from `lines` to `replies` has an item for each problem, skipped or not, in the file's order."""

    source: str
    reading: Reading = field(default_factory=Reading)
    unit: str = "line"
    """What `lines` counts: lines, rows or items."""
    base: int = 10
    """The base in which the file writes its numbers."""
    operand_count: int = 2
    """With one operand, every b is 0."""
    lines: list[int] = field(default_factory=list)
    a: list[int] = field(default_factory=list)
    symbols: list[str] = field(default_factory=list)
    b: list[int] = field(default_factory=list)
    stated: list[Answer] = field(default_factory=list)
    """The file's key."""
    replies: list[str | None] = field(default_factory=list)
    """None for a row with no reply. The list is empty unless the file was read for replies."""
    cut_off: set[int] = field(default_factory=set)
    """The indices of the replies that, by the file's own word, were stopped at the token limit."""
    expressions: dict[int, Expression] = field(default_factory=dict)
    skipped: dict[int, str] = field(default_factory=dict)
    """Why a problem is left out, under its index."""
    unreadable_keys: dict[int, str] = field(default_factory=dict)
    """The text of a key that is no whole number, under its problem's index."""
    wants_remainder: set[int] = field(default_factory=set)
    """The indices of the divisions whose prompts ask for the remainder too."""
    wordings: list[WordingGroup] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    """The heading of the column that was read for each role."""
    unread: list[str] = field(default_factory=list)
    graded: str | None = None
    """Where the replies come from: a column's name, or words that say."""
    graded_key: bool = False
    """Whether that column is, by its name, the answer key."""
    starts_thinking: bool = False
    """Whether each reply begins inside the model's thinking."""
    decisions: list[str] = field(default_factory=list)
    """A sentence for each further choice that reading made."""

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def notation(self) -> Notation:
        """How the file writes its answers."""
        return _notation(self.base, self.reading.reversed is not None)

    @property
    def operands(self) -> Columns:
        return (self.a, self.b)[: self.operand_count]

    @property
    def warnings(self) -> list[str]:
        """A sentence for each wording whose reading is in doubt."""
        doubted = [group for group in self.wordings if group.warning]
        sentences = [f"{self.name_lines(group.indices)}: {group.warning}" for group in doubted[:_WARNINGS_SHOWN]]
        if more := len(doubted) - len(sentences):
            sentences.append(f"{more:,} more wordings are in doubt, which evaluate --json lists")
        return sentences

    def problem(self, index: int) -> Problem:
        return self.a[index], self.symbols[index], self.b[index]

    def identity(self, index: int) -> Problem | str:
        """What is equal wherever the same problem is asked, whatever its wording."""
        return self.expressions[index].text.replace(" ", "") if index in self.expressions else self.problem(index)

    def skip(self, index: int, why: str) -> None:
        self.skipped[index] = why
        self.a[index], self.symbols[index], self.b[index], self.stated[index] = 0, SKIPPED, 0, None
        self.expressions.pop(index, None)
        self.unreadable_keys.pop(index, None)

    def name_lines(self, indices: list[int]) -> str:
        """Where the problems with these indices stand, as in "lines 2, 4"."""
        more = f" and {len(indices) - _LINES_NAMED:,} more" if len(indices) > _LINES_NAMED else ""
        places = ", ".join(str(self.lines[index]) for index in indices[:_LINES_NAMED])
        return f"{self.unit}{'' if len(indices) == 1 else 's'} {places}{more}"
