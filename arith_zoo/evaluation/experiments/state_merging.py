"""The classical way to learn one pass from examples: RPNI's state merging, as AALpy implements it."""

import time
from collections.abc import Iterator

import numpy as np

from arith_zoo.core.errors import needs_extra
from arith_zoo.models.scan.learn.examples import Examples, by_level
from arith_zoo.models.scan.run.passes import Passes
from arith_zoo.models.scan.spec.table import Table
from arith_zoo.models.scan.spec.wiring import Scan


def _words(scan: Scan, examples: Examples) -> Iterator[tuple[list[int], list[int]]]:
    """For each example, what each cell of its pass reads, as one symbol, and the digit that it must write."""
    # With one message, an entry of a table is just a number for the digits that a cell reads.
    logits = np.zeros((*scan.sizes, 1, scan.answer_base))
    numbering = Table(logits, logits[..., :1], np.zeros(1))
    for problems in by_level(scan, examples).values():
        last = Passes(scan, numbering, problems.operands).last_pass(problems)
        yield from zip(last.contexts[0].T.tolist(), last.digits.T.tolist(), strict=True)


def merge_states(scan: Scan, training: Examples, test: Examples) -> dict[str, float]:
    """The states of the Mealy machine that it learns, the seconds that takes, and its mistakes on the test."""
    with needs_extra("rivals"):
        from aalpy.learning_algs import run_RPNI

    started = time.process_time()
    outputs: dict[tuple[int, ...], int] = {}
    for symbols, digits in _words(scan, training):
        outputs |= {tuple(symbols[: place + 1]): digit for place, digit in enumerate(digits)}
    machine = run_RPNI(list(outputs.items()), "mealy", input_completeness="self_loop", print_info=False)
    seconds = time.process_time() - started

    wrong = 0
    for symbols, digits in _words(scan, test):
        machine.reset_to_initial()
        try:
            wrong += list(map(machine.step, symbols)) != digits
        except KeyError:
            # No example had that symbol, so the machine has no answer.
            wrong += 1
    return {"states": len(machine.states), "seconds": round(seconds, 1), "wrong": wrong, "of": len(test)}
