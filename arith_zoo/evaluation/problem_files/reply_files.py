"""Replies in a file apart from their problems: one a line in order, or a batch's results under their `custom_id`."""

import re
from collections.abc import Mapping, Sequence

from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.tables import columns
from arith_zoo.core.tables.cells import CellValue, plain_name, text_in
from arith_zoo.core.tables.columns import REQUEST_ID
from arith_zoo.core.tables.containers import Container, FileTable, Record
from arith_zoo.evaluation.problem_files import stops
from arith_zoo.evaluation.problem_files.contents import ProblemFile

_TITLE_LINES = 10
_PROBLEM_AND_ANSWER = re.compile(r"[-+\s(]*+[0-9]++[\s)]*+[^=]*=")


def add_replies(container: Container, problems: ProblemFile, given: Mapping[str, str]) -> None:
    """Give `problems` their replies. `given` has the columns that the user names."""
    with container.naming_the_place():
        lines = container.lines(container.text()) if container.is_text else []
        first = next(filter(str.strip, lines), "").strip()
        names = [name.strip(' "') for name in re.split("[,;\t]", first)]
        # A title or a code fence may stand above a batch's results.
        has_ids = any(REQUEST_ID in line for line in lines[:_TITLE_LINES])
        if not container.is_text or has_ids or first.startswith(("{", "[")) or _is_header(names):
            _BatchResults(container, problems).join(container.table(_is_header), given.get("prediction"))
            return
        if _PROBLEM_AND_ANSWER.match(first):
            raise InputError("it holds problems as well as answers; give it without --problems")
    # An empty line is a problem left unanswered. Only at the end can one be dropped without hiding a shift.
    while len(lines) > len(problems) and not lines[-1].strip():
        lines.pop()
    if len(lines) != len(problems):
        raise InputError(
            f"{container.name} has {len(lines):,} lines for the {len(problems):,} problems of {problems.source}"
        )
    problems.replies, problems.graded = [line.rstrip("\n") for line in lines], f"the lines of {container.name}"


def _is_header(names: Sequence[str]) -> bool:
    return REQUEST_ID in map(plain_name, names) or columns.is_header(names, {})


class _BatchResults:
    """Results come in any order. A request that failed or expired may have none, and one that was retried several."""

    def __init__(self, container: Container, problems: ProblemFile) -> None:
        self._container, self._problems = container, problems
        self._indices: dict[str, int] = {}
        self._answered: set[int] = set()
        self._repeated: set[int] = set()
        self._skipped: list[str] = []

    def join(self, table: FileTable, reply_column: str | None) -> None:
        problems, name = self._problems, self._container.name
        self._index_requests(table)
        reply = columns.choose_reply(table, reply_column)
        problems.replies = [None] * len(problems)
        for record in table.records((REQUEST_ID, reply, *stops.columns_beside(reply, table.headings))):
            try:
                self._add(record)
            except InputError as error:
                problems.require_skipping(str(error))
                self._skipped.append(f"{self._container.unit} {self._container.place}: {error}")
        self._container.place = 0
        if not self._answered:
            raise InputError(f"no {REQUEST_ID} in it is that of a request of {problems.source}")
        if problems.replies.count(None) == len(problems):
            raise InputError(f"no result has a reply in {excerpt(reply)}, so every request may have failed")

        problems.graded = f"{reply} of {name}, joined by {REQUEST_ID}"
        unanswered = {index for index, reply in enumerate(problems.replies) if reply is None}
        for indices, flaw in [
            (unanswered - self._answered, f"Requests with no result in {name}, which count as wrong"),
            (unanswered & self._answered, "Requests that failed or gave no text, which count as wrong"),
            (self._repeated, "Requests with several replies, of which the first is graded"),
        ]:
            if listed := sorted(indices.difference(problems.skipped)):
                problems.warnings.append(f"{flaw}: {len(listed):,} ({problems.name_lines(listed)})")
        if self._skipped:
            problems.warnings.append(f"Results skipped in {name}: {len(self._skipped):,}, as at {self._skipped[0]}")

    def _index_requests(self, table: FileTable) -> None:
        problems = self._problems
        has_ids = REQUEST_ID in map(plain_name, table.headings)
        if not (has_ids and problems.request_ids):
            if columns.is_header(table.headings, {}):
                raise InputError("it holds problems as well as answers; give it without --problems")
            lacking = problems.source if has_ids else "it"
            raise InputError(f"{lacking} has no {REQUEST_ID} to join problems and replies by; give one reply a line")
        for index, request_id in problems.request_ids.items():
            if (earlier := self._indices.setdefault(request_id, index)) != index:
                where = problems.name_lines([earlier, index])
                raise InputError(f"{where} of {problems.source} have the same {REQUEST_ID}, {excerpt(request_id)}")

    def _add(self, record: Record) -> None:
        if isinstance(record, InputError):
            raise record
        cells: Sequence[CellValue] = [None, None] if isinstance(record, str) else record
        request_id, reply, *reasons = cells
        problems = self._problems
        if (index := self._indices.get(text_in(request_id).strip())) is None:
            raise InputError(f"no request of {problems.source} has the {REQUEST_ID} {excerpt(request_id)}")
        self._answered.add(index)
        if problems.replies[index] is None:
            problems.replies[index] = text_in(reply) if isinstance(reply, str) else None
            problems.cut_off.discard(index)
            if stops.is_at_the_limit(reasons):
                problems.cut_off.add(index)
        elif reply is not None:
            self._repeated.add(index)
