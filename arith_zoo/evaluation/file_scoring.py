"""Scoring on a user's file: its own replies, a solver, or the exact circuits.

The right answer is Python's. Only for a model of no known law is it the file's key.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from arith_zoo.core.domain import Domain
from arith_zoo.core.errors import InputError, look_up
from arith_zoo.core.lengths import chosen
from arith_zoo.core.metrics import Rate, Report
from arith_zoo.core.operations import Answer, Operation
from arith_zoo.core.splits import SPLITS, pairs_in_split
from arith_zoo.engine.solving.solver import Solver, digit_errors, score
from arith_zoo.entries.calculate import calculate
from arith_zoo.evaluation.batches import Batch, answers_to, batches, outside, solver_for, with_progress
from arith_zoo.evaluation.grading import Grade, Tally, finding, grade_all, leeway
from arith_zoo.evaluation.problem_files.contents import WordingGroup
from arith_zoo.evaluation.problem_files.keys import RightAnswers
from arith_zoo.evaluation.problem_files.problems import ProblemFile
from arith_zoo.evaluation.prompting import PromptSolver
from arith_zoo.evaluation.replies.replies import PLAIN_NUMBER, RIGHT, UNCLEAR
from arith_zoo.evaluation.writers.failures import Failure, FailureLog, failure


@dataclass(frozen=True)
class FileReport:
    """The errors on a file, and all that a reader needs to judge how the file was read."""

    problems: ProblemFile
    report: Report
    graded: str
    """Whose answers were scored."""
    notes: dict[str, list[int]]
    """The indices of problems, under what sets them apart."""
    seems_reversed: str | None
    """The value of --reversed under which most answers would be right, if most are wrong."""
    in_training_split: int | None = None
    grades: dict[int, Grade] = field(default_factory=dict)
    """Each scored reply's grade, under its index. The fields from here on are for replies only."""
    tally: Tally | None = None
    strict: Rate | None = None

    def to_json(self) -> dict[str, object]:
        problems = self.problems
        result: dict[str, object] = {"problems": len(problems)}
        for name, indices in self.notes.items():
            result[name] = {"count": len(indices), "lines": [problems.lines[index] for index in indices]}
        result |= {
            "graded": self.graded,
            "graded_key": problems.graded_key,
            "columns": problems.columns,
            "unread_columns": problems.unread,
            "base": problems.base,
            "wordings": [_wording_json(group, problems) for group in problems.wordings],
            "decisions": problems.decisions,
            "warnings": problems.warnings,
            "seems_reversed": self.seems_reversed,
        }
        if self.tally and self.strict:
            result |= {"strict": self.strict.to_json(), **self.tally.to_json(problems.lines)}
        if self.in_training_split is not None:
            result["in_training_split"] = self.in_training_split
        return result | self.report.to_json()


def _wording_json(group: WordingGroup, problems: ProblemFile) -> dict[str, object]:
    return {
        "wording": group.wording.text,
        "read_as": group.read_as,
        "count": len(group.indices),
        "first_line": problems.lines[group.indices[0]],
        "keys_agreeing": group.keys_agreeing,
        "keys_disagreeing": group.keys_disagreeing,
        "doubts": () if group.is_confirmed else group.wording.doubts,
        "skipped": group.is_skipped,
    }


def predictions(problems: ProblemFile) -> list[Answer]:
    """The answer that each reply asserts."""
    return [finding(problems, index).sure_answer for index in range(len(problems.replies))]


def _of_split(problems: ProblemFile, indices: Sequence[int], domain: Domain, split: str) -> list[int]:
    """The indices of the problems that lie in the training range and in `split`."""
    operands = dict(zip(indices, zip(*chosen(problems.operands, indices), strict=True), strict=True))
    within = [
        index for index in indices if min(operands[index]) >= 0 and max(operands[index]) <= (domain.trained_to or 0)
    ]
    is_member = pairs_in_split([operands[index] for index in within], split)
    return [index for index, kept in zip(within, is_member, strict=True) if kept]


def _of_other_splits(problems: ProblemFile, indices: Sequence[int], solver: Solver | None, split: str) -> list[int]:
    look_up("split", split, SPLITS)
    if solver is None or solver.domain.trained_to is None:
        raise InputError("a file's split is that of a model which was trained on one, and here there is none")
    others = (_of_split(problems, indices, solver.domain, other) for other in SPLITS if other != split)
    return sorted(index for found in others for index in found)


def require_answers(problems: ProblemFile, operation: Operation | None) -> None:
    """Refuse a file with no key for a model that only a key can score."""
    if operation and operation.oracle is None and all(key is None for key in problems.stated):
        columns = f"the columns {' and '.join(operation.parts)}" if operation.parts[1:] else "an answer column"
        raise InputError(
            f"the model has no known law, so it needs a file with answers; give {problems.source} {columns}"
        )


