"""A sentence for each step. The playground's narration.js says the same."""

from collections.abc import Sequence
from typing import NamedTuple

from arith_zoo.core.digits import BLANK, Array, digit_text
from arith_zoo.core.sheets.formulas import work_out
from arith_zoo.core.sheets.sheet import Job, Place, Sheet


class Write(NamedTuple):
    """One cell that the network, the written method or both write in a step."""

    line: int
    column: int
    digit: int
    """What the network wrote, or `BLANK` where only the written method writes."""
    due: int
    """What the written method writes there at this step, or `BLANK`."""
    confidence: float | None

    @property
    def place(self) -> Place:
        return self.line, self.column

    @property
    def is_wrong(self) -> bool:
        return self.digit != self.due


class Moment(NamedTuple):
    """The network's board between two steps, and the written method's."""

    board: Array
    right: Array

    def after(self, writes: Sequence[Write]) -> "Moment":
        board, right = self.board.copy(), self.right.copy()
        for write in writes:
            if write.digit != BLANK:
                board[write.place] = write.digit
            if write.due != BLANK:
                right[write.place] = write.due
        return Moment(board, right)

    def is_wrong(self, place: Place) -> bool:
        return bool(self.board[place] != self.right[place])


def due_jobs(sheet: Sheet, writes: Sequence[Write]) -> list[Job]:
    """The written method's jobs that these writes belong to, with no job twice."""
    jobs = (sheet.job_at.get(write.place) for write in writes if write.due != BLANK)
    return list({id(job): job for job in jobs if job}.values())


def told_job(sheet: Sheet, writes: Sequence[Write]) -> Job | None:
    """The job that a step's sentence is about: one that went wrong, or else the middle one of those drawn."""
    due = due_jobs(sheet, writes)
    jobs = [job for job in due if sheet.drawn.intersection(job.writes)] or due
    wrong_jobs = due_jobs(sheet, [write for write in writes if write.is_wrong])
    if wrong_jobs:
        return wrong_jobs[0]
    return jobs[(len(jobs) - 1) // 2] if jobs else None


def sentence(sheet: Sheet, writes: Sequence[Write], before: Moment) -> str:
    """The words for one step. No sentence but the first opens with a digit, which would run into the one before."""
    after = before.after(writes)
    # A cell is judged as it stands after the step, since the network may have written it early or late.
    wrong = [write for write in writes if after.is_wrong(write.place)]
    first = next((write for write in wrong if write.due != BLANK), wrong[0] if wrong else None)
    if all(write.digit in (BLANK, before.board[write.place]) for write in writes):
        stuck = "The network is stuck: it writes nothing more"
        if first and first.due != BLANK:
            return f"{stuck}, where the method writes {_text(first.due)} in the {sheet.role(first.place)}."
        return f"{stuck}."

    job, job_count = told_job(sheet, writes), len(due_jobs(sheet, writes))
    parts = [_job_sentence(sheet, job, before, after)] if job else []
    if job_count > 1:
        parts.append(f"This is one of {job_count} cells that work at once.")
    if first:
        is_inherited = job and any(before.is_wrong(place) for place in job.reads)
        cause = "An earlier mistake carries on" if is_inherited else "Mistake"
        digit, due = _text(after.board[first.place]), _text(after.right[first.place])
        parts.append(f"{cause} in the {sheet.role(first.place)}: wrote {digit}, should be {due}.")
    if len(wrong) > 1:
        parts.append(f"In all, {len(wrong)} digits of this step are wrong.")
    return " ".join(parts)


def _job_sentence(sheet: Sheet, job: Job, before: Moment, after: Moment) -> str:
    read = [int(before.board[place]) for place in job.reads]
    if BLANK in read:
        return "A digit that this step needs is missing."
    if job.sentence:
        others = [int(after.board[place]) for place in job.writes] + [int(before.board[place]) for place in job.about]
        return str(work_out(job.sentence, read + others, sheet.base))
    written = (f"{_text(after.right[place])} in the {sheet.role(place)}" for place in job.writes)
    return f"Read {', '.join(map(_text, read)) or 'nothing'}: write {', '.join(written)}."


def _text(digit: int) -> str:
    return "nothing" if digit == BLANK else digit_text(digit)
