"""A function from prompts to reply texts, as a `Solver`."""

import inspect
from collections.abc import Callable, Iterable

from arith_zoo.core.domain import Columns, Domain
from arith_zoo.core.errors import InputError, require
from arith_zoo.core.metrics import Rate, Report
from arith_zoo.core.operations import Answer
from arith_zoo.core.parsing.fields import Notation
from arith_zoo.engine.solving.solver import Solver, score
from arith_zoo.evaluation.grading import judged_alone, leeway
from arith_zoo.evaluation.replies.replies import CLASSES, PLAIN_NUMBER, RIGHT, ReplyReading, read_reply
from arith_zoo.tasks.text import TextTask


def takes_prompts(function: Callable[..., object]) -> bool:
    """Whether it needs exactly one argument, where a function of operands needs two."""
    try:
        signature = inspect.signature(function)
        signature.bind("prompts")
    except (TypeError, ValueError):
        return False
    parameters = list(signature.parameters.values())
    takes_any_number = any(parameter.kind == parameter.VAR_POSITIONAL for parameter in parameters)
    return parameters[0].default is inspect.Parameter.empty and not takes_any_number


class PromptSolver(Solver):
    """Asks a language model the task's prompts, a batch at a time, and reads its replies by our rule."""

    def __init__(
        self, function: Callable[[list[str]], object], task: TextTask, domain: Domain, batch_size: int, strict: bool
    ):
        super().__init__(getattr(function, "__name__", "the function"), domain, None)
        require(isinstance(batch_size, int) and batch_size > 0, "batch_size", "a positive whole number")
        self._function, self._text, self._batch_size, self._strict = function, task, batch_size, strict
        self._notation = Notation(task.base, task.format == "reversed")

    def _replies(self, columns: Columns) -> list[str]:
        prompts, replies = list(map(self._text.prompt, *columns)), []
        for start in range(0, len(prompts), self._batch_size):
            batch = prompts[start : start + self._batch_size]
            output = self._function(batch)
            texts = list(output) if isinstance(output, Iterable) and not isinstance(output, str) else []
            if len(texts) != len(batch) or not all(isinstance(text, str | None) for text in texts):
                raise InputError(f"{self.name} must return a list of {len(batch):,} texts, one for each prompt")
            replies += [text or "" for text in texts]
        return replies

    def _findings(self, columns: Columns) -> list[ReplyReading]:
        sign, replies = self.domain.operation.sign, self._replies(columns)
        asked = zip(*columns, replies, strict=True)
        return [read_reply(reply, self._notation, (a, sign, b), strict=self._strict) for a, b, reply in asked]

    def _answer(self, columns: Columns) -> list[Answer]:
        return [self._in_full(found.sure_answer) for found in self._findings(columns)]

    def _in_full(self, answer: Answer) -> Answer:
        """A quotient alone says that nothing remains."""
        return (answer, 0) if self.domain.operation.divides and isinstance(answer, int) else answer

    def grade(self, columns: Columns, symbol: str | None = None) -> Report:
        """With a `symbol`, a division is scored only on the part that it asks for."""
        operation, base = self.domain.operation, self.domain.base
        findings, expected = self._findings(columns), list(map(operation.oracle, *columns))
        if symbol:
            findings = [each._replace(answer=operation.part(symbol, self._in_full(each.answer))) for each in findings]
            expected = [operation.part(symbol, answer) for answer in expected]
        verdicts, answers = zip(*map(judged_alone, findings, expected), strict=True)
        rules = (found.rule for found in findings)
        strict = Rate(sum(pair != (RIGHT, PLAIN_NUMBER) for pair in zip(verdicts, rules, strict=True)), len(verdicts))
        counts = Report({"strict": strict}, classes={name: verdicts.count(name) for name in CLASSES})
        return score(columns, answers, expected, base) + leeway(columns, verdicts, base) + counts
