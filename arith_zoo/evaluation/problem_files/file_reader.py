"""One pass over a file: its columns are chosen, and each record becomes a problem with its key and its reply."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.operations import Answer
from arith_zoo.core.parsing import fields
from arith_zoo.core.tables import columns
from arith_zoo.core.tables.cells import CellValue, plain_name, text_in
from arith_zoo.core.tables.containers import Container, FileTable
from arith_zoo.evaluation.problem_files import harness_logs, keys, stops
from arith_zoo.evaluation.problem_files.asking import QuestionReader
from arith_zoo.evaluation.problem_files.contents import EXPRESSION, SKIPPED, ProblemFile, Reading, WordingGroup
from arith_zoo.evaluation.problem_files.harness_logs import HarnessLog
from arith_zoo.evaluation.questions.questions import BinaryProblem, CompoundProblem, Question
from arith_zoo.evaluation.questions.wordings import Wording

_HEADING = re.compile(r"(?=.*[^\W\d])\S*+(?: \S++){0,3}")


class FileReader:
    def __init__(
        self, container: Container, reading: Reading, questions: QuestionReader, as_predictions: bool, has_replies: bool
    ) -> None:
        self._container, self._reading, self._questions = container, reading, questions
        self._as_predictions, self._has_replies = as_predictions, has_replies
        self._problems = ProblemFile(container.name, reading, base=reading.base or 10)
        self._problems.operand_count = len(questions.operands)
        self._problems.further = tuple([] for _ in questions.operands[2:])
        self._groups: dict[Wording, WordingGroup] = {}
        self._log = HarnessLog()
        self._roles: dict[str, str] = {}
        """The plain name of the column for each role."""
        self._stop_columns: list[str] = []
        self.given = dict(reading.columns)
        """The columns that the user names, within the list that is read."""

    def read(self) -> ProblemFile:
        container, problems, given = self._container, self._problems, self._reading.columns
        is_header = partial(columns.is_header, given=given, operands=self._questions.operands)
        table = container.table(is_header, columns.headerless_width(given), given.get("problem") or given.get("a", ""))
        if container.list_name:
            inside = f"{plain_name(container.list_name)}."
            self.given = {role: plain_name(name).removeprefix(inside) for role, name in given.items()}
            problems.decisions.append(f"The list {excerpt(container.list_name)} is read")
        if table.headings:
            self._choose_columns(table)
        roles = tuple(self._roles)
        for record in table.records(tuple(self._roles.values())):
            problems.unit = container.unit
            if isinstance(record, str):
                if self._questions.takes_bare_numbers and fields.is_comment(record):
                    continue
                if not problems.lines:
                    self._require_no_header(record)
            try:
                if isinstance(record, str):
                    self._add_line(record)
                elif isinstance(record, InputError):
                    raise record
                else:
                    self._add_row(dict(zip(roles, record, strict=False)))
            except InputError as error:
                problems.require_skipping(str(error))
                problems.skipped[len(problems)] = str(error)
                self._append((0, SKIPPED, 0), None, None)
        problems.wordings = list(self._groups.values())
        problems.decisions += [f"The sheet {excerpt(container.sheet)} is read"] if container.sheet else []
        if not container.is_unicode:
            problems.decisions.append("The text is not Unicode, so it is read as Western European")
        problems.decisions += self._log.decisions
        if self._as_predictions:
            problems.graded_key = "prediction" not in problems.columns and "answer" in problems.columns
            graded = problems.columns.get("answer" if problems.graded_key else "prediction")
            problems.graded = graded or "what follows each problem"
        return problems

    def _choose_columns(self, table: FileTable) -> None:
        are_replies_apart = self._has_replies and not self._as_predictions
        choice = columns.choose_columns(
            table,
            {role: name for role, name in self.given.items() if not (are_replies_apart and role == "prediction")},
            operands=self._questions.operands,
            needs_op=self._questions.op is None,
            needs_replies=self._as_predictions,
            parts=self._questions.parts,
        )
        if self._reading.op is not None and "op" in choice:
            raise InputError("--op is for columns a and b alone, and this file gives its own operators")
        self._problems.columns, self._problems.unread = choice.headings, choice.unread
        self._roles = dict(choice.names)
        self._refuse_problems_above(table)
        if HarnessLog.has_filters(table.headings):
            self._roles |= {name: name for name in harness_logs.EXTRA_COLUMNS}
        if are_replies_apart and columns.REQUEST_ID in map(plain_name, table.headings):
            self._roles[columns.REQUEST_ID] = columns.REQUEST_ID
            self._problems.unread = [name for name in choice.unread if plain_name(name) != columns.REQUEST_ID]
        if self._as_predictions and "prediction" not in choice and "answer" in choice:
            self._require_no_other_replies(table, choice)
        if self._as_predictions:
            reply = choice.names.get("prediction") or choice.names.get("answer", "")
            self._stop_columns = stops.columns_beside(reply, table.headings)
            self._roles |= {name: name for name in self._stop_columns}
            self._problems.unread = [name for name in choice.unread if plain_name(name) not in self._stop_columns]

    def _require_no_other_replies(self, table: FileTable, choice: columns.ColumnChoice) -> None:
        """Grading a key in place of the replies would give any model a perfect score."""
        others = columns.could_hold_replies(table, choice.unread)
        self._container.place = 0
        if others:
            raise InputError(
                f"{excerpt(choice.headings['answer'])} may be the answer key, and the replies could be in "
                f"{columns.listed(others)}; --columns=prediction:NAME says which column to grade"
            )

    def _require_no_header(self, first_line: str) -> None:
        """The first line of plain text may be a header that names no column that we know."""
        names = [cell.strip(' "') for cell in re.split(r"[,;\t]", first_line)]
        is_words = not re.search(r"\b[0-9]", first_line) or all(map(_HEADING.fullmatch, filter(None, names)))
        if len(names) > 1 and is_words and not self._is_plainly_a_problem(first_line):
            cause = f"no column holds a problem. The columns are {columns.listed(names)}"
            raise InputError(f"{cause}; --columns names them, or gives their places from 1")
        if self._reading.columns or (self._reading.op and not self._reading.template):
            raise InputError(f"--columns and --op need a header, and the file begins {excerpt(first_line)}")

    def _refuse_problems_above(self, table: FileTable) -> None:
        """A problem above the header is no title, and must not be passed over."""
        for place, row in self._container.titles:
            named = dict(zip(map(plain_name, table.headings), row, strict=False))
            cells = {role: named.get(name) for role, name in self._roles.items()}
            first = row[0] if row and isinstance(row[0], str) and not re.search("[A-Wa-w]", row[0]) else ""
            is_whole_row = len(row) >= len(table.headings)
            if self._is_plainly_a_problem(first) or (is_whole_row and self._is_plainly_a_problem(cells)):
                self._container.place = place
                raise InputError("a problem stands above the header")

    def _is_plainly_a_problem(self, record: str | dict[str, CellValue]) -> bool:
        with suppress(InputError):
            found = (
                self._questions.of_text(record, is_line=True)
                if isinstance(record, str)
                else self._questions.of_cells(record)
            )
            # A date reads as an expression.
            return not (found.obstacle or isinstance(found.asked, CompoundProblem))
        return False

    def _add_line(self, line: str) -> None:
        question = self._questions.of_text(line, is_line=True)
        if self._as_predictions:
            self._add(question, None, question.rest or None)
        else:
            self._add(question, question.rest or None, None)

    def _add_row(self, cells: dict[str, CellValue]) -> None:
        problems = self._problems
        if "filter" in cells and self._log.is_copy(cells["doc_id"], cells["filter"], cells.get("problem")):
            return
        if cells.get(columns.REQUEST_ID):
            problems.request_ids[len(problems)] = text_in(cells[columns.REQUEST_ID]).strip()
        question = self._questions.of_cells(cells)
        key, reply = cells.get("answer", question.rest or None), cells.get("prediction")
        if "answer_1" in cells:
            key = [cells[f"answer_{place}"] for place, _ in enumerate(self._questions.parts, 1)]
        if self._as_predictions and "prediction" not in cells:
            key, reply = None, key
        elif "answer" not in cells and (question.obstacle or self.given.get("answer") == "none"):
            # The answer in a prompt that we may have misread is no witness for our reading.
            key = None
        self._add(question, key, self._reply_text(reply), cells.get("remainder"))
        if self._stop_columns and stops.is_at_the_limit(map(cells.get, self._stop_columns)):
            problems.cut_off.add(len(problems) - 1)

    def _add(self, question: Question, key: CellValue, reply: str | None, remainder: CellValue = None) -> None:
        problems, asked, wording = self._problems, question.asked, question.wording
        index = len(problems.lines)
        if question.base != problems.base:
            self._adopt_base(question)
        problem = (0, EXPRESSION, 0) if isinstance(asked, CompoundProblem) else asked
        if problem[2] == 0 and problem[1] in "/%" and problems.operand_count == 2:
            raise InputError("division by zero")
        self._append(problem, None if key is None else self._stated(key, remainder, problem), reply, question.further)
        if isinstance(asked, CompoundProblem):
            problems.expressions[index] = asked
        if wording.asks_remainder:
            problems.wants_remainder.add(index)
        if not (group := self._groups.get(wording)):
            group = self._groups[wording] = WordingGroup(wording, obstacle=question.obstacle)
        group.indices.append(index)

    def _adopt_base(self, question: Question) -> None:
        """The first problem that can be read may state the base of the whole file."""
        problems = self._problems
        if self._reading.base is not None:
            raise InputError(f"it is in base {question.base}, and --base is {problems.base}")
        if len(problems) > len(problems.skipped):
            raise InputError(f"it is in base {question.base}, and the problems before it in base {problems.base}")
        problems.base = question.base

    def _reply_text(self, reply: CellValue) -> str | None:
        """None where a row has no reply. A list, like an object, is none."""
        if isinstance(reply, list):
            is_harness = self._roles.get("prediction") == harness_logs.REPLY_COLUMN
            reply = self._log.first_reply(reply) if is_harness and reply else None
        return None if reply is None else text_in(reply)

    def _stated(self, key: CellValue, remainder: CellValue, problem: BinaryProblem) -> Answer:
        """The key's answer. Replies are graded without it, so beside them an unreadable key is only noted."""
        notation = self._problems.notation
        try:
            if (count := len(self._questions.parts)) > 1 and remainder is None:
                return keys.stated_parts(key, notation, count)
            if not (text := text_in(key[0] if isinstance(key, list) and key else key)).strip():
                return None
            if remainder is not None:
                return notation.answer(text), notation.answer(text_in(remainder))
            return keys.stated_answer(text, notation, problem)
        except InputError:
            if not self._has_replies:
                raise
            self._problems.unreadable_keys[len(self._problems)] = str(key)
            return None

    def _append(self, problem: BinaryProblem, stated: Answer, reply: str | None, further: Sequence[int] = ()) -> None:
        problems = self._problems
        problems.lines.append(self._container.place)
        problems.a.append(problem[0])
        problems.symbols.append(problem[1])
        problems.b.append(problem[2])
        for place, column in enumerate(problems.further):
            column.append(further[place] if further else 0)
        problems.stated.append(stated)
        if self._as_predictions:
            problems.replies.append(reply)