class _Scorer:
    def __init__(self, problems: ProblemFile, right: RightAnswers, failures: FailureLog | None) -> None:
        self._problems, self._right, self._failures = problems, right, failures

    def of_solver(self, batch: Batch, solver: Solver) -> Report:
        if isinstance(solver, PromptSolver):
            return solver.grade(batch.columns, batch.symbol)
        domain = solver.domain
        # A solver's own grading also counts its steps. But a division is scored on the part that the file asks for.
        can_grade = domain.operation.oracle is not None and len(domain.operation.parts) == 1
        whole = solver.grade(batch.columns) if can_grade else None
        if whole is not None and not (self._failures and whole.errors["whole_answer"].k):
            return whole
        answers, expected = answers_to(batch, solver), list(map(self._right.of, batch.indices))
        if self._failures:
            lines = [self._problems.lines[index] for index in batch.indices]
            self._failures.add_solved(solver, batch.symbol, batch.columns, answers, expected, lines)
        return whole or score(batch.columns, answers, expected, domain.base, domain.answer_base)

    def of_replies(self, grades: dict[int, Grade]) -> Report:
        """The report on the replies to all problems but the expressions."""
        problems = self._problems
        if not (indices := [index for index in grades if index not in problems.expressions]):
            return Report()
        columns, graded = chosen(problems.operands, indices), [grades[index] for index in indices]
        answers = [grade.answer for grade in graded]
        report = score(columns, answers, list(map(self._right.due, indices, answers)), problems.base)
        return report + leeway(columns, [grade.verdict for grade in graded], problems.base)

    def of_expression(self, index: int, answer: Answer, verdict: str | None = None) -> Report:
        right = self._right.of(index)
        wrong = Rate(int(answer != right), 1, -(verdict == UNCLEAR))
        return Report({"whole_answer": wrong, "per_digit": digit_errors([answer], [right], self._problems.base)})

    def of_calculator(self, index: int) -> Report:
        answer = calculate(self._problems.expressions[index].text)
        if self._failures and answer != self._right.of(index):
            self._failures.add(self._failure(index, answer))
        return self.of_expression(index, answer)

    def log_replies(self, grades: dict[int, Grade]) -> None:
        has_steps = any(graded.wrong_step for graded in grades.values())
        for index, graded in grades.items():
            if self._failures and graded.verdict != RIGHT:
                step, kind = graded.wrong_step or (None, None)
                about = {"class": graded.verdict, "rule": graded.rule, "reply": self._problems.replies[index]}
                steps = {"first_wrong_step": step, **({"first_wrong_step_kind": kind} if has_steps else {})}
                self._failures.add({**self._failure(index, graded.answer), **steps, **about})

    def _failure(self, index: int, answer: Answer) -> Failure:
        problems, expected = self._problems, self._right.due(index, answer)
        line = problems.lines[index]
        if index in problems.expressions:
            return {"line": line, "problem": problems.expressions[index].text, "answer": expected, "prediction": answer}
        operands = problems.operands_of(index)
        return {"line": line, **failure(problems.symbols[index], operands, answer, expected)}


def score_file(
    problems: ProblemFile,
    solver: Solver | None = None,
    failures: FailureLog | None = None,
    operation: Operation | None = None,
    split: str | None = None,
) -> FileReport:
    """Score the file's replies if it was read for them, or else `solver`, or else the exact circuits."""
    operation = solver.domain.operation if solver else operation
    require_answers(problems, operation)
    right = RightAnswers(problems, operation)
    notes = {"outside_domain": outside(problems, solver.domain if solver else None), "skipped": list(problems.skipped)}
    scored = sorted(set(range(len(problems))).difference(*notes.values()))
    notes["other_split"] = [] if split is None else _of_other_splits(problems, scored, solver, split)
    notes["no_key"] = [index for index in filter(right.has_no_law, scored) if problems.stated[index] is None]
    left_out = [index for indices in notes.values() for index in indices]
    scored = sorted(set(scored).difference(left_out))

    scorer, report = _Scorer(problems, right, failures), Report()
    grades = grade_all(problems, scored, right) if problems.replies else {}
    if failures:
        scorer.log_replies(grades)
    if grades:
        report = scorer.of_replies(grades)
    else:
        for batch in with_progress(batches(problems, left_out)):
            report += scorer.of_solver(batch, solver_for(batch, solver))
    for index in [] if solver else problems.expressions:
        if grade := grades.get(index):
            report += scorer.of_expression(index, grade.answer, grade.verdict)
        else:
            report += scorer.of_calculator(index)

    stated = enumerate(problems.stated)
    notes["wrong_stated_answer"] = [index for index, key in stated if key is not None and right.is_wrong(index, key)]
    notes["unreadable_stated_answer"] = list(problems.unreadable_keys)
    notes["unreadable_prediction"] = [index for index, graded in grades.items() if graded.answer is None]
    if not grades:
        whose = f"the answers of {solver.name if solver else 'the exact circuits'}"
        domain = solver.domain if solver and solver.domain.trained_to is not None else None
        overlap = len(_of_split(problems, scored, domain, "train")) if domain else None
        return FileReport(problems, report, whose, notes, right.seems_reversed(problems.stated), overlap)

    notes["repeated_problem"] = problems.repeats(scored)
    answers = [grades[index].answer if index in grades else None for index in range(len(problems))]
    strict = Rate(sum(grade.verdict != RIGHT or grade.rule != PLAIN_NUMBER for grade in grades.values()), len(grades))
    backwards = right.seems_reversed(answers)
    return FileReport(problems, report, str(problems.graded), notes, backwards, None, grades, Tally.of(grades), strict)
