"""Reading a file of problems, and perhaps of replies. A file is read whole before any of it is answered."""

import re
from pathlib import Path

from arith_zoo.core.domain import Domain
from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.tables import columns
from arith_zoo.core.tables.cells import plain_name
from arith_zoo.core.tables.containers import Container
from arith_zoo.evaluation.problem_files import harness_logs, keys, reply_files
from arith_zoo.evaluation.problem_files.asking import QuestionReader
from arith_zoo.evaluation.problem_files.contents import ProblemFile, Reading
from arith_zoo.evaluation.problem_files.file_reader import FileReader
from arith_zoo.evaluation.replies import thinking
from arith_zoo.evaluation.replies.replies import NO_ANSWER, read_reply

__all__ = ["ProblemFile", "Reading", "read_problems"]

_DECIMAL_FRACTION = re.compile(r"[0-9]\.[0-9]")


def read_problems(
    source: str | Path,
    reading: Reading | None = None,
    *,
    as_predictions: bool = False,
    replies: str | Path | None = None,
    domain: Domain | None = None,
) -> ProblemFile:
    """The problems of a file, or of standard input for "-".

    Args:
        as_predictions: whether the file holds a model's replies too. If no column is named for them, its answers are.
        replies: a second file, with the reply to each problem on a line.
        domain: that of the model under test, which says how many operands a problem has, and what its signs mean.
    """
    if domain is not None:
        domain.require_plain_numbers("a file of problems")
    operation, operand_count = (domain.operation, len(domain.spans)) if domain else (None, 2)
    container, reading = Container(source), reading or Reading()
    questions = QuestionReader(reading, operation, operand_count)
    reader = FileReader(container, reading, questions, as_predictions, has_replies=as_predictions or bool(replies))
    with container.naming_the_place():
        problems = reader.read()
    _require_a_problem(problems)
    if unused := [text for text in reading.templates if text not in questions.used_templates]:
        raise InputError(f"no prompt of {container.name} has the wording {excerpt(unused[0])}")
    if replies:
        reply_files.add_replies(Container(replies), problems, reader.given)
    if as_predictions and not problems.skipped:
        _require_a_reply(problems)
    _decide_on_thinking(problems)
    _ignore_marks_as_keys(problems)
    with container.naming_the_place():
        for indices, why in _not_to_be_scored(problems, keys.RightAnswers(problems, operation)):
            container.place = problems.lines[indices[0]]
            problems.require_skipping(why)
            for index in indices:
                problems.skip(index, why)
    problems.skipped = dict(sorted(problems.skipped.items()))
    _require_a_problem(problems)
    if as_predictions:
        _require_a_reply(problems)
    return problems


def _require_a_problem(problems: ProblemFile) -> None:
    if not problems.lines:
        raise InputError(f"{problems.source} holds no problem")
    if len(problems) == len(problems.skipped):
        why = f"every {'row' if problems.columns else problems.unit} was skipped. The first: {problems.skipped[0]}"
        raise InputError(f"{problems.source} holds no problem that can be read: {why}")


def _require_a_reply(problems: ProblemFile) -> None:
    # In our own files of failures, null is the answer of a model that gave none.
    replies = (reply for index, reply in enumerate(problems.replies) if index not in problems.skipped)
    if any(reply is not None for reply in replies) or "first_wrong_step" in problems.unread:
        return
    if problems.graded == harness_logs.REPLY_COLUMN:
        why = "a log-likelihood task of the harness generates no text; run a generate_until task"
    elif problems.columns.keys() & {"prediction", "answer"}:
        rows = "row that can be read" if problems.skipped else "row"
        why = f"no {rows} has one in {excerpt(problems.graded)}; --columns=prediction:NAME names their column"
    elif problems.columns:
        names = columns.listed([*problems.columns.values(), *problems.unread])
        why = f"none of its columns, {names}, is named for them; --columns=prediction:NAME names one"
    else:
        why = "write each after its problem and =, or give a table's columns as in --columns=problem:1,prediction:2"
    raise InputError(f"{problems.source} holds no replies: {why}")


def _decide_on_thinking(problems: ProblemFile) -> None:
    """Where the prompt opened the model's thinking, a reply that was cut off has no tag at all."""
    given, count = problems.reading.starts_thinking, thinking.closing_only(problems.replies)
    problems.starts_thinking = 2 * count > len(problems.replies) if given is None else given
    if count and given is None:
        opening = f"{count:,} of {len(problems):,} replies end a thinking that they did not begin"
        if problems.starts_thinking:
            problems.decisions.append(f"{opening}, so the others were cut off in it; --nostarts_thinking reads them")
        else:
            problems.decisions.append(f"{opening}; --starts_thinking counts the others as cut off in it")


def _ignore_marks_as_keys(problems: ProblemFile) -> None:
    """A column such as `label` may say whether each reply was right, and hold no answers."""
    name = problems.columns.get("answer", "")
    is_guessed = "answer" not in problems.reading.columns and plain_name(name) in ("label", "result")
    has_other_numbers = any(re.search("[0-9]", key) for key in problems.unreadable_keys.values())
    are_marks = is_guessed and set(problems.stated) <= {0, 1, None} and not has_other_numbers
    if are_marks and problems.replies and not problems.graded_key:
        problems.stated, problems.unreadable_keys = [None] * len(problems), {}
        problems.decisions.append(f"{excerpt(name)} holds no number but 0 and 1, so it is not taken for the key")
        problems.unread.append(problems.columns.pop("answer"))


def _not_to_be_scored(problems: ProblemFile, right: keys.RightAnswers) -> list[tuple[list[int], str]]:
    """The indices of problems that may not ask what we read in them, with the reason, in the file's order."""
    found = []
    for group, why in keys.misread_wordings(problems, right):
        group.is_skipped = True
        found.append((group.indices, why))
    # With no key to say that a whole number is wanted, 7/8 = 0.875 is no mistake of a model's.
    for group in problems.wordings if problems.replies and not problems.reading.strict else []:
        if group.wording.is_inexact and not (group.is_skipped or group.is_confirmed or group.wording.asks_remainder):
            for index in group.indices:
                reply = problems.replies[index] or ""
                finding = read_reply(reply, problems.notation, problems.problem(index))
                if finding.lack == NO_ANSWER and _DECIMAL_FRACTION.search(reply):
                    found.append(([index], f"{excerpt(reply)}: a fraction; only whole quotients can be scored"))
    return sorted(found)
