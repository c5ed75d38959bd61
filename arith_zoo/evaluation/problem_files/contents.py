"""How to read a file of problems, and what was read from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from arith_zoo.core.digits import require_base
from arith_zoo.core.domain import Columns
from arith_zoo.core.errors import InputError, require
from arith_zoo.core.operations import Answer
from arith_zoo.core.parsing.fields import Notation
from arith_zoo.evaluation.questions.questions import BinaryProblem, CompoundProblem
from arith_zoo.evaluation.questions.wordings import Wording

EXPRESSION, SKIPPED = "expression", "skipped"
"""These stand in place of a problem's symbol. Its a and b are then 0."""

_LINES_NAMED = 10
_LONGEST_SHOWN = 200
_notation = cache(Notation)


@dataclass(frozen=True)
class Reading:
    """How to read a file. Each field is the flag of the same name."""

    columns: Mapping[str, str] = field(default_factory=dict)
    op: str | None = None
    reversed: str | None = None
    strict: bool = False
    skip_unreadable: bool = False
    template: str | Sequence[str] | None = None
    base: int | None = None
    starts_thinking: bool | None = None

    def __post_init__(self) -> None:
        require(self.reversed in (None, "answer", "all"), "reversed", "answer or all")
        are_texts = all(isinstance(text, str) for text in self.templates)
        require(are_texts, "template", 'a text, such as "Multiply {a} by {b}.", or a list of them')
        if self.base is not None:
            require_base(self.base)

    @property
    def templates(self) -> Sequence[str]:
        if self.template is None:
            return []
        return self.template if isinstance(self.template, list | tuple) else [self.template]  # type: ignore[list-item]


@dataclass
class WordingGroup:
    """The problems that share a wording, and what the file's key says of our reading of it."""

    wording: Wording
    indices: list[int] = field(default_factory=list)
    obstacle: str = ""
    """Why the first of them is in doubt, if the wording is."""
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


@dataclass
class ProblemFile:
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
    further: tuple[list[int], ...] = ()
    """A list for each operand after b."""
    stated: list[Answer] = field(default_factory=list)
    """The file's key."""
    replies: list[str | None] = field(default_factory=list)
    """None for a row with no reply. The list is empty unless the file was read for replies."""
    cut_off: set[int] = field(default_factory=set)
    """The indices of the replies that, by the file's own word, were stopped at the token limit."""
    request_ids: dict[int, str] = field(default_factory=dict)
    """The `custom_id` of each problem that has one, if the replies are in another file."""
    expressions: dict[int, CompoundProblem] = field(default_factory=dict)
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
    warnings: list[str] = field(default_factory=list)
    """A sentence for each flaw of the file that bears on the score."""

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def notation(self) -> Notation:
        """How the file writes its answers."""
        return _notation(self.base, self.reading.reversed is not None)

    @property
    def operands(self) -> Columns:
        return (self.a, self.b, *self.further)[: self.operand_count]

    def operands_of(self, index: int) -> list[int]:
        operands = [self.a[index], self.b[index]]
        for column in self.further:
            operands.append(column[index])
        return operands[: self.operand_count]

    def problem(self, index: int) -> BinaryProblem:
        return self.a[index], self.symbols[index], self.b[index]

    def identity(self, index: int) -> BinaryProblem | str:
        """What is equal wherever the same problem is asked, whatever its wording."""
        return self.expressions[index].text.replace(" ", "") if index in self.expressions else self.problem(index)

    def repeats(self, indices: Sequence[int]) -> list[int]:
        """The indices among these whose problem an earlier one of them asks too."""
        asked: list[BinaryProblem | str] = list(zip(self.a, self.symbols, self.b, strict=True))
        for index in self.expressions:
            asked[index] = self.identity(index)
        first_places: dict[BinaryProblem | str, int] = {}
        return [index for index in indices if first_places.setdefault(asked[index], index) != index]

    def skip(self, index: int, why: str) -> None:
        self.skipped[index] = why
        self.a[index], self.symbols[index], self.b[index], self.stated[index] = 0, SKIPPED, 0, None
        self.expressions.pop(index, None)
        self.unreadable_keys.pop(index, None)

    def require_skipping(self, cause: str) -> None:
        """Refuse the file for a line that cannot be read, unless the user has asked to skip such lines."""
        if not self.reading.skip_unreadable:
            raise InputError(f"{cause}. --skip_unreadable passes over such {self.unit}s")

    def name_lines(self, indices: list[int]) -> str:
        """Where the problems with these indices stand, as in "lines 2, 4"."""
        more = f" and {len(indices) - _LINES_NAMED:,} more" if len(indices) > _LINES_NAMED else ""
        places = ", ".join(str(self.lines[index]) for index in indices[:_LINES_NAMED])
        return f"{self.unit}{'' if len(indices) == 1 else 's'} {places}{more}"
