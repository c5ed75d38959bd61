"""The question that one record of a file asks, whether it is a line of text, a prompt, or columns of numbers."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from string import ascii_lowercase

from arith_zoo.core.digits import to_text
from arith_zoo.core.errors import InputError, excerpt
from arith_zoo.core.operations import Operation
from arith_zoo.core.parsing import fields
from arith_zoo.core.parsing.expressions import own_signs
from arith_zoo.core.parsing.fields import Notation
from arith_zoo.core.tables.cells import CellValue, text_in
from arith_zoo.evaluation.problem_files.contents import Reading
from arith_zoo.evaluation.questions import prompts
from arith_zoo.evaluation.questions.questions import CompoundProblem, Question, problem_or_expression, question_of
from arith_zoo.evaluation.questions.templates import Template
from arith_zoo.evaluation.questions.wordings import Wording

_PLAIN = re.compile(r"(-?[0-9]{1,99})([-+*/%])(-?[0-9]{1,99})(?:=(.*))?")


class QuestionReader:
    """`operation` is that of the model under test, if there is one. It may bring signs of its own, or have none."""

    def __init__(self, reading: Reading, operation: Operation | None, operand_count: int) -> None:
        self.operation, self.operands = operation, tuple(ascii_lowercase[:operand_count])
        self.parts = operation.parts if operation and operation.gives_every_part else ("answer",)
        """The names of the numbers in a key."""
        self._listing = Wording(", ".join(f"{{{name}}}" for name in self.operands))
        self._notation = Notation(reading.base or 10, reading.reversed == "all")
        self._is_decimal = self._notation == Notation()
        self._own_signs = own_signs(operation) if operation else ""
        self._given_op = None if reading.op is None else fields.symbol(reading.op, self._own_signs)
        self._own_sign = operation.sign if operation and (operand_count == 1 or not operation.symbols) else None
        self._ignores_signs = operation is not None and operation.oracle is None and not operation.symbols
        self._own_name = operation.name if operation and self._own_sign else ""
        """Our files of failures give this as the `op` of an operation that has no sign."""
        self.op, self.takes_bare_numbers = self._given_op or self._own_sign, self._own_sign is not None
        if reading.templates and operand_count > 2:
            raise InputError("a template has {a} and {b} alone; give more operands as the columns a, b, c, ...")
        settings = self.op, self._notation, self._own_signs, self.operands
        self._templates = [Template(text, *settings) for text in reading.templates]
        self.used_templates: set[str] = set()

    def of_cells(self, cells: Mapping[str, CellValue]) -> Question:
        """`cells` are under their roles."""
        problem = cells.get("problem")
        if "a" in cells and not (problem and cells["a"] is None):
            return self._of_operands(map(cells.get, self.operands), self._symbol(cells))
        if not problem:
            raise InputError("the problem is missing")
        has_op = ("op" in cells and "a" not in cells) or (self._given_op and not self._templates)
        if has_op or isinstance(problem, list):
            return self._of_operands(fields.listed_numbers(problem), self._symbol(cells))
        return self.of_text(text_in(problem))

    def _symbol(self, cells: Mapping[str, CellValue]) -> str:
        if "op" in cells and not self._ignores_signs and cells["op"] != self._own_name:
            return fields.symbol(text_in(cells["op"]), self._own_signs)
        if self.op is None:
            raise InputError("the problem is a list; --op, or a column for the role op, says what to do with it")
        return self.op

    def of_text(self, text: str, is_line: bool = False) -> Question:
        """A prompt or a line. A template may repeat a wording as we show it, and so confirm how we read it."""
        if not self._templates:
            return self._as_usual(text, is_line)
        usual = None
        with suppress(InputError):
            usual = self._as_usual(text, is_line)
        for template in self._templates:
            if usual and not self._given_op and template.text in (usual.wording.text, usual.wording.template):
                question: Question | None = replace(usual, wording=usual.wording._replace(doubts=()), obstacle="")
            else:
                question = template.read(text)
            if question:
                self.used_templates.add(template.text)
                return question
        if usual is None:
            raise InputError(f"{excerpt(text)} does not match the template, and is no plain problem either")
        return usual

    def _as_usual(self, text: str, is_line: bool) -> Question:
        if self._own_sign and (len(self.operands) != 2 or fields.is_only_numbers(text)):
            if is_line:
                return self._of_bare_numbers(text)
            return self._of_operands(fields.separate_numbers(text) if self.operands[1:] else [text], self._own_sign)
        if self._is_decimal and (plain := _PLAIN.fullmatch(text)) and (is_line or not plain[4]):
            question = question_of((int(plain[1]), plain[2], int(plain[3])), 10, plain[4] or "")
        else:
            question = (prompts.read_line if is_line else prompts.read_prompt)(text, self._notation, self._own_signs)
        # A model that was learned from lines such as 12*34=408 never saw their sign.
        if self._ignores_signs and not isinstance(question.asked, CompoundProblem):
            question.asked = question.asked[0], str(self._own_sign), question.asked[2]
        return question

    def _of_bare_numbers(self, line: str) -> Question:
        count = len(self.operands)
        problem, _, key = line.partition("#")[0].partition("=")
        texts = fields.bare_numbers(problem)
        if key.strip() and len(texts) == count:
            texts.append(key.strip(' \t;,"'))
        else:
            texts = fields.bare_numbers(line)
        if len(texts) - count not in (0, 1, len(self.parts)):
            names = " and ".join(self.operands) if count < 3 else ", ".join(self.operands)
            raise InputError(f"{excerpt(line)} is not {names}, with perhaps an answer")
        question = self._of_operands(texts[:count], str(self._own_sign))
        question.rest = ", ".join(texts[count:])
        return question

    def _of_operands(self, cells: Iterable[CellValue], symbol: str) -> Question:
        numbers, base = [*map(self._notation.number, map(text_in, cells))], self._notation.base
        if len(numbers) == len(self.operands):
            asked = numbers[0], symbol, numbers[1] if numbers[1:] else 0
            if len(numbers) == 2:
                return question_of(asked, base)
            return Question(asked, self._listing, base, further=tuple(numbers[2:]))
        if len(numbers) < 2 or symbol == self._own_sign:
            raise InputError(f"a list of {len(numbers):,} numbers is no problem here")
        return question_of(problem_or_expression(symbol.join(map(to_text, numbers))), base)
