"""What became of each of a language model's replies: its class, and where its working first went wrong."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from arith_zoo.core.domain import Columns
from arith_zoo.core.metrics import Rate, Report
from arith_zoo.core.operations import Answer
from arith_zoo.core.parsing.fields import Notation
from arith_zoo.engine.solving.solver import tally
from arith_zoo.evaluation.problem_files.keys import RightAnswers
from arith_zoo.evaluation.problem_files.problems import ProblemFile
from arith_zoo.evaluation.replies import working
from arith_zoo.evaluation.replies.replies import (
    CLASSES,
    CUT_OFF,
    PLAIN_NUMBER,
    RIGHT,
    UNCLEAR,
    WRONG_NUMBER,
    ReplyReading,
    read_reply,
)
from arith_zoo.evaluation.replies.statements import LAST_NUMBER
from arith_zoo.evaluation.replies.thinking import after_thinking
from arith_zoo.evaluation.replies.working import WrongStep


@dataclass(slots=True)
class Grade:
    answer: Answer
    verdict: str
    """One of CLASSES."""
    rule: str | None
    shows_working: bool = False
    wrong_step: WrongStep | None = None


def finding(problems: ProblemFile, index: int) -> ReplyReading:
    """What the rule makes of one reply of a file."""
    if index in problems.cut_off:
        return ReplyReading(None, "token_limit", CUT_OFF)
    return read_reply(
        problems.replies[index],
        problems.notation,
        problems.identity(index),
        strict=problems.reading.strict,
        starts_thinking=problems.starts_thinking,
    )


def judged_alone(found: ReplyReading, expected: Answer) -> tuple[str, Answer]:
    """The class and answer of a reply to one of our own prompts. There a quotient alone says that nothing remains."""
    if isinstance(expected, tuple) and isinstance(found.answer, int):
        found = found._replace(answer=(found.answer, 0))
    return found.judged(expected)


def leeway(columns: Columns, verdicts: Sequence[str], base: int) -> Report:
    """What to add to a report on these problems, so that its rates know of the unclear replies."""
    if UNCLEAR not in verdicts:
        return Report()
    unclear = tally(columns, [verdict == UNCLEAR for verdict in verdicts], base)
    return Report(
        {"whole_answer": Rate(leeway=-verdicts.count(UNCLEAR))},
        by_length={length: Rate(leeway=-rate.k) for length, rate in unclear.by_length.items()},
    )


def grade_all(problems: ProblemFile, indices: Sequence[int], right: RightAnswers) -> dict[int, Grade]:
    """Each reply's grade, under its index. The largest files hold only digits, which need no more of the rule."""
    grades, is_decimal = {}, problems.notation == Notation()
    for index in indices:
        reply = problems.replies[index] or ""
        if is_decimal and reply.isdecimal() and reply.isascii() and len(reply) < 100 and index not in problems.cut_off:
            number = int(reply)
            grades[index] = Grade(number, RIGHT if number == right.due(index, number) else WRONG_NUMBER, PLAIN_NUMBER)
        else:
            grades[index] = grade(problems, index, right)
    return grades


def grade(problems: ProblemFile, index: int, right: RightAnswers) -> Grade:
    found = finding(problems, index)
    (verdict, answer), rule = found.judged(right.due(index, found.answer)), found.rule
    if rule == PLAIN_NUMBER:
        return Grade(answer, verdict, rule)
    a, symbol, b = problem = problems.problem(index)
    said = after_thinking(problems.replies[index] or "", problems.starts_thinking)
    has_a_method = min(a, b) >= 0 and not (symbol == "-" and a < b) and not problems.notation.backwards
    if not (said and has_a_method and working.is_scratchpad(said, symbol)):
        return Grade(answer, verdict, rule)
    step = working.first_wrong_step(said, problem, problems.base, has_right_answer=verdict == RIGHT)
    return Grade(answer, verdict, rule, True, step)


@dataclass(frozen=True)
class Tally:
    """Counts over the graded replies of a file. Lists hold the problems' indices."""

    classes: dict[str, list[int]]
    rules: Counter[str]
    scratchpads: int
    wrong_steps: dict[int, WrongStep]
    right_by_wrong_working: list[int]
    unclear_stating_another: int
    """How many unclear replies hold the right number, and yet last state another result for the problem."""

    @classmethod
    def of(cls, grades: dict[int, Grade]) -> "Tally":
        classes: dict[str, list[int]] = {name: [] for name in CLASSES}
        for index, graded in grades.items():
            classes[graded.verdict].append(index)
        steps = {index: graded.wrong_step for index, graded in grades.items() if graded.wrong_step}
        return cls(
            classes,
            Counter(graded.rule for graded in grades.values() if graded.rule),
            sum(graded.shows_working for graded in grades.values()),
            steps,
            [index for index in steps if grades[index].verdict == RIGHT],
            sum(grades[index].answer is not None and grades[index].rule != LAST_NUMBER for index in classes[UNCLEAR]),
        )

    @property
    def steps_by_kind(self) -> dict[str, int]:
        return dict(Counter(step.kind for step in self.wrong_steps.values()).most_common())

    @property
    def steps_by_line(self) -> dict[int, int]:
        return dict(sorted(Counter(step.line for step in self.wrong_steps.values()).items()))

    def to_json(self, lines: list[int]) -> dict[str, object]:
        """`lines` gives each problem's line in the file."""
        lucky = [lines[index] for index in self.right_by_wrong_working]
        return {
            "classes": {name: len(indices) for name, indices in self.classes.items()},
            "unclear_stating_another": self.unclear_stating_another,
            "rules": dict(self.rules.most_common()),
            "working": {
                "scratchpads": self.scratchpads,
                "with_wrong_step": len(self.wrong_steps),
                "by_kind": self.steps_by_kind,
                "by_step": [{"step": step, "count": count} for step, count in self.steps_by_line.items()],
                "right_by_wrong_working": {"count": len(lucky), "lines": lucky},
            },
        }
